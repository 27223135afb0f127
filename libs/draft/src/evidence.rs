//! Facts that only the whole of a table can give.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use askgraph_semantic::table::{Row, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    /// One row if two rows agree in these columns. Rows with a NULL there are left out.
    Repeats { table: String, columns: Vec<String> },
    /// One row if one of these columns is ever NULL.
    Nulls { table: String, columns: Vec<String> },
    /// Of a sample of distinct values: how many there are, and how many the other table holds.
    /// With `trims`, the spaces around the sampled values do not count.
    Matches {
        table: String,
        columns: Vec<String>,
        trims: bool,
        other: String,
        other_columns: Vec<String>,
    },
    /// These columns of the few rows in which the measure is largest.
    Largest { table: String, measure: String, columns: Vec<String> },
    /// Some of the distinct texts that are not plain numbers, those with no digit first.
    NotNumbers { table: String, column: String },
    /// The distinct values that contain one of the words, in any letter case.
    Containing { table: String, column: String, words: Vec<String> },
    /// The count and each measure's sum: first of the rows without a mark in the column, then of
    /// those with one.
    Sums { table: String, column: String, marks: Vec<Value>, measures: Vec<String> },
}

/// The rows of each probe that has run.
pub type Findings = HashMap<Probe, Vec<Row>>;

pub(crate) struct Evidence<'a> {
    findings: &'a Findings,
    wanted: RefCell<HashSet<Probe>>,
}

impl<'a> Evidence<'a> {
    pub fn new(findings: &'a Findings) -> Self {
        Self { findings, wanted: RefCell::default() }
    }

    /// `None` until the probe has run. Whatever is decided without it is thrown away.
    pub fn rows(&self, probe: Probe) -> Option<&'a [Row]> {
        let rows = self.findings.get(&probe);
        if rows.is_none() {
            self.wanted.borrow_mut().insert(probe);
        }
        rows.map(Vec::as_slice)
    }

    pub fn finds_none(&self, probe: Probe) -> bool {
        self.rows(probe).is_none_or(<[Row]>::is_empty)
    }

    pub fn complete(&self) -> Result<(), Vec<Probe>> {
        let wanted = self.wanted.take();
        if wanted.is_empty() { Ok(()) } else { Err(wanted.into_iter().collect()) }
    }
}
