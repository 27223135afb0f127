//! The known names and values nearest to unknown words. They are only ever offered.

use std::ops::Range;

use indexmap::IndexMap;

use super::grammar::{self, Failure};
use super::lattice::{Item, Lattice, Lexeme, Noun};
use super::words::Word;
use super::{Hit, Near, Resolver, ValueIndex};
use crate::phrase_key::loose_key;
use crate::project::{DatasetId, FieldId};

const MOST_OFFERS: usize = 5;
/// A question with more unknown phrases than this is not a matter of spelling.
const MOST_PHRASES: usize = 4;
const NEAR_ENOUGH: f64 = 0.7;

type Indexes<'a> = [(&'a FieldId, &'a ValueIndex)];

impl Resolver<'_> {
    pub fn near(&self, hits: &[Hit], indexes: &Indexes) -> Vec<Near> {
        let items = Lattice::new(self, hits).best();
        match grammar::parse(self, items.clone()) {
            Err(Failure::Unknown(spans)) if spans.len() <= MOST_PHRASES => (0..items.len())
                .filter(|at| spans.contains(&items[*at].span))
                .flat_map(|at| self.offers(&items, at, indexes))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn offers(&self, items: &[Item], at: usize, indexes: &Indexes) -> Vec<Near> {
        let span = &items[at].span;
        let before =
            items[..at].iter().rfind(|it| !matches!(it.word(), Some(Word::Be | Word::Not)));
        let mut scored = self.scored(span, before.and_then(Item::noun), true, indexes);
        // A misspelt word may be one of several that form a name.
        let is_content = |item: &&Item| !matches!(item.lexeme, Lexeme::Word(_) | Lexeme::Period(_));
        let with_before = items[..at].last().filter(is_content).map(|it| it.span.start..span.end);
        let with_after = items.get(at + 1).filter(is_content).map(|it| span.start..it.span.end);
        for wider in [with_before, with_after].into_iter().flatten() {
            let unchanged =
                [wider.start..span.start, span.end..wider.end].map(|it| loose_key(self.words(&it)));
            // An offer that only drops the unknown word would be the silent omission in disguise.
            let keeps_it = |(_, near): &(f64, Near)| {
                !unchanged.contains(&loose_key(near.replacement.trim_matches('"')))
            };
            scored.extend(self.scored(&wider, None, false, indexes).into_iter().filter(keeps_it));
        }
        scored.sort_by(|left, right| {
            right.0.total_cmp(&left.0).then(left.1.label.cmp(&right.1.label))
        });
        let mut distinct = IndexMap::new();
        for (_, near) in scored {
            distinct.entry(near.replacement.to_lowercase()).or_insert(near);
            if distinct.len() == MOST_OFFERS {
                break;
            }
        }
        distinct.into_values().collect()
    }

    /// After a field's name, `cue`, even that field's distant values are worth offering.
    fn scored(
        &self,
        span: &Range<usize>,
        cue: Option<&Noun>,
        or_part: bool,
        indexes: &Indexes,
    ) -> Vec<(f64, Near)> {
        let typed = loose_key(self.words(span).trim_matches(['"', '\'', '“', '”']));
        let near = |replacement, label| Near { span: span.clone(), replacement, label };
        let mut scored: Vec<_> = (self.project.all_names())
            .filter_map(|(key, name)| {
                Some((likeness(&typed, key, false)?, near(name.into(), name.into())))
            })
            .collect();
        for (field, index) in indexes {
            let cued = cue.is_some_and(|noun| self.names_field(noun, field));
            let mut consider = |key: &str, value: &dyn ToString| {
                let distant = || cued.then(|| strsim::jaro(&typed, key) / 2.0);
                if let Some(score) = likeness(&typed, key, or_part).or_else(distant) {
                    let value = value.to_string();
                    let label = format!("{value} ({})", self.describer().field(field));
                    scored.push((score, near(quoted(&value), label)));
                }
            };
            index.entries().for_each(|(key, value)| consider(key, value));
            for (stored, aliases) in &self.project[*field].aliases {
                if !index.named(&loose_key(stored), &[]).is_empty() {
                    aliases.iter().for_each(|alias| consider(&loose_key(alias), alias));
                }
            }
        }
        scored
    }

    fn names_field(&self, noun: &Noun, field: &FieldId) -> bool {
        let is_label = |dataset: &DatasetId| self.project[dataset].label.as_ref() == Some(field);
        noun.fields.contains(field)
            || noun.plural != Some(true) && noun.datasets.iter().any(is_label)
    }
}

fn quoted(value: &str) -> String {
    if value.contains('"') { value.to_owned() } else { format!("\"{value}\"") }
}

/// How close `typed` is to `known`, as a slip or, with `or_part`, as some of its words.
fn likeness(typed: &str, known: &str, or_part: bool) -> Option<f64> {
    let (short, long) = (typed.len().min(known.len()) as f64, typed.len().max(known.len()) as f64);
    let slip = (short / long >= NEAR_ENOUGH)
        .then(|| strsim::normalized_damerau_levenshtein(typed, known))
        .filter(|score| *score >= NEAR_ENOUGH);
    let is_part = or_part
        && typed.len() > 3
        && known.match_indices(typed).any(|(at, _)| {
            let (before, after) = (&known[..at], &known[at + typed.len()..]);
            (before.is_empty() || before.ends_with(' '))
                && (after.is_empty() || after.starts_with(' '))
        });
    slip.or((is_part && short / long > 0.25).then_some(0.5 + short / long / 5.0))
}
