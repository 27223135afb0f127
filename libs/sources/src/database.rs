//! One version of a source: its engine, and what has been learned about its data.

use std::sync::Arc;
use std::time::Duration;

use askgraph_draft::{Column, Table};
use askgraph_policies::AuthorizedPlan;
use askgraph_semantic::project::{Dialect, Project};
use askgraph_semantic::table::Row;
use askgraph_sql::{Columns, Layout, Overflow, Schema, Statement, Wanted, render, wanted};
use futures_util::future::try_join_all;

use crate::memory::Memory;
use crate::supersonic::{Lack, Request, Stop};
use crate::{Engine, Fault, SourceError};

pub struct Database {
    pub(crate) engine: Arc<dyn Engine>,
    pub(crate) timeout: Duration,
    pub(crate) memory: Memory,
}

/// Each in words for the user.
#[derive(Default)]
pub struct Remarks {
    pub left_out: Vec<String>,
    pub row_doubt: Option<String>,
    pub column_doubts: Vec<String>,
}

impl Database {
    pub(crate) fn new(engine: Arc<dyn Engine>, timeout: Duration) -> Self {
        Self { engine, timeout, memory: Memory::default() }
    }

    /// Has a server of metrics answer the request.
    pub async fn served(&self, request: &Request) -> Result<Vec<Row>, Stop> {
        self.engine.served().ok_or(Lack::Rows)?.rows(request).await
    }

    /// Runs the statement now. Answers are never served from memory.
    pub async fn rows(&self, statement: &Statement) -> Result<Vec<Row>, SourceError> {
        let rows = self.select(statement.sql()).await;
        if matches!(rows, Err(SourceError { fault: Fault::Statement, .. })) {
            self.forget_declarations();
        }
        let rows = rows?.into_iter().map(|row| statement.read(row));
        rows.collect::<Result<_, _>>().map_err(|Overflow| SourceError::overflow())
    }

    /// The statement's rows, from the schema alone where that settles them.
    pub async fn learn(&self, statement: &Statement) -> Result<Vec<Row>, SourceError> {
        match statement.repeats_in() {
            Some(columns) if self.keeps_unique(columns).await? => Ok(Vec::new()),
            _ => self.rows(statement).await,
        }
    }

    /// The plan in this source's SQL, with plain aggregates.
    pub async fn statement(&self, plan: &AuthorizedPlan<'_>) -> Result<Statement, SourceError> {
        Ok(render(plan, &self.schema(plan.project(), &wanted(plan)).await?))
    }

    /// It describes nothing more than is wanted, since a run keeps it.
    pub async fn schema(&self, project: &Project, wanted: &Wanted) -> Result<Schema, SourceError> {
        let dialect = Some(self.engine.dialect());
        if wanted.is_empty() {
            return Ok(Schema { dialect, ..Schema::default() });
        }
        let traits = self.declared(self.engine.traits(), "traits").await?;
        let layouts = wanted.iter().map(|(id, names)| async move {
            let relation = &project[id].relation;
            let all = self.declared(self.engine.layout(relation), &format!("{relation:?}")).await?;
            let columns = names.iter().filter_map(|name| all.column(name)).cloned().collect();
            Ok::<_, SourceError>((id.clone(), Layout { path: all.path, columns }))
        });
        Ok(Schema { dialect, traits, layouts: try_join_all(layouts).await?.into_iter().collect() })
    }

    /// What was left out of a file's table and what is in doubt there. Nothing for other sources.
    pub async fn remarks(&self, table: &str) -> Result<Remarks, SourceError> {
        let mut table = Table { name: table.into(), ..Table::default() };
        if self.engine.dialect() == Dialect::DataFusion {
            self.engine.declare(&mut table).await?;
        }
        let of_columns = table.columns.into_iter().filter_map(|it| it.doubt).collect();
        Ok(Remarks { left_out: table.left_out, row_doubt: table.doubt, column_doubts: of_columns })
    }

    /// Runs the owner's own query, against which an answer is evaluated.
    pub async fn reference(&self, sql: &str) -> Result<Vec<Row>, SourceError> {
        if !askgraph_sql::is_one_query(sql) {
            let message = "A reference must be one SELECT, WITH or VALUES statement.";
            return Err(SourceError::new(Fault::Statement, message.into()));
        }
        self.select(sql).await
    }

    pub(crate) async fn select(&self, sql: &str) -> Result<Vec<Row>, SourceError> {
        self.engine.select(sql, self.timeout).await
    }

    /// Whether the schema itself rules out a repeat in these columns.
    async fn keeps_unique(&self, columns: &Columns) -> Result<bool, SourceError> {
        let mut table = Table { name: columns.table.clone(), ..Table::default() };
        self.engine.declare(&mut table).await?;
        let is_covered = |name: &&String| {
            let is_required = |it: &Column| it.is_required && it.name.eq_ignore_ascii_case(name);
            !columns.counts_nulls || table.columns.iter().any(is_required)
        };
        let covered: Vec<_> = columns.names.iter().filter(is_covered).cloned().collect();
        Ok(table.keeps_unique(&covered)
            || table.row_id.is_some_and(|id| columns.names.contains(&id))
            || self.engine.finds_unique(columns).await?)
    }
}
