//! Reduces one reading of a question to a [`Sentence`], phrase by phrase.
//!
//! Both languages share these rules. Where their word order differs, a rule looks both ways.

mod clauses;
mod comparisons;
mod conditions;
mod groups;
mod measured;
mod nouns;
mod quantities;
mod ranking;
mod sentence;
mod thresholds;

use std::ops::Range;

pub(super) use sentence::{
    ConditionKind, ConditionPhrase, Counting, GroupPhrase, Grouped, Limit, Mention, Quantity,
    RankPhrase, Sentence, Spans, ValueChoice,
};

use super::lattice::{Item, Lexeme, Noun};
use super::words::{Verb, Word};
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
}

#[derive(Clone, Debug)]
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
    sentence: Sentence,
}

pub(super) fn parse(resolver: &Resolver, items: Vec<Item>) -> Result<Sentence, Failure> {
    let mut parser = Parser {
        resolver,
        project: resolver.project,
        chinese: resolver.language == Language::Chinese,
        // An empty first part lets every rule look back without falling off the start.
        parts: vec![Part { kind: Kind::Taken, span: 0..0 }],
        sentence: Sentence::default(),
    };
    items.into_iter().for_each(|item| parser.push(item));
    parser.qualify_nouns();
    parser.text_matches();
    parser.reject_what_no_rule_takes()?;
    parser.adjacent_quantities()?;
    parser.value_lists();
    parser.comparisons();
    parser.presence()?;
    parser.negations()?;
    parser.groups()?;
    parser.distant_quantities()?;
    parser.ranking()?;
    parser.clauses()?;
    Ok(parser.sentence)
}

impl Parser<'_> {
    /// Adds an item as a part, or as a mark on the whole sentence.
    fn push(&mut self, Item { lexeme, span }: Item) {
        let kind = match lexeme {
            Lexeme::Word(word) => match self.note(word, &span) {
                Some(word) => Kind::Word(word),
                None => return,
            },
            Lexeme::Noun(noun) => Kind::Noun(noun),
            Lexeme::Filter(filters, head) => {
                let kind = Kind::Condition(ConditionPhrase::new(ConditionKind::Named(filters)));
                self.parts.push(Part { kind, span: span.clone() });
                let Some(head) = head else { return };
                Kind::Noun(head)
            }
            Lexeme::Value(hits) => {
                let choices = hits.into_iter().map(ValueChoice::from).collect();
                Kind::Condition(ConditionPhrase::new(ConditionKind::Values(choices)))
            }
            Lexeme::Period(window) => Kind::Period(window),
            Lexeme::Number { value, percent } => Kind::Number { value, percent },
            Lexeme::Quoted => Kind::Quoted,
            Lexeme::Unknown => Kind::Unknown,
        };
        self.parts.push(Part { kind, span });
    }

    /// Returns the word that stays in place, if any does.
    fn note(&mut self, word: Word, span: &Range<usize>) -> Option<Word> {
        let after_noun = self.parts.iter().any(|part| matches!(part.kind, Kind::Noun(_)));
        let before = self.parts.last().map(|part| &part.kind);
        let sentence = &mut self.sentence;
        match word {
            Word::Filler | Word::Request | Word::Greeting | Word::ReferBack => {}
            Word::Only => sentence.only = Some(span.clone()),
            Word::Now if self.parts.len() == 1 && self.resolver.earlier.is_some() => {}
            Word::Now => sentence.now = Some(span.clone()),
            Word::Classifier => {
                let counted = matches!(
                    before,
                    Some(
                        Kind::Number { .. }
                            | Kind::Word(
                                Word::Each | Word::Quantity | Word::Which { .. } | Word::Top { .. }
                            )
                    )
                );
                return (!counted).then_some(word);
            }
            Word::Also => sentence.adds = true,
            Word::Split => sentence.splits = true,
            Word::Particle if sentence.splits => {}
            Word::Combined => sentence.combined = Some(span.clone()),
            Word::Separately => sentence.separately = true,
            Word::List => sentence.list = Some(span.clone()),
            Word::Verb(verb) => {
                if let Verb::Trade { participle, nouns } = verb {
                    sentence.trade =
                        Some(sentence::Trade { participle, nouns, span: span.clone() });
                }
                return Some(Word::Link);
            }
            Word::Pronoun if after_noun => {}
            Word::Pronoun => return Some(Word::Unsupported(Feature::LastResult)),
            _ => return Some(word),
        }
        None
    }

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
        self.parts[at].span.clone()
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
