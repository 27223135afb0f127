//! The state of one pass over a statement.

use std::collections::HashSet;

use askgraph_policies::Exploration;
use askgraph_semantic::project::{DatasetId, Dialect, FieldId, Relation};
use jiff::civil::Date;

use super::Known;
use super::names::{Column, Cte, Frame};
use super::problem::{Limit, Problem};
use super::term::Place;
use crate::Wanted;
use crate::layer::{Layer, layer};

/// Of the parsed tree, in which `a + b + c` is two deep.
const DEEPEST_TREE: usize = 100;
/// In bytes. Aliases and date functions repeat their SQL, so the text can grow fast.
const LONGEST_WRITTEN: usize = 500_000;
/// Short enough for the 63 bytes that some sources keep of a name.
const LONGEST_STEM: usize = 40;

pub type Step<T> = Result<T, Problem>;

pub struct Writer<'a> {
    pub rights: &'a Exploration<'a>,
    pub today: Date,
    pub known: &'a Known,
    pub dialect: Dialect,
    pub layer: Box<dyn Layer + 'a>,
    /// The stored columns whose types it looked up.
    pub wanted: Wanted,
    /// The columns that the statement reads.
    pub used: HashSet<Place>,
    /// The SELECTs around this point, innermost last.
    pub frames: Vec<Frame>,
    /// Those in scope, innermost last.
    pub ctes: Vec<Cte>,
    pub datasets: Vec<DatasetId>,
    pub time_fields: Vec<FieldId>,
    pub notices: Vec<String>,
    /// Inside a date function, where `'now'` is a time.
    pub in_date: bool,
    /// Inside LIMIT or OFFSET, which take whole numbers.
    pub in_limit: bool,
    /// Of all the tables that it has read.
    pub columns: usize,
    names: usize,
    depth: usize,
}

/// A query, and the columns that it returns. Each column's SQL is its generated name.
pub struct Written {
    pub sql: String,
    pub columns: Vec<Column>,
}

impl<'a> Writer<'a> {
    pub fn new(
        rights: &'a Exploration<'a>,
        today: Date,
        source: &str,
        known: &'a Known,
        used: HashSet<Place>,
    ) -> Self {
        let dialect = rights.project().sources[source].dialect;
        Self {
            rights,
            today,
            known,
            dialect,
            layer: layer(dialect, &known.schema.traits),
            wanted: Wanted::new(),
            used,
            frames: Vec::new(),
            ctes: Vec::new(),
            datasets: Vec::new(),
            time_fields: Vec::new(),
            notices: Vec::new(),
            in_date: false,
            in_limit: false,
            columns: 0,
            names: 0,
            depth: 0,
        }
    }

    pub fn number(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    /// A name that nothing else in the statement has, so that it can capture no other.
    pub fn fresh(&mut self, like: &str) -> String {
        let number = self.number();
        self.generated(like, number)
    }

    /// The source looks for a table among the CTEs first, so none may have a stored table's name.
    pub fn fresh_for_cte(&mut self, like: &str) -> String {
        loop {
            let number = self.number();
            let mark = format!("#{number}");
            let is_taken = self.rights.project().datasets.values().any(|dataset| {
                let (Relation::Table(text) | Relation::Select(text)) = &dataset.relation;
                text.contains(&mark)
            });
            if !is_taken {
                return self.generated(like, number);
            }
        }
    }

    pub fn generated(&self, like: &str, number: usize) -> String {
        let words = like.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
        let stem = words.collect::<Vec<_>>().join("_").to_lowercase();
        let stem: String = stem.chars().filter(|it| it.len_utf8() < 4).collect();
        self.layer.name(&format!("{}#{number}", &stem[..stem.floor_char_boundary(LONGEST_STEM)]))
    }

    pub fn notice(&mut self, notice: String) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    pub fn deeper<T>(&mut self, write: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if self.depth == DEEPEST_TREE {
            return Err(Problem::TooLarge(Limit::Chain(DEEPEST_TREE)));
        }
        self.depth += 1;
        let written = write(self);
        self.depth -= 1;
        written
    }
}

pub fn check_length(bytes: usize) -> Step<()> {
    if bytes > LONGEST_WRITTEN {
        Err(Problem::too_many(LONGEST_WRITTEN, "bytes once written out", "展开后的字节"))
    } else {
        Ok(())
    }
}

/// Refuses the first of these clauses that is present.
pub fn refuse_any<const N: usize>(clauses: [(bool, &str); N]) -> Step<()> {
    let present = clauses.into_iter().find(|(is_present, _)| *is_present);
    present.map_or(Ok(()), |(_, clause)| Err(Problem::not_allowed(clause)))
}
