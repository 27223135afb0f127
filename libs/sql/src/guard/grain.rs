//! What keys and joins prove about a SELECT's rows: where a join repeats what is added up, and
//! where a column is shown that a group has several values of.

use std::collections::HashSet;

use askgraph_semantic::project::{FieldId, Project};
use askgraph_semantic::say;
use sqlparser::ast::Function;

use super::names::{Column, Frame, Table};
use super::problem::quotation;
use super::term::{Kind, Place, Term};
use super::writer::Writer;

#[derive(Default)]
pub struct Grain {
    equal: Vec<(Place, Place)>,
    /// The columns that must equal a constant.
    fixed: Vec<Place>,
    /// The aggregates that a repeated row changes, with the columns that each reads.
    sums: Vec<Sum>,
    aggregates: Vec<&'static str>,
}

struct Sum {
    written: String,
    reads: Vec<Place>,
    is_count: bool,
}

impl Grain {
    pub fn equate(&mut self, one: &Term, other: &Term) {
        for (one, other) in [(one, other), (other, one)] {
            match (one.column, other.column, &other.kind) {
                (Some(one), Some(other), _) => self.equal.push((one, other)),
                (Some(one), _, Kind::Number(_) | Kind::Text(_)) => self.fixed.push(one),
                _ => {}
            }
        }
    }

    pub fn aggregate(
        &mut self,
        call: &Function,
        name: &'static str,
        reads: &[Place],
        is_repeatable: bool,
    ) {
        self.aggregates.push(name);
        if !is_repeatable && !reads.is_empty() {
            let (written, reads) = (quotation(call), reads.to_vec());
            self.sums.push(Sum { written, reads, is_count: name == "count" });
        }
    }
}

impl Table {
    fn places(&self) -> impl Iterator<Item = Place> {
        (0..self.columns.len()).map(|column| Place { table: self.number, column })
    }

    /// `None` where there are none, or the caller cannot have them all.
    fn places_of<'a>(&self, fields: impl Iterator<Item = &'a FieldId>) -> Option<Vec<Place>> {
        let place = |field| {
            Some(Place {
                table: self.number,
                column: self.fields.iter().position(|it| it == field)?,
            })
        };
        fields.map(place).collect::<Option<Vec<_>>>().filter(|places| !places.is_empty())
    }

    /// The sets of columns that tell its rows apart.
    fn keys(&self, project: &Project) -> Vec<Vec<Place>> {
        let Some(id) = &self.dataset else { return Vec::new() };
        let targets = project.joins.iter().filter(|join| join.to == *id);
        let targets = targets.filter_map(|join| self.places_of(join.on.iter().map(|(_, one)| one)));
        self.places_of(project[id].key.iter()).into_iter().chain(targets).collect()
    }
}

impl Frame {
    /// The columns that have one value once these have.
    fn settled_by(&self, given: impl Iterator<Item = Place>, project: &Project) -> HashSet<Place> {
        let mut settled: HashSet<_> = given.chain(self.grain.fixed.iter().copied()).collect();
        let keys: Vec<_> = self.tables.iter().map(|table| table.keys(project)).collect();
        loop {
            let known = settled.len();
            for (one, other) in &self.grain.equal {
                if settled.contains(one) {
                    settled.insert(*other);
                }
            }
            for (table, keys) in self.tables.iter().zip(&keys) {
                if keys.iter().any(|key| key.iter().all(|it| settled.contains(it))) {
                    settled.extend(table.places());
                }
            }
            if settled.len() == known {
                return settled;
            }
        }
    }

    /// A table that is joined by its many side, and has several rows for each that is added up.
    fn repeater(&self, sum: &Sum, groups: &[Place], project: &Project) -> Option<&Table> {
        let summed =
            self.tables.iter().filter(|it| sum.reads.iter().any(|at| at.table == it.number));
        let own: Vec<_> = summed.flat_map(Table::places).collect();
        // Counting a group's own column is a way of counting its children.
        let by_groups = self.settled_by(groups.iter().copied(), project);
        if sum.is_count && sum.reads.iter().all(|it| by_groups.contains(it)) {
            return None;
        }
        let settled = self.settled_by(own.iter().chain(groups).copied(), project);
        let is_joined = |place: &Place| {
            settled.contains(place) && self.grain.equal.iter().any(|(it, _)| it == place)
        };
        self.tables.iter().find(|table| {
            let mut joins =
                project.joins.iter().filter(|it| Some(&it.from) == table.dataset.as_ref());
            !table.places().all(|place| settled.contains(&place))
                && joins.any(|join| {
                    let many = table.places_of(join.on.iter().map(|(many, _)| many));
                    many.is_some_and(|places| places.iter().all(is_joined))
                })
        })
    }

    /// SQLite shows any one row's value for a column that is neither grouped nor aggregated.
    fn stray<'a>(
        &self,
        keys: &[Term],
        shown: &'a [Column],
        project: &Project,
    ) -> Option<&'a Column> {
        // Beside one MIN or MAX, that is the row which has it.
        let is_plain = keys.is_empty() && self.grain.aggregates.is_empty();
        if is_plain || matches!(self.grain.aggregates[..], ["min" | "max"]) {
            return None;
        }
        let settled = self.settled_by(keys.iter().filter_map(|key| key.column), project);
        let is_stray = |place: &Place| {
            self.field(*place).is_some()
                && !settled.contains(place)
                && !keys.iter().any(|key| key.reads.contains(place))
        };
        shown.iter().find(|column| column.term.reads.iter().any(is_stray))
    }
}

impl Writer<'_> {
    pub fn review_grain(&mut self, keys: &[Term], shown: &[Column]) {
        let (project, language) = (self.rights.project(), self.rights.language());
        let frame = &*self.frame();
        let groups: Vec<_> = keys.iter().filter_map(|key| key.column).collect();
        let inflated = frame.grain.sums.iter().filter_map(|sum| {
            let (many, sum) = (frame.repeater(sum, &groups, project)?.dataset.as_ref()?, &sum.written);
            Some(say!(
                language,
                "`{sum}` may be inflated: the join repeats each of its rows once for every matching row of `{many}`. Aggregate before joining, or filter with EXISTS.",
                "`{sum}`可能被放大：连接之后，它的每一行都会按`{many}`里匹配的行数重复。请先聚合再连接，或用EXISTS筛选。"
            ))
        });
        let stray = frame.stray(keys, shown, project).map(|column| {
            say!(
                language,
                "`{}` is neither grouped nor aggregated, so it shows any one row's value.",
                "`{}`既没有分组也没有聚合，显示的是任意一行的值。",
                quotation(&column.name)
            )
        });
        for notice in inflated.chain(stray).collect::<Vec<_>>() {
            self.notice(notice);
        }
    }
}
