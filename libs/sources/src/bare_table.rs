//! One table that is named on its own, as `sales.csv`, `shop.sqlite#orders` or `postgres://…#orders`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use askgraph_draft::Table;
use askgraph_matching::Heap;
use askgraph_semantic::project::{Dialect, Relation, nearest};
use askgraph_sql::layer::layer;
use askgraph_sql::{Layout, Traits, Type};
use jiff::tz::TimeZone;

use crate::pour::Funnel;
use crate::{BareDatabase, Engine, Fault, SourceError};

const TIMEOUT: Duration = Duration::from_secs(86_400);
const MOST_TABLES_NAMED: usize = 12;

pub struct BareTable {
    engine: Arc<dyn Engine>,
    layout: Layout,
    /// For people. It holds no password.
    pub title: String,
    pub columns: Vec<String>,
    /// How a file was read, where rows were left out.
    pub notes: Vec<String>,
    /// By column: the currency or `%` that a file writes its numbers with.
    pub signs: BTreeMap<String, String>,
    table: String,
}

impl BareTable {
    pub async fn at(written: &str) -> Result<Self, SourceError> {
        let is_a_name =
            |(_, name): &(_, &str)| !name.contains(['@', '/']) && !Path::new(written).exists();
        let (address, name) = written.rsplit_once('#').filter(is_a_name).unzip();
        // In UTC no hour comes twice, so a server's instants arrive whole.
        let engine = BareDatabase::in_zone(address.unwrap_or(written), Some(TimeZone::UTC))?.engine;
        engine.version()?;
        let is_a_server = matches!(engine.dialect(), Dialect::Postgres | Dialect::MySql);
        let mut table = match name {
            Some(name) if is_a_server => Table { name: name.into(), ..Table::default() },
            _ => chosen(&*engine, name).await?,
        };
        let refused = |error: SourceError| {
            let message = format!(
                "`{}` in {} cannot be read: {}.",
                name.unwrap_or_default(),
                engine.place(),
                error.rejection()
            );
            if error.fault == Fault::Statement { SourceError { message, ..error } } else { error }
        };
        let layout = engine.layout(&Relation::Table(table.name.clone())).await.map_err(refused)?;
        let mut columns: Vec<_> = layout.columns.iter().map(|(name, _)| name.clone()).collect();
        if !is_a_server {
            engine.declare(&mut table).await?;
            columns = table.columns.iter().map(|it| it.name.clone()).collect();
        }
        let strays = table.columns.iter().filter_map(|it| it.no_number.clone());
        let title = match name {
            Some(name) => format!(
                "{}#{name}",
                if is_a_server { engine.place() } else { address.unwrap_or_default().into() }
            ),
            None if is_a_server => engine.place(),
            None => written.to_owned(),
        };
        let notes = table.left_out.iter().chain(&table.notes).cloned().chain(strays).collect();
        let signs = table.columns.into_iter().filter_map(|it| Some((it.name, it.sign?))).collect();
        Ok(Self { engine, layout, title, columns, notes, signs, table: table.name })
    }

    /// Every row's cells in these columns.
    pub async fn pour(
        &self,
        columns: &[String],
        heap: &Arc<Heap>,
        stream: usize,
    ) -> Result<(), SourceError> {
        let (dialect, traits) = (self.engine.dialect(), Traits::default());
        let layer = layer(dialect, &traits);
        let column = |(at, name): (usize, &String)| {
            let term = layer.column("t", name, Some(&self.layout));
            let is_stored = dialect == Dialect::DataFusion;
            match term.kind {
                _ if is_stored => format!("{} AS c{at}", layer.name(name)),
                Type::Instant if dialect == Dialect::MySql => format!("CONCAT({term}, 'Z')"),
                _ => term.sql,
            }
        };
        let columns: Vec<_> = columns.iter().enumerate().map(column).collect();
        let table = layer.table(&self.table, Some(&self.layout));
        let sql = format!("SELECT {} FROM {table} AS {}", columns.join(", "), layer.name("t"));
        let funnel = Funnel::new(heap, stream, None);
        self.engine.pour(&sql, TIMEOUT, &funnel).await?;
        funnel.close()
    }
}

/// The table with this name, or the only one.
async fn chosen(engine: &dyn Engine, name: Option<&str>) -> Result<Table, SourceError> {
    let named = |name: &str| Table { name: name.into(), ..Table::default() };
    // A folder's other files need not be read.
    if let Some(name) = name.filter(|_| engine.dialect() == Dialect::DataFusion) {
        match engine.layout(&Relation::Table(name.into())).await {
            Err(SourceError { fault: Fault::Statement, .. }) => {}
            found => return found.map(|_| named(name)),
        }
    }
    let (all, place) = (engine.tables().await?, engine.place());
    let all: Vec<_> = all.into_iter().map(|it| it.name).collect();
    let found = all
        .iter()
        .find(|it| name.map_or(all.len() == 1, |name| it.to_lowercase() == name.to_lowercase()));
    let message = match (found, name.zip(nearest(name.unwrap_or_default(), &all))) {
        (Some(found), _) => return Ok(named(found)),
        _ if all.is_empty() => format!("{place} has no table."),
        (None, Some((name, nearest))) => {
            format!("{place} has no table `{name}`; the nearest is `{nearest}`.")
        }
        (None, None) => format!(
            "{place} has {} tables, among them {}. Name one after it, as in `#{}`.",
            all.len(),
            all[..all.len().min(MOST_TABLES_NAMED)].join(", "),
            all[0]
        ),
    };
    Err(SourceError::new(Fault::Address, message))
}
