//! One aggregate, or one value of a listed row, as a column of a statement.

use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::project::{Dialect, FieldRole, Function};
use askgraph_semantic::query::Aggregated;

use crate::Type;
use crate::exact::{self, Cell, Exact, Operand, PREFIX_WIDTH};
use crate::layer::Term;
use crate::rows::Rows;

pub struct Figure {
    function: Function,
    /// `None` counts rows.
    argument: Option<Term>,
    exact: Exact,
}

impl Figure {
    pub fn of(rows: &Rows, aggregated: &Aggregated, known: &[(Operand, NumberStorage)]) -> Self {
        let (function, argument) = (aggregated.function(rows.project), argument(rows, aggregated));
        let exact = match (rows.dialect, function, argument.as_ref().map(|it| it.kind)) {
            (Dialect::Sqlite, ..) => {
                exact::plan(rows, aggregated, &mut |it| exact::digits_of(&it, known))
            }
            (_, Function::Sum, Some(Type::Float)) => Exact::Plain(Cell::OfFloats),
            (_, Function::Sum, _) => Exact::Plain(Cell::Decimal),
            _ => Exact::Plain(Cell::AsItIs),
        };
        Self { function, argument, exact }
    }

    /// The expressions over one row that it is computed from.
    pub fn inputs(&mut self) -> Vec<&mut String> {
        let more: Vec<_> = match &mut self.exact {
            Exact::Plain(_) => Vec::new(),
            Exact::InParts(terms) => terms.iter_mut().map(|(_, term)| term).collect(),
            Exact::AsText { text, prefix } => prefix.iter_mut().chain([text]).collect(),
        };
        self.argument.iter_mut().map(|it| &mut it.sql).chain(more).collect()
    }

    pub fn cell(&self) -> Cell {
        match self.exact {
            Exact::Plain(cell) => cell,
            Exact::InParts(_) | Exact::AsText { .. } => Cell::Written,
        }
    }

    /// In floats. Integers could overflow here where their parts do not.
    pub fn roughly(&self, is_listed: bool) -> String {
        let float = format!("{} + 0.0", self.argument());
        if is_listed { float } else { self.function.call(&float) }
    }

    pub fn exactly(&self, rows: &Rows, is_listed: bool) -> String {
        match &self.exact {
            Exact::Plain(_) if is_listed => self.argument().sql,
            Exact::Plain(_) => rows.layer.aggregate(self.function, &self.argument()),
            Exact::InParts(terms) => {
                let sums = terms.iter().map(|(power, term)| format!("SUM({term}) || 'e{power}'"));
                sums.collect::<Vec<_>>().join(" || ' + ' || ")
            }
            Exact::AsText { text, .. } if is_listed => text.clone(),
            Exact::AsText { text, prefix } => {
                let extreme = self.function.call(&format!("{} || {text}", prefix.join(" || ")));
                format!("substr({extreme}, {})", prefix.len() * PREFIX_WIDTH + 1)
            }
        }
    }

    fn argument(&self) -> Term {
        self.argument.clone().unwrap_or(Term::new("*", Type::Unknown))
    }
}

pub fn argument(rows: &Rows, aggregated: &Aggregated) -> Option<Term> {
    let function = aggregated.function(rows.project);
    let (term, is_quantity) = match aggregated {
        Aggregated::Rows => return None,
        Aggregated::CountIn(average) => return argument(rows, average),
        Aggregated::Own(field) if rows.plan.masks(field) => {
            return rows.mask(field).map(|mask| Term::new(mask, Type::Text));
        }
        Aggregated::Field(_, field) => {
            (rows.term(field), rows.project[field].role != FieldRole::Time)
        }
        Aggregated::Own(field) => (rows.term(field), false),
        Aggregated::OfMetric(metric, index) => {
            let argument = &rows.project[metric].aggregates[*index].argument;
            (rows.translated(argument, rows.dataset), false)
        }
    };
    // Digits that are stored as text would be compared as text, and empty text averaged as zero.
    let is_quantity = is_quantity || exact::sole_measure(rows, aggregated).is_some();
    let needs_number = match function {
        Function::Sum => rows.dialect != Dialect::Sqlite,
        Function::Average => is_quantity || rows.dialect != Dialect::Sqlite,
        _ => is_quantity && !function.counts(),
    };
    Some(if needs_number { rows.layer.number(&term) } else { rows.layer.key(&term) })
}
