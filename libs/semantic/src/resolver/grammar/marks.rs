//! Turns a reading's items into parts. Words that bear on the whole sentence leave only a mark.

use std::ops::Range;

use super::sentence::Trade;
use super::{Act, ConditionKind, ConditionPhrase, Kind, Parser, Part, ValueChoice};
use crate::resolver::lattice::{Item, Lexeme, Noun};
use crate::resolver::words::{Verb, Word};

impl Parser<'_> {
    pub(super) fn push(&mut self, Item { lexeme, span }: Item) {
        let mut lead_with = |kind| self.parts.push(Part { kind, span: span.clone() });
        let kind = match lexeme {
            Lexeme::Word(Word::Attribute(nouns)) => {
                let fields = self.fields_called(nouns, self.project.fields.keys());
                if fields.is_empty() {
                    Kind::Unknown
                } else {
                    Kind::Noun(Noun { is_verb: true, ..Noun::of_fields(fields) })
                }
            }
            Lexeme::Word(Word::AveragePer(grain)) => {
                lead_with(Kind::Word(Word::Average));
                Kind::Word(Word::Every(grain))
            }
            Lexeme::Word(word) => {
                let kept = self.note(word, &span);
                if kept != Some(word) {
                    self.marks.push((word, span.clone()));
                }
                let Some(word) = kept else { return };
                Kind::Word(word)
            }
            Lexeme::Verb { datasets, by_agent } => {
                let passive = self.is_passive();
                self.sentence.acts.push(Act { datasets, by_agent, passive, span: span.clone() });
                Kind::Word(Word::Link)
            }
            Lexeme::Noun(noun) => Kind::Noun(noun),
            Lexeme::Filter(filters, head) => {
                lead_with(Kind::Condition(ConditionPhrase::new(ConditionKind::Named(filters))));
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

    /// Whether the noun before a verb that comes now is its object: "were sold", "did we sell".
    fn is_passive(&self) -> bool {
        let last = self.parts.len() - 1;
        let has_subject = self.mark_before(last + 1, Word::Filler).is_some();
        self.is(last, &[Word::Be]) || has_subject && self.noun(last.saturating_sub(1)).is_some()
    }

    /// Returns the word that stays in place, if any does.
    fn note(&mut self, word: Word, span: &Range<usize>) -> Option<Word> {
        let after_noun = self.has(|kind| matches!(kind, Kind::Noun(_)));
        let (passive, last) = (self.is_passive(), self.parts.len() - 1);
        let before = &self.parts[last].kind;
        let ends_question = self.resolver.tokens.last().is_some_and(|it| it.span == *span);
        let (sentence, span) = (&mut self.sentence, span.clone());
        match word {
            Word::Filler | Word::Request | Word::Greeting | Word::ReferBack => {}
            Word::Among | Word::Both => {}
            // The full stop of "vs." or "no." ends nothing.
            Word::Stop if ends_question || !after_noun => {}
            Word::Stop if matches!(before, Kind::Word(Word::Versus | Word::Average)) => {}
            Word::Stop => return Some(Word::Comma),
            Word::Us => return Some(Word::Link),
            Word::Kind if matches!(before, Kind::Condition(_)) => sentence.echoes.push(span),
            Word::Role => return Some(Word::In),
            Word::Except => return Some(Word::Not),
            Word::Than(comparison, _) => return Some(Word::Compare(comparison)),
            Word::Only => sentence.only = Some(span),
            Word::Now if last == 0 && self.resolver.earlier.is_some() => {}
            Word::Now => sentence.now = Some(span),
            Word::Classifier => {
                let counted = matches!(
                    before,
                    Kind::Number { .. }
                        | Kind::Word(
                            Word::Each | Word::Quantity | Word::Which { .. } | Word::Top { .. }
                        )
                );
                return (!counted && !sentence.refers).then_some(word);
            }
            Word::Also => sentence.adds = true,
            // "Group bookings" may be a kind of booking, unless a "by" follows.
            Word::Split
                if self.resolver.words(&span).eq_ignore_ascii_case("group")
                    && (last > 0 || !self.resolver.question.contains(" by ")) =>
            {
                return Some(word);
            }
            Word::Split => sentence.splits = true,
            Word::Particle if sentence.splits => {}
            Word::Combined => sentence.combined = Some(span),
            Word::Separately => sentence.separately = true,
            Word::List => sentence.list = Some(span),
            Word::Details => sentence.details = Some(span),
            Word::Running | Word::Cumulative => sentence.running = Some(span),
            Word::Verb(verb) => {
                sentence.verbs.push(span.clone());
                match verb {
                    Verb::Trade { participle, nouns } => {
                        sentence.trade = Some(Trade { participle, nouns, span, passive });
                    }
                    Verb::Relation => sentence.relation = Some(span),
                    Verb::Light => {}
                }
                return Some(Word::Link);
            }
            Word::Pronoun => {}
            _ => return Some(word),
        }
        None
    }

    /// Where this word stood between the part at `at` and the one before it.
    pub(super) fn mark_before(&self, at: usize, word: Word) -> Option<&Range<usize>> {
        let after = self.parts.get(at.checked_sub(1)?)?.span.end;
        let before = self.parts.get(at).map_or(usize::MAX, |part| part.span.start);
        self.marks_of(word).find(|span| after <= span.start && span.end <= before)
    }

    /// The word that was typed where the part at `at` now holds a plainer one.
    pub(super) fn typed(&self, at: usize) -> Option<Word> {
        let span = &self.parts.get(at)?.span;
        self.marks.iter().find(|(_, marked)| marked == span).map(|(word, _)| *word)
    }

    pub(super) fn marks_of(&self, word: Word) -> impl Iterator<Item = &Range<usize>> {
        self.marks.iter().filter(move |(marked, _)| *marked == word).map(|(_, span)| span)
    }

    /// Whether the part stands in a further sentence, such as "Give the name too".
    pub(super) fn is_afterthought(&self, at: usize) -> bool {
        let show = self.chinese.then_some(Word::Request);
        (0..at).any(|before| {
            self.typed(before) == Some(Word::Stop)
                || self.is(before, &[Word::Comma])
                    && show.is_some_and(|show| self.mark_before(before + 1, show).is_some())
        })
    }
}
