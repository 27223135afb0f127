//! Words that bind to nothing, and are harmless only for some measures: "sold", "now".

use super::Binder;
use crate::project::DatasetId;
use crate::proposal::{Binding, Condition, Group, Measure};
use crate::resolver::Stop;
use crate::time::PeriodError;

impl Binder<'_> {
    /// Rows that have a date but no name record events, such as a sale.
    fn is_event(&self, dataset: &DatasetId) -> bool {
        self.project[dataset].label.is_none() && !self.project.default_times(dataset).is_empty()
    }

    /// "Now" is not all of history, unless a condition such as "open" picks out the present.
    pub(super) fn check_now(&self) -> Result<(), Stop> {
        let narrowed = self.bindings().any(|binding| match binding {
            Binding::Measure(Measure::Metric(id)) => self.project[id].condition.is_some(),
            Binding::Filter(filter) => {
                filter.condition.datasets(self.project).iter().any(|id| self.bases.contains(id))
            }
            other => matches!(other, Binding::Period(_)),
        });
        match &self.sentence.now {
            Some(now) if !narrowed && self.bases.iter().any(|base| self.is_event(base)) => {
                Err(self.resolver.bad_period(&PeriodError::Vague, now.clone()).into())
            }
            _ => Ok(()),
        }
    }

    /// "How many products were sold" must not be answered with how many products there are.
    pub(super) fn check_trade_verb(&self) -> Result<(), Stop> {
        let Some(trade) = &self.sentence.trade else { return Ok(()) };
        let project = self.project;
        let dated = self
            .bindings()
            .any(|it| matches!(it, Binding::Period(_) | Binding::Group(Group::Time(_))));
        let through_children = |base: &DatasetId| {
            self.bindings().any(|binding| match binding {
                Binding::Filter(filter) if !filter.negated && !dated => {
                    let through_events = |to: &&DatasetId| {
                        project.route(base, to).is_some_and(|route| {
                            route.hops.iter().any(|hop| {
                                hop.to_many && !project.default_times(&hop.to).is_empty()
                            })
                        })
                    };
                    filter.condition.datasets(project).iter().any(through_events)
                        && !matches!(filter.condition, Condition::Named(_))
                }
                Binding::TimeField(field) => !project.belongs_to(base, &project[field].dataset),
                _ => false,
            })
        };
        let named_by_verb = self.ledger.iter().any(|entry| entry.spans.contains(&trade.span));
        match named_by_verb
            || self.bases.iter().all(|base| self.is_event(base) || through_children(base))
        {
            true => Ok(()),
            false => Err(self.misplaced(std::slice::from_ref(&trade.span))),
        }
    }
}
