//! Why a metric changed: the slices that moved, and what each contributed.
//!
//! ```text
//! totals ─ survey ─▶ cube ─ search ─▶ slices ─ drill ─▶ causes ─ account ─▶ tree, table, conclusion
//! ```
//!
//! This crate does no I/O. [`explain`] returns the queries that it lacks, and is called again with
//! their rows. The search works in floats and only picks slices. Every figure that is shown comes
//! from a query for that very slice.

mod account;
mod conclusion;
mod drill;
mod factors;
mod search;
mod shape;
mod sheets;
mod survey;
mod tree;
mod waterfall;
mod words;

use askgraph_analysis::{DataEnd, Table};
use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::plan::Lessons;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::query::Query;
use askgraph_semantic::table::{Row, Value};
use askgraph_semantic::why::Why;
use jiff::civil::Date;

use account::Accountant;
use sheets::Sheets;
pub use tree::{Attribution, Cause, Node, NodeKind, Split, SplitKind, Verdict, Where};
pub use waterfall::chart;

/// The totals, two rounds for the whole and two inside its strongest cause, and the figures.
pub const MOST_ROUNDS: u32 = 6;

/// The rows that have these values in these fields.
type Slice = Vec<(FieldId, Value)>;

/// A "why" question, and all that is known about it so far.
pub struct Inquiry<'a> {
    pub contract: &'a Contract,
    pub why: &'a Why,
    pub lessons: &'a Lessons,
    pub describer: Describer<'a>,
    pub today: Date,
    pub data_ends: &'a [DataEnd],
    pub fetched: Vec<(&'a Query, &'a [Row])>,
    pub rights: &'a dyn Rights,
}

/// What the caller may not use is left out of the search, and is never named.
pub trait Rights {
    fn may_split_by(&self, field: &FieldId) -> bool;
    fn may_ask_for(&self, metric: &askgraph_semantic::project::MetricId) -> bool;
    fn may_run(&self, query: &Query) -> Result<(), Issue>;
}

pub enum Progress {
    /// These can run side by side.
    Needs(Vec<Query>),
    Declined(Issue),
    Done(Box<Explanation>),
}

pub struct Explanation {
    pub attribution: Attribution,
    /// The steps of the waterfall, then the total.
    pub table: Table,
    pub conclusion: String,
}

enum Stop {
    Waiting,
    Declined(Issue),
}

pub fn explain(inquiry: &Inquiry) -> Progress {
    let sheets = match Sheets::new(inquiry) {
        Ok(sheets) => sheets,
        Err(issue) => return Progress::Declined(issue),
    };
    match conclude(&sheets) {
        Ok(explanation) => Progress::Done(Box::new(explanation)),
        Err(Stop::Declined(issue)) => Progress::Declined(issue),
        Err(Stop::Waiting) => Progress::Needs(sheets.wanted()),
    }
}

fn conclude(sheets: &Sheets) -> Result<Explanation, Stop> {
    let accountant = Accountant::new(sheets)?;
    let found = match accountant.is_worth_a_search() {
        true => drill::causes(sheets)?,
        false => drill::Found::default(),
    };
    let account = accountant.account(&found)?;
    Ok(Explanation {
        table: waterfall::table(&account, sheets.inquiry),
        conclusion: conclusion::write(&account, &found, sheets),
        attribution: tree::attribution(&account, &found, sheets.inquiry),
    })
}

/// Like collecting, but it goes on after a failure, so that one round asks for all that is missing.
fn all<T>(results: impl IntoIterator<Item = Result<T, Stop>>) -> Result<Vec<T>, Stop> {
    results.into_iter().collect::<Vec<_>>().into_iter().collect()
}
