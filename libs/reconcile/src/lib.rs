//! Whether two things agree, and whether the project's rules are kept.
//!
//! ```text
//! question ─ Reader ─▶ Request ─ plan ─▶ a Job for each check ─ (matching) ─▶ Outcome ─▶ Report
//! ```
//!
//! This crate does no I/O and knows no business word. It never reports a row as missing that the
//! caller merely may not see, or that a filter has cut off.

mod labels;
mod plan;
mod read;
mod report;
mod request;
mod sentence;
mod sheet;
mod units;

pub use askgraph_matching::{Counts, Finding, Kind, Outcome};
pub use labels::{Labels, Name, Style};
pub use plan::{Job, Planner, holds, listing, partial_sides};
pub use read::{Reader, is_asked};
pub use report::{Checked, Reconciliation, Report, Tally};
pub use request::{Check, Noted, Request, Standing, Subject};
pub use sheet::Sheet;
pub use units::unlike_units;
