//! Keeps runs in PostgreSQL, for any number of processes on any number of machines.
//!
//! ```no_run
//! # use askgraph_postgres::PostgresBackend;
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let backend = PostgresBackend::open(&"postgres://app@db/app".parse()?).await?;
//! let store = askgraph_runtime::Store::with_backend(backend, None).await?;
//! # Ok(()) }
//! ```
//!
//! This crate never reads what it keeps, and never decides who runs a run.

mod address;
mod backend;
mod copy;
mod error;
mod patience;
mod schema;
mod value;

pub use address::Address;
pub use backend::PostgresBackend;
pub use copy::{Copied, copy_from_sqlite};
pub use error::PostgresError;
pub use patience::{is_contended, is_passing, patiently, persist};
pub use value::Value;
