//! The guard for exploratory SQL, which a person or a model writes over the logical datasets.
//!
//! No part of the given text reaches a source. The guard parses it, resolves every name, and
//! writes a new statement from the constructs that it knows, so that anything else is refused by
//! construction. In that statement each dataset is a subquery with only the caller's rows and
//! columns, every table and column has a generated name, and every literal is quoted anew.

mod calls;
mod constants;
mod dataset;
mod dates;
mod explain;
mod expression;
mod from;
mod functions;
mod grain;
mod names;
mod operators;
mod parse;
mod problem;
mod query;
mod select;
mod term;
mod window;
mod writer;

use askgraph_policies::Scope;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{DatasetId, FieldId, Project};
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::digest;
use jiff::civil::Date;

pub use constants::selected_constants;
pub use parse::LONGEST_SQL;
use writer::Writer;

use crate::{Keep, Statement};

/// A statement that its caller may run, or may once it is approved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Admitted {
    /// It returns at most one row more than the project's limit.
    pub statement: Statement,
    /// Each is different.
    pub columns: Vec<String>,
    /// Whether each column holds a time.
    pub are_times: Vec<bool>,
    pub datasets: Vec<DatasetId>,
    /// The time fields that it reads. [`admit_knowing`] takes how they are stored.
    pub time_fields: Vec<FieldId>,
    /// Of the statement with the caller's rules, however it was spaced or its times are stored.
    pub hash: String,
    pub needs_approval: bool,
    /// What the answer must say.
    pub notices: Vec<String>,
    language: Language,
}

/// What a look at a time field's values found.
#[derive(Clone, Debug)]
pub struct StoredTime {
    pub field: FieldId,
    pub storage: TimeStorage,
    pub has_time_of_day: bool,
}

/// Takes each time field to be stored as ISO text.
pub fn admit(sql: &str, scope: &Scope, today: Date) -> Result<Admitted, Issue> {
    admit_knowing(sql, scope, today, &[])
}

/// Reads time fields as ISO text, however they are stored.
pub fn admit_knowing(
    sql: &str,
    scope: &Scope,
    today: Date,
    times: &[StoredTime],
) -> Result<Admitted, Issue> {
    let rights = scope.explore()?;
    let admitted = || {
        let query = parse::one_query(sql)?;
        // The first pass learns which fields are read, so that the next selects no others.
        let mut first = Writer::new(&rights, today, &[], Default::default());
        first.statement(&query)?;
        let write = |times| {
            let mut writer = Writer::new(&rights, today, times, first.used.clone());
            writer.statement(&query).map(|written| (written, writer))
        };
        let (plain, writer) = write(&[])?;
        let source = writer.source();
        let hash = digest(&(&source, &plain.sql));
        let (written, writer) = if times.is_empty() { (plain, writer) } else { write(times)? };
        let columns = &written.columns;
        let shows_a_mask = columns.iter().any(|column| column.term.masked.is_some());
        Ok(Admitted {
            columns: told_apart(columns.iter().map(|column| &column.name)),
            are_times: columns.iter().map(|it| it.term.kind == term::Kind::Time).collect(),
            notices: [rights.notices(&writer.datasets, shows_a_mask), writer.notices].concat(),
            datasets: writer.datasets,
            time_fields: writer.time_fields,
            hash,
            needs_approval: rights.needs_approval(),
            language: rights.language(),
            statement: Statement {
                source,
                sql: written.sql,
                keep: Keep::Never,
                repeats_in: None,
                cells: Vec::new(),
            },
        })
    };
    admitted().map_err(|problem: problem::Problem| problem.issue(&rights))
}

/// A line for a model's prompt, on the SQL to write for this source.
pub fn dialect_hint(_project: &Project, _source: &str) -> &'static str {
    "Write one SQLite SELECT over the datasets and fields by their ids, with text in single \
     quotes. `/` always keeps the fraction and gives NULL for a zero divisor; use FLOOR(a / b) for \
     a whole number. Time fields are ISO text that may hold a time of day, so write `t >= \
     '2024-03-01' AND t < '2024-04-01'`. Use CURRENT_DATE, date(t, '-7 days'), strftime('%Y-%m', \
     t), DATE_TRUNC('month', t) and DATE_DIFF('day', start, end), and never + or - on a time. \
     CTEs, subqueries, window functions and the usual aggregate and text functions work. SQRT, \
     POWER, LOG, MEDIAN, STDDEV, JSON and regular expressions do not."
}

fn told_apart<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut distinct: Vec<String> = Vec::new();
    for name in names {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let mut choices = std::iter::once(name.clone()).chain(numbered);
        distinct.extend(choices.find(|it| !distinct.contains(it)));
    }
    distinct
}
