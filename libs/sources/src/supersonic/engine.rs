//! SuperSonic among the engines. Whatever would send it SQL is turned away here.

use std::time::Duration;

use askgraph_draft::Table;
use askgraph_semantic::project::{Dialect, Relation};
use askgraph_semantic::table::Row;
use askgraph_sql::Layout;
use async_trait::async_trait;

use super::SuperSonic;
use crate::{Engine, Fault, SourceError, Version};

impl SuperSonic {
    fn no_sql<T>(&self) -> Result<T, SourceError> {
        Err(self.client.error(Fault::Statement, "serves metrics, and has no tables to run SQL on"))
    }
}

#[async_trait]
impl Engine for SuperSonic {
    fn dialect(&self) -> Dialect {
        Dialect::MySql
    }

    fn place(&self) -> String {
        self.client.base.to_string()
    }

    fn version(&self) -> Result<Version, SourceError> {
        Ok(Version::Untold)
    }

    fn served(&self) -> Option<&SuperSonic> {
        Some(self)
    }

    async fn select(&self, _: &str, _: Duration) -> Result<Vec<Row>, SourceError> {
        self.no_sql()
    }

    async fn tables(&self) -> Result<Vec<Table>, SourceError> {
        self.no_sql()
    }

    async fn declare(&self, _: &mut Table) -> Result<(), SourceError> {
        self.no_sql()
    }

    async fn layout(&self, _: &Relation) -> Result<Layout, SourceError> {
        self.no_sql()
    }
}
