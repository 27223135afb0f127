//! Reduces one reading of a question to a [`Sentence`], phrase by phrase.
//!
//! Both languages share these rules. Where their word order differs, a rule looks both ways.

mod absence;
mod clauses;
mod comparisons;
mod conditions;
mod groups;
mod marks;
mod measured;
mod nouns;
mod other_nouns;
mod periods;
mod quantities;
mod ranked;
mod ranking;
mod sentence;
mod several;
mod shares;
mod shown;
mod sorting;
mod thresholds;
mod verbs;

use std::ops::Range;

pub(super) use sentence::{
    AcrossPhrase, Act, Compared, ComparisonPhrase, ConditionKind, ConditionPhrase, Counting,
    GroupPhrase, Grouped, Limit, Mention, OrderPhrase, Quantity, RankPhrase, Sentence, SharePhrase,
    Spans, ValueChoice,
};

use super::lattice::{Item, Noun};
use super::words::Word;
use super::{Feature, Resolver};
use crate::language::Language;
use crate::project::Project;
use crate::time::{PeriodError, Window};

#[derive(Debug)]
pub(super) enum Failure {
    Unknown(Vec<Range<usize>>),
    /// Known words that no rule takes in this place.
    Misplaced(Range<usize>),
    Unsupported(Feature, Range<usize>),
    Period(PeriodError, Range<usize>),
    /// Things are named, with nothing to say whether to count or to list them.
    CountOrList(Range<usize>),
    /// "Through 2024" is that year, or all time up to its end.
    Through(Range<usize>),
    /// A split that belongs to one of two questions.
    Several(Range<usize>),
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a question has a few dozen parts")]
enum Kind {
    Word(Word),
    Noun(Noun),
    Period(Result<Window, PeriodError>),
    Number {
        value: f64,
        percent: bool,
    },
    Quoted,
    Unknown,
    Quantity(Quantity),
    Condition(ConditionPhrase),
    Group(GroupPhrase),
    Shown(Noun),
    /// A part that the sentence has taken. It keeps its place, so neighbours stay apart.
    Taken,
}

#[derive(Clone, Debug)]
struct Part {
    kind: Kind,
    span: Range<usize>,
}

struct Parser<'a> {
    resolver: &'a Resolver<'a>,
    project: &'a Project,
    chinese: bool,
    parts: Vec<Part>,
    /// The words that took no place of their own, or left a plainer word in it.
    marks: Vec<(Word, Range<usize>)>,
    sentence: Sentence,
}

pub(super) fn parse(resolver: &Resolver, items: Vec<Item>) -> Result<Sentence, Failure> {
    let mut parser = Parser {
        resolver,
        project: resolver.project,
        chinese: resolver.language == Language::Chinese,
        // An empty first part lets every rule look back without falling off the start.
        parts: vec![Part { kind: Kind::Taken, span: 0..0 }],
        marks: Vec::new(),
        sentence: Sentence::default(),
    };
    let end =
        items.len() - usize::from(items.last().is_some_and(|it| it.word() == Some(Word::Stop)));
    parser.sentence.refers =
        resolver.earlier.is_some() && resolver.has_loose_pronoun(&items[..end]);
    items.into_iter().for_each(|item| parser.push(item));
    let verbs = parser.verbs_in_their_place();
    parser.qualify_nouns();
    parser.text_matches();
    parser.reject_what_no_rule_takes()?;
    verbs?;
    parser.years();
    parser.compared_periods()?;
    parser.times()?;
    parser.values_as_nouns();
    parser.against_the_average();
    parser.adjacent_quantities()?;
    parser.value_lists();
    parser.comparisons();
    parser.presence()?;
    parser.negations()?;
    parser.sorting()?;
    parser.groups()?;
    parser.distant_quantities()?;
    parser.shares()?;
    parser.shown();
    parser.ranking()?;
    parser.clauses()?;
    Ok(parser.sentence)
}

impl Parser<'_> {
    fn reject_what_no_rule_takes(&self) -> Result<(), Failure> {
        let mut unknown = Vec::new();
        let mut other = None;
        for Part { kind, span } in &self.parts {
            match kind {
                Kind::Unknown | Kind::Quoted => unknown.push(span.clone()),
                Kind::Word(Word::Unsupported(feature)) => {
                    other = other.or(Some(Failure::Unsupported(*feature, span.clone())));
                }
                Kind::Period(Err(error)) => {
                    other = other.or(Some(Failure::Period(error.clone(), span.clone())));
                }
                _ => {}
            }
        }
        match other {
            _ if !unknown.is_empty() => Err(Failure::Unknown(unknown)),
            Some(failure) => Err(failure),
            None => Ok(()),
        }
    }

    fn kind(&self, at: usize) -> Option<&Kind> {
        self.parts.get(at).map(|part| &part.kind)
    }

    fn word(&self, at: usize) -> Option<Word> {
        if let Kind::Word(word) = self.kind(at)? { Some(*word) } else { None }
    }

    fn is(&self, at: usize, words: &[Word]) -> bool {
        self.word(at).is_some_and(|word| words.contains(&word))
    }

    fn noun(&self, at: usize) -> Option<&Noun> {
        if let Kind::Noun(noun) = self.kind(at)? { Some(noun) } else { None }
    }

    /// The noun at this place, or the one that a quantity or a group there is made of.
    fn noun_in(&self, at: usize) -> Option<&Noun> {
        match self.kind(at)? {
            Kind::Noun(noun)
            | Kind::Shown(noun)
            | Kind::Quantity(Quantity { noun, .. })
            | Kind::Group(GroupPhrase { by: Grouped::Noun(noun), .. }) => Some(noun),
            _ => None,
        }
    }

    /// Another place that names the same thing as this one.
    fn twin(&self, at: usize) -> Option<usize> {
        let noun = self.noun_in(at)?;
        let is_same = |other: &usize| self.noun_in(*other).is_some_and(|it| it.overlaps(noun));
        (0..self.parts.len()).filter(|other| *other != at).find(is_same)
    }

    fn places(&self, is_wanted: impl Fn(&Kind) -> bool) -> Vec<usize> {
        (0..self.parts.len()).filter(|at| is_wanted(&self.parts[*at].kind)).collect()
    }

    fn words(&self, is_wanted: impl Fn(Word) -> bool) -> Vec<usize> {
        self.places(|kind| matches!(kind, Kind::Word(word) if is_wanted(*word)))
    }

    fn has(&self, is_wanted: impl Fn(&Kind) -> bool) -> bool {
        self.parts.iter().any(|part| is_wanted(&part.kind))
    }

    /// Takes these parts out, so that their neighbours meet, and returns their spans.
    fn remove(&mut self, mut places: Vec<usize>) -> Spans {
        places.sort();
        places.dedup();
        places.into_iter().rev().map(|at| self.parts.remove(at).span).collect()
    }

    fn condition(&self, at: usize) -> Option<&ConditionPhrase> {
        if let Kind::Condition(condition) = self.kind(at)? { Some(condition) } else { None }
    }

    /// The first place from `at` on that holds none of these words.
    fn skip(&self, at: usize, words: &[Word]) -> usize {
        (at..).find(|at| !self.is(*at, words)).unwrap_or(at)
    }

    /// The nearest place before `at` that holds none of these words.
    fn skip_back(&self, at: usize, words: &[Word]) -> usize {
        (0..at).rfind(|at| !self.is(*at, words)).unwrap_or_default()
    }

    /// Whether the part only describes the noun that it comes with, as in "paid web orders".
    fn is_modifier(&self, at: usize) -> bool {
        matches!(
            self.kind(at),
            Some(Kind::Condition(_) | Kind::Period(_) | Kind::Word(Word::Possessive))
        )
    }

    fn skip_modifiers(&self, at: usize) -> usize {
        (at..).find(|at| !self.is_modifier(*at)).unwrap_or(at)
    }

    /// The word that governs the noun at `at`, as "from" does in "from web orders".
    fn governor(&self, at: usize) -> Option<Word> {
        (0..at).rfind(|at| !self.is_modifier(*at)).and_then(|at| self.word(at))
    }

    fn span(&self, at: usize) -> Range<usize> {
        let end = self.resolver.question.len();
        self.parts.get(at).map_or(end..end, |part| part.span.clone())
    }

    fn span_from(&self, first: usize, last: usize) -> Range<usize> {
        self.parts[first].span.start..self.parts[last].span.end
    }

    /// Replaces the parts from `first` to `last` by one.
    fn reduce(&mut self, first: usize, last: usize, kind: Kind) {
        let span = self.span_from(first, last);
        self.parts.splice(first..=last, [Part { kind, span }]);
    }

    fn take(&mut self, at: usize) -> Kind {
        std::mem::replace(&mut self.parts[at].kind, Kind::Taken)
    }

    /// Sets aside a part that only repeats another.
    fn echo(&mut self, at: usize) {
        self.sentence.echoes.push(self.span(at));
        self.parts[at].kind = Kind::Word(Word::Link);
    }

    /// Tries a rule at each place from left to right, while rules shorten the list.
    fn each(
        &mut self,
        mut rule: impl FnMut(&mut Self, usize) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut at = 0;
        while at < self.parts.len() {
            rule(self, at)?;
            at += 1;
        }
        Ok(())
    }

    fn misplaced<T>(&self, at: usize) -> Result<T, Failure> {
        Err(Failure::Misplaced(self.span(at)))
    }

    fn unsupported<T>(&self, feature: Feature, first: usize, last: usize) -> Result<T, Failure> {
        let (first, last) = (first.min(last), first.max(last));
        Err(Failure::Unsupported(feature, self.span_from(first, last)))
    }
}
