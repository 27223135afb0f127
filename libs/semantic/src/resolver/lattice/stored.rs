//! When words that match a stored value are meant as that value.

use std::ops::Range;

use super::known::quoted_len;
use super::{Edge, FALLBACK, GUESS, Lattice, Lexeme, NAME, STRONG};
use crate::project::FieldRole;
use crate::resolver::words::Word;
use crate::resolver::{Hit, Resolver};
use crate::text::{TokenKind, is_han};

impl Lattice<'_> {
    /// Data holds titles such as "Show Me" and "Yesterday". Words that already mean something
    /// are a value only where the question shows that they are meant as one.
    pub(super) fn value_edge(
        &self,
        range: &Range<usize>,
        mut hits: Vec<Hit>,
    ) -> Option<(usize, Edge)> {
        let Resolver { project, tokens, .. } = self.resolver;
        let edge =
            |at, len, cost, hits| Some((at, Edge { len, cost, lexeme: Lexeme::Value(hits) }));
        if let Some(quote) = range.start.checked_sub(1)
            && quoted_len(tokens, quote) == Some(range.len() + 2)
        {
            return edge(quote, range.len() + 2, STRONG, hits);
        }
        // In "did not open a ticket", the word is no status.
        let before_article =
            tokens.get(range.end).is_some_and(|it| ["a", "an", "any"].contains(&&*it.text));
        let after_auxiliary = range.start == 0
            || ["please", "you", "not", "t", "never", "we", "they", "who", "that", "did"]
                .map(Some)
                .contains(&tokens.get(range.start.wrapping_sub(1)).map(|it| &*it.text));
        if before_article && after_auxiliary && !tokens[range.start].text.ends_with("ed") {
            return None;
        }
        let is_number = tokens[range.clone()].iter().any(|token| token.kind == TokenKind::Digits)
            && self.is_spelled_by(range, |lexeme| {
                matches!(lexeme, Lexeme::Number { .. } | Lexeme::Period(_))
            });
        // What a verb may stand for is only a guess, which a stored value beats.
        let is_guess = range.len() == 1
            && self.edges[range.start].iter().all(|edge| edge.len > 1 || edge.cost == GUESS);
        let is_known = !is_guess && self.is_spelled_by(range, |_| true);
        let cued = |hit: &Hit| self.is_cued(hit, is_number);
        if (is_known || hits.iter().any(|hit| project[&hit.field].role == FieldRole::Id))
            && hits.iter().any(cued)
        {
            hits.retain(cued);
            return edge(range.start, range.len(), STRONG, hits);
        }
        hits.retain(|hit| project[&hit.field].role != FieldRole::Id);
        let words = self.resolver.words(&self.resolver.span_of(range));
        let is_title = range.start > 0
            && words.split(' ').filter(|it| it.starts_with(char::is_uppercase)).count() > 1;
        let cost = match is_known {
            false => NAME,
            true if is_title && !is_number && self.is_typed_as_stored(&hits) => NAME,
            true if is_number => return None,
            true => {
                let has_name = !self.is_spelled_by(range, |it| !matches!(it, Lexeme::Noun(_)));
                // "Sales Manager" is made of names, but together they are something else.
                if !(has_name && range.len() > 1 && self.is_typed_as_stored(&hits)) {
                    hits.retain(Hit::is_category);
                }
                self.cost_among_known_words(range)?
            }
        };
        edge(range.start, range.len(), cost, hits)
            .filter(|(_, edge)| matches!(&edge.lexeme, Lexeme::Value(hits) if !hits.is_empty()))
    }

    fn cost_among_known_words(&self, range: &Range<usize>) -> Option<u32> {
        let same_words: Vec<_> =
            self.edges[range.start].iter().filter(|edge| edge.len == range.len()).collect();
        let before_noun = (self.edges.get(range.end).into_iter().flatten())
            .any(|edge| matches!(edge.lexeme, Lexeme::Noun(_)));
        let glue =
            |lexeme: &Lexeme| matches!(lexeme, Lexeme::Word(word) if !word.yields_to_values());
        Some(match same_words.first().map(|edge| &edge.lexeme) {
            Some(Lexeme::Word(_)) if self.resolver.is_shouted(range) => STRONG,
            Some(Lexeme::Word(word)) if word.yields_to_values() => NAME,
            Some(Lexeme::Noun(noun)) if before_noun && noun.is_time(self.resolver.project) => {
                STRONG
            }
            Some(Lexeme::Period(_)) => return None,
            Some(_) => FALLBACK,
            None if self.is_spelled_by(range, glue) => FALLBACK * range.len() as u32,
            None => NAME,
        })
    }

    fn is_typed_as_stored(&self, hits: &[Hit]) -> bool {
        hits.iter().any(|hit| {
            // A number sets "store 12" apart well enough without its capital.
            let words = self.resolver.words(&self.resolver.span_of(&hit.tokens));
            let numbered = words.contains(char::is_numeric)
                && hit.values.iter().any(|value| value.to_string().eq_ignore_ascii_case(words));
            numbered || self.resolver.is_typed_as_stored(hit)
        })
    }

    /// Whether the name of the value's field or dataset stands just before it.
    fn is_cued(&self, hit: &Hit, is_number: bool) -> bool {
        let project = self.resolver.project;
        let ending_at = |end: usize| {
            (self.edges[..end].iter().enumerate()).flat_map(move |(at, edges)| {
                edges.iter().filter(move |edge| at + edge.len == end).map(move |edge| (at, edge))
            })
        };
        let links = ending_at(hit.tokens.start)
            .filter(|(_, edge)| matches!(edge.lexeme, Lexeme::Word(Word::Be | Word::Not)))
            .flat_map(|(at, _)| {
                let be =
                    ending_at(at).filter(|(_, it)| matches!(it.lexeme, Lexeme::Word(Word::Be)));
                be.map(|(at, _)| at).chain([at])
            });
        let dataset = &project[&hit.field].dataset;
        let names_a_row = if is_number {
            project[dataset].key == [hit.field.clone()]
                && !self.is_spelled_by(&hit.tokens, |it| matches!(it, Lexeme::Period(_)))
        } else {
            project[&hit.field].role == FieldRole::Id && project[dataset].key.contains(&hit.field)
                || project.is_label(&hit.field) && self.resolver.is_typed_as_stored(hit)
        };
        let is_glue = self.is_spelled_by(
            &hit.tokens,
            |it| matches!(it, Lexeme::Word(word) if !word.yields_to_values()),
        );
        let directly = ending_at(hit.tokens.start)
            .map(|(_, edge)| (edge, !is_glue || self.resolver.is_shouted(&hit.tokens)));
        let linked = links.flat_map(ending_at).map(|(_, edge)| (edge, true));
        let field_follows = (self.edges.get(hit.tokens.end).into_iter().flatten()).any(
            |edge| matches!(&edge.lexeme, Lexeme::Noun(noun) if noun.fields.contains(&hit.field)),
        );
        let is_chinese = self.resolver.tokens[hit.tokens.start].kind == TokenKind::Han;
        field_follows && is_chinese || directly.chain(linked).any(|(edge, stands_out)| {
            matches!(&edge.lexeme, Lexeme::Noun(noun) if stands_out && noun.fields.contains(&hit.field)
                || names_a_row && noun.plural != Some(true) && noun.datasets.contains(dataset))
        })
    }

    /// Whether edges of that kind, end to end, cover exactly these tokens.
    fn is_spelled_by(&self, range: &Range<usize>, kind: impl Fn(&Lexeme) -> bool) -> bool {
        let mut reached = vec![false; range.len() + 1];
        reached[0] = true;
        for offset in 0..range.len() {
            for edge in self.edges[range.start + offset].iter().filter(|edge| kind(&edge.lexeme)) {
                if reached[offset] && offset + edge.len <= range.len() {
                    reached[offset + edge.len] = true;
                }
            }
        }
        reached[range.len()]
    }
}

impl Resolver<'_> {
    /// Capitals inside an ordinary sentence mark a code, such as the state "IN".
    pub(crate) fn is_shouted(&self, tokens: &Range<usize>) -> bool {
        let words = self.words(&self.span_of(tokens));
        words.bytes().all(|byte| byte.is_ascii_uppercase())
            && (words.len() > 1 || tokens.start > 0 && words != "I")
            && self.question.chars().any(|it| it.is_lowercase() || is_han(it))
    }

    fn is_typed_as_stored(&self, hit: &Hit) -> bool {
        let words = self.words(&self.span_of(&hit.tokens));
        hit.values.iter().any(|value| value.to_string() == words)
    }
}
