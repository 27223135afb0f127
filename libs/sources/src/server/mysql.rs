//! MySQL and MariaDB, and Doris and StarRocks, which speak their protocol.

use std::time::Duration;

use askgraph_semantic::table::Value;
use askgraph_sql::{Traits, Type, literal};
use async_trait::async_trait;
use futures_util::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use sqlx::error::DatabaseError;
use sqlx::mysql::{MySqlColumn, MySqlConnectOptions, MySqlDatabaseError};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Executor, MySqlConnection, Row, TypeInfo};

use super::{Fetched, Link, Login, Protocol, Zone};
use crate::{Fault, Funnel};

const WAREHOUSES: [&str; 2] = ["doris", "starrocks"];
const WAREHOUSE_PORT: u16 = 9030;

pub struct MySql {
    options: MySqlConnectOptions,
    is_warehouse: bool,
    zone: Zone,
}

#[derive(Clone, Copy, PartialEq)]
enum Flavour {
    MySql,
    MariaDb,
    Warehouse,
}

struct Session {
    connection: MySqlConnection,
    flavour: Flavour,
    id: String,
    limit: Option<Duration>,
    traits: Traits,
}

impl MySql {
    pub fn new(login: &Login, zone: Zone) -> Result<Self, sqlx::Error> {
        let names = [
            ("sslrootcert", "sslca"),
            ("sslcert", "sslcert"),
            ("sslkey", "sslkey"),
            ("socket", "socket"),
        ];
        let mut options = MySqlConnectOptions::from_url(&login.url_with(&names))?;
        let is_warehouse = WAREHOUSES.contains(&login.url.scheme());
        if is_warehouse {
            options = options.port(login.url.port().unwrap_or(WAREHOUSE_PORT));
        }
        if let Some((_, mode)) = login.tls_mode() {
            options = options.ssl_mode(mode.parse()?);
        }
        options = login.option("host").into_iter().fold(options, MySqlConnectOptions::host);
        options = login.option("user").into_iter().fold(options, MySqlConnectOptions::username);
        options = login.option("schema").into_iter().fold(options, MySqlConnectOptions::database);
        options = login.password.iter().fold(options, |options, it| options.password(it));
        // The warehouses reject the computed SET with which sqlx would begin.
        let options = options.pipes_as_concat(false).no_engine_substitution(false);
        let options = options.timezone(None).set_names(false).disable_statement_logging();
        Ok(Self { options, is_warehouse, zone })
    }
}

#[async_trait]
impl Protocol for MySql {
    async fn connect(&self) -> Result<Box<dyn Link>, sqlx::Error> {
        let connection = self.options.connect().await?;
        let mut session = Session {
            connection,
            flavour: Flavour::MySql,
            id: String::new(),
            limit: None,
            traits: Traits::default(),
        };
        let about = session
            .run("SELECT CONNECTION_ID(), VERSION(), @@version_comment")
            .await?
            .rows
            .concat();
        let [id, version, comment] = [0, 1, 2]
            .map(|at| about.get(at).map(Value::to_string).unwrap_or_default().to_lowercase());
        session.id = id;
        session.flavour = match () {
            _ if self.is_warehouse || WAREHOUSES.iter().any(|it| comment.contains(it)) => {
                Flavour::Warehouse
            }
            _ if version.contains("mariadb") => Flavour::MariaDb,
            _ => Flavour::MySql,
        };
        // With row rules inside outer joins, semi-joins make MariaDB lose rows and MySQL plan for minutes.
        if session.flavour != Flavour::Warehouse {
            // MySQL's `utf8mb4_bin` would take no account of spaces at the end.
            let is_maria = session.flavour == Flavour::MariaDb;
            session.traits.collation =
                Some(if is_maria { "utf8mb4_nopad_bin" } else { "utf8mb4_0900_bin" }.into());
            session.run(
                "SET NAMES utf8mb4, autocommit = 1, sql_mode = 'PIPES_AS_CONCAT,NO_UNSIGNED_SUBTRACTION', \
                 sql_select_limit = 18446744073709551615, optimizer_switch = 'semijoin=off'; \
                 SET SESSION TRANSACTION READ ONLY",
            ).await?;
        }
        if !session.enter(&self.zone).await {
            session.run("SET time_zone = '+00:00'").await?;
            session.traits.offsets = self.zone.offsets();
        }
        Ok(Box::new(session))
    }

    fn fault(&self, error: &dyn DatabaseError) -> Fault {
        let words = error.message().to_lowercase();
        match error.try_downcast_ref().map_or(0, MySqlDatabaseError::number) {
            1969 | 3024 => Fault::Timeout,
            1690 => Fault::Overflow,
            1205 | 1213 => Fault::Locked,
            1053 | 1152 | 1927 | 4031 => Fault::Unreadable,
            // The warehouses have one number for most errors.
            1064 | 1105 | 5024
                if words.contains("query timeout") || words.contains("exceeded time limit") =>
            {
                Fault::Timeout
            }
            _ => Fault::Statement,
        }
    }

    fn tables(&self, named: Option<&str>) -> String {
        let chosen = named.map_or("table_schema = DATABASE()".into(), |name| {
            format!(
                "(LOWER(table_name) = {name} AND table_schema = DATABASE() \
                 OR LOWER(CONCAT(table_schema, '.', table_name)) = {name})"
            )
        });
        format!(
            "SELECT table_schema, table_name, table_schema = DATABASE(), table_type = 'VIEW', \
             CASE WHEN table_type <> 'VIEW' AND table_comment <> 'OLAP' THEN table_comment END \
             FROM information_schema.tables WHERE table_type <> 'SEQUENCE' AND {chosen} ORDER BY 4, 2"
        )
    }

    fn declarations(&self, path: &[String]) -> [String; 3] {
        let mut parts = path.iter().rev().map(String::as_str);
        let (name, schema) = (parts.next().unwrap_or("''"), parts.next().unwrap_or("DATABASE()"));
        let of = |catalogue| {
            format!(
                "FROM information_schema.{catalogue} WHERE table_schema = {schema} AND table_name = {name}"
            )
        };
        [
            format!(
                "SELECT column_name, IF(column_type = 'tinyint(1)', 'boolean', data_type), is_nullable = 'NO', column_comment {} ORDER BY ordinal_position",
                of("columns")
            ),
            format!(
                "SELECT index_name, column_name, index_name = 'PRIMARY' {} AND non_unique = 0 ORDER BY 1, seq_in_index",
                of("statistics")
            ),
            format!(
                "SELECT constraint_name, column_name, referenced_table_name, referenced_column_name {} \
                 AND referenced_table_schema = table_schema ORDER BY 1, ordinal_position",
                of("key_column_usage")
            ),
        ]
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
        if self.limit != Some(limit) {
            let setting = match self.flavour {
                Flavour::MySql => format!("max_execution_time = {}", limit.as_millis().max(1)),
                Flavour::MariaDb => format!("max_statement_time = {:.3}", limit.as_secs_f64()),
                Flavour::Warehouse => format!("query_timeout = {}", limit.as_secs_f64().ceil()),
            };
            self.run(&format!("SET {setting}")).await?;
            self.limit = Some(limit);
        }
        self.pour(sql, into).await
    }

    fn stopping(&self) -> String {
        format!("KILL QUERY {}", self.id)
    }
}

impl Session {
    /// MySQL knows no zone by name until its tables of them are loaded, and those may be old or
    /// damaged. So the server must also tell the right time, now and in the other half of the year.
    async fn enter(&mut self, zone: &Zone) -> bool {
        let Some(name) = zone.name() else { return false };
        let times = [0, 182].map(|days| Timestamp::now() - SignedDuration::from_hours(24 * days));
        let [now, earlier] = times.map(Timestamp::as_second);
        let expected = times.map(|it| zone.get().to_datetime(it).strftime("%F %T").to_string());
        self.run(&format!("SET time_zone = {}", literal::text(&name))).await.is_ok()
            && (self.run(&format!("SELECT FROM_UNIXTIME({now}), FROM_UNIXTIME({earlier})")).await)
                .is_ok_and(|told| told.rows.concat() == expected.map(Value::Text))
    }

    async fn run(&mut self, sql: &str) -> Result<Fetched, sqlx::Error> {
        self.pour(sql, None).await
    }

    async fn pour(&mut self, sql: &str, into: Option<&Funnel>) -> Result<Fetched, sqlx::Error> {
        let mut fetched = Fetched { traits: self.traits.clone(), ..Fetched::default() };
        let mut rows = self.connection.fetch(sqlx::raw_sql(AssertSqlSafe(sql.to_owned())));
        while let Some(row) = rows.try_next().await? {
            let value = |at| row.try_get_unchecked::<Option<&[u8]>, _>(at);
            fetched.add(
                || row.columns().iter().map(|it| (it.name().into(), kind(it))).collect(),
                value,
                into,
            )?;
        }
        Ok(fetched)
    }
}

fn kind(column: &MySqlColumn) -> Type {
    let told = column.type_info();
    match told.name().trim_end_matches(" UNSIGNED") {
        "ENUM" | "SET" | "CHAR" | "VARCHAR" => Type::Text,
        // Text with a binary collation goes by the name of bytes.
        _ if <str as sqlx::Type<sqlx::MySql>>::compatible(told) => Type::Text,
        "BOOLEAN" | "TINYINT" | "SMALLINT" | "MEDIUMINT" | "INT" | "BIGINT" => Type::Integer,
        "DECIMAL" => Type::Decimal,
        "BIT" | "YEAR" => Type::Numeral,
        "FLOAT" => Type::Single,
        "DOUBLE" => Type::Float,
        "DATE" => Type::Date,
        "DATETIME" => Type::Timestamp,
        "TIMESTAMP" => Type::Instant,
        "NULL" => Type::Null,
        "TIME" | "JSON" => Type::Other,
        _ => Type::Binary,
    }
}
