//! Whether "average" is over the rows, or over the groups.

use super::{Binder, Meaning};
use crate::project::{Formula, Function, MetricId, Term};
use crate::resolver::grammar::{Counting, Quantity};
use crate::resolver::words::Word;
use crate::resolver::{Feature, Stop};
use crate::say;

impl Binder<'_> {
    /// What is averaged in "average sales per customer", where the mean is over the groups.
    pub(super) fn averaged_over_groups(
        &self,
        quantity: &Quantity,
    ) -> Result<Option<Quantity>, Stop> {
        let (project, sentence, noun) = (self.project, self.sentence, &quantity.noun);
        let counting = match quantity.counting {
            Counting::AverageCount => Counting::HowMany,
            Counting::Apply(Function::Average)
                if !noun.metrics.iter().any(|id| self.is_average(id)) =>
            {
                Counting::Sum
            }
            _ => return Ok(None),
        };
        let of_rows = counting == Counting::Sum
            && (noun.is_measure_field(project)
                || noun.metrics.is_empty() && noun.datasets.is_empty());
        let is_picked = sentence.ranking.is_some() || !sentence.thresholds.is_empty();
        let is_ranked = sentence
            .ranking
            .as_ref()
            .and_then(|it| it.measure.as_ref())
            .is_some_and(|it| it.spans == quantity.spans);
        let over_groups = match &sentence.groups[..] {
            // "The average payment" is an amount, and no number of payments.
            _ if counting == Counting::Sum
                && noun.plural == Some(false)
                && !noun.datasets.is_empty()
                && !of_rows =>
            {
                false
            }
            [only] if only.averaged => true,
            [only]
                if only.marker == Some(Word::Per)
                    && only.noun().is_some_and(|it| {
                        it.fields.is_empty() && it.datasets.iter().all(|id| !project.has_names(id))
                    }) =>
            {
                true
            }
            // "The average amount per month" may be a mean of the rows in each, or of the months.
            [only]
                if of_rows
                    && only.noun().is_none()
                    && self.resolver.words(&only.spans[0]).starts_with("per") =>
            {
                let language = self.describer.language;
                let meanings = vec![
                    Meaning {
                        value: false,
                        label: say!(language, "the average row in each", "每个时段内的平均值"),
                    },
                    Meaning {
                        value: true,
                        label: say!(language, "one average of their totals", "各时段合计的平均值"),
                    },
                ];
                self.one_of(&only.spans, meanings)?
            }
            [only] => {
                !of_rows && (only.marker == Some(Word::Per) || only.marker.is_none() && is_picked)
            }
            [] => !of_rows && sentence.refers,
            _ => false,
        };
        let are_all_averaged = sentence
            .quantities
            .iter()
            .filter(|it| {
                sentence
                    .ranking
                    .as_ref()
                    .and_then(|it| it.measure.as_ref())
                    .is_none_or(|ranked| ranked.spans != it.spans)
            })
            .all(|it| {
                matches!(it.counting, Counting::AverageCount | Counting::Apply(Function::Average))
            });
        match (over_groups && are_all_averaged && !is_ranked, of_rows) {
            (true, _) => Ok(Some(Quantity { counting, ..quantity.clone() })),
            (false, true) if !over_groups => Ok(None),
            (false, _) => Err(self.unsupported(Feature::Nested, &quantity.spans)),
        }
    }

    /// "Average" says nothing new about a metric that is itself an average of rows.
    pub(super) fn is_average(&self, id: &MetricId) -> bool {
        let metric = &self.project[id];
        matches!(metric.formula, Formula::Term(Term::Aggregate(at)) if metric.aggregates[at].function == Function::Average)
    }
}
