//! Database servers. Every statement goes as text, since Doris, StarRocks and connection poolers
//! each break prepared ones in a way of their own.

mod cells;
mod login;
mod mysql;
mod pool;
mod postgres;

use std::sync::Arc;
use std::time::Duration;

use askgraph_draft::{Column, ForeignKey, Table};
use askgraph_semantic::project::{Dialect, Relation};
use askgraph_semantic::storage::Offsets;
use askgraph_semantic::table::Row;
use askgraph_sql::layer::{Layer, layer};
use askgraph_sql::{Layout, Traits, Type};
use async_trait::async_trait;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use sqlx::error::DatabaseError;

use crate::engine::{cells, is_true};
use crate::{Engine, Fault, Funnel, Setting, SourceError, Version};
pub use login::Login;
use pool::Pool;
pub use pool::stop_queries;

pub struct Server {
    dialect: Dialect,
    place: String,
    setting: Setting,
    pool: Pool,
}

#[async_trait]
trait Protocol: Send + Sync {
    async fn connect(&self) -> Result<Box<dyn Link>, sqlx::Error>;

    fn fault(&self, error: &dyn DatabaseError) -> Fault;

    /// Schema, name, whether the name needs no schema, whether it is a view, and comment. `named`
    /// is a literal in lower case; without it, these are the tables to draft.
    fn tables(&self, named: Option<&str>) -> String;

    /// `path` holds literals. The statements give, in order within each group:
    /// - each column's name, type, whether it is required, and comment;
    /// - each unique index's name, column, and whether it is the primary key;
    /// - each foreign key's name, column, table as [`name_of`] spells it, and column there.
    fn declarations(&self, path: &[String]) -> [String; 3];
}

#[async_trait]
trait Link: Send {
    /// With a funnel, the rows go there.
    async fn fetch(
        &mut self,
        sql: &str,
        limit: Duration,
        into: Option<&Funnel>,
    ) -> Result<Fetched, sqlx::Error>;

    /// What another connection runs to stop this one's query.
    fn stopping(&self) -> String;
}

#[derive(Default)]
struct Fetched {
    /// Known only if there is a row.
    columns: Vec<(String, Type)>,
    rows: Vec<Row>,
    traits: Traits,
}

impl Server {
    pub fn new(login: &Login, setting: Setting) -> Result<Self, SourceError> {
        let (dialect, zone) = (Dialect::of(login.url.as_str()), Zone(setting.zone.clone()));
        let protocol: Result<Arc<dyn Protocol>, _> = match dialect {
            Dialect::Postgres => postgres::Postgres::new(login, zone).map(|it| Arc::new(it) as _),
            _ => mysql::MySql::new(login, zone).map(|it| Arc::new(it) as _),
        };
        let protocol =
            protocol.map_err(|cause| setting.invalid(&format!("has a bad address: {cause}")))?;
        Ok(Self {
            dialect,
            place: login.place(),
            pool: Pool::new(protocol, setting.timeout),
            setting,
        })
    }

    async fn fetch(
        &self,
        sql: &str,
        limit: Duration,
        into: Option<&Funnel>,
    ) -> Result<Fetched, SourceError> {
        let name = self.setting.name.as_ref().unwrap_or(&self.place);
        self.pool.fetch(sql, limit, into).await.map_err(|(fault, cause)| match fault {
            Fault::Timeout => SourceError::timeout(name, limit),
            Fault::Overflow => SourceError::overflow(),
            Fault::Statement => SourceError::rejected(name, cause.trim_end_matches('.')),
            _ => SourceError::new(
                fault,
                format!("The source `{name}` cannot be reached: {}.", cause.trim_end_matches('.')),
            ),
        })
    }

    async fn ask(&self, sql: &str) -> Result<Fetched, SourceError> {
        self.fetch(sql, self.setting.timeout, None).await
    }

    fn layer(&self) -> Box<dyn Layer> {
        static PLAIN: Traits = Traits { collation: None, offsets: None };
        layer(self.dialect, &PLAIN)
    }

    /// Reads no row of the relation. The driver tells the columns only along with a row, so the
    /// join makes one.
    async fn columns(&self, relation: &str) -> Result<Vec<(String, Type)>, SourceError> {
        let sql = format!(
            "SELECT described.* FROM (SELECT 1 AS one) AS anchor \
             LEFT JOIN (SELECT * FROM {relation} AS stored_rows LIMIT 0) AS described ON 1 = 0"
        );
        Ok(self.ask(&sql).await?.columns)
    }

    async fn layout_at(&self, path: Vec<String>) -> Result<Layout, SourceError> {
        let layout = Layout { path, columns: Vec::new() };
        let table = self.layer().table("", Some(&layout));
        Ok(Layout { columns: self.columns(&table).await?, ..layout })
    }

    /// The table that differs from the name in letter case, or has a dot of its own.
    async fn find(&self, name: &str) -> Result<Option<Vec<String>>, SourceError> {
        let sql = self.pool.protocol.tables(Some(&self.layer().text(&name.to_lowercase())));
        let rows = self.ask(&sql).await?.rows;
        let found = rows.iter().find(|row| name_of(row) == name).or(rows.first());
        Ok(found.map(|row| row[..2].iter().map(ToString::to_string).collect()))
    }
}

#[async_trait]
impl Engine for Server {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn place(&self) -> String {
        self.place.clone()
    }

    fn version(&self) -> Result<Version, SourceError> {
        Ok(Version::Untold)
    }

    async fn select(&self, sql: &str, timeout: Duration) -> Result<Vec<Row>, SourceError> {
        Ok(self.fetch(sql, timeout, None).await?.rows)
    }

    async fn pour(&self, sql: &str, timeout: Duration, into: &Funnel) -> Result<(), SourceError> {
        self.fetch(sql, timeout, Some(into)).await.map(drop)
    }

    async fn traits(&self) -> Result<Traits, SourceError> {
        Ok(self.ask("SELECT 1").await?.traits)
    }

    async fn tables(&self) -> Result<Vec<Table>, SourceError> {
        let table = |row: &Row| Table {
            name: name_of(row),
            is_view: is_true(&row[3]),
            comment: comment(row, 4),
            ..Table::default()
        };
        Ok(self.ask(&self.pool.protocol.tables(None)).await?.rows.iter().map(table).collect())
    }

    async fn declare(&self, table: &mut Table) -> Result<(), SourceError> {
        let path = self.layout(&Relation::Table(table.name.clone())).await?.path;
        let path: Vec<_> = path.iter().map(|part| self.layer().text(part)).collect();
        let [columns, indexes, pointers] = self.pool.protocol.declarations(&path);
        let column = |row: &Row| Column {
            name: row[0].to_string(),
            declared_type: row[1].to_string(),
            is_required: is_true(&row[2]),
            comment: comment(row, 3),
            ..Column::default()
        };
        table.columns = self.ask(&columns).await?.rows.iter().map(column).collect();
        let indexes = self.keys(&indexes).await?;
        let indexes = indexes.chunk_by(|left, right| left[0] == right[0]);
        for parts in indexes.filter(|parts| parts.iter().all(|part| !part[1].is_null())) {
            table.unique.push(cells(parts, 1));
            if is_true(&parts[0][2]) {
                table.primary_key = cells(parts, 1);
            }
        }
        let pointers = self.keys(&pointers).await?;
        let pointers =
            pointers.chunk_by(|left, right| left[0] == right[0]).map(|parts| ForeignKey {
                columns: cells(parts, 1),
                table: parts[0][2].to_string(),
                to: cells(parts, 3),
            });
        table.foreign_keys = pointers.collect();
        Ok(())
    }

    async fn layout(&self, relation: &Relation) -> Result<Layout, SourceError> {
        let name = match relation {
            Relation::Table(name) => name,
            Relation::Select(select) => {
                let select = format!("({})", self.layer().select(select));
                return Ok(Layout { path: Vec::new(), columns: self.columns(&select).await? });
            }
        };
        match self.layout_at(name.split('.').map(str::to_owned).collect()).await {
            Err(error @ SourceError { fault: Fault::Statement, .. }) => {
                self.layout_at(self.find(name).await?.ok_or(error)?).await
            }
            outcome => outcome,
        }
    }
}

impl Server {
    /// A warehouse may lack the catalogue of keys. It then has none to rely on.
    async fn keys(&self, sql: &str) -> Result<Vec<Row>, SourceError> {
        match self.ask(sql).await {
            Err(SourceError { fault: Fault::Statement, .. }) => Ok(Vec::new()),
            outcome => Ok(outcome?.rows),
        }
    }
}

/// What a project file calls a listed table.
fn name_of(listed: &Row) -> String {
    if is_true(&listed[2]) { listed[1].to_string() } else { format!("{}.{}", listed[0], listed[1]) }
}

fn comment(row: &Row, at: usize) -> Option<String> {
    Some(&row[at])
        .filter(|it| !it.is_null())
        .map(|it| it.to_string().trim().to_owned())
        .filter(|it| !it.is_empty())
}

/// The project's time zone, or the machine's, which is read only when it is needed.
struct Zone(Option<TimeZone>);

impl Zone {
    fn get(&self) -> TimeZone {
        self.0.clone().unwrap_or_else(TimeZone::system)
    }

    fn name(&self) -> Option<String> {
        self.get().iana_name().map(str::to_owned)
    }

    /// For a session that has to stay in UTC. MySQL's instants end in 2038.
    fn offsets(&self) -> Option<Offsets> {
        let end = Timestamp::constant(i32::MAX as i64, 0);
        Some(Offsets::between(&self.get(), Timestamp::UNIX_EPOCH, end))
            .filter(|it| *it != Offsets::default())
    }
}
