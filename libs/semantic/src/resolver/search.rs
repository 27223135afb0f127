//! What to ask the source about a field whose values are not at hand.

use indexmap::IndexSet;

use super::lattice::{Item, Lattice, Lexeme};
use super::{Hit, Resolver};
use crate::project::{FieldId, FieldRole};
use crate::query::Search;
use crate::table::Value;
use crate::text::capitalized;

/// A question with more unknown phrases than this is not a matter of spelling.
const MOST_UNKNOWN: usize = 4;
const LONGEST_PHRASE: usize = 100;

impl Resolver<'_> {
    /// Finds the values that the question spells out, or names by an alias.
    pub fn search(&self, field: &FieldId) -> Search {
        let aliased = self.phrases().flat_map(|(_, key)| self.project.values_called(&key));
        let aliased = aliased.filter(|(id, _)| id == field).map(|(_, stored)| stored.clone());
        if self.project[field].role != FieldRole::Id {
            // SQLite knows the case of ASCII letters only, so the others are given in each.
            let spellings: IndexSet<_> =
                spellings(self.question).into_iter().chain(aliased).collect();
            let distinct: IndexSet<_> =
                spellings.iter().map(|it| it.to_ascii_lowercase()).collect();
            return Search::Within(Vec::from_iter(distinct).join("\n"));
        }
        let is_one_word = |tokens: &std::ops::Range<usize>| {
            self.tokens[tokens.clone()].iter().skip(1).all(|token| token.glued)
        };
        let codes = self.phrases().map(|(tokens, _)| tokens).filter(is_one_word);
        let codes = codes.flat_map(|tokens| spellings(self.words(&self.span_of(&tokens))));
        let values: IndexSet<_> = (codes.chain(aliased))
            .flat_map(|code| {
                code.parse().map(Value::Integer).into_iter().chain([Value::Text(code)])
            })
            .collect();
        Search::OneOf(values.into_iter().collect())
    }

    /// Finds what the words that are still unknown may stand for, if there are any.
    pub fn wider_search(&self, hits: &[Hit]) -> Option<Search> {
        let items = Lattice::new(self, hits).best();
        let is_unknown = |at: &usize| matches!(items[*at].lexeme, Lexeme::Unknown | Lexeme::Quoted);
        let unknown: Vec<_> = (0..items.len()).filter(is_unknown).collect();
        // The unknown word may be one of several that form a value.
        let is_content = |item: &&Item| !matches!(item.lexeme, Lexeme::Word(_) | Lexeme::Period(_));
        let spans = unknown.iter().flat_map(|at| {
            let own = &items[*at].span;
            let before = items[..*at].iter().rev().take(3).take_while(is_content);
            let after = items[at + 1..].iter().take(3).take_while(is_content);
            let starts = [before.clone().next(), before.last()].map(|it| Some(it?.span.start));
            let ends = [after.clone().next(), after.last()].map(|it| Some(it?.span.end));
            let ends = ends.into_iter().flatten().chain([own.end]);
            let starts = starts.into_iter().flatten().chain([own.start]);
            starts.flat_map(move |start| ends.clone().map(move |end| start..end))
        });
        let phrases = spans.map(|span| self.words(&span).trim_matches(['"', '\'', '“', '”']));
        let phrases: IndexSet<_> =
            phrases.filter(|it| (1..=LONGEST_PHRASE).contains(&it.chars().count())).collect();
        (unknown.len() <= MOST_UNKNOWN && !phrases.is_empty())
            .then(|| Search::Near(phrases.into_iter().map(str::to_owned).collect()))
    }
}

/// As typed, in lower case, in capitals, and with each word capitalized.
fn spellings(text: &str) -> [String; 4] {
    let lower = text.to_lowercase();
    let titled = lower.split_inclusive(|it: char| !it.is_alphanumeric()).map(capitalized).collect();
    [text.to_owned(), lower, text.to_uppercase(), titled]
}
