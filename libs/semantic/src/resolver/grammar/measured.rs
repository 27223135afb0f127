//! Which of the nouns that stand alone are what the question measures.

use super::{ConditionKind, ConditionPhrase, Counting, Failure, Kind, Parser, Quantity};
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;

impl Parser<'_> {
    /// A noun is a quantity where one is wanted. Otherwise it names a thing, and stays a noun.
    pub(super) fn free_nouns(&mut self) -> Result<(), Failure> {
        let project = self.project;
        let is_noun = |kind: &Kind| matches!(kind, Kind::Noun(_));
        for at in self.places(is_noun) {
            let Some(noun) = self.noun(at).cloned() else { continue };
            if self.says_it_is_filled(at, &noun) {
                // "With a weight between 2000 and 2020" must not be read as a period.
                if matches!(self.kind(at + 1), Some(Kind::Period(_))) || self.is_given_a_value(at) {
                    return self.misplaced(at);
                }
                self.parts[at].kind =
                    Kind::Condition(ConditionPhrase::new(ConditionKind::Present(noun)));
            } else if noun.is_quantity(project) && !noun.is_groupable(project) {
                self.make_quantity(at, Counting::AsNamed);
            }
        }
        let things: Vec<_> = (self.places(is_noun).into_iter())
            .filter(|at| self.noun(*at).is_some_and(|noun| noun.is_groupable(project)))
            .filter(|at| {
                !self.governor(*at).is_some_and(Word::is_preposition)
                    || self.is_first(*at)
                    || self.sentence.details.is_some()
            })
            .collect();
        let asked =
            things.iter().find(|at| matches!(self.governor(**at), Some(Word::Which { .. })));
        let head = asked.or(if self.chinese { things.last() } else { things.first() });
        if let Some(&at) = head {
            self.head(at, asked.is_some())?;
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

    /// "Whose state is CA" is not about another field, though only that one holds CA.
    fn is_given_a_value(&self, at: usize) -> bool {
        let next = self.skip(at + 1, &[Word::Be]);
        let negated = || self.condition(next + 1).filter(|it| it.spans.contains(&self.span(next)));
        let value = self.condition(next).or_else(negated);
        value.is_some_and(|it| matches!(it.kind, ConditionKind::Values(..)))
    }

    /// "With a phone" keeps the rows that have one.
    fn says_it_is_filled(&self, at: usize, noun: &Noun) -> bool {
        let is_led = self.is(at - 1, &[Word::With])
            || self.is(at - 1, &[Word::And]) && self.is_presence(at - 2);
        let describes = self.has(|kind| matches!(kind, Kind::Quantity(_)))
            || (0..at).any(|at| self.noun(at).is_some_and(|it| !it.datasets.is_empty()))
                && (!noun.is_quantity(self.project)
                    || self.mark_before(at, Word::Filler).is_some())
            || self.chinese;
        // "With a due date in May" says which date is meant.
        let is_dated = noun.is_time(self.project) && self.has(|it| matches!(it, Kind::Period(_)));
        is_led
            && !is_dated
            && describes
            && noun.metrics.is_empty()
            && noun.datasets.is_empty()
            && self.mark_before(at, Word::Pronoun).is_none()
            && self.sentence.ranking.is_none()
    }

    /// Counts or lists the things that the question is about, unless it has a subject already.
    fn head(&mut self, at: usize, is_asked_for: bool) -> Result<(), Failure> {
        let (project, sentence) = (self.project, &self.sentence);
        let Some(noun) = self.noun(at) else { return Ok(()) };
        let (is_metric, is_dataset) = (!noun.metrics.is_empty(), !noun.datasets.is_empty());
        let are_events = noun.datasets.iter().all(|id| !project.has_names(id));
        let measured = self.has(|kind| matches!(kind, Kind::Quantity(_)))
            || !sentence.thresholds.is_empty()
            || sentence.ranking.as_ref().is_some_and(|ranking| ranking.measure.is_some())
            || sentence.asks_how_much;
        let (ranked, shows) =
            (sentence.ranking.is_some(), self.has(|it| matches!(it, Kind::Shown(_))));
        let has_subject = self.has(|it| matches!(it, Kind::Group(group) if group.marker.is_none()));
        let derives =
            sentence.comparison.is_some() || sentence.share.is_some() || sentence.running.is_some();
        let split =
            derives || self.has(|kind| matches!(kind, Kind::Group(_) | Kind::Word(Word::Trend)));
        let over_time =
            derives || self.has(|it| matches!(it, Kind::Group(group) if group.noun().is_none()));
        let says_list =
            sentence.list.is_some() || sentence.details.is_some() || sentence.order.is_some();
        let asks_which = self.has(|kind| matches!(kind, Kind::Word(Word::Which { .. })));
        let lists = shows || asks_which || says_list && !(is_metric && split);
        let follows = self.resolver.earlier.is_some();
        let has_their = self.is(at + 1, &[Word::And, Word::With, Word::Comma])
            && self.mark_before(at + 2, Word::Pronoun).is_some();
        let count = if is_metric { Counting::AsNamed } else { Counting::HowMany };
        match () {
            () if has_subject && (measured || !is_metric) => {}
            // "Which stores, and what were their sales" has a row for each.
            () if measured
                && !ranked
                && is_asked_for
                && noun.plural == Some(false)
                && self
                    .has(|it| matches!(it, Kind::Quantity(it) if !it.noun.metrics.is_empty())) =>
            {
                return self.misplaced(at - 1);
            }
            () if measured
                && !ranked
                && (is_asked_for || has_their || shows && is_dataset && !split) =>
            {
                return self.make_group(at);
            }
            // "Seller, sales, commission" are the headings of a table.
            () if measured
                && !ranked
                && at == 1
                && noun.plural == Some(false)
                && self.is(2, &[Word::Comma]) =>
            {
                return self.make_group(at);
            }
            () if measured => {}
            () if lists && !ranked && !over_time => return self.list(at),
            // "Only web orders" narrows the last question.
            () if follows && self.is_modifier(at - 1) => {}
            () if !ranked && !split && is_dataset && self.is_described(at) => {
                let is_a_flag = |it: &Kind| {
                    matches!(
                        it,
                        Kind::Condition(ConditionPhrase {
                            kind: ConditionKind::Present(_),
                            denied: false,
                            ..
                        })
                    )
                };
                if is_metric && are_events && self.has(is_a_flag) {
                    return Err(Failure::CountOrList(self.span(at)));
                }
                return self.list(at);
            }
            () if is_metric || is_dataset && !ranked && (split || sentence.combined.is_some()) => {
                self.make_quantity(at, count)
            }
            () if follows || ranked => {}
            () if is_dataset
                && self.has(|kind| matches!(kind, Kind::Period(_)))
                && sentence.acts.is_empty()
                && sentence.trade.is_none() =>
            {
                return Err(Failure::CountOrList(self.span(at)));
            }
            () if is_dataset && are_events => return Err(Failure::CountOrList(self.span(at))),
            () => return self.list(at),
        }
        Ok(())
    }

    fn list(&mut self, at: usize) -> Result<(), Failure> {
        self.sentence.lists = true;
        self.make_group(at)
    }

    /// Whether a clause picks some of the things out, as "with no orders" and "over $500" do.
    fn is_described(&self, at: usize) -> bool {
        let picks = |at: usize| {
            self.condition(at).is_some_and(|it| {
                !matches!(it.kind, ConditionKind::Values(_) | ConditionKind::Named(_)) || it.denied
            })
        };
        let relative = ["who", "that", "which", "whose"].contains(
            &&*self
                .parts
                .get(at + 1)
                .map_or(String::new(), |it| self.resolver.words(&it.span).to_lowercase()),
        );
        let is_dated = self.is_time_verb(at + 1)
            && self.noun(at).is_some_and(|it| {
                it.metrics.is_empty() && it.datasets.iter().all(|id| self.project.has_names(id))
            });
        relative || is_dated || (if self.chinese { 0..at } else { at..self.parts.len() }).any(picks)
    }

    /// Whether no noun comes before, so that a leading "in 2024" governs nothing.
    fn is_first(&self, at: usize) -> bool {
        // Nor does the "of" in "a breakdown of orders" or "the trend of orders".
        let governor = (0..at).rfind(|at| !self.is_modifier(*at)).unwrap_or_default();
        if governor == 1 && self.is(1, &[Word::Of])
            || governor > 0 && self.is(governor - 1, &[Word::Trend])
        {
            return true;
        }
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
        // In "revenue, French customers only", the customers only carry the condition.
        let narrows = start < at && self.is(start - 1, &[Word::Comma]) && !self.is(at + 1, JOINTS);
        let follows = !narrows
            && self.is(start.saturating_sub(1), JOINTS)
            && (quantity(before) || self.is(start - 1, &[Word::And]) && !noun.metrics.is_empty());
        leads || follows
    }

    pub(super) fn make_quantity(&mut self, at: usize, counting: Counting) {
        if let Some(quantity) = self.measured(at) {
            self.parts[at].kind = Kind::Quantity(Quantity { counting, ..quantity });
        }
    }

    /// Quantities must form one list, with no condition that may belong to only some of them.
    pub(super) fn check_measures(&mut self) -> Result<(), Failure> {
        let is_quantity = |kind: &Kind| matches!(kind, Kind::Quantity(_));
        let conditions = self.places(|kind| matches!(kind, Kind::Condition(_) | Kind::Period(_)));
        let only_shows = |at: &usize| {
            self.is_afterthought(*at) && conditions.iter().all(|it| !self.is_afterthought(*it))
        };
        let is_sort_key = |at: &usize| {
            self.is(at - 1, &[Word::By]) && self.twin(*at).is_some_and(|twin| twin < *at)
        };
        let (added, quantities): (Vec<_>, Vec<_>) =
            self.places(is_quantity).into_iter().partition(|at| only_shows(at) || is_sort_key(at));
        self.sentence.may_repeat = !added.is_empty();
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
            let groups = self.places(|kind| matches!(kind, Kind::Group(_)));
            let has_another = groups.iter().any(|at| !between.contains(at));
            if let Some(at) = scoped.filter(|at| joined && has_another && groups.contains(at)) {
                return Err(Failure::Several(self.span(at)));
            }
            if scoped.is_some() || !joined {
                return self.misplaced(scoped.unwrap_or(pair[1]));
            }
        }
        Ok(())
    }
}
