//! PostgreSQL. Each query brings its own transaction and settings, so a pooler may stand between.

use std::time::Duration;

use askgraph_sql::{Traits, Type, literal};
use async_trait::async_trait;
use futures_util::TryStreamExt;
use sqlx::error::DatabaseError;
use sqlx::postgres::{PgColumn, PgConnectOptions};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Executor, PgConnection, Row};

use super::{Fetched, Link, Login, Protocol, Zone};
use crate::{Fault, Funnel};

pub struct Postgres {
    options: PgConnectOptions,
    schema: Option<String>,
    zone: Zone,
}

struct Session {
    connection: PgConnection,
    settings: String,
    /// Opens each query. Behind a pooler, a process id could be that of somebody else's.
    tag: String,
    traits: Traits,
}

impl Postgres {
    pub fn new(login: &Login, zone: Zone) -> Result<Self, sqlx::Error> {
        let same =
            ["sslrootcert", "sslcert", "sslkey", "host", "user", "options"].map(|it| (it, it));
        let mut options = PgConnectOptions::from_url(&login.url_with(&same))?;
        if let Some((mode, _)) = login.tls_mode() {
            options = options.ssl_mode(mode.parse()?);
        }
        options = login.option("socket").into_iter().fold(options, PgConnectOptions::socket);
        options = login.password.iter().fold(options, |options, it| options.password(it));
        let options = options
            .application_name("askgraph")
            .extra_float_digits(None)
            .disable_statement_logging();
        Ok(Self { options, schema: login.option("schema").map(str::to_owned), zone })
    }
}

#[async_trait]
impl Protocol for Postgres {
    async fn connect(&self) -> Result<Box<dyn Link>, sqlx::Error> {
        let name = self.zone.name();
        let offsets = if name.is_some() { None } else { self.zone.offsets() };
        let mut settings = format!(
            "SET LOCAL TimeZone = {}; SET LOCAL extra_float_digits = 3",
            literal::text(name.as_deref().unwrap_or("UTC"))
        );
        settings.extend(
            self.schema
                .iter()
                .map(|it| format!("; SET LOCAL search_path = {}, public", literal::name(it))),
        );
        Ok(Box::new(Session {
            connection: self.options.connect().await?,
            settings,
            tag: format!("/* askgraph {} */", uuid::Uuid::new_v4()),
            traits: Traits { collation: None, offsets },
        }))
    }

    fn fault(&self, error: &dyn DatabaseError) -> Fault {
        match &*error.code().unwrap_or_default() {
            "57014" if error.message().contains("user request") => Fault::Statement,
            "57014" => Fault::Timeout,
            "22003" => Fault::Overflow,
            // A standby gave way to its primary's changes, or two locks met.
            "40001" | "40P01" | "55P03" => Fault::Locked,
            code if code.starts_with("08") || code.starts_with("57P") => Fault::Unreadable,
            _ => Fault::Statement,
        }
    }

    fn tables(&self, named: Option<&str>) -> String {
        let chosen = match (named, &self.schema) {
            (Some(name), _) => format!(
                "(lower(c.relname::text COLLATE \"default\") = {name} AND pg_table_is_visible(c.oid) \
                 OR lower((n.nspname || '.' || c.relname) COLLATE \"default\") = {name})"
            ),
            (None, schema) => format!(
                "{} AND NOT c.relispartition AND has_schema_privilege(n.oid, 'USAGE') \
                 AND has_any_column_privilege(c.oid, 'SELECT') AND NOT EXISTS (SELECT 1 FROM pg_depend d \
                 WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')",
                match schema {
                    Some(_) => "n.nspname = current_schema()",
                    None => "n.nspname !~ '^(pg_|information_schema$|hologres|hg_)'",
                }
            ),
        };
        format!(
            "SELECT n.nspname, c.relname, pg_table_is_visible(c.oid), c.relkind IN ('v', 'm'), \
             obj_description(c.oid, 'pg_class') FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace \
             WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND {chosen} ORDER BY 4, c.oid"
        )
    }

    fn declarations(&self, path: &[String]) -> [String; 3] {
        let parts: Vec<_> = path.iter().map(|part| format!("quote_ident({part})")).collect();
        let table = format!("({})::regclass", parts.join(" || '.' || "));
        let columns = format!(
            "SELECT attname, format_type(atttypid, NULL), attnotnull, col_description(attrelid, attnum) \
             FROM pg_attribute WHERE attrelid = {table} AND attnum > 0 AND NOT attisdropped \
             AND has_column_privilege(attrelid, attnum, 'SELECT') ORDER BY attnum"
        );
        // An index does not cover the tables that inherit from its own.
        let indexes = format!(
            "SELECT i.indexrelid::bigint, a.attname, i.indisprimary FROM pg_index i \
             JOIN pg_class c ON c.oid = i.indrelid CROSS JOIN generate_series(0, i.indnkeyatts - 1) AS place \
             LEFT JOIN pg_attribute a ON a.attrelid = {table} AND a.attnum = i.indkey[place] \
             WHERE i.indrelid = {table} AND i.indisunique AND i.indisvalid AND i.indpred IS NULL \
             AND (c.relkind = 'p' OR NOT c.relhassubclass) ORDER BY 1, place"
        );
        let pointers = format!(
            "SELECT k.oid::bigint, own.attname, CASE WHEN pg_table_is_visible(c.oid) THEN '' \
             ELSE n.nspname || '.' END || c.relname, its.attname FROM pg_constraint k \
             CROSS JOIN generate_subscripts(k.conkey, 1) AS place \
             JOIN pg_class c ON c.oid = k.confrelid JOIN pg_namespace n ON n.oid = c.relnamespace \
             JOIN pg_attribute own ON own.attrelid = k.conrelid AND own.attnum = k.conkey[place] \
             JOIN pg_attribute its ON its.attrelid = k.confrelid AND its.attnum = k.confkey[place] \
             WHERE k.conrelid = {table} AND k.contype = 'f' AND NOT c.relispartition ORDER BY 1, place"
        );
        [columns, indexes, pointers]
    }
}

#[async_trait]
impl Link for Session {
    async fn fetch(
        &mut self,
        sql: &str,
        limit: Duration,
        into: Option<&Funnel>,
    ) -> Result<Fetched, sqlx::Error> {
        let Self { connection, settings, tag, traits } = self;
        let limit = limit.as_millis().max(1);
        let batch = format!(
            "{tag} BEGIN READ ONLY; SET LOCAL statement_timeout = {limit}; {settings};\n{sql}\n; ROLLBACK"
        );
        let mut fetched = Fetched { traits: traits.clone(), ..Fetched::default() };
        let read = async {
            let mut rows = (&mut *connection).fetch(sqlx::raw_sql(AssertSqlSafe(batch)));
            while let Some(row) = rows.try_next().await? {
                let value = |at| Ok(row.try_get_raw(at)?.as_bytes().ok());
                fetched.add(
                    || row.columns().iter().map(|it| (it.name().into(), kind(it))).collect(),
                    value,
                    into,
                )?;
            }
            Ok(fetched)
        };
        let fetched = read.await;
        if matches!(&fetched, Err(sqlx::Error::Database(_))) {
            connection.execute("ROLLBACK").await?;
        }
        fetched
    }

    fn stopping(&self) -> String {
        format!(
            "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE state = 'active' AND query LIKE '{}%'",
            self.tag
        )
    }
}

/// By the type's number, which for a domain is that of its base.
fn kind(column: &PgColumn) -> Type {
    match column.type_info().oid().map_or(0, |oid| oid.0) {
        16 => Type::Boolean,
        17 => Type::Binary,
        20 | 21 | 23 => Type::Integer,
        25 | 1043 => Type::Text,
        700 => Type::Single,
        701 => Type::Float,
        790 => Type::Numeral,
        1082 => Type::Date,
        1114 => Type::Timestamp,
        1184 => Type::Instant,
        1700 => Type::Decimal,
        2950 => Type::Uuid,
        _ => Type::Other,
    }
}
