//! Reads a source's schema and a sample of its rows, and drafts a project from them.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use askgraph_draft::{Draft, Findings, Profile, Table};
use askgraph_semantic::project::Relation;
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::layer::{BLOB, Layer, layer};
use askgraph_sql::{Layout, Type};
use futures_util::future::{join_all, try_join_all};

use crate::engine::Sample;
use crate::probes::{self, Stored};
use crate::{Database, Fault, Selection, SourceError};

/// The rows sampled from all tables together, and the bounds on one table's share of them.
const SAMPLED_ROWS: i64 = 50_000;
const SAMPLE: RangeInclusive<i64> = 100..=1_000;
const LARGE: i64 = 500_000;
/// A view may compute everything before its first row.
const VIEW_PATIENCE: Duration = Duration::from_secs(2);

type Layouts = HashMap<String, Layout>;

impl Database {
    /// The text of a project file for this database, in which it is called `address`.
    pub async fn draft(&self, address: &str) -> Result<String, SourceError> {
        if let Some(server) = self.engine.served() {
            return server.draft(address).await;
        }
        self.draft_of(address, &Selection::default()).await
    }

    pub async fn draft_of(
        &self,
        address: &str,
        selection: &Selection,
    ) -> Result<String, SourceError> {
        let traits = self.engine.traits().await?;
        let layer = &*layer(self.engine.dialect(), &traits);
        let (profile, layouts) = self.profile(layer, selection).await?;
        let (mut draft, mut findings) = (Draft::of(&profile), Findings::new());
        loop {
            let wanted = match draft.advance(address, &findings) {
                Ok(text) => return Ok(text),
                Err(wanted) => wanted,
            };
            let stored = |name| Stored { layer, name, layout: layouts.get(name) };
            let statements: Vec<_> = wanted.iter().map(|it| probes::sql(it, stored)).collect();
            let rows = try_join_all(statements.iter().map(|sql| self.select(sql))).await?;
            findings.extend(wanted.into_iter().zip(rows));
        }
    }

    async fn profile(
        &self,
        layer: &dyn Layer,
        selection: &Selection,
    ) -> Result<(Profile, Layouts), SourceError> {
        let mut tables = self.engine.tables().await?;
        if let Some(names) = &selection.tables {
            tables = crate::browse::chosen(tables, names)?;
        }
        let size =
            (SAMPLED_ROWS / tables.len().max(1) as i64).clamp(*SAMPLE.start(), *SAMPLE.end());
        let read = join_all(tables.iter_mut().map(|table| self.read(table, layer, size))).await;
        let mut profile = Profile { taken: selection.taken.clone(), ..Profile::default() };
        let mut layouts = Layouts::new();
        for (table, layout) in tables.into_iter().zip(read) {
            match layout {
                Ok(layout) => {
                    layouts.insert(table.name.clone(), layout);
                    profile.tables.push(table);
                }
                Err(error @ SourceError { fault: Fault::Statement, .. }) => {
                    let cause = format!("it cannot be read: {}.", error.rejection());
                    profile.unreadable.push((table.name, cause));
                }
                Err(SourceError { fault: Fault::Timeout, .. }) if table.is_view => {
                    profile.unreadable.push((table.name, "the view is slow.".into()));
                }
                Err(error) => return Err(error),
            }
        }
        if profile.tables.is_empty() {
            let message = format!("The database {} has no table to read.", self.engine.place());
            return Err(SourceError::new(Fault::Unreadable, message));
        }
        Ok((profile, layouts))
    }

    async fn read(
        &self,
        table: &mut Table,
        layer: &dyn Layer,
        size: i64,
    ) -> Result<Layout, SourceError> {
        self.engine.declare(table).await?;
        let layout = self.engine.layout(&Relation::Table(table.name.clone())).await?;
        if let Some(Sample { rows, among }) = self.engine.sample(table, size as usize).await? {
            (table.is_sampled_whole, table.is_large) = (rows.len() == among, among as i64 > LARGE);
            for (at, column) in table.columns.iter_mut().enumerate() {
                let shown =
                    |row: &Row| if column.is_binary { Value::Null } else { row[at].clone() };
                column.sample = rows.iter().map(shown).collect();
            }
            return Ok(layout);
        }
        table.path = layout.path.clone();
        let stored = Stored { layer, name: &table.name, layout: Some(&layout) };
        let (columns, from) =
            (stored.glimpses(table.columns.iter().map(|it| &it.name)), stored.from());
        let spread = self.engine.spread(table, size).await?;
        let picked =
            spread.as_ref().map_or(format!("LIMIT {}", size + 1), |it| format!("WHERE {it}"));
        let patience = if table.is_view { VIEW_PATIENCE } else { self.timeout };
        let rows =
            self.engine.select(&format!("SELECT {columns} {from} {picked}"), patience).await?;
        table.is_sampled_whole = spread.is_none() && rows.len() as i64 <= size;
        if !table.is_sampled_whole && !table.is_view {
            let beyond = format!("SELECT 1 {from} LIMIT 1 OFFSET {LARGE}");
            table.is_large = !self.select(&beyond).await?.is_empty();
        }
        for (at, column) in table.columns.iter_mut().enumerate() {
            column.sample = rows.iter().map(|row| row[at].clone()).collect();
            column.is_binary = column.sample.contains(&Value::Text(BLOB.into()));
            let is_blob = column.declared_type.eq_ignore_ascii_case("blob")
                || layout.column(&column.name).is_some_and(|(_, kind)| *kind == Type::Binary);
            column.is_binary |= is_blob && column.sample.iter().all(Value::is_null);
            if column.is_binary {
                column.sample.fill(Value::Null);
            }
        }
        Ok(layout)
    }
}
