//! A follow-up inherits the last question and changes what it names.

use super::{Binder, groups, measures};
use crate::issue::{Gate, Issue};
use crate::proposal::{Baseline, Binding, Condition, Entry, Filter, Group, Origin, Proposal, Test};
use crate::resolver::Stop;
use crate::say;

impl Binder<'_> {
    pub(super) fn inherit(&mut self) -> Result<(), Stop> {
        let Some(earlier) = self.resolver.earlier else { return Ok(()) };
        let pins = self.pins_the_rows(earlier);
        let afresh = self.totals_afresh();
        let is_inherited = |entry: &&Entry| match entry.binding {
            Binding::Ranking(_) if pins => false,
            Binding::Group(_)
            | Binding::Order(_)
            | Binding::Ranking(_)
            | Binding::Share(_)
            | Binding::RunningTotal
            | Binding::Across(_)
                if afresh =>
            {
                false
            }
            Binding::View(ref view) => self.keeps(view),
            Binding::Rows(_)
            | Binding::Group(_)
            | Binding::Measure(_)
            | Binding::Order(_)
            | Binding::Ranking(_) => !self.leaves_list(),
            _ => entry.origin != Origin::Result || pins,
        };
        let mut kept: Vec<Entry> = (earlier.ledger.iter().filter(is_inherited))
            .map(|entry| {
                let binding = match &entry.binding {
                    // The rows are named, and their figure is still shown.
                    Binding::Threshold(it) if pins => Binding::Measure(it.measure.clone()),
                    other => other.clone(),
                };
                let words = entry.words.clone();
                Entry { words, spans: Vec::new(), origin: Origin::Earlier, binding }
            })
            .filter(|entry| !self.bindings().any(|new| self.replaces(new, &entry.binding)))
            .collect();
        let width = groups(kept.iter().chain(&self.ledger).map(|it| &it.binding)).len();
        let resized = !self.sentence.groups.is_empty() && width != groups(self.earlier()).len()
            || self.sentence.trend.is_some();
        // "The top 3" of a table with two groups could be of either.
        let cuts_unsaid = self
            .sentence
            .ranking
            .as_ref()
            .is_some_and(|it| it.subject.is_none() && it.limit.is_some());
        let unclear = cuts_unsaid && width > 1 && !self.lists && !self.had(|it| matches!(it, Binding::Ranking(_)))
            // "Add web orders" could be a column or more rows, and neither is a filter.
            || self.sentence.adds && self.narrows()
            || !pins && (self.would_change_the_rows() || self.needs_the_shown_rows())
            || self.may_extend_an_exclusion()
            || !kept.iter_mut().all(|entry| self.adapt(&mut entry.binding, resized, pins));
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

    fn had(&self, is_wanted: impl Fn(&Binding) -> bool) -> bool {
        self.earlier().any(is_wanted)
    }

    fn moves_period(&self) -> bool {
        self.bindings().any(|it| matches!(it, Binding::Period(_) | Binding::AllTime))
    }

    fn narrows(&self) -> bool {
        self.moves_period() || self.bindings().any(|it| matches!(it, Binding::Filter(_)))
    }

    /// Whether it aggregates what the last question listed.
    fn leaves_list(&self) -> bool {
        !self.lists && self.had(|it| matches!(it, Binding::Rows(_)))
    }

    /// Anything that changes the figures would change which rows "those" are, so they are named.
    fn pins_the_rows(&self, earlier: &Proposal) -> bool {
        let sentence = self.sentence;
        let changes = self.narrows()
            || self.leaves_list()
            || sentence.ranking.is_some()
            || !sentence.thresholds.is_empty()
            || !sentence.groups.is_empty()
            || sentence.trend.is_some();
        (sentence.refers && changes || sentence.splits || self.needs_the_shown_rows())
            && earlier.ledger.iter().any(|it| it.origin == Origin::Result)
    }

    /// Whether it is about the last rows, and yet asking again would find other ones.
    fn would_change_the_rows(&self) -> bool {
        let sentence = self.sentence;
        let was_cut = self.had(|it| matches!(it, Binding::Ranking(it) if it.limit.is_some()));
        let was_picked = was_cut || self.had(|it| matches!(it, Binding::Threshold(_)));
        let was_absence = self.had(|it| matches!(it, Binding::Without(_)));
        let was_dated_list = self.had(|it| matches!(it, Binding::Rows(_)))
            && self.had(|it| matches!(it, Binding::Period(_)));
        let picks_again = sentence.ranking.is_some() || !sentence.thresholds.is_empty();
        let changes = was_picked && self.narrows()
            || was_cut && picks_again
            || was_dated_list && self.moves_period()
            || was_absence && self.lists && !sentence.groups.is_empty();
        sentence.refers && changes
            || self.leaves_list() && (was_cut || was_absence && sentence.across.is_none())
    }

    /// Fits an inherited binding to the follow-up, and says whether there is one way to.
    fn adapt(&self, binding: &mut Binding, resized: bool, pins: bool) -> bool {
        let regrouped = !self.sentence.groups.is_empty();
        match binding {
            // Splitting a top 5 further could keep those five, or rank within each new group.
            Binding::Ranking(ranking) => {
                if let Some(measure) =
                    measures(self.bindings()).into_iter().next().filter(|_| !self.adds())
                {
                    ranking.measure = measure;
                }
                !resized && (!regrouped || ranking.within.is_empty())
            }
            Binding::Threshold(_) => !resized,
            // What the last question took for granted need not hold for this one.
            Binding::Why(why) => {
                (why.premise, why.claimed) = (None, None);
                true
            }
            Binding::Baseline(Baseline::Period(_)) => !self.moves_period(),
            Binding::Share(share) => {
                let new: Vec<_> = self
                    .bindings()
                    .filter_map(|it| if let Binding::Filter(it) = it { Some(it) } else { None })
                    .collect();
                for old in &mut share.part {
                    if let Some(successor) = new.iter().find(|new| self.filter_replaces(new, old)) {
                        *old = (*successor).clone();
                    }
                }
                let is_clear =
                    !regrouped || share.within.is_empty() && (!share.part.is_empty() || !resized);
                if regrouped && !share.part.is_empty() {
                    share.within = groups(self.bindings());
                } else if !regrouped {
                    self.keep_the_total(share, pins);
                }
                is_clear
            }
            _ => true,
        }
    }

    /// After "excluding tea", "and rice" may exclude rice too.
    fn may_extend_an_exclusion(&self) -> bool {
        let extends = |new: &Filter| {
            self.had(|binding| match binding {
                Binding::Filter(old) => {
                    old.negated && old.condition.shares_a_field(&new.condition, self.project)
                }
                _ => false,
            })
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
            || self.pivots()
            || sentence.refers
            || sentence.order.is_some()
            || self.only_sorts()
            || self.ranks_by_a_shown_figure()
            || !sentence.shown.is_empty() && sentence.groups.is_empty()
            || self.lists && sentence.groups.is_empty()
    }

    fn replaces(&self, new: &Binding, old: &Binding) -> bool {
        let adds = self.adds();
        match (new, old) {
            (_, Binding::Subject(_)) => true,
            (Binding::View(_), Binding::Across(_) | Binding::Why(_)) => true,
            (
                Binding::View(view),
                Binding::Ranking(_)
                | Binding::Threshold(_)
                | Binding::Order(_)
                | Binding::Share(_)
                | Binding::Baseline(_)
                | Binding::RunningTotal,
            ) => view.picks_rows(),
            (
                Binding::Group(Group::Time(_))
                | Binding::Ranking(_)
                | Binding::Share(_)
                | Binding::Rows(_),
                Binding::Why(why),
            ) => why.moments.is_none(),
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
        if let (Condition::Field(_, Test::Number(new)), Condition::Field(_, Test::Number(old))) =
            (&new.condition, &old.condition)
            && self.sentence.only.is_some()
            && new.holds_for(f64::MAX) != old.holds_for(f64::MAX)
        {
            // "Only under 20" after "over 10" keeps what lies between.
            return false;
        }
        (same_field || twin) && (!new.negated || is_range || new.condition == old.condition)
    }
}
