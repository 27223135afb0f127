//! A follow-up inherits the last question and changes what it names.

use super::Binder;
use crate::issue::{Gate, Issue};
use crate::proposal::{Binding, Condition, Entry, Filter, Group, Origin, Test};
use crate::resolver::Stop;
use crate::say;

impl Binder<'_> {
    pub(super) fn inherit(&mut self) -> Result<(), Stop> {
        let Some(earlier) = self.resolver.earlier else { return Ok(()) };
        let new_measure = self.bindings().find_map(|binding| match binding {
            Binding::Measure(measure) if !self.sentence.adds => Some(measure.clone()),
            _ => None,
        });
        let mut kept: Vec<Entry> = (earlier.ledger.iter())
            .filter(|entry| !self.bindings().any(|new| self.replaces(new, &entry.binding)))
            .map(|entry| Entry { spans: Vec::new(), origin: Origin::Earlier, ..entry.clone() })
            .collect();
        let groups = |ledger: &[Entry]| {
            ledger.iter().filter(|it| matches!(it.binding, Binding::Group(_))).count()
        };
        let (before, after) = (groups(&earlier.ledger), groups(&kept) + groups(&self.ledger));
        let regrouped = groups(&self.ledger) > 0;
        let narrows =
            self.bindings().any(|it| matches!(it, Binding::Filter(_) | Binding::Period(_)));
        // "Add web orders" could be a column or more rows, and neither is a filter.
        let mut unclear = self.sentence.adds && narrows
            || self
                .sentence
                .ranking
                .as_ref()
                .is_some_and(|it| it.subject.is_none() && it.limit.is_some())
                && after > 1
                && !self.earlier().any(|it| matches!(it, Binding::Ranking(_)));
        for entry in &mut kept {
            match &mut entry.binding {
                // Splitting a top 5 further could keep those five, or rank within each new group.
                Binding::Ranking(ranking) => {
                    unclear |= after != before || regrouped && !ranking.within.is_empty();
                    ranking.measure =
                        new_measure.clone().unwrap_or_else(|| ranking.measure.clone());
                }
                Binding::Threshold(_) => unclear |= after != before,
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

    fn replaces(&self, new: &Binding, old: &Binding) -> bool {
        let adds = self.sentence.adds;
        match (new, old) {
            (_, Binding::Subject(_)) => true,
            (Binding::Measure(_), Binding::Measure(_)) => !adds,
            (Binding::Group(Group::Time(_)), Binding::Group(Group::Time(_))) => true,
            // "Which month was the best" is about months, whatever the table was split by.
            (Binding::Group(_), Binding::Group(_)) if self.sentence.ranking.is_some() => true,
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
        let same_field = new
            .condition
            .fields(project)
            .iter()
            .any(|id| old.condition.fields(project).contains(id));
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
