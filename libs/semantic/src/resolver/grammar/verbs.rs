//! A verb is passed over only where it stands as one. In "travel expenses", it is a qualifier.

use super::{Failure, Kind, Parser};
use crate::resolver::lattice::Noun;
use crate::resolver::words::{Verb, Word};

const SUBJECTS: [&str; 12] =
    ["we", "they", "you", "i", "who", "that", "which", "it", "he", "she", "ve", "re"];
const AUXILIARIES: [&str; 10] =
    ["do", "does", "did", "don", "doesn", "didn", "can", "could", "to", "never"];

impl Parser<'_> {
    pub(super) fn verbs_in_their_place(&self) -> Result<(), Failure> {
        // "Refund order 17" is an order to act, though "refunds" may be a metric.
        let is_bare =
            self.span(1).start == 0 && self.noun(1).is_some_and(|it| it.plural == Some(false));
        let is_a_number = self.resolver.words(&self.span(2)).parse::<u32>().is_ok();
        let counted = self.noun(self.skip_modifiers(3)).filter(|it| it.plural == Some(true));
        let object = is_a_number && counted.is_some_and(|it| !it.datasets.is_empty())
            || self.noun(2).is_some_and(|it| !it.datasets.is_empty() && it.plural == Some(false))
                && self.condition(3).is_some();
        if is_bare
            && (object
                || self.mark_before(2, Word::Filler).is_some()
                    && self.noun_in(self.skip_modifiers(2)).is_some())
        {
            return self.misplaced(1);
        }
        self.reject_universals()?;
        let strays = |at: &usize| match self.typed(*at) {
            Some(Word::Verb(verb)) if self.chinese => !self.stands_as_chinese_verb(*at, verb),
            Some(Word::Verb(verb)) => !self.stands_as_english_verb(*at, verb),
            _ => false,
        };
        (1..self.parts.len()).find(strays).map_or(Ok(()), |at| self.misplaced(at))
    }

    /// "Where all tracks are rock" and "who bought every kind" ask about each row, not about any.
    fn reject_universals(&self) -> Result<(), Failure> {
        let tokens = &self.resolver.tokens;
        let is_universal = |at: &usize| {
            let before = &tokens[at - 1];
            let asks = *at == 1
                && ["are", "were", "is", "was", "do", "did", "have", "has"]
                    .contains(&&*before.text);
            let in_clause =
                tokens[..*at].iter().any(|it| ["who", "that", "which"].contains(&&*it.text));
            let is_object = in_clause
                && self
                    .sentence
                    .verbs
                    .iter()
                    .chain(self.sentence.acts.iter().map(|it| &it.span))
                    .any(|it| *it == before.span);
            ["all", "every"].contains(&&*tokens[*at].text)
                && (asks || before.text == "where" || is_object)
        };
        (1..tokens.len())
            .find(is_universal)
            .map_or(Ok(()), |at| Err(Failure::Misplaced(tokens[at].span.clone())))
    }

    /// A date that goes by "cancelled" dates the members, and not "the bookings cancelled".
    pub(super) fn dates_its_own_noun(&self, at: usize, date: &Noun) -> bool {
        let project = self.project;
        let things =
            |at: usize| self.noun_in(at).map(|it| &it.datasets).filter(|it| !it.is_empty());
        let object = things(self.skip_modifiers(at + 1))
            .filter(|_| !matches!(self.kind(at + 1), Some(Kind::Period(_))));
        let Some(things) = object.or_else(|| (0..at).rev().find_map(things)) else { return true };
        date.homes(project).iter().any(|home| {
            let is_related = |thing| {
                project.belongs_to(thing, home) && !project.has_names(home)
                    || object.is_none() && project.route(thing, home).is_some_and(|it| it.to_many())
            };
            things.contains(home) || things.iter().any(is_related)
        })
    }

    /// Whether a noun follows with nothing between but other qualifiers.
    fn leads_into_noun(&self, at: usize) -> bool {
        let next = (at + 1..).find(|at| self.condition(*at).is_none()).unwrap_or(at + 1);
        let is_adjacent =
            self.resolver.words(&(self.span(at).end..self.span(at + 1).start)).trim().is_empty();
        is_adjacent && self.noun(next).is_some()
    }

    fn stands_as_chinese_verb(&self, at: usize, verb: Verb) -> bool {
        let has_aspect = self.resolver.words(&self.span(at)).ends_with(['了', '过', '得']);
        let is_governed = self.is(at - 1, &[Word::No, Word::Not]);
        verb == Verb::Light
            || has_aspect
            || is_governed
            || self.noun(at + 1).is_none()
            || !self.leads_into_noun(at)
    }

    fn stands_as_english_verb(&self, at: usize, verb: Verb) -> bool {
        let span = self.span(at);
        let earlier: Vec<_> = self
            .resolver
            .tokens
            .iter()
            .take_while(|it| it.span.start < span.start)
            .map(|it| &*it.text)
            .collect();
        let words = self.resolver.words(&span).to_lowercase();
        let form = words.split(' ').next().unwrap_or_default();
        let is_participle = form.ends_with("ed")
            || form.ends_with("en") && form != "open"
            || PARTICIPLES.contains(&form);
        let follows_noun = matches!(
            self.kind(at - 1),
            Some(Kind::Noun(_) | Kind::Condition(_) | Kind::Period(_) | Kind::Number { .. })
        );
        let follows_plural = self.noun(at - 1).is_some_and(|it| it.plural == Some(true));
        let after_word = matches!(
            self.word(at - 1),
            Some(Word::Be | Word::With | Word::Link | Word::Most(_) | Word::Top { .. })
        ) || self.is(at - 1, &[Word::Not]) && self.typed(at - 1).is_none();
        let asks = (0..at).any(|at| matches!(self.word(at), Some(Word::Which { .. })));
        let has_subject = earlier.last().is_some_and(|word| SUBJECTS.contains(word));
        let qualifies = self.leads_into_noun(at);
        match () {
            () if has_subject || words.contains(' ') => true,
            () if self.is(at - 1, &[Word::And]) && verb == Verb::Light && !qualifies => true,
            // A request: "get the total", "put sales next to cost".
            () if at == 1 || self.is(at - 1, &[Word::Comma]) && !is_participle => {
                REQUESTS.contains(&form)
            }
            () if is_participle => {
                !qualifies || after_word || follows_plural || follows_noun && asks
            }
            () if form.ends_with("ing") => {
                after_word
                    || follows_plural
                    || follows_noun && !qualifies && at + 1 < self.parts.len()
            }
            () => {
                follows_plural
                    || follows_noun && asks
                    || earlier.iter().any(|word| AUXILIARIES.contains(word))
                        && (follows_noun || after_word)
                    || follows_noun && !qualifies && verb == Verb::Light
            }
        }
    }
}

const REQUESTS: [&str; 7] = ["get", "put", "keep", "take", "produce", "generate", "draw"];
const PARTICIPLES: [&str; 16] = [
    "paid", "sold", "bought", "spent", "made", "held", "built", "sent", "found", "brought",
    "taught", "got", "took", "came", "went", "wrote",
];
