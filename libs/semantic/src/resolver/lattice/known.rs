//! The edges that need no data: the project's names, periods, numbers and grammar words.

use std::ops::Range;

use super::{Edge, FALLBACK, GUESS, Lexeme, NAME, Noun, WORD};
use crate::number::number_at;
use crate::phrase_key::{exact_keys, loose_key, loose_key_of, loose_keys, singular};
use crate::project::{DatasetId, FieldRole, Project, Sense};
use crate::resolver::Resolver;
use crate::resolver::words::{Derived, Verb, Word, derived_nouns, meanings};
use crate::text::{Token, TokenKind};
use crate::time::{fiscal_grain_at, periods_at};

const LONGEST_WORD: usize = 8;
const DETERMINERS: [&str; 8] = ["the", "a", "an", "any", "me", "us", "our", "their"];
const LONGEST_NAME: usize = 24;

pub(super) fn known_edges(resolver: &Resolver, at: usize) -> Vec<Edge> {
    let Resolver { project, tokens, today, .. } = resolver;
    let ahead = |most: usize| &tokens[at..tokens.len().min(at + most)];
    let mut edges = Vec::new();
    let mut add = |len, cost, lexeme| edges.push(Edge { len, cost, lexeme });
    for (len, key) in loose_keys(ahead(LONGEST_NAME)) {
        let senses = project.senses_of(&key);
        if let Some(noun) = with_labels(Noun::of(senses, project), &key, project) {
            add(len, NAME, Lexeme::Noun(Noun { plural: plural(&tokens[at + len - 1]), ..noun }));
        }
        if let Some(filter) = filter(senses, ahead(len), project) {
            add(len, NAME + 1, filter);
        }
    }
    let follows_comparison = follows_comparison(&tokens[..at]);
    for period in periods_at(tokens, at, *today, project.fiscal_year) {
        let cost = if period.bare_number && follows_comparison { FALLBACK } else { NAME + 2 };
        add(period.len, cost, Lexeme::Period(period.window));
    }
    if let Some((len, grain)) = fiscal_grain_at(tokens, at, project.fiscal_year) {
        add(len, WORD, Lexeme::Word(Word::Grain(grain)));
    }
    for (len, key) in exact_keys(ahead(LONGEST_WORD)) {
        // "Under" is "in" only where no number follows.
        let compares = meanings(&key).iter().any(|word| matches!(word, Word::Compare(_)))
            && (at + len..tokens.len().min(at + len + 4)).any(|at| number_at(tokens, at).is_some());
        for (cost, word) in (WORD..)
            .zip(meanings(&key))
            .filter(|(_, word)| !compares || matches!(word, Word::Compare(_)))
        {
            // The "number" of "phone number of" goes with the phone.
            add(len, cost + u32::from(*word == Word::HowMany && at > 0) * 2, Lexeme::Word(*word));
        }
        if let Some(window) = resolver.period_before(&resolver.span_of(&(at..at + len))) {
            add(len, NAME + 1, Lexeme::Period(Ok(window)));
        }
        if meanings(&key).is_empty() && project.is_role_word(&key) {
            add(len, WORD, Lexeme::Word(Word::Role));
        }
    }
    if let Some(number) = number_at(tokens, at) {
        add(number.len, WORD + 5, Lexeme::Number { value: number.value, percent: number.percent });
    }
    if let Some(len) = quoted_len(tokens, at) {
        add(len, NAME, Lexeme::Quoted);
    }
    let says_more = |edge: &Edge| {
        edge.len == 1 && !matches!(edge.lexeme, Lexeme::Word(Word::Verb(Verb::Relation)))
    };
    if tokens[at].kind == TokenKind::Word && !edges.iter().any(says_more) {
        let derived = from_verb(&tokens[at].text, project);
        edges.extend(derived.into_iter().map(|lexeme| Edge { len: 1, cost: GUESS, lexeme }));
    }
    // "Book" may be a verb, but a name is passed over as one only before an object of its own.
    let is_name = |edge: &&Edge| {
        matches!(
            edge.lexeme,
            Lexeme::Noun(_) | Lexeme::Filter(..) | Lexeme::Verb { by_agent: false, .. }
        )
    };
    let names: Vec<_> = edges.iter().filter(is_name).map(|edge| edge.len).collect();
    let has_object =
        |len: usize| tokens.get(at + len).is_some_and(|it| DETERMINERS.contains(&&*it.text));
    edges.retain(|edge| {
        !edge.is_passed_over() || !names.contains(&edge.len) || has_object(edge.len)
    });
    edges
}

/// Whatever its field is called, a thing's label is its "name".
fn with_labels(noun: Option<Noun>, key: &str, project: &Project) -> Option<Noun> {
    if !meanings(key).contains(&Word::Name) {
        return noun;
    }
    let mut noun = noun.unwrap_or_default();
    let has_name = |id: &DatasetId| noun.fields.iter().any(|field| project[field].dataset == *id);
    let unnamed = project.datasets.iter().filter(|(id, _)| !has_name(id));
    let labels: Vec<_> = unnamed.filter_map(|(_, dataset)| dataset.label.clone()).collect();
    noun.fields.extend(labels);
    Some(noun).filter(|noun| !noun.fields.is_empty())
}

/// "Opened" may stand for an opening date, and "rented" for the rentals.
fn from_verb(verb: &str, project: &Project) -> Vec<Lexeme> {
    let named = |name: &str| Noun::of(project.senses_of(&loose_key(name)), project);
    let (mut events, mut agents, mut fields) = (Vec::new(), Vec::new(), Vec::new());
    let is_inflected = verb.ends_with("ed") || verb == "born" || verb == "paid";
    for Derived { noun, is_agent } in derived_nouns(verb) {
        let found = named(&noun).unwrap_or_default();
        if is_agent {
            agents.extend(found.datasets);
            continue;
        }
        events.extend(found.datasets);
        events
            .extend(project.datasets_ending_in(&noun).filter(|id| !project.has_names(id)).cloned());
        if is_inflected {
            let dates = ["date", "year", "time"].map(|unit| named(&format!("{noun} {unit}")));
            fields.extend(found.fields);
            fields.extend(dates.into_iter().flatten().flat_map(|it| it.fields));
        }
    }
    fields.retain(|id| project[id].role != FieldRole::Id);
    fields.sort();
    fields.dedup();
    let verb = |mut datasets: Vec<_>, by_agent| {
        datasets.dedup();
        (!datasets.is_empty()).then_some(Lexeme::Verb { datasets, by_agent })
    };
    let field = (!fields.is_empty())
        .then(|| Lexeme::Noun(Noun { is_verb: true, ..Noun::of_fields(fields) }));
    verb(events, false).into_iter().chain(field).chain(verb(agents, true)).collect()
}

fn plural(last: &Token) -> Option<bool> {
    let word = &last.text;
    (last.kind == TokenKind::Word).then(|| {
        singular(word) != *word && (word.ends_with('s') || !word.ends_with(['e', 'y']))
            || word.ends_with("people")
    })
}

fn filter(senses: &[Sense], name: &[Token], project: &Project) -> Option<Lexeme> {
    let filters: Vec<_> = (senses.iter())
        .filter_map(|sense| if let Sense::Filter(id) = sense { Some(id.clone()) } else { None })
        .collect();
    let fields = &project[filters.first()?].condition.fields;
    let head = (1..name.len())
        .filter_map(|from| Noun::of(project.senses_of(&loose_key_of(&name[from..])), project))
        .find(|noun| {
            noun.datasets.iter().any(|dataset| {
                fields.iter().all(|field| project.belongs_to(dataset, &project[field].dataset))
            })
        });
    let plural = name.last().and_then(plural);
    Some(Lexeme::Filter(filters, head.map(|noun| Noun { plural, ..noun })))
}

/// After "top" or "over", 2000 is a quantity before it is a year.
fn follows_comparison(before: &[Token]) -> bool {
    (before.len().saturating_sub(4)..before.len()).any(|from| {
        exact_keys(&before[from..]).last().is_some_and(|(_, key)| {
            matches!(
                meanings(&key).first(),
                Some(Word::Top { .. } | Word::Compare(_) | Word::Than(..) | Word::Over)
            )
        })
    })
}

/// The tokens of a quotation that opens here, with both marks.
pub(crate) fn quoted_len(tokens: &[Token], at: usize) -> Option<usize> {
    let mark = &tokens[at].text;
    let inside_word = |at: usize| {
        tokens
            .get(at)
            .is_some_and(|token| matches!(token.kind, TokenKind::Word | TokenKind::Digits))
    };
    let is_apostrophe = mark == "'" && tokens[at].glued && inside_word(at.wrapping_sub(1));
    if !matches!(mark.as_str(), "\"" | "'") || is_apostrophe {
        return None;
    }
    let closes = |end: &usize| {
        tokens[*end].text == *mark
            && !(mark == "'" && inside_word(end + 1) && tokens[end + 1].glued)
    };
    (at + 2..tokens.len()).find(closes).map(|end| end + 1 - at)
}

/// The spans of the tokens that are neither `covered` nor mere grammar.
pub(crate) fn not_glue(tokens: &[Token], covered: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut explained: Vec<bool> = (tokens.iter())
        .map(|token| {
            covered.iter().any(|it| it.start <= token.span.start && token.span.end <= it.end)
        })
        .collect();
    for at in 0..tokens.len() {
        for (len, key) in exact_keys(&tokens[at..tokens.len().min(at + LONGEST_WORD)]) {
            if meanings(&key).iter().any(|word| word.is_glue()) {
                explained[at..at + len].fill(true);
            }
        }
    }
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|(at, _)| !explained[*at]) {
        match spans.last_mut() {
            Some(last) if !explained[at - 1] => last.end = token.span.end,
            _ => spans.push(token.span.clone()),
        }
    }
    spans
}
