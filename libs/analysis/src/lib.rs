//! From the rows of a plan's queries to a locked table, its findings and its presentation.
//!
//! Every number in a sentence is a cell of the locked table. This crate does no I/O.

mod arithmetic;
mod chart;
mod findings;
mod merge;
mod sentence;
mod table;

pub use chart::{Chart, ChartKind};
pub use findings::Findings;
pub use merge::{Cuts, merge};
pub use sentence::{DataEnd, answer};
pub use table::{Column, ColumnKind, Table};
