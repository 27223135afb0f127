//! Holds a contract's metrics against the reference's aggregates, and tells a misread word from a
//! wrong definition: where another of the project's metrics gives the reference, the word was misread.

use askgraph_semantic::project::Function;
use askgraph_semantic::proposal::{Binding, Entry, Measure};

use super::filters::is_in;
use super::reading::is_taught;
use super::reference::Comparing;
use super::{Subject, Suspect};
use crate::shape::{Columns, Shape, listed};
use crate::wanted::Wanted;

/// Each costs a fork.
const MOST_RIVALS: usize = 3;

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
    fn fits(&self, measure: &Shape) -> bool {
        covers(&self.reference.aggregates, &measure.aggregates)
            && measure.tables.is_subset(&self.reference.tables)
            && measure.predicates.iter().all(|it| is_in(it, &self.reference.predicates))
    }

    fn measured(&self) -> Vec<(Function, Columns)> {
        self.contract.measures.iter().flat_map(|it| self.physical.measure(it).aggregates).collect()
    }

    fn entry_of(&self, measure: &Measure) -> Option<&Entry> {
        self.entry(|binding| match binding {
            Binding::Measure(it) => it == measure,
            Binding::Ranking(it) => it.measure == *measure,
            Binding::Threshold(it) => it.measure == *measure,
            _ => false,
        })
    }

    /// The project's other metrics that may be what the reference computes.
    pub(super) fn other_metrics(&self) -> Vec<Suspect> {
        let (expected, measures) = (&self.reference.aggregates, &self.contract.measures);
        let misfit = measures.iter().find(|it| !self.fits(&self.physical.measure(it)));
        let is_covered = covers(&self.measured(), expected) && self.missing().is_empty();
        let is_in_doubt = !expected.is_empty() && (misfit.is_some() || !is_covered);
        let Some(measure) = misfit.or(measures.last()).filter(|_| is_in_doubt) else {
            return Vec::new();
        };
        let with = |rival: &Measure| -> Vec<_> {
            measures.iter().map(|it| if it == measure { rival } else { it }).cloned().collect()
        };
        let rivals = self.physical.project.metrics.keys().cloned().map(Measure::Metric);
        let mut rivals: Vec<_> = (rivals.filter(|it| !measures.contains(it)))
            .map(|rival| (self.physical.measure(&rival), rival))
            .filter(|(shape, rival)| {
                let all: Vec<_> = with(rival)
                    .iter()
                    .flat_map(|it| self.physical.measure(it).aggregates)
                    .collect();
                let tables = shape
                    .tables
                    .intersection(&self.reference.tables)
                    .cloned()
                    .collect::<std::collections::BTreeSet<_>>();
                (shape.tables.is_empty() || !tables.is_empty())
                    && self.fits(&Shape { tables, ..shape.clone() })
                    && covers(&all, expected)
            })
            .collect();
        rivals.sort_by_key(|(shape, _)| {
            let counts_other_rows =
                self.reference.first_table.iter().any(|it| !shape.tables.contains(it));
            (std::cmp::Reverse(shape.predicates.len()), counts_other_rows)
        });
        let reason =
            "The words were taken for another metric than the one that the reference computes.";
        let suspect = |(_, rival): &(Shape, Measure)| {
            let [expected, actual] = [rival, measure]
                .map(|it| self.inquiry.describer().binding(&Binding::Measure(it.clone())).1);
            let wanted = Wanted(vec![(
                Subject::Metrics,
                with(rival).into_iter().map(Binding::Measure).collect(),
            )]);
            let suspect = self.misread(Subject::Metrics, self.entry_of(measure), reason);
            Suspect {
                is_a_guess: true,
                ..suspect.between(expected, actual).mended_by(&wanted, self.inquiry.run)
            }
        };
        rivals.iter().take(MOST_RIVALS).map(suspect).collect()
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
