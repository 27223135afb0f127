//! Tells a misread word from a wrong definition: where a fork with another of the project's metrics
//! gives the reference, the word was misread.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use askgraph_semantic::phrase_key::{loose_key, spaced};
use askgraph_semantic::project::Function;
use askgraph_semantic::proposal::{Binding, Measure};

use super::metrics::covers;
use super::reference::Comparing;
use super::{Subject, Suspect};
use crate::shape::{Columns, Shape, listed};
use crate::wanted::Wanted;

/// Each costs a fork.
const MOST_RIVALS: usize = 4;

/// How many aggregates one side has and the other lacks.
fn distance(one: &[(Function, Columns)], other: &[(Function, Columns)]) -> usize {
    let mut balance = BTreeMap::<_, isize>::new();
    for (all, step) in [(one, 1), (other, -1)] {
        for (function, columns) in all {
            let names = columns.iter().filter(|_| *function != Function::Count).map(|it| &it.name);
            *balance.entry(function.call(&listed(names))).or_default() += step;
        }
    }
    balance.values().map(|it| it.unsigned_abs()).sum()
}

impl Comparing<'_> {
    /// The measures that a rival might replace. `None` is one that the answer lacks.
    fn doubtful(&self) -> Vec<Option<&Measure>> {
        let (inquiry, measures) = (self.inquiry, &self.contract.measures);
        let widths = inquiry.references.first().and_then(|it| it.rows.first());
        let widths = widths.zip(inquiry.run.reply.rows.first());
        if widths.is_some_and(|(expected, actual)| expected.len() > actual.len())
            && self.grouping().is_none()
        {
            return measures.iter().map(Some).chain([None]).collect();
        }
        let misfit = measures.iter().find(|it| !self.fits(&self.physical.measure(it)));
        let differs =
            !covers(&self.measured(), &self.reference.aggregates) || !self.missing().is_empty();
        // Metrics over the same columns may differ in their arithmetic, which only a fork shows.
        let is_open = |measure: &&Measure| {
            let is_its_id = matches!((measure, self.entry_of(measure)), (Measure::Metric(id), Some(entry))
                if loose_key(&entry.words) == loose_key(&spaced(&id.to_string())));
            differs || inquiry.trial.offline.is_none() && !is_its_id
        };
        match misfit {
            Some(_) => vec![misfit],
            None => measures.iter().rev().filter(is_open).map(Some).collect(),
        }
    }

    /// The project's other metrics that may be what the reference computes, the nearest first.
    pub(super) fn other_metrics(&self) -> Vec<Suspect> {
        let (reference, measures) = (self.reference, &self.contract.measures);
        if reference.aggregates.is_empty() {
            return Vec::new();
        }
        let (doubtful, mut found) = (self.doubtful(), Vec::new());
        let rivals = self.physical.project.metrics.keys().cloned().map(Measure::Metric);
        for rival in rivals.filter(|it| !measures.contains(it)) {
            let shape = self.physical.measure(&rival);
            let tables = &shape.tables & &reference.tables;
            if tables.is_empty() && !shape.tables.is_empty()
                || !self.fits(&Shape { tables, ..shape.clone() })
            {
                continue;
            }
            let counts_other_rows =
                reference.first_table.iter().any(|it| !shape.tables.contains(it));
            for &measure in &doubtful {
                let kept = measures.iter().map(|it| if Some(it) == measure { &rival } else { it });
                let with: Vec<_> =
                    kept.chain(measure.is_none().then_some(&rival)).cloned().collect();
                let all: Vec<_> =
                    with.iter().flat_map(|it| self.physical.measure(it).aggregates).collect();
                if covers(&all, &reference.aggregates) {
                    let apart = distance(&all, &reference.aggregates);
                    let rank = (Reverse(shape.predicates.len()), apart, counts_other_rows);
                    found.push((rank, self.guess(measure, &rival, with)));
                }
            }
        }
        found.sort_by_key(|it| it.0);
        found.into_iter().take(MOST_RIVALS).map(|it| it.1).collect()
    }

    fn guess(&self, measure: Option<&Measure>, rival: &Measure, with: Vec<Measure>) -> Suspect {
        let run = self.inquiry.run;
        let name = |it: &Measure| self.inquiry.describer().binding(&Binding::Measure(it.clone())).1;
        let suspect = match measure {
            Some(measure) => self.misread(
                Subject::Metrics,
                self.entry_of(measure),
                "The words were taken for another metric than the one that the reference computes.",
            ),
            None => Suspect::new(
                run,
                if run.is_read_by_a_model() { "propose" } else { "resolve" },
                Subject::Metrics,
                "No word was taken for a metric that the reference computes.",
            ),
        };
        let wanted =
            Wanted(vec![(Subject::Metrics, with.into_iter().map(Binding::Measure).collect())]);
        let suspect = suspect.between(name(rival), listed(measure.map(name)));
        Suspect { is_a_guess: true, ..suspect.mended_by(&wanted, run) }
    }
}
