//! A follow-up inherits the last question and changes what it names.

use super::{Binder, groups, measures};
use crate::issue::{Gate, Issue};
use crate::proposal::{Baseline, Binding, Condition, Entry, Filter, Group, Origin, Test};
use crate::resolver::Stop;
use crate::say;

impl Binder<'_> {
    pub(super) fn inherit(&mut self) -> Result<(), Stop> {
        let Some(earlier) = self.resolver.earlier else { return Ok(()) };
        let sentence = self.sentence;
        let new_measure = measures(self.bindings()).into_iter().next().filter(|_| !self.adds());
        let leaves_list = !self.lists && self.earlier().any(|it| matches!(it, Binding::Rows(_)));
        let is_column = |it: &Binding| {
            matches!(
                it,
                Binding::Rows(_)
                    | Binding::Group(_)
                    | Binding::Measure(_)
                    | Binding::Order(_)
                    | Binding::Ranking(_)
            )
        };
        let narrows = self
            .bindings()
            .any(|it| matches!(it, Binding::Filter(_) | Binding::Period(_) | Binding::AllTime));
        // Anything that changes the figures would change which rows "those" are, so they are named.
        let changes = narrows
            || leaves_list
            || sentence.ranking.is_some()
            || !sentence.thresholds.is_empty()
            || !sentence.groups.is_empty()
            || sentence.trend.is_some();
        let pins = (sentence.refers && changes || sentence.splits)
            && earlier.ledger.iter().any(|it| it.origin == Origin::Result);
        let is_inherited = |entry: &&Entry| match entry.binding {
            Binding::Ranking(_) | Binding::Threshold(_) if pins => false,
            _ => entry.origin != Origin::Result || pins,
        };
        let mut kept: Vec<Entry> = (earlier.ledger.iter().filter(is_inherited))
            .filter(|entry| !(leaves_list && is_column(&entry.binding)))
            .filter(|entry| !self.bindings().any(|new| self.replaces(new, &entry.binding)))
            .map(|entry| Entry { spans: Vec::new(), origin: Origin::Earlier, ..entry.clone() })
            .collect();
        let width = |ledgers: &[&[Entry]]| {
            groups(ledgers.iter().copied().flatten().map(|it| &it.binding)).len()
        };
        let (before, after) = (width(&[&earlier.ledger]), width(&[&kept, &self.ledger]));
        let regrouped = !sentence.groups.is_empty();
        let resized = regrouped && after != before || sentence.trend.is_some();
        let was_cut = !pins
            && self
                .earlier()
                .any(|it| matches!(it, Binding::Ranking(ranking) if ranking.limit.is_some()));
        let was_picked =
            was_cut || !pins && self.earlier().any(|it| matches!(it, Binding::Threshold(_)));
        let cuts_unsaid =
            sentence.ranking.as_ref().is_some_and(|it| it.subject.is_none() && it.limit.is_some());
        let moves_period =
            self.bindings().any(|it| matches!(it, Binding::Period(_) | Binding::AllTime));
        // "Add web orders" could be a column or more rows, and neither is a filter.
        let mut unclear = sentence.adds && narrows
            || cuts_unsaid
                && after > 1
                && !self.lists
                && !self.earlier().any(|it| matches!(it, Binding::Ranking(_)))
            || sentence.refers
                && (was_picked && narrows
                    || was_cut && (sentence.ranking.is_some() || !sentence.thresholds.is_empty()))
            || leaves_list && was_cut
            // A new period would also change who was listed.
            || sentence.refers && !pins && moves_period && self.earlier().any(|it| matches!(it, Binding::Rows(_))) && self.earlier().any(|it| matches!(it, Binding::Period(_)))
            || leaves_list && sentence.across.is_none() && self.earlier().any(|it| matches!(it, Binding::Without(_)))
            || self.may_extend_an_exclusion()
            || sentence.refers && self.lists && !sentence.groups.is_empty() && self.earlier().any(|it| matches!(it, Binding::Without(_)));
        for entry in &mut kept {
            match &mut entry.binding {
                // Splitting a top 5 further could keep those five, or rank within each new group.
                Binding::Ranking(ranking) => {
                    unclear |= resized || regrouped && !ranking.within.is_empty();
                    ranking.measure =
                        new_measure.clone().unwrap_or_else(|| ranking.measure.clone());
                }
                Binding::Threshold(_) => unclear |= resized,
                Binding::Baseline(Baseline::Period(_)) => unclear |= moves_period,
                Binding::Share(share) => {
                    let is_kept = |it: &Filter| {
                        !self.bindings().any(|new| self.replaces(new, &Binding::Filter(it.clone())))
                    };
                    let replaced = share.part.iter().filter(|it| !is_kept(it)).count();
                    let new = self.bindings().filter_map(|it| {
                        if let Binding::Filter(it) = it { Some(it) } else { None }
                    });
                    let successors = new
                        .filter(|new| share.part.iter().any(|old| self.filter_replaces(new, old)));
                    let part: Vec<_> = share
                        .part
                        .iter()
                        .filter(|it| is_kept(it))
                        .chain(successors)
                        .cloned()
                        .collect();
                    unclear |= regrouped
                        && (!share.within.is_empty() || part.is_empty() && resized)
                        || part.len() != share.part.len() && replaced > 0;
                    if regrouped && !part.is_empty() {
                        share.within = groups(self.bindings());
                    }
                    share.part = part;
                }
                _ => {}
            }
        }
        if unclear {
            let message = say!(
                self.describer.language,
                "I am not sure how this changes the last question. Ask it in full.",
                "我不确定这句话要怎样修改上一个问题。请完整地问一遍。"
            );
            return Err(Issue::new(Gate::Context, self.resolver.question, message).into());
        }
        kept.append(&mut self.ledger);
        self.ledger = kept;
        Ok(())
    }

    /// After "excluding tea", "and rice" may exclude rice too.
    fn may_extend_an_exclusion(&self) -> bool {
        let extends = |new: &Filter| {
            self.earlier().any(|it| matches!(it, Binding::Filter(old) if old.negated && old.condition.shares_a_field(&new.condition, self.project)))
        };
        self.sentence.only.is_none()
            && self
                .bindings()
                .any(|it| matches!(it, Binding::Filter(new) if !new.negated && extends(new)))
    }

    /// Whether what the follow-up names comes beside what was there.
    fn adds(&self) -> bool {
        let sentence = self.sentence;
        sentence.adds
            || sentence.refers
            || sentence.order.is_some()
            || !sentence.shown.is_empty() && sentence.groups.is_empty()
            || self.lists && sentence.groups.is_empty()
    }

    fn replaces(&self, new: &Binding, old: &Binding) -> bool {
        let adds = self.adds();
        match (new, old) {
            (_, Binding::Subject(_)) => true,
            (Binding::Group(_) | Binding::Ranking(_) | Binding::Across(_), Binding::Across(_))
            | (Binding::Across(_) | Binding::Ranking(_) | Binding::Order(_), Binding::Order(_))
            | (Binding::Across(_), Binding::Share(_) | Binding::RunningTotal)
            | (Binding::Baseline(_), Binding::Baseline(_))
            | (Binding::Share(_), Binding::Share(_))
            | (Binding::Rows(_), Binding::Rows(_))
            | (Binding::Without(_), Binding::Without(_)) => true,
            (Binding::Order(_), Binding::Ranking(old)) => old.limit.is_none(),
            (Binding::Group(_), Binding::Order(_)) => !adds,
            (Binding::Measure(_), Binding::Measure(_)) => !adds,
            (Binding::Group(Group::Time(_)), Binding::Group(Group::Time(_))) => true,
            // "Which month was the best" is about months, whatever the table was split by.
            (Binding::Group(_), Binding::Group(_)) if self.sentence.ranking.is_some() && !adds => {
                true
            }
            (Binding::Group(Group::Time(_)), _) | (_, Binding::Group(Group::Time(_))) => false,
            (Binding::Group(_), Binding::Group(_)) => !adds && !self.sentence.splits,
            (Binding::Filter(new), Binding::Filter(old)) => self.filter_replaces(new, old),
            (Binding::Period(_) | Binding::AllTime, Binding::Period(_) | Binding::AllTime)
            | (Binding::TimeField(_), Binding::TimeField(_))
            | (Binding::Ranking(_), Binding::Ranking(_)) => true,
            (Binding::Threshold(new), Binding::Threshold(old)) => new.measure == old.measure,
            _ => false,
        }
    }

    /// "What about Spain" replaces France. "Excluding Spain" narrows what was there.
    fn filter_replaces(&self, new: &Filter, old: &Filter) -> bool {
        let project = self.project;
        let same_field = new.condition.shares_a_field(&old.condition, project);
        // One value may have been bound to either of two fields that agree.
        let twin = self.found.agreements.iter().filter(|it| !it.second_is_unused).any(|it| {
            let [mine, theirs] = [new, old].map(|filter| filter.condition.fields(project));
            mine.iter().any(|id| it.fields.contains(id))
                && theirs.iter().any(|id| it.fields.contains(id))
        });
        let is_range = matches!(new.condition, Condition::Field(_, Test::Number(_)));
        (same_field || twin) && (!new.negated || is_range || new.condition == old.condition)
    }
}
