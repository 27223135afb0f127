//! Which of the nouns that stand alone are what the question measures.

use super::{ConditionKind, ConditionPhrase, Counting, Failure, Kind, Parser, Quantity};
use crate::resolver::Feature;
use crate::resolver::words::Word;

impl Parser<'_> {
    /// A noun is a quantity where one is wanted. Otherwise it names a thing, and stays a noun.
    pub(super) fn free_nouns(&mut self) -> Result<(), Failure> {
        let project = self.project;
        let is_quantity = |kind: &Kind| matches!(kind, Kind::Quantity(_));
        let is_noun = |kind: &Kind| matches!(kind, Kind::Noun(_));
        for at in self.places(is_noun) {
            let Some(noun) = self.noun(at).cloned() else { continue };
            let has = self.is(at.saturating_sub(1), &[Word::With])
                && !self.places(is_quantity).is_empty();
            if has
                && noun.metrics.is_empty()
                && noun.datasets.is_empty()
                && self.sentence.ranking.is_none()
            {
                // "With a weight between 2000 and 2020" must not be read as a period.
                if matches!(self.kind(at + 1), Some(Kind::Period(_))) {
                    return self.misplaced(at);
                }
                self.parts[at].kind =
                    Kind::Condition(ConditionPhrase::new(ConditionKind::Present(noun)));
            } else if noun.is_quantity(project) && !noun.is_groupable(project) {
                self.make_quantity(at, Counting::AsNamed);
            }
        }
        let stands_alone = self.resolver.earlier.is_none();
        let ranked = self.sentence.ranking.is_some();
        let wants_one = self.places(is_quantity).is_empty()
            && self.sentence.thresholds.is_empty()
            && self.sentence.ranking.as_ref().is_none_or(|ranking| ranking.measure.is_none())
            && !self.sentence.asks_how_much;
        let things: Vec<_> = (self.places(is_noun).into_iter())
            .filter(|at| self.noun(*at).is_some_and(|noun| noun.is_groupable(project)))
            .filter(|at| {
                !self.governor(*at).is_some_and(Word::is_preposition) || self.is_first(*at)
            })
            .collect();
        let head = if self.chinese { things.last() } else { things.first() };
        if let Some(&at) = head.filter(|_| wants_one) {
            let is_metric = self.noun(at).is_some_and(|noun| !noun.metrics.is_empty());
            let is_dataset = self.noun(at).is_some_and(|noun| !noun.datasets.is_empty());
            let split = !self
                .places(|kind| matches!(kind, Kind::Group(_) | Kind::Word(Word::Trend)))
                .is_empty();
            let which = self.places(|kind| matches!(kind, Kind::Word(Word::Which { .. })));
            let described = self.is_modifier(at.saturating_sub(1));
            if !ranked && (self.sentence.list.is_some() || !which.is_empty()) {
                return self.unsupported(Feature::List, at, at);
            } else if !stands_alone && described {
                // "Only web orders" narrows the last question.
            } else if is_metric
                || is_dataset && (split && !ranked || self.sentence.combined.is_some())
            {
                self.make_quantity(
                    at,
                    if is_metric { Counting::AsNamed } else { Counting::HowMany },
                );
            } else if stands_alone && !ranked {
                return self.unsupported(Feature::List, at, at);
            }
        }
        // "Revenue, orders and buyers": a thing listed among quantities is counted.
        while let Some(at) =
            self.places(is_noun).into_iter().find(|at| self.is_listed_with_quantity(*at))
        {
            let is_metric = self.noun(at).is_some_and(|noun| !noun.metrics.is_empty());
            self.make_quantity(at, if is_metric { Counting::AsNamed } else { Counting::HowMany });
        }
        Ok(())
    }

    /// Whether no noun comes before, so that a leading "in 2024" governs nothing.
    fn is_first(&self, at: usize) -> bool {
        let modified = self.is_modifier(at.saturating_sub(1));
        modified
            && self.parts[..at]
                .iter()
                .all(|part| !matches!(part.kind, Kind::Noun(_) | Kind::Quantity(_)))
            && matches!(self.kind(at - 1), Some(Kind::Period(_) | Kind::Word(Word::Possessive)))
    }

    fn is_listed_with_quantity(&self, at: usize) -> bool {
        const JOINTS: &[Word] = &[Word::And, Word::Comma, Word::Versus];
        let Some(noun) =
            self.noun(at).filter(|noun| !noun.datasets.is_empty() || !noun.metrics.is_empty())
        else {
            return false;
        };
        let quantity = |at: usize| matches!(self.kind(at), Some(Kind::Quantity(_)));
        let start = (0..at).rfind(|at| !self.is_modifier(*at)).map_or(0, |at| at + 1);
        let (before, after) = (self.skip_back(start, JOINTS), self.skip(at + 1, JOINTS));
        let governed = self.governor(at).is_some_and(Word::is_preposition);
        // "Customers and their revenue" lists customers. It does not count them.
        let leads = !noun.metrics.is_empty() && !governed && after > at + 1 && quantity(after);
        let follows = self.is(start.saturating_sub(1), JOINTS)
            && (quantity(before) || self.is(start - 1, &[Word::And]) && !noun.metrics.is_empty());
        leads || follows
    }

    fn make_quantity(&mut self, at: usize, counting: Counting) {
        if let Some(quantity) = self.measured(at) {
            self.parts[at].kind = Kind::Quantity(Quantity { counting, ..quantity });
        }
    }

    /// Quantities must form one list, with no condition that may belong to only some of them.
    pub(super) fn check_measures(&self) -> Result<(), Failure> {
        let quantities = self.places(|kind| matches!(kind, Kind::Quantity(_)));
        let ranked = self.sentence.ranking.is_some();
        for pair in quantities.windows(2) {
            let between = pair[0] + 1..pair[1];
            let scoped = between.clone().find(|at| match self.kind(*at) {
                Some(Kind::Condition(_)) => true,
                Some(Kind::Period(_) | Kind::Group(_) | Kind::Word(Word::AllTime)) => !ranked,
                _ => false,
            });
            let joined = between.clone().any(|at| {
                self.is(at, &[Word::And, Word::Comma, Word::Versus])
                    || ranked && self.word(at).is_some()
            });
            if scoped.is_some() || !joined {
                return self.misplaced(scoped.unwrap_or(pair[1]));
            }
        }
        Ok(())
    }
}
