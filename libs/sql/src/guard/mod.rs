//! The guard for exploratory SQL, which a person or a model writes over the logical datasets.
//!
//! No part of the given text reaches a source. The guard parses it, resolves every name, and
//! writes a new statement from the constructs that it knows, so that anything else is refused by
//! construction. In that statement each dataset is a subquery with only the caller's rows and
//! columns, every table and column has a generated name, and every literal is quoted anew.

mod calendar;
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
mod scalars;
mod select;
mod spell;
mod term;
mod window;
mod writer;

use std::collections::HashSet;

use askgraph_policies::Scope;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{DatasetId, Dialect, FieldId, Project};
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::digest;
use askgraph_semantic::walk;
use jiff::civil::Date;
use sqlparser::ast::Query;

pub use constants::selected_constants;
pub use parse::LONGEST_SQL;
use writer::Writer;

use crate::{Keep, Schema, Statement, Wanted};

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
    /// What [`Known::schema`] must describe before it runs. For SQLite that is nothing.
    pub wanted: Wanted,
    /// The time fields that [`Known::times`] should describe, since their types do not.
    pub time_fields: Vec<FieldId>,
    /// Of the statement with the caller's rules, however it was spaced or its data is stored.
    pub hash: String,
    pub needs_approval: bool,
    /// What the answer must say.
    pub notices: Vec<String>,
    language: Language,
}

/// What the source has said of itself. It changes how a statement is written, never what it reads.
#[derive(Debug, Default)]
pub struct Known {
    pub schema: Schema,
    pub times: Vec<StoredTime>,
}

/// What a look at a time field's values found.
#[derive(Clone, Debug)]
pub struct StoredTime {
    pub field: FieldId,
    pub storage: TimeStorage,
    pub has_time_of_day: bool,
}

/// The verdict, which needs nothing from the source.
pub fn admit(sql: &str, scope: &Scope, today: Date) -> Result<Admitted, Issue> {
    admit_knowing(sql, scope, today, &Known::default())
}

/// The same, with the statement written for the source's types and its ways of storing times.
pub fn admit_knowing(
    sql: &str,
    scope: &Scope,
    today: Date,
    known: &Known,
) -> Result<Admitted, Issue> {
    let nothing = &Known::default();
    let rights = scope.explore()?;
    let project = rights.project();
    let admitted = || {
        let query = parse::one_query(sql)?;
        // The first pass learns which fields are read, so that the next selects no others.
        let likely = likely_source(&query, project);
        let mut first = Writer::new(&rights, today, likely, nothing, Default::default());
        first.statement(&query)?;
        let source = first.datasets.first().map_or(likely, |id| &project[id].source).to_owned();
        let write = |known| {
            let mut writer = Writer::new(&rights, today, &source, known, first.used.clone());
            writer.statement(&query).map(|written| (written, writer))
        };
        let hash = digest(&(&source, write(nothing)?.0.sql));
        let (written, writer) = write(known)?;
        let columns = &written.columns;
        let shows_a_mask = columns.iter().any(|column| column.term.masked.is_some());
        Ok(Admitted {
            columns: told_apart(columns.iter().map(|column| &column.name)),
            are_times: columns.iter().map(|it| it.term.kind == term::Kind::Time).collect(),
            notices: [rights.notices(&writer.datasets, shows_a_mask), writer.notices].concat(),
            datasets: writer.datasets,
            wanted: if writer.dialect == Dialect::Sqlite { Wanted::new() } else { writer.wanted },
            time_fields: writer.time_fields,
            hash,
            needs_approval: rights.needs_approval(),
            language: rights.language(),
            statement: Statement {
                vouches: false,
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

/// That of the first name that may be a dataset, else the project's first.
fn likely_source<'a>(query: &Query, project: &'a Project) -> &'a str {
    let found = walk::relations(query).iter().find_map(|name| {
        Some(&project[from::sole_name(name).and_then(|name| dataset::named(project, name))?].source)
    });
    found.or(project.sources.keys().next()).map_or("", String::as_str)
}

macro_rules! hint {
    ($own:literal) => {
        concat!(
            "Write one standard SELECT over the datasets and fields by their ids, with text in \
             single quotes. Joins, CTEs, subqueries, window functions, CASE, CAST, COALESCE, \
             ROUND, || and SUBSTR work; JSON, regular expressions and MEDIAN do not. `/` always \
             keeps the fraction, so use FLOOR(a / b) for a whole number. A time may hold a time of \
             day, so write t >= '2024-03-01' AND t < '2024-04-01'. For times use only \
             CURRENT_DATE, t - INTERVAL '7' DAY, DATE_TRUNC('month', t), EXTRACT(YEAR FROM t), \
             strftime('%Y-%m', t) and DATE_DIFF('day', start, end). ",
            $own
        )
    };
}

/// A line for a model's prompt, on the SQL to write for this source.
pub fn dialect_hint(project: &Project, source: &str) -> &'static str {
    match project.sources.get(source).map(|source| source.dialect) {
        Some(Dialect::Sqlite) | None => hint!("STRING_AGG works; SQRT, POWER and STDDEV do not."),
        Some(Dialect::MySql) => {
            hint!("SQRT, POWER and STDDEV_SAMP work; STRING_AGG, FULL JOIN and RECURSIVE do not.")
        }
        Some(Dialect::DataFusion) => {
            hint!("STRING_AGG, SQRT, POWER and STDDEV_SAMP work; RECURSIVE does not.")
        }
        Some(Dialect::Postgres) => hint!("STRING_AGG, SQRT, POWER and STDDEV_SAMP work."),
    }
}

fn told_apart<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut taken = HashSet::new();
    let distinct = names.enumerate().filter_map(|(at, name)| {
        let numbered = (at + 1..).map(|number| format!("{name}_{number}"));
        std::iter::once(name.clone()).chain(numbered).find(|it| taken.insert(it.clone()))
    });
    distinct.collect()
}
