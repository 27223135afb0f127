//! Takes the words that ask for a cause out of a question, and leaves a comparison for the grammar.
//!
//! "Why did sales drop by 20% in May" goes on as "did sales increase in May", where "increase"
//! stands for any change.

mod clock;
mod words;

use std::ops::Range;

use jiff::civil::Date;

pub(super) use clock::Clocked;

use super::lattice::{not_glue, quoted_len};
use crate::number::number_at;
use crate::phrase_key::loose_keys;
use crate::project::Project;
use crate::text::{Token, TokenKind, tokenize};
use crate::why::Direction;

const LONGEST_NAME: usize = 24;
/// Each cue has one of these, which spares other questions the search.
const SIGNS: &str = "why come cause causes caused causing drove drives driving driven driver drivers \
    explain explains behind led contributed accounts attribute diagnose investigate made reason \
    reasons responsible 什 何 啥 怎 因 导 造 拖";

#[derive(Clone, Debug)]
pub(super) struct Asked {
    /// In bytes, all the words that the grammar does not get as they were typed.
    pub spans: Vec<Range<usize>>,
    pub premise: Option<Direction>,
    pub claimed: Option<f64>,
    pub clocked: Option<Clocked>,
}

#[derive(Clone)]
pub(super) struct Words<'a> {
    question: &'a str,
    pub tokens: &'a [Token],
    /// For each token, the longest of the project's names or quotations that holds it.
    pub named: Vec<usize>,
    taken: Vec<bool>,
}

/// Rewrites `tokens` where they ask for a cause.
pub(super) fn read(
    question: &str,
    tokens: &mut Vec<Token>,
    project: &Project,
    today: Date,
) -> Option<Asked> {
    if !SIGNS.split(' ').any(|sign| tokens.iter().any(|token| token.text == sign)) {
        return None;
    }
    let mut words = Words::new(question, tokens, project);
    let strong: Vec<_> =
        words.find(words::CUES).into_iter().filter(|it| words.opens_a_clause(it)).collect();
    strong.iter().for_each(|cue| words.take(cue));
    let which = words.find(words::WHICH).into_iter().next().filter(|_| strong.is_empty());
    let is_placed = |it: &Range<usize>| {
        words.opens_a_clause(it) || which.is_some() && !words.is_capitalised(it)
    };
    let weak: Vec<_> = words.find(words::WEAK_CUES).into_iter().filter(is_placed).collect();
    if strong.is_empty() && weak.is_empty() {
        return None;
    }
    weak.iter().for_each(|cue| words.take(cue));
    // Where only a weak cue speaks for a cause, so must a clear word for a change.
    let change = words.change(if strong.is_empty() { 1 } else { 2 });
    let (place, premise) = change.or(strong.first().map(|cue| (cue.clone(), None)))?;
    words.take(&place);
    words.emphasis(&place);
    let claimed = words.size(&place);
    let clocked = clock::read(&mut words, project, today);
    which.iter().for_each(|it| words.take(it));
    let asked = Asked { spans: words.taken_spans(), premise, claimed, clocked };
    *tokens = words.rest(&[(Some(place), "increase"), (which, "by")]);
    Some(asked)
}

impl<'a> Words<'a> {
    pub fn new(question: &'a str, tokens: &'a [Token], project: &Project) -> Self {
        let mut named = vec![0; tokens.len()];
        for at in 0..tokens.len() {
            let keys = loose_keys(&tokens[at..tokens.len().min(at + LONGEST_NAME)]);
            let names =
                keys.filter(|(_, key)| !project.senses_of(key).is_empty()).map(|(len, _)| len);
            let len = names.chain(quoted_len(tokens, at)).max().unwrap_or_default();
            named[at..at + len].iter_mut().for_each(|it| *it = len.max(*it));
        }
        Self { question, tokens, named, taken: vec![false; tokens.len()] }
    }

    /// The places of these phrases, the longest first at each, outside names and what is taken.
    pub fn find(&self, phrases: &str) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        let may_occur = |phrase: &&str| self.tokens.iter().any(|it| phrase.starts_with(&it.text));
        for phrase in phrases.split('|').filter(may_occur).map(tokenize) {
            let places = (0..self.tokens.len()).map(|at| at..at + phrase.len());
            found.extend(places.filter(|place| {
                let typed = self.tokens.get(place.clone()).unwrap_or_default();
                typed.iter().map(|it| &it.text).eq(phrase.iter().map(|it| &it.text))
                    && place
                        .clone()
                        .all(|at| !self.taken[at] && self.named[at] < place.len().min(2))
            }));
        }
        found.sort_by_key(|place| (place.start, usize::MAX - place.end));
        found.dedup_by(|next, kept| next.start < kept.end);
        found
    }

    pub fn take(&mut self, place: &Range<usize>) {
        self.taken[place.clone()].fill(true);
    }

    pub fn has_a_name_left(&self) -> bool {
        self.named.iter().zip(&self.taken).any(|(len, taken)| *len > 0 && !taken)
    }

    pub fn taken_spans(&self) -> Vec<Range<usize>> {
        let taken = self.tokens.iter().zip(&self.taken).filter(|(_, taken)| **taken);
        taken.map(|(token, _)| token.span.clone()).collect()
    }

    /// In the middle of an English clause, "why" is more likely a part of a title.
    pub fn opens_a_clause(&self, place: &Range<usize>) -> bool {
        let before = &self.tokens[..place.start];
        let clause =
            before.rsplit(|it| [",", ".", "?", "!", ";", ":", "-"].contains(&&*it.text)).next();
        self.tokens[place.start].kind == TokenKind::Han
            || not_glue(clause.unwrap_or(before), &[]).is_empty()
    }

    pub fn is_capitalised(&self, place: &Range<usize>) -> bool {
        self.question[self.tokens[place.start].span.clone()].starts_with(char::is_uppercase)
    }

    /// The last one that does not look like part of a proper name.
    fn change(&self, lists: usize) -> Option<(Range<usize>, Option<Direction>)> {
        let found = words::CHANGES.iter().take(lists).enumerate().flat_map(|(rank, list)| {
            list.iter().flat_map(move |(direction, phrases)| {
                self.find(phrases).into_iter().map(move |place| (rank, place, *direction))
            })
        });
        let best =
            found.max_by_key(|(rank, it, _)| (!self.is_capitalised(it), lists - rank, it.end));
        best.map(|(_, place, direction)| (place, direction))
    }

    fn emphasis(&mut self, change: &Range<usize>) {
        for place in self.find(words::EMPHASIS) {
            let is_chinese = self.tokens[place.start].kind == TokenKind::Han;
            if is_chinese || place.end == change.start || place.start == change.end {
                self.take(&place);
            }
        }
    }

    /// "Drop by 20%", "the 20% drop", 跌了20%.
    fn size(&mut self, change: &Range<usize>) -> Option<f64> {
        let leads = |at: &usize| ["by", "of", "了"].contains(&&*self.tokens[*at].text);
        let (place, number) = (0..self.tokens.len()).find_map(|at| {
            let number = number_at(self.tokens, at).filter(|it| it.percent)?;
            let start = at.checked_sub(1).filter(leads).unwrap_or(at);
            let is_beside = at + number.len == change.start || (start..=at).contains(&change.end);
            (is_beside || self.tokens[start].text == "by")
                .then_some((start..at + number.len, number))
        })?;
        self.take(&place);
        Some(number.value.abs())
    }

    /// The tokens that are not taken, with a word of the grammar in each of these places.
    pub fn rest(&self, stand_ins: &[(Option<Range<usize>>, &str)]) -> Vec<Token> {
        let mut kept = Vec::new();
        for (at, token) in self.tokens.iter().enumerate() {
            let here = stand_ins
                .iter()
                .find_map(|(it, text)| Some((it.as_ref().filter(|it| it.start == at)?, text)));
            if let Some((place, text)) = here {
                let end =
                    self.tokens[place.clone()].last().map_or(token.span.start, |it| it.span.end);
                let span = token.span.start..end;
                kept.extend(
                    tokenize(text).into_iter().map(|it| Token { span: span.clone(), ..it }),
                );
            }
            if !self.taken[at] {
                let glued = token.glued && here.is_none() && !(at > 0 && self.taken[at - 1]);
                kept.push(Token { glued, ..token.clone() });
            }
        }
        // Of "Sales fell. Why?" both marks would be left.
        while kept.pop_if(|last| [",", ".", "?", "!"].contains(&&*last.text)).is_some() {}
        kept
    }
}
