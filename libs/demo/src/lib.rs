//! The built-in demo: a generated live-commerce business in one SQLite file, and its project file.
//!
//! The data is a function of a seed and a day. This crate opens no network connection, and reads
//! the clock only to tell which old demo folders to remove.
//!
//! ```text
//! business (plain rows) -> database (one SQLite file) -> folder (put in place, kept for the day)
//! ```

mod business;
mod calendar;
mod chance;
mod database;
mod error;
mod folder;
mod money;
mod planted;
mod tables;

pub use error::DemoError;
pub use folder::{day_of, ensure, generate};
pub use planted::{Discrepancies, Planted, SalesDrop};

/// The demo's project file. It reads `demo.sqlite` from its own folder.
pub const PROJECT: &str = include_str!("askgraph.yaml");

/// The seed that [`ensure`] generates with.
pub const DEFAULT_SEED: u64 = 0;
