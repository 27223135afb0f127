//! Holds a contract's metrics against the reference's aggregates.

use askgraph_semantic::project::Function;
use askgraph_semantic::proposal::{Binding, Entry, Measure};

use super::filters::is_in;
use super::reading::is_taught;
use super::reference::Comparing;
use super::{Subject, Suspect};
use crate::shape::{Columns, Shape, listed};

/// Whether every column that `one` aggregates is aggregated in the same way by `other`.
pub fn covers(other: &[(Function, Columns)], one: &[(Function, Columns)]) -> bool {
    one.iter().all(|(function, columns)| {
        let mut alike =
            other.iter().filter(|it| it.0 == *function || it.0.counts() && function.counts());
        match function {
            Function::Count => alike.next().is_some(),
            _ => columns.iter().all(|column| {
                alike
                    .clone()
                    .any(|it| it.0 == Function::Count || it.1.iter().any(|own| own.is(column)))
            }),
        }
    })
}

fn aggregates(all: &[(Function, Columns)]) -> String {
    listed(all.iter().map(|(it, columns)| {
        it.call(&if columns.is_empty() { "*".into() } else { listed(columns) })
    }))
}

impl Comparing<'_> {
    pub(super) fn fits(&self, measure: &Shape) -> bool {
        covers(&self.reference.aggregates, &measure.aggregates)
            && measure.tables.is_subset(&self.reference.tables)
            && measure.predicates.iter().all(|it| is_in(it, &self.reference.predicates))
    }

    pub(super) fn measured(&self) -> Vec<(Function, Columns)> {
        self.contract.measures.iter().flat_map(|it| self.physical.measure(it).aggregates).collect()
    }

    pub(super) fn entry_of(&self, measure: &Measure) -> Option<&Entry> {
        self.entry(|binding| match binding {
            Binding::Measure(it) => it == measure,
            Binding::Ranking(it) => it.measure == *measure,
            Binding::Threshold(it) => it.measure == *measure,
            _ => false,
        })
    }

    pub(super) fn formula(&self) -> Option<Suspect> {
        let (expected, actual) = (&self.reference.aggregates, self.measured());
        let shapes = self.contract.measures.iter().map(|it| (it, self.physical.measure(it)));
        let mut misfits = shapes.filter(|(_, shape)| !expected.is_empty() && !self.fits(shape));
        let (measure, shape) = match misfits.next() {
            Some(misfit) => misfit,
            None if covers(&actual, expected) => return None,
            None => self.contract.measures.first().map(|it| (it, self.physical.measure(it)))?,
        };
        let (entry, name) = (self.entry_of(measure), self.inquiry.describer().measure(measure));
        let is_elsewhere = !shape.tables.is_subset(&self.reference.tables);
        let is_unnamed =
            expected.iter().flat_map(|it| &it.1).any(|it| !self.physical.has_column(it));
        let is_defined = matches!(measure, Measure::Metric(_))
            && !self.inquiry.run.is_read_by_a_model()
            && !is_taught(self.inquiry.run, entry);
        let subject = if is_elsewhere { Subject::Tables } else { Subject::Definition };
        let suspect = match is_defined || is_unnamed {
            true => self.misdefined(
                subject,
                format!("`{name}` is not computed as the reference computes it."),
            ),
            false => self.misread(
                Subject::Metrics,
                entry,
                "The figure is not the one that the reference computes.",
            ),
        };
        let suspect = suspect.about(entry.map_or("", |it| &it.words));
        Some(match is_elsewhere {
            true => suspect.between(listed(&self.reference.tables), listed(&shape.tables)),
            false => suspect.between(aggregates(expected), aggregates(&actual)),
        })
    }
}
