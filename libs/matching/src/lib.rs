//! Matches the rows of several tables by key, and finds where they disagree.
//!
//! ```text
//! cells ─ Writer ─▶ records ─▶ Heap (256 parts by key, in memory or on disk) ─▶ groups ─▶ Judge ─▶ Outcome
//! ```
//!
//! Equal values become equal bytes whichever engine gave them, so most rows are never decoded. This
//! crate knows no source and no SQL, and never takes a hash for a proof.

mod agree;
mod cell;
mod group;
mod heap;
mod judge;
mod outcome;
mod stored;
mod writer;

use askgraph_semantic::plan::Slot;
use askgraph_semantic::project::{Formula, Tolerance};
use askgraph_semantic::proposal::Comparison;
use serde::{Deserialize, Serialize};

pub use agree::distance;
pub use cell::Cell;
pub use heap::{Export, Heap, MOST_IN_MEMORY};
pub use outcome::{Counts, Finding, Kind, Outcome};
pub use writer::{ROWS_AT_ONCE, Writer};

/// What is read, and what is asked of the rows that share a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matching {
    /// Each row begins with so many cells of key.
    pub key: usize,
    /// For each stream, what its columns hold, the key's too.
    pub streams: Vec<Vec<Holds>>,
    /// Further streams, each with some of the rows of the one at this position. Only their keys are
    /// judged, so that a filter cannot cut a row off from its counterpart.
    pub narrowed: Vec<usize>,
    pub judge: Judge,
    /// Whether the left or the right side shows only some rows, so that an absence proves nothing.
    pub is_partial: [bool; 2],
    /// The kinds of finding to list. All are counted.
    pub listed: Vec<Kind>,
    pub most_listed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holds {
    Anything,
    /// Digits in text are a number.
    Number,
    /// A number that adds up over the spellings of one key.
    Sum,
    /// A sum that is zero where there are no rows.
    Count,
    /// `20240305` and Unix times are times too.
    Time,
}

/// A slot's `query` is a stream, and its `aggregate` a column after the key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    /// Two streams, with one row for each key. Columns after those compared identify a row.
    Rows { compared: usize, tolerance: Tolerance },
    /// One stream, whose key should be there and be unique. Its other columns identify a row.
    Keys,
    /// Two figures for each key, and how many rows each was computed from.
    Totals { sides: [Formula<Slot>; 2], rows: [Option<Slot>; 2], tolerance: Tolerance },
    Rule {
        sides: [Formula<Slot>; 2],
        comparison: Comparison,
        tolerance: Tolerance,
        are_times: bool,
        /// Set where each row of the one stream must keep it: the column from which on they
        /// identify the row.
        each_row: Option<usize>,
    },
}
