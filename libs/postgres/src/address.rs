//! A server, a database and a schema in it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgConnection, PgPool, PgPoolOptions, PgSslMode};
use url::Url;

use crate::PostgresError;
use crate::patience::within;

const USUAL_SCHEMA: &str = "askgraph";
/// PostgreSQL cuts names off at 63 bytes, and a sibling's name is longer than this one.
const LONGEST_SCHEMA: usize = 48;
const OPTIONS: [&str; 9] = [
    "schema",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "host",
    "user",
    "password",
    "options",
];
const CONNECTING: Duration = Duration::from_secs(5);

/// `postgres://user:password@host:5432/database?schema=askgraph`. It is shown without the password.
#[derive(Clone)]
pub struct Address {
    options: PgConnectOptions,
    pub(crate) schema: String,
}

impl FromStr for Address {
    type Err = PostgresError;

    fn from_str(text: &str) -> Result<Self, PostgresError> {
        let url =
            Url::parse(text).ok().filter(|it| matches!(it.scheme(), "postgres" | "postgresql"));
        let mut url = url.ok_or_else(|| {
            PostgresError::Address(
                "must be like postgres://user:password@host:5432/database".into(),
            )
        })?;
        let mut given: Vec<_> = url.query_pairs().into_owned().collect();
        // A misspelt demand for TLS must not pass unnoticed. Its name could be part of a password.
        if given.iter().any(|(name, _)| !OPTIONS.contains(&name.as_str())) {
            let known = OPTIONS.join(", ");
            return Err(PostgresError::Address(format!("has an option other than {known}")));
        }
        let schema = given.extract_if(.., |(name, _)| name == "schema").last();
        let schema = schema.map_or(USUAL_SCHEMA.into(), |(_, schema)| schema);
        if !(1..=LONGEST_SCHEMA).contains(&schema.len())
            || !schema.starts_with(|it: char| it.is_ascii_lowercase())
            || !schema.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'_'))
        {
            return Err(PostgresError::Address(format!(
                "must have a `schema` of at most {LONGEST_SCHEMA} small letters, digits and \
                 underscores, with a letter first"
            )));
        }
        url.query_pairs_mut().clear().extend_pairs(&given);
        let mut options = PgConnectOptions::from_url(&url)
            .map_err(|cause| PostgresError::Address(format!("cannot be read: {cause}")))?;
        // Whoever names a certificate to trust wants the server held against it.
        if given.iter().any(|(name, _)| name == "sslrootcert")
            && matches!(options.get_ssl_mode(), PgSslMode::Prefer | PgSslMode::Require)
        {
            options = options.ssl_mode(PgSslMode::VerifyFull);
        }
        Ok(Self {
            options: options.application_name("askgraph").disable_statement_logging(),
            schema,
        })
    }
}

impl Address {
    /// The schema in the same database whose name ends in `_<part>`.
    pub fn sibling(&self, part: &str) -> Self {
        Self { options: self.options.clone(), schema: format!("{}_{part}", self.schema) }
    }

    /// It connects when first used, and does not test a connection before it hands it out.
    pub fn pool(&self, connections: u32) -> PgPool {
        let pool = pool_of(connections).test_before_acquire(false);
        pool.connect_lazy_with(self.options("read committed"))
    }

    /// For statements that must act as if they ran one at a time, as they do in SQLite, and that
    /// cannot be sent again if their connection breaks.
    pub fn serializable_pool(&self, connections: u32) -> PgPool {
        pool_of(connections).connect_lazy_with(self.options("serializable"))
    }

    pub(crate) async fn connect(&self) -> Result<PgConnection, sqlx::Error> {
        within(CONNECTING, self.options("read committed").connect()).await
    }

    pub(crate) fn unusable(&self) -> impl Fn(sqlx::Error) -> PostgresError {
        |cause| PostgresError::Unusable { place: self.to_string(), cause }
    }

    fn options(&self, isolation: &str) -> PgConnectOptions {
        self.options.clone().options([
            ("search_path", &*format!("\"{}\"", self.schema)),
            ("default_transaction_isolation", isolation),
            // A plan made while a table was small would go on scanning it once it has grown.
            ("enable_seqscan", "off"),
            ("jit", "off"),
        ])
    }
}

fn pool_of(connections: u32) -> PgPoolOptions {
    PgPoolOptions::new().max_connections(connections).acquire_timeout(CONNECTING)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (host, port) = (self.options.get_host(), self.options.get_port());
        let database = self.options.get_database().unwrap_or_default();
        write!(f, "postgres://{host}:{port}/{database}?schema={}", self.schema)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
