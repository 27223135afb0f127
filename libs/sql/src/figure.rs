//! One aggregate, or one value of a listed row, as a column of a statement.

use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::project::{FieldRole, Function};
use askgraph_semantic::query::Aggregated;

use crate::exact::{self, Cell, Exact, Operand, PREFIX_WIDTH};
use crate::rows::Rows;

pub struct Figure {
    function: Function,
    /// `None` counts rows.
    argument: Option<String>,
    exact: Exact,
}

impl Figure {
    pub fn of(rows: &Rows, aggregated: &Aggregated, known: &[(Operand, NumberStorage)]) -> Self {
        Self {
            function: aggregated.function(rows.project),
            argument: argument(rows, aggregated),
            exact: exact::plan(rows, aggregated, &mut |it| exact::digits_of(&it, known)),
        }
    }

    /// The expressions over one row that it is computed from.
    pub fn inputs(&mut self) -> Vec<&mut String> {
        let more: Vec<_> = match &mut self.exact {
            Exact::Plain(_) => Vec::new(),
            Exact::InParts(terms) => terms.iter_mut().map(|(_, term)| term).collect(),
            Exact::AsText { text, prefix } => prefix.iter_mut().chain([text]).collect(),
        };
        self.argument.iter_mut().chain(more).collect()
    }

    pub fn cell(&self) -> Cell {
        match self.exact {
            Exact::Plain(cell) => cell,
            Exact::InParts(_) | Exact::AsText { .. } => Cell::Written,
        }
    }

    /// In floats. Integers could overflow here where their parts do not.
    pub fn roughly(&self, is_listed: bool) -> String {
        self.over(&format!("{} + 0.0", self.argument()), is_listed)
    }

    pub fn exactly(&self, is_listed: bool) -> String {
        match &self.exact {
            Exact::Plain(_) => self.over(self.argument(), is_listed),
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

    fn argument(&self) -> &str {
        self.argument.as_deref().unwrap_or("*")
    }

    fn over(&self, argument: &str, is_listed: bool) -> String {
        if is_listed { argument.to_owned() } else { self.function.call(argument) }
    }
}

fn argument(rows: &Rows, aggregated: &Aggregated) -> Option<String> {
    // Digits that are stored as text would be compared as text, and empty text averaged as zero.
    let needs_number = matches!(
        aggregated.function(rows.project),
        Function::Min | Function::Max | Function::Average
    );
    match (aggregated, exact::sole_measure(rows, aggregated)) {
        (Aggregated::Rows, _) => None,
        (Aggregated::Own(field), _) if rows.plan.masks(field) => rows.mask(field),
        (_, Some(field)) if needs_number => Some(rows.number(field)),
        (Aggregated::Field(_, field), _)
            if needs_number && rows.project[field].role != FieldRole::Time =>
        {
            Some(rows.number(field))
        }
        (Aggregated::Field(_, field) | Aggregated::Own(field), _) => Some(rows.field(field)),
        (Aggregated::OfMetric(metric, index), _) => {
            Some(rows.expression(&rows.project[metric].aggregates[*index].argument, rows.dataset))
        }
    }
}
