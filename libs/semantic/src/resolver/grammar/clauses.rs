//! Gives each remaining phrase its part in the sentence, and rejects what has none.

use super::super::Feature;
use super::super::lattice::Noun;
use super::super::words::Word;
use super::{
    ConditionKind, ConditionPhrase, Counting, Failure, GroupPhrase, Grouped, Kind, Mention, Parser,
    Quantity,
};
use crate::project::{FieldId, FieldRole};

impl Parser<'_> {
    pub(super) fn clauses(&mut self) -> Result<(), Failure> {
        self.thresholds()?;
        self.free_nouns()?;
        self.check_measures()?;
        for at in 0..self.parts.len() {
            self.describe_condition(at)?;
        }
        for at in 0..self.parts.len() {
            self.collect(at)?;
        }
        Ok(())
    }

    fn places(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<usize> {
        (0..self.parts.len()).filter(|at| is_wanted(&self.parts[*at].kind)).collect()
    }

    /// The noun that the part at `at` describes: before it in English, after it in Chinese.
    fn described_by(&self, at: usize) -> Option<(usize, &Noun)> {
        const LINKS: &[Word] = &[
            Word::With,
            Word::Link,
            Word::Be,
            Word::In,
            Word::From,
            Word::Of,
            Word::Which { several: false },
        ];
        let after = (at + 1..).find(|at| !self.is_modifier(*at) && !self.is(*at, &[Word::Link]));
        let before = self.skip_back(at, LINKS);
        let places = [after.filter(|after| self.chinese || *after == at + 1), Some(before)];
        places.into_iter().flatten().find_map(|place| match self.kind(place)? {
            Kind::Noun(noun)
            | Kind::Quantity(Quantity { noun, .. })
            | Kind::Group(GroupPhrase { by: Grouped::Noun(noun), .. }) => {
                (!noun.datasets.is_empty()).then_some((place, noun))
            }
            _ => None,
        })
    }

    /// Whether a comparison filters groups. Otherwise it is about a field, and filters rows.
    fn is_threshold(&self, at: usize) -> bool {
        let Some(ConditionKind::Limit(Quantity { counting, noun, .. }, _)) =
            self.condition(at).map(|it| &it.kind)
        else {
            return false;
        };
        let own_row = |(_, head): (usize, &Noun)| {
            noun.fields.iter().any(|field| head.datasets.contains(&self.project[field].dataset))
        };
        let grouped = self.subject(&[], None).is_some()
            || !self.places(|it| matches!(it, Kind::Group(_))).is_empty();
        *counting != Counting::AsNamed
            || noun.fields.is_empty()
            || !noun.metrics.is_empty() && grouped && !self.described_by(at).is_some_and(own_row)
    }

    /// A threshold needs exactly one kind of thing to be about.
    fn thresholds(&mut self) -> Result<(), Failure> {
        let thresholds: Vec<_> =
            (0..self.parts.len()).filter(|at| self.is_threshold(*at)).collect();
        let Some(&first) = thresholds.first() else { return Ok(()) };
        let groups = self.places(|kind| matches!(kind, Kind::Group(_)));
        let subject = self.subject(&[], None).filter(|_| self.sentence.ranking.is_none());
        let other_things = self.places(|kind| match kind {
            Kind::Noun(noun) => !noun.datasets.is_empty(),
            Kind::Quantity(quantity) => {
                quantity.noun.is_groupable(self.project) && self.sentence.ranking.is_none()
            }
            _ => false,
        });
        let described_elsewhere = thresholds.iter().any(|at| {
            self.described_by(*at)
                .is_some_and(|(place, _)| Some(place) != subject && other_things.contains(&place))
        });
        let totals_them = self.sentence.combined.is_some()
            || self.chinese
                && subject.is_some_and(|at| at > first && self.is(at + 1, &[Word::Possessive]));
        let one_kind = match subject {
            Some(_) => groups.is_empty(),
            None => {
                other_things.is_empty()
                    && (groups.len() == 1 || groups.is_empty() && self.resolver.earlier.is_some())
            }
        };
        if !one_kind || described_elsewhere || totals_them {
            return self.unsupported(Feature::Nested, first, first);
        }
        if let Some(at) = subject {
            self.make_group(at)?;
        }
        for at in thresholds {
            let span = self.span(at);
            if let Kind::Condition(ConditionPhrase {
                kind: ConditionKind::Limit(quantity, limit),
                negated: false,
                ..
            }) = self.take(at)
            {
                self.sentence.thresholds.push((Quantity { spans: vec![span], ..quantity }, limit));
            } else {
                return self.misplaced(at);
            }
        }
        Ok(())
    }

    fn make_group(&mut self, at: usize) -> Result<(), Failure> {
        match self.groupable(at) {
            Some((last, by)) if last == at => {
                self.parts[at].kind =
                    Kind::Group(GroupPhrase { by, marker: None, spans: vec![self.span(at)] });
                Ok(())
            }
            _ => self.misplaced(at),
        }
    }

    /// A noun is a quantity where one is wanted. Otherwise it names a thing, and stays a noun.
    fn free_nouns(&mut self) -> Result<(), Failure> {
        let project = self.project;
        let is_quantity = |kind: &Kind| matches!(kind, Kind::Quantity(_));
        let is_noun = |kind: &Kind| matches!(kind, Kind::Noun(_));
        for at in self.places(is_noun) {
            let Some(noun) = self.noun(at).cloned() else { continue };
            let has =
                self.is(at.wrapping_sub(1), &[Word::With]) && !self.places(is_quantity).is_empty();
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
            let described = self.is_modifier(at.wrapping_sub(1));
            if self.sentence.list.is_some() && !ranked || !which.is_empty() && !ranked {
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
        let modified = self.is_modifier(at.wrapping_sub(1));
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
        let follows = self.is(start.wrapping_sub(1), JOINTS)
            && (quantity(before) || self.is(start - 1, &[Word::And]) && !noun.metrics.is_empty());
        leads || follows
    }

    fn make_quantity(&mut self, at: usize, counting: Counting) {
        if let Some(quantity) = self.measured(at) {
            self.parts[at].kind = Kind::Quantity(Quantity { counting, ..quantity });
        }
    }

    /// Quantities must form one list, with no condition that may belong to only some of them.
    fn check_measures(&self) -> Result<(), Failure> {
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

    /// Notes the words around a condition, and lets the noun that it describes pick its field.
    fn describe_condition(&mut self, at: usize) -> Result<(), Failure> {
        let Some(mut condition) = self.condition(at).cloned() else { return Ok(()) };
        let project = self.project;
        condition.spans.push(self.span(at));
        condition.preposition = self.word(at.wrapping_sub(1));
        condition.before_noun = self.measured(self.skip(at + 1, &[Word::Possessive])).is_some();
        let joint = self.skip_back(at, &[Word::In, Word::From, Word::To, Word::With, Word::Link]);
        let follows_condition = (0..joint.min(at))
            .rfind(|at| self.noun(*at).is_none() && !self.is(*at, &[Word::Possessive]))
            .is_some_and(|at| self.condition(at).is_some());
        condition.conjunction = self.word(joint).filter(|word| {
            follows_condition && matches!(word, Word::And | Word::Or | Word::Versus)
        });
        if let Some((place, noun)) = self.described_by(at).filter(|_| !condition.cued) {
            let is_label = |id: &FieldId| project[&project[id].dataset].label.as_ref() == Some(id);
            let own = |id: &FieldId| noun.datasets.contains(&project[id].dataset);
            let above = |id: &FieldId| {
                noun.datasets.iter().any(|it| project.belongs_to(it, &project[id].dataset))
            };
            // The albums "of Queen" are not the album that is called so.
            if noun.plural == Some(true) {
                condition.narrow(|id| !(own(id) && is_label(id)));
            }
            let is_about_it = match self.kind(place) {
                Some(Kind::Group(group)) => group.marker.is_none() || place > at,
                Some(Kind::Quantity(_)) => false,
                _ => true,
            };
            if is_about_it && condition.choices().iter().any(|choice| own(&choice.field)) {
                condition.cued = condition.narrow(|id| own(id) || above(id) && is_label(id));
            } else if place == at + 1 && !condition.choices().is_empty() {
                // A title among thousands that happens to be "New" does not describe customers.
                let titles_only = condition
                    .choices()
                    .iter()
                    .all(|it| !above(&it.field) && it.hits[0].is_one_of_many_titles());
                if titles_only {
                    return self.misplaced(at);
                }
            }
        }
        self.parts[at].kind = Kind::Condition(condition);
        Ok(())
    }

    fn collect(&mut self, at: usize) -> Result<(), Failure> {
        let span = self.span(at);
        match self.parts[at].kind.clone() {
            Kind::Taken => {}
            Kind::Quantity(quantity) => self.sentence.quantities.push(quantity),
            Kind::Group(group) => self.sentence.groups.push(group),
            Kind::Condition(condition) => self.sentence.conditions.push(condition),
            Kind::Period(_) | Kind::Word(Word::AllTime) if self.sentence.period.is_some() => {
                return self.unsupported(Feature::PeriodComparison, at, at);
            }
            // "By March" is a deadline, and "to March" has no start.
            Kind::Period(Ok(window)) if !self.is(at.wrapping_sub(1), &[Word::By, Word::To]) => {
                self.sentence.period = Some((Some(window), span));
            }
            Kind::Word(Word::AllTime) => self.sentence.period = Some((None, span)),
            Kind::Word(word) => self.collect_word(word, at)?,
            Kind::Noun(noun) => self.collect_noun(noun, at)?,
            _ => return self.misplaced(at),
        }
        Ok(())
    }

    fn collect_noun(&mut self, noun: Noun, at: usize) -> Result<(), Failure> {
        let span = self.span(at);
        let project = self.project;
        if noun.is_time(project) && self.sentence.time_field.is_none() {
            let leads_on = self.is(at + 1, &[Word::By, Word::To, Word::In, Word::From, Word::With]);
            let doubtful = leads_on || matches!(self.kind(at + 1), Some(Kind::Group(_)));
            self.sentence.time_field = Some(Mention { noun, span, doubtful });
            return Ok(());
        }
        let described = self.is_modifier(at.wrapping_sub(1))
            && !matches!(self.kind(at - 1), Some(Kind::Period(_)))
            || self
                .condition(
                    self.skip(at + 1, &[Word::In, Word::From, Word::With, Word::Link, Word::Be]),
                )
                .is_some();
        let next = self.skip(at + 1, &[Word::Possessive, Word::And, Word::With]);
        let before_quantity = matches!(self.kind(next), Some(Kind::Quantity(_)));
        let asked_for = matches!(self.governor(at), Some(Word::Which { .. }));
        let governed =
            self.governor(at).is_some_and(|word| word.is_preposition() || word == Word::With);
        let is_dimension = !noun.fields_in(&[FieldRole::Dimension], project).is_empty();
        if noun.datasets.is_empty() || asked_for {
            // "Country revenue" is revenue by country.
            if !(is_dimension && before_quantity) || self.sentence.ranking.is_some() {
                return self.misplaced(at);
            }
            self.sentence.groups.push(GroupPhrase {
                by: Grouped::Noun(noun),
                marker: None,
                spans: vec![span],
            });
        } else {
            let listed = self.sentence.list.is_some()
                || self.is(at + 1, &[Word::And, Word::With]) && before_quantity && !governed;
            let doubtful = listed || before_quantity && !described && !governed;
            self.sentence.mentions.push(Mention { noun, span, doubtful });
        }
        Ok(())
    }

    fn collect_word(&mut self, word: Word, at: usize) -> Result<(), Failure> {
        let next = self.skip(at + 1, &[Word::Link]);
        let leads_somewhere = next < self.parts.len()
            && !self.is(next, &[Word::And, Word::Or, Word::Comma, Word::In, Word::By, Word::Of]);
        let grained = !self
            .places(|it| matches!(it, Kind::Group(GroupPhrase { by: Grouped::Time(_), .. })))
            .is_empty();
        let fits = match word {
            Word::Be | Word::Link | Word::With | Word::Possessive | Word::And | Word::Comma => true,
            Word::Which { .. } | Word::Total => true,
            Word::Of | Word::In | Word::From | Word::To => leads_somewhere,
            Word::Over => {
                matches!(self.kind(at + 1), Some(Kind::Period(_) | Kind::Word(Word::AllTime)))
            }
            Word::By => {
                let target = self.skip_modifiers(next);
                let ranks = self.sentence.ranking.is_some()
                    && matches!(self.kind(target), Some(Kind::Quantity(_)));
                ranks
                    || self.condition(at + 1).is_some()
                    || self.noun(next).is_some_and(|it| it.is_time(self.project))
            }
            Word::Or => (at + 1..self.parts.len())
                .find_map(|at| self.condition(at))
                .is_some_and(|it| it.conjunction == Some(Word::Or)),
            Word::Versus => {
                self.sentence.versus = Some(self.span(at));
                true
            }
            Word::Trend => {
                self.sentence.trend = Some(self.span(at));
                true
            }
            Word::Changed
                if !grained
                    && self.places(|it| matches!(it, Kind::Word(Word::Trend))).is_empty() =>
            {
                return self.unsupported(Feature::PeriodComparison, at, at);
            }
            Word::Changed => true,
            _ => false,
        };
        if fits { Ok(()) } else { self.misplaced(at) }
    }
}
