//! Gives each remaining phrase its part in the sentence, and rejects what has none.

use super::{AcrossPhrase, Failure, GroupPhrase, Grouped, Kind, Mention, Parser, Quantity};
use crate::project::{FieldId, Function};
use crate::resolver::Feature;
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;
use crate::time::Grain;

impl Parser<'_> {
    pub(super) fn clauses(&mut self) -> Result<(), Failure> {
        self.thresholds()?;
        // "Where is it?" asks for a field that the question does not name.
        let is_figurative = self.resolver.tokens.iter().any(|it| it.text == "stand");
        if self.resolver.opens_with("where")
            && !is_figurative
            && self.is(2, &[Word::Be, Word::Link])
        {
            return self.misplaced(1);
        }
        self.free_nouns()?;
        self.check_measures()?;
        self.check_further_sentences()?;
        for at in 0..self.parts.len() {
            self.describe_condition(at)?;
        }
        for at in 0..self.parts.len() {
            self.collect(at)?;
        }
        self.check_pairs()?;
        let sentence = &mut self.sentence;
        // "And in total?" is about the rows last shown.
        if let Some(span) = sentence
            .combined
            .clone()
            .filter(|_| !sentence.has_measure() && sentence.conditions.is_empty())
            && self.resolver.earlier.is_some()
        {
            sentence.across.get_or_insert(AcrossPhrase {
                function: Function::Sum,
                doubtful: false,
                spans: vec![span],
            });
        }
        Ok(())
    }

    /// The noun that the part at `at` describes: before it in English, after it in Chinese.
    pub(super) fn described_by(&self, at: usize) -> Option<(usize, &Noun)> {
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

    /// The noun whose clause holds the part at `at`, as in "customers who bought tea".
    fn relative_to(&self, at: usize) -> Option<&Noun> {
        const LINKS: &[Word] = &[Word::With, Word::Link, Word::Which { several: false }];
        let noun = match self.chinese {
            true => Some(at + 2)
                .filter(|_| self.is(at - 1, LINKS) && self.is(at + 1, &[Word::Possessive])),
            false => Some(self.skip_back(at, LINKS)).filter(|noun| noun + 1 < at),
        };
        self.noun(noun?)
    }

    /// Notes the words around a condition, and lets the noun that it describes pick its field.
    fn describe_condition(&mut self, at: usize) -> Result<(), Failure> {
        let Some(mut condition) = self.condition(at).cloned() else { return Ok(()) };
        let project = self.project;
        condition.spans.push(self.span(at));
        condition.preposition = self.word(at.saturating_sub(1));
        let is_role = |at: &usize| self.typed(*at) == Some(Word::Role);
        let after = Some(at + 1).filter(|at| self.chinese && is_role(at));
        let before = Some(at - 1).filter(|at| self.word(*at).is_some());
        condition.role = after.or(before).map(|at| self.span(at));
        condition.spans.extend(
            [at - 1].iter().chain(&after).filter(|at| is_role(at)).map(|at| self.span(*at)),
        );
        condition.before_noun = self.measured(self.skip(at + 1, &[Word::Possessive])).is_some();
        let joint = self.skip_back(at, &[Word::In, Word::From, Word::To, Word::With, Word::Link]);
        let follows_condition = (0..joint.min(at))
            .rfind(|at| self.noun(*at).is_none() && !self.is(*at, &[Word::Possessive]))
            .is_some_and(|at| self.condition(at).is_some());
        condition.conjunction = self.word(joint).filter(|word| {
            follows_condition && matches!(word, Word::And | Word::Or | Word::Versus)
        });
        condition.about =
            self.relative_to(at).map(|noun| noun.datasets.clone()).unwrap_or_default();
        if let Some((place, noun)) =
            self.described_by(at).filter(|_| !condition.cued && !condition.absent)
        {
            let is_label = |id: &FieldId| project.is_label(id);
            let own = |id: &FieldId| noun.datasets.contains(&project[id].dataset);
            let above = |id: &FieldId| {
                noun.datasets.iter().any(|it| project.belongs_to(it, &project[id].dataset))
            };
            // The products "of Acme" are not a product that is called so.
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
            Kind::Shown(noun) => self.sentence.shown.push(Mention { noun, span, doubtful: false }),
            Kind::Condition(condition) => self.sentence.conditions.push(condition),
            Kind::Period(_) | Kind::Word(Word::AllTime) if self.sentence.period.is_some() => {
                return self.unsupported(Feature::Periods, at, at);
            }
            // "By March" is a deadline, and "to March" has no start.
            Kind::Period(Ok(window))
                if !self.is(at - 1, &[Word::To])
                    && (self.chinese || !self.is(at - 1, &[Word::By])) =>
            {
                self.sentence.period = Some((Some(window), span));
            }
            Kind::Word(Word::AllTime) => self.sentence.period = Some((None, span)),
            Kind::Word(word) => self.collect_word(word, at)?,
            Kind::Noun(noun) => self.collect_noun(noun, at)?,
            _ => return self.misplaced(at),
        }
        Ok(())
    }

    fn is_grouped_by(&self, grain: Grain) -> bool {
        self.has(|it| matches!(it, Kind::Group(GroupPhrase { by: Grouped::Time(own), .. }) if *own == grain))
    }

    fn collect_word(&mut self, word: Word, at: usize) -> Result<(), Failure> {
        let next = self.skip(at + 1, &[Word::Link]);
        // A preposition with no object is the trace of a value that was taken for a word.
        let leads_somewhere = match self.kind(self.skip(next, &[Word::Possessive, Word::From])) {
            Some(Kind::Word(word)) => {
                matches!(word, Word::Which { .. } | Word::Trend | Word::AllTime | Word::Total)
            }
            object => object.is_some(),
        };
        let fits = match word {
            Word::Be
                if self.is(at + 1, &[Word::Of, Word::In])
                    && self.resolver.words(&self.span(at)) == "as" =>
            {
                false
            }
            // "The business customers" are only some of them.
            Word::Link if self.typed(at) == Some(Word::Us) => {
                self.noun_in(at + 1).is_none_or(|it| it.datasets.is_empty()) || self.chinese
            }
            Word::More => {
                // "Is it higher in the north or in the south?"
                let is_choice = self.has(|it| matches!(it, Kind::Condition(it) if matches!(it.listed_with, Some(Word::Or | Word::And))));
                if is_choice && self.sentence.versus.is_none() {
                    self.sentence.versus = Some(self.span(at));
                }
                self.sentence.echoes.push(self.span(at));
                self.sentence.versus.is_some()
                    && !self.sentence.lists
                    && !self.has(|it| matches!(it, Kind::Group(_)))
            }
            Word::Be | Word::Link | Word::With | Word::Possessive | Word::Comma => true,
            // A last "and" is the trace of a value that was taken for a word.
            Word::And => {
                at + 1 < self.parts.len() || self.mark_before(at + 1, Word::Filler).is_none()
            }
            Word::Which { .. } | Word::Total => true,
            // In "which region is it in", the object has moved to the front.
            Word::In if self.typed(at) == Some(Word::Role) => true,
            // In 通过的申请 it is a verb, and says how they ended.
            Word::In
                if self.chinese
                    && (self.is(at + 1, &[Word::Possessive])
                        || self.resolver.words(&self.span(at)) != "在"
                            && self.condition(at + 1).is_none()
                            && matches!(
                                self.kind(at + 1),
                                Some(Kind::Quantity(_) | Kind::Word(Word::Link))
                            )) =>
            {
                false
            }
            Word::Of | Word::In | Word::From | Word::To => {
                leads_somewhere
                    || at + 1 == self.parts.len()
                        && (self.is(at - 1, &[Word::Link])
                            || self.resolver.opens_with("how")
                                && self.noun(at - 1).is_some()
                                && self.mark_before(at + 1, Word::Filler).is_none())
                    || self.sentence.lists
                    || !self.sentence.shown.is_empty()
                    || self.sentence.ranking.is_some()
                    || !self.sentence.thresholds.is_empty()
            }
            Word::Over => {
                matches!(self.kind(at + 1), Some(Kind::Period(_) | Kind::Word(Word::AllTime)))
            }
            Word::By => {
                let target = self.skip_modifiers(next);
                let ranks = self.sentence.ranking.is_some()
                    && matches!(self.kind(target), Some(Kind::Quantity(_)));
                ranks
                    || self.condition(at + 1).is_some()
                    || self.is(at - 1, &[Word::Link])
                        && (self.noun_in(target).is_some()
                            || matches!(self.kind(target), Some(Kind::Taken | Kind::Group(_))))
                    || self.noun(next).is_some_and(|it| it.is_time(self.project))
            }
            Word::Or => (at + 1..self.parts.len())
                .find_map(|at| self.condition(at))
                .is_some_and(|it| it.conjunction == Some(Word::Or)),
            Word::Versus => {
                self.sentence.versus = Some(self.span(at));
                self.resolver.words(&self.span(at)) != "than"
            }
            Word::Trend => {
                self.sentence.trend = Some(self.span(at));
                true
            }
            Word::Changed => true,
            Word::Distinct => {
                self.sentence.distinct = Some(self.span(at));
                self.noun_in(self.skip_modifiers(at + 1))
                    .is_some_and(|it| !it.fields.is_empty() || !it.datasets.is_empty())
                    && !matches!(self.kind(self.skip_modifiers(at + 1)), Some(Kind::Quantity(_)))
            }
            // "Give the month and the total" names a column that is there anyway.
            Word::Grain(grain) if self.is_grouped_by(grain) => {
                self.sentence.echoes.push(self.span(at));
                true
            }
            _ => false,
        };
        if fits { Ok(()) } else { self.misplaced(at) }
    }
}
