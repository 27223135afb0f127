//! What one statement writes, and from what.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// In lower case.
pub type Name = Arc<str>;

/// Stands for the columns of a table whose columns are not known.
pub const UNLISTED: &str = "*";

/// A column of a table or view, or with no column its rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stored {
    pub table: Name,
    pub column: Option<Name>,
}

impl fmt::Display for Stored {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.column {
            Some(column) => write!(formatter, "{}.{column}", self.table),
            None => formatter.write_str(&self.table),
        }
    }
}

/// How one thing depends on another. A value has the last of the first three that it met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Direct,
    Computed,
    Aggregated,
    /// It decides which rows there are.
    Filter,
    Join,
    /// It is read in another way, as to group or sort.
    Read,
}

impl Kind {
    /// In English and in Chinese.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Direct => ("direct", "直传"),
            Self::Computed => ("computed", "计算"),
            Self::Aggregated => ("aggregated", "聚合"),
            Self::Filter => ("filter", "过滤"),
            Self::Join => ("join", "关联"),
            Self::Read => ("read", "读取"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub file: Arc<str>,
    pub line: usize,
    pub target: Name,
    pub columns: Vec<Column>,
    pub conditions: Vec<Condition>,
    /// Every table and column that it names.
    pub reads: Vec<Stored>,
    /// Each reading of a table, with the conditions on that table alone.
    pub(crate) scans: Vec<(Name, Vec<String>)>,
}

impl Step {
    pub fn tables(&self) -> impl Iterator<Item = &Name> {
        self.reads.iter().filter(|it| it.column.is_none()).map(|it| &it.table)
    }

    /// The filters or the joins on a source's way.
    pub fn met_by(&self, source: &Source, clause: Clause) -> Vec<Arc<str>> {
        let met = source.conditions.iter().map(|at| &self.conditions[*at]);
        met.filter(|it| it.clause == clause).map(|it| it.sql.clone()).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: Name,
    pub sources: Vec<Source>,
    /// False where a problem may hide some of its sources.
    pub complete: bool,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub from: Stored,
    pub kind: Kind,
    /// What is applied to it, innermost first.
    pub expressions: Vec<Arc<str>>,
    /// Places in the step's conditions: those of the SELECTs that it passes through.
    pub conditions: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    Filter,
    Join,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub clause: Clause,
    pub sql: Arc<str>,
    pub columns: Vec<Stored>,
}
