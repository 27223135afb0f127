//! Sorting, narrowing and totalling the last table keep its rows and what its figures mean.

use super::{Binder, groups, measures};
use crate::contract::Contract;
use crate::project::Function;
use crate::proposal::{Binding, Filter, Group, Measure, Origin, Share};

impl Binder<'_> {
    /// Whether it gives the last table another order, and cuts nothing.
    pub(super) fn only_sorts(&self) -> bool {
        let sentence = self.sentence;
        let ranks_all = sentence.ranking.as_ref().is_some_and(|it| it.limit.is_none());
        self.resolver.earlier.is_some()
            && sentence.groups.is_empty()
            && (ranks_all || sentence.order.is_some())
    }

    /// "The top 3 by units" of a table that has units keeps its other figures.
    pub(super) fn ranks_by_a_shown_figure(&self) -> bool {
        self.sentence.ranking.is_some() && self.sentence.groups.is_empty() && {
            let shown = self.earlier_measures();
            measures(self.bindings()).iter().all(|it| shown.contains(it))
        }
    }

    /// Whether it asks for the total of cells that do not add up, which is the same question
    /// without its groups.
    pub(super) fn totals_afresh(&self) -> bool {
        let (project, sentence) = (self.project, self.sentence);
        let asks = sentence.across.as_ref().is_some_and(|it| it.function == Function::Sum)
            && !sentence.has_measure()
            && sentence.groups.is_empty();
        let Some(last) = self.resolver.earlier.filter(|_| asks).map(Contract::compile) else {
            return false;
        };
        let is_of_groups = !last.groups.is_empty()
            && !last.measures.is_empty()
            && last.rows_of.is_none()
            && !last.measures.iter().any(|it| matches!(it, Measure::Own(_)));
        is_of_groups
            && (last.measures.iter().any(|it| !it.adds_up(project))
                || last.holds_balance(project) && last.grains().next().is_some()
                || last.groups_overlap(project)
                || last.baseline.is_some())
    }

    /// Keeping some rows of a table of shares leaves each the share that it had.
    pub(super) fn keep_the_total(&self, share: &mut Share, pins: bool) {
        let (project, shown) = (self.project, groups(self.earlier()));
        let splits_the_total = |it: Group| shown.contains(&it) && !share.within.contains(&it);
        let picks_rows = |filter: &Filter| {
            !filter.negated
                && filter.condition.fields(project).into_iter().any(|id| {
                    splits_the_total(Group::Field(id.clone()))
                        || project.identifies(id)
                            && splits_the_total(Group::Dataset(project[id].dataset.clone()))
                })
        };
        let last = self.resolver.earlier.iter().flat_map(|it| &it.ledger);
        let pinned = last.filter(|it| pins && it.origin == Origin::Result);
        let picking: Vec<_> = (pinned.chain(&self.ledger))
            .filter_map(|entry| match &entry.binding {
                Binding::Filter(it) if entry.origin == Origin::Result || picks_rows(it) => Some(it),
                _ => None,
            })
            .filter(|it| !share.part.contains(it))
            .cloned()
            .collect();
        share.part.extend(picking);
    }
}
