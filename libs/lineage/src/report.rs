//! What each script writes, as JSON.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::{Clause, Column, Dialect, Kind, Lineage, Problem, Step};

#[derive(Default, Serialize)]
pub struct FileReport<'a> {
    /// The table that the script writes last.
    #[serde(flatten)]
    last: TableReport<'a>,
    /// The tables that it writes before.
    other_targets: Vec<TableReport<'a>>,
    dialect: Option<Dialect>,
    problems: Vec<&'a Problem>,
}

#[derive(Default, Serialize)]
struct TableReport<'a> {
    target: Option<&'a str>,
    columns: Vec<ColumnReport<'a>>,
    tables: Vec<&'a str>,
    filters: Vec<&'a str>,
    joins: Vec<&'a str>,
}

#[derive(Serialize)]
struct ColumnReport<'a> {
    name: &'a str,
    sources: Vec<String>,
    complete: bool,
    edges: Vec<EdgeReport<'a>>,
}

#[derive(Serialize)]
struct EdgeReport<'a> {
    source: String,
    kind: Kind,
    expressions: &'a [Arc<str>],
    filters: Vec<Arc<str>>,
    joins: Vec<Arc<str>>,
    line: usize,
}

impl Lineage {
    /// By file, in the order of their dependencies.
    pub fn report(&self) -> IndexMap<&str, FileReport<'_>> {
        let mut written = IndexMap::<&str, IndexMap<&str, TableReport>>::new();
        for step in &self.steps {
            let tables = written.entry(&step.file).or_default();
            let mut table = tables.shift_remove(&*step.target).unwrap_or_default();
            table.add(step);
            tables.insert(&step.target, table);
        }
        let mut files = IndexMap::new();
        for (name, dialect) in &self.files {
            let mut other_targets: Vec<_> =
                written.swap_remove(&**name).unwrap_or_default().into_values().collect();
            // A SELECT that checks the result at the end is not what the script is for.
            let last = other_targets
                .iter()
                .rposition(|it| it.target != Some(name))
                .or(other_targets.len().checked_sub(1));
            let last = last.map(|at| other_targets.remove(at)).unwrap_or_default();
            files.insert(
                &**name,
                FileReport { last, other_targets, dialect: Some(*dialect), problems: Vec::new() },
            );
        }
        self.problems.iter().for_each(|it| files.entry(&it.file).or_default().problems.push(it));
        files
    }
}

impl<'a> TableReport<'a> {
    fn add(&mut self, step: &'a Step) {
        let earlier = self.columns.len();
        for column in &step.columns {
            let at = self.columns[..earlier]
                .iter()
                .position(|it| *it.name == *column.name)
                .unwrap_or_else(|| {
                    self.columns.push(ColumnReport {
                        name: &column.name,
                        sources: Vec::new(),
                        complete: true,
                        edges: Vec::new(),
                    });
                    self.columns.len() - 1
                });
            self.columns[at].add(column, step);
        }
        self.target = Some(&step.target);
        self.tables.extend(step.tables().map(|it| &**it));
        self.tables.sort_unstable();
        self.tables.dedup();
        for condition in &step.conditions {
            let list =
                if condition.clause == Clause::Join { &mut self.joins } else { &mut self.filters };
            list.push(&condition.sql);
        }
    }
}

impl<'a> ColumnReport<'a> {
    fn add(&mut self, column: &'a Column, step: &'a Step) {
        self.complete &= column.complete;
        for source in &column.sources {
            self.sources.extend(source.from.column.is_some().then(|| source.from.to_string()));
            self.edges.push(EdgeReport {
                source: source.from.to_string(),
                kind: source.kind,
                expressions: &source.expressions,
                filters: step.met_by(source, Clause::Filter),
                joins: step.met_by(source, Clause::Join),
                line: step.line,
            });
        }
        self.sources.sort();
        self.sources.dedup();
    }
}
