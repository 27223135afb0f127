//! What a source holds, for someone who chooses what to publish of it.

use askgraph_draft::Table;
use askgraph_semantic::project::{Dialect, nearest};

use crate::engine::cells;
use crate::{Database, Fault, SourceError};

/// What a draft is made of, and what it must fit beside.
#[derive(Default)]
pub struct Selection {
    /// `None` takes all.
    pub tables: Option<Vec<String>>,
    /// Ids that other datasets have.
    pub taken: Vec<String>,
}

impl Database {
    /// Those on the source's server that its login can see. A file has none.
    pub async fn databases(&self) -> Result<Vec<String>, SourceError> {
        let sql = match self.engine.dialect() {
            Dialect::Postgres => {
                "SELECT datname::text FROM pg_database WHERE NOT datistemplate AND has_database_privilege(oid, 'CONNECT') ORDER BY 1"
            }
            Dialect::MySql if self.engine.served().is_none() => {
                "SELECT schema_name FROM information_schema.schemata ORDER BY 1"
            }
            _ => return self.tables().await.map(|_| Vec::new()),
        };
        Ok(cells(&self.select(sql).await?, 0))
    }

    /// The tables and then the views, with no columns. A server of metrics is asked, and has none.
    pub async fn tables(&self) -> Result<Vec<Table>, SourceError> {
        match self.engine.served() {
            Some(server) => server.read_again().await.map(|()| Vec::new()),
            None => self.engine.tables().await,
        }
    }

    /// With its columns and keys.
    pub async fn table(&self, name: &str) -> Result<Table, SourceError> {
        let mut table = chosen(self.tables().await?, &[name.to_owned()])?.remove(0);
        self.engine.declare(&mut table).await?;
        Ok(table)
    }
}

/// Letter case counts only where it tells two tables apart.
pub(crate) fn chosen(mut all: Vec<Table>, names: &[String]) -> Result<Vec<Table>, SourceError> {
    let find = |name: &String| {
        let names = || all.iter().map(|it| &it.name);
        let found = names()
            .find(|it| *it == name)
            .or_else(|| names().find(|it| it.eq_ignore_ascii_case(name)));
        found.cloned().ok_or_else(|| {
            let hint = nearest(name, names()).map(|it| format!("; the nearest is `{it}`"));
            let message = format!("The source has no table `{name}`{}.", hint.unwrap_or_default());
            SourceError::new(Fault::Address, message)
        })
    };
    let names: Vec<_> = names.iter().map(find).collect::<Result<_, _>>()?;
    all.retain(|it| names.contains(&it.name));
    Ok(all)
}
