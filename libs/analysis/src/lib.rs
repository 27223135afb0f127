//! From the rows of a plan's queries to a locked table, its findings and its presentation.
//!
//! Every number in a sentence is a cell of the locked table. This crate does no I/O.

mod align;
mod arithmetic;
mod catalogue;
mod cautions;
mod chart;
mod explored;
mod findings;
mod merge;
pub mod prose;
mod sentence;
mod shown;
mod snapshot;
mod table;
mod view;

pub use arithmetic::{apply, evaluate};
pub use catalogue::catalogue;
pub use cautions::{DataEnd, out_of_range};
pub use chart::{Chart, ChartKind};
pub use explored::{exploratory_answer, rows_returned};
pub use findings::Findings;
pub use merge::{Cuts, merge};
pub use sentence::answer;
pub use shown::picked_rows;
pub use snapshot::Deriver;
pub use table::{Column, ColumnKind, Table};
pub use view::{Figure, Material, Pareto, Summary, Viewed};
