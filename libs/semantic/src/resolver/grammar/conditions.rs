//! Conditions on values and text, and their negation.

use super::{
    ConditionKind, ConditionPhrase, Counting, Failure, Kind, Limit, Parser, Part, Quantity,
};
use crate::project::{FieldId, FieldRole};
use crate::proposal::{Bound, Comparison, TextMatch};
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;

const CONJUNCTIONS: &[Word] = &[Word::And, Word::Or, Word::Comma, Word::Versus];

impl Parser<'_> {
    /// "Name contains love", "with “love” in the name".
    pub(super) fn text_matches(&mut self) {
        for at in (0..self.parts.len()).rev() {
            if let Some((first, last, condition)) =
                self.text_match(at).or_else(|| self.text_in_field(at))
            {
                self.reduce(first, last, Kind::Condition(condition));
            } else if self.is(at, &[Word::Match(TextMatch::Contains)])
                && (self.condition(at + 1).is_some()
                    || self.noun(at + 1).is_some_and(|noun| !noun.datasets.is_empty())
                    || matches!(
                        self.word(at + 1),
                        Some(Word::Most(_) | Word::Compare(_) | Word::No)
                    ))
            {
                // "Orders that include drinks" is about their rows, not their spelling.
                self.parts[at].kind = Kind::Word(Word::Link);
            }
        }
    }

    fn text_match(&self, at: usize) -> Option<(usize, usize, ConditionPhrase)> {
        let Some(Word::Match(how)) = self.word(at) else { return None };
        let subject = self.skip_back(
            at,
            &[Word::Not, Word::Link, Word::Be, Word::With, Word::Which { several: false }],
        );
        let noun = self.noun(subject)?;
        let negated = (subject..at).any(|at| self.is(at, &[Word::Not]));
        let text = self.literal(at + 1)?;
        let fields = noun.fields_in(&[FieldRole::Dimension, FieldRole::Id], self.project);
        if !fields.is_empty() {
            return Some((subject, at + 1, text_condition(fields, how, text, negated)));
        }
        let labels: Vec<_> =
            noun.datasets.iter().filter_map(|id| self.project[id].label.clone()).collect();
        let about_spelling =
            how != TextMatch::Contains || matches!(self.kind(at + 1), Some(Kind::Quoted));
        (about_spelling && !labels.is_empty())
            .then(|| (subject + 1, at + 1, text_condition(labels, how, text, negated)))
    }

    fn text_in_field(&self, at: usize) -> Option<(usize, usize, ConditionPhrase)> {
        let introduced = self.is(at, &[Word::With, Word::Match(TextMatch::Contains)]);
        let noun = self.noun(at + 3).filter(|_| introduced && self.is(at + 2, &[Word::In]))?;
        let mut fields = noun.fields_in(&[FieldRole::Dimension], self.project);
        let owner = self.noun(self.skip_back(at, &[Word::Link, Word::Not]));
        let is_owned =
            |id: &FieldId| owner.is_some_and(|it| it.datasets.contains(&self.project[id].dataset));
        if fields.iter().any(is_owned) {
            fields.retain(is_owned);
        }
        let text = self.literal(at + 1).filter(|_| !fields.is_empty())?;
        Some((at, at + 3, text_condition(fields, TextMatch::Contains, text, false)))
    }

    /// The text at this place as it was typed. Several unknown words need quotation marks, since
    /// some of them may be another condition.
    fn literal(&self, at: usize) -> Option<String> {
        let part = self.parts.get(at)?;
        let text = self.resolver.words(&part.span);
        let is_value = self.condition(at).is_some_and(|it| !it.choices().is_empty());
        let mut inside = text.chars();
        let quoted = matches!(part.kind, Kind::Quoted)
            || is_value && text.starts_with(['"', '\'', '“', '‘', '「', '『', '《']);
        if quoted {
            inside.next();
            inside.next_back();
            return Some(inside.as_str().to_owned());
        }
        let one_word = matches!(part.kind, Kind::Unknown) && !text.contains(char::is_whitespace);
        (one_word || is_value).then(|| text.to_owned())
    }

    /// Joins listed values of one field, then takes in the noun that names the field.
    pub(super) fn value_lists(&mut self) {
        let mut at = 0;
        while at < self.parts.len() {
            while self.extend_list(at) {}
            // 华东和华南两个大区 says how many were listed.
            let listed = self
                .condition(at)
                .and_then(|it| it.choices().first())
                .map(|it| it.hits.len() as f64);
            if listed
                .is_some_and(|listed| listed > 1.0 && self.number(at + 1) == Some((listed, false)))
                && self.chinese
            {
                let spans = self.remove(vec![at + 1]);
                self.sentence.echoes.extend(spans);
            }
            at = self.take_cue(at).unwrap_or(at + 1);
        }
        for at in (0..self.parts.len()).rev() {
            if let Some(all) = self.all_of_them(at) {
                self.parts.insert(at, Part { kind: Kind::Condition(all), span: self.span(at) });
                self.sentence.wants_all = true;
            }
        }
    }

    /// "Customers who bought both tea and rice" have as many of them as are listed.
    fn all_of_them(&self, at: usize) -> Option<ConditionPhrase> {
        let list =
            self.condition(at).filter(|it| it.listed_with == Some(Word::And) && !it.negated)?;
        let ([choice], owner) = (
            list.choices(),
            (0..at).find_map(|at| self.noun_in(at).filter(|it| !it.datasets.is_empty()))?,
        ) else {
            return None;
        };
        let has_many = |id| {
            self.project
                .route(id, &self.project[&choice.field].dataset)
                .is_some_and(|it| it.to_many())
        };
        let says_both = self.marks_of(Word::Both).any(|span| span.end <= self.span(at).start);
        let is_denied = (0..at).any(|at| self.is(at, &[Word::Not, Word::No]));
        let is_exact = choice.hits.iter().all(|hit| hit.values.len() == 1);
        (says_both && !is_denied && is_exact && owner.datasets.iter().all(has_many)).then(|| {
            let noun = Noun::of_fields(vec![choice.field.clone()]);
            let quantity =
                Quantity { counting: Counting::Distinct, noun, spans: vec![self.span(at)] };
            let bound = Bound::Compare(Comparison::Equal, choice.values().len() as f64);
            ConditionPhrase::new(ConditionKind::Limit(
                quantity,
                Limit { bound, percent: false, unit: None },
            ))
        })
    }

    fn extend_list(&mut self, at: usize) -> bool {
        let joint = self.skip(at + 1, CONJUNCTIONS);
        let next = self.skip(joint, &[Word::In, Word::From]);
        let (Some(list), Some(item)) = (self.condition(at), self.condition(next)) else {
            return false;
        };
        let mut choices = list.choices().to_vec();
        choices.retain_mut(|choice| {
            let same_field = item.choices().iter().find(|other| other.field == choice.field);
            same_field.inspect(|other| choice.hits.extend(other.hits.clone())).is_some()
        });
        if joint == at + 1 || choices.is_empty() || item.negated {
            return false;
        }
        let listed_with = self.word(joint - 1);
        let list =
            ConditionPhrase { kind: ConditionKind::Values(choices), listed_with, ..list.clone() };
        if let Some(versus) = (at..joint).find(|at| self.is(*at, &[Word::Versus])) {
            self.sentence.versus = Some(self.span(versus));
        }
        self.reduce(at, next, Kind::Condition(list));
        true
    }

    /// "Status is not paid", "the brand Acme", "the East region". Returns the new place.
    fn take_cue(&mut self, at: usize) -> Option<usize> {
        let mut condition = self.condition(at).filter(|it| !it.cued)?.clone();
        let project = self.project;
        let before = self.skip_back(at, &[Word::Be, Word::Not, Word::In, Word::Of]);
        let names_field = |noun: &Noun, id: &FieldId| noun.fields.contains(id);
        let names_row = |noun: &Noun, id: &FieldId| {
            let dataset = &project[id].dataset;
            let identifies = project.is_label(id) || project[id].role == FieldRole::Id;
            identifies && noun.datasets.contains(dataset)
        };
        let (first, last) = if self.noun(before).is_some_and(|noun| {
            let link = before + 1..at;
            // In "by country in France and Spain" the noun is a group of its own.
            let grouped = self.is(before.saturating_sub(1), &[Word::By, Word::Each, Word::Per])
                && link.clone().any(|at| self.is(at, &[Word::In, Word::Of, Word::Not]));
            let equates = link.clone().all(|at| self.is(at, &[Word::Be, Word::Not]));
            let one_row = equates && (noun.plural != Some(true) || link.is_empty());
            !grouped
                && condition.narrow(|id| names_field(noun, id) || one_row && names_row(noun, id))
        }) {
            condition.negated = (before..at).filter(|at| self.is(*at, &[Word::Not])).count() == 1;
            (before, at)
        } else if self.noun(at + 1).is_some_and(|noun| {
            let listed = condition.choices().iter().any(|choice| choice.hits.len() > 1);
            let one_row = noun.plural == Some(false) || listed && noun.plural.is_some();
            let sole_meaning = condition.choices().len() == 1;
            condition.narrow(|id| {
                names_field(noun, id) || (one_row || sole_meaning) && names_row(noun, id)
            })
        }) {
            (at, at + 1)
        } else {
            return None;
        };
        condition.cued = true;
        self.reduce(first, last, Kind::Condition(condition));
        Some(first)
    }

    pub(super) fn negations(&mut self) -> Result<(), Failure> {
        const LINKS: &[Word] =
            &[Word::Be, Word::In, Word::From, Word::To, Word::Link, Word::With, Word::By];
        self.each(|parser, at| {
            let target = match parser.word(at) {
                Some(Word::Not | Word::No) => {
                    let next = parser.skip(at + 1, LINKS);
                    // "Excluding orders from France" is about France.
                    let through_noun =
                        parser.noun(next).is_some_and(|noun| !noun.datasets.is_empty());
                    if through_noun { parser.skip(next + 1, LINKS) } else { next }
                }
                Some(Word::NotAfter) => {
                    let before = at.saturating_sub(1);
                    let through_noun = parser.noun(before).is_some();
                    if through_noun {
                        parser.skip_back(before, &[Word::Possessive])
                    } else {
                        before
                    }
                }
                _ => return Ok(()),
            };
            parser.negate(at, target)
        })?;
        // 其他国家 after 除了美国 only repeats the exclusion.
        self.each(|parser, at| {
            if !parser.is(at, &[Word::Other]) {
                return Ok(());
            }
            let named = parser.skip(at + 1, &[Word::Possessive]);
            let project = parser.project;
            let noun = parser.noun(named).cloned().unwrap_or_default();
            let repeats = |id: &FieldId| {
                noun.fields.contains(id) || noun.datasets.contains(&project[id].dataset)
            };
            let span = parser.span(named.min(parser.parts.len() - 1));
            let mut exclusions = parser.parts.iter_mut().filter_map(|part| match &mut part.kind {
                Kind::Condition(condition) if condition.negated => Some(condition),
                _ => None,
            });
            let Some(exclusion) = exclusions.next() else { return parser.misplaced(at) };
            if exclusion.narrow(repeats) && noun.datasets.is_empty() {
                exclusion.spans.push(span);
                parser.reduce(at, named, Kind::Word(Word::Link));
            } else {
                parser.parts[at].kind = Kind::Word(Word::Of);
            }
            Ok(())
        })
    }

    fn negate(&mut self, word: usize, target: usize) -> Result<(), Failure> {
        let closes = self.is(word, &[Word::NotAfter]);
        // "Excluding paid web orders" does not exclude all paid ones, nor all from the web.
        let neighbour = if closes { target.saturating_sub(1) } else { target + 1 };
        let after_noun = self
            .skip(neighbour + usize::from(self.noun(neighbour).is_some()), &[Word::And, Word::Or]);
        let reaches_further = self.condition(neighbour).is_some()
            || !closes
                && self.is(after_noun - 1, &[Word::And, Word::Or])
                && self.condition(after_noun).is_some();
        let span = self.span(word);
        let denied = !closes && self.typed(word) != Some(Word::Except);
        match self.parts.get_mut(target).map(|part| &mut part.kind) {
            Some(Kind::Condition(condition))
                if !reaches_further && (closes || !condition.negated) =>
            {
                (condition.negated, condition.denied) = (true, denied);
                condition.spans.push(span);
                self.parts[word].kind = Kind::Word(Word::Link);
                Ok(())
            }
            _ => self.misplaced(word),
        }
    }
}

fn text_condition(
    fields: Vec<FieldId>,
    how: TextMatch,
    text: String,
    negated: bool,
) -> ConditionPhrase {
    ConditionPhrase { negated, ..ConditionPhrase::new(ConditionKind::Text(fields, how, text)) }
}
