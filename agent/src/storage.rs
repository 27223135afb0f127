//! Where a home keeps its runs and records: in SQLite files in its folder, or in PostgreSQL.

use std::path::Path;

use askgraph_postgres::{Address, PostgresBackend};
use askgraph_runtime::{Key, Sealer, Store};
use askgraph_store::Database;

use crate::AgentError;

#[derive(Clone, Debug, Default)]
pub enum Storage {
    #[default]
    Sqlite,
    /// The folder then holds only what can be made again, and each process may have its own.
    Postgres(Box<Address>),
}

/// A file of the home, or a schema.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Runs,
    Records,
    Evaluations,
}

impl Part {
    pub fn file(self, home: &Path) -> std::path::PathBuf {
        home.join(self.name()).with_extension("sqlite")
    }

    pub fn schema(self, address: &Address) -> Address {
        if self == Self::Runs { address.clone() } else { address.sibling(self.name()) }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Runs => "runs",
            Self::Records => "records",
            Self::Evaluations => "evaluations",
        }
    }
}

impl Storage {
    /// From an address such as `postgres://user:password@host/database`.
    pub fn postgres(address: &str) -> Result<Self, AgentError> {
        Ok(Self::Postgres(Box::new(address.parse()?)))
    }

    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    pub(crate) fn may_have(&self, home: &Path, part: Part) -> bool {
        self.is_shared() || part.file(home).exists()
    }

    pub(crate) async fn runs(
        &self,
        home: &Path,
        part: Part,
        key: Option<Key>,
    ) -> Result<Store, AgentError> {
        Ok(match self {
            Self::Sqlite => Store::open_with_key(part.file(home), key).await?,
            Self::Postgres(address) => {
                Store::with_backend(PostgresBackend::open(&part.schema(address)).await?, key)
                    .await?
            }
        })
    }

    pub(crate) async fn records(
        &self,
        home: &Path,
        sealer: Sealer,
    ) -> Result<Database, AgentError> {
        Ok(match self {
            Self::Sqlite => Database::new(Part::Records.file(home), sealer),
            Self::Postgres(address) => {
                Database::in_postgres(&Part::Records.schema(address), sealer).await?
            }
        })
    }
}
