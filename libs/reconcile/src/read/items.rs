//! Cuts a question into names, values, periods, numbers and words, leaving out as little as it can.

use std::ops::Range;

use askgraph_semantic::number::number_at;
use askgraph_semantic::phrase_key::{exact_keys, loose_keys};
use askgraph_semantic::project::{Project, Sense};
use askgraph_semantic::resolver::Hit;
use askgraph_semantic::table::Decimal;
use askgraph_semantic::text::{Token, tokenize};
use askgraph_semantic::time::{PeriodError, Window, periods_at};
use jiff::civil::Date;

use super::words::{Word, word};

/// In tokens.
const LONGEST_NAME: usize = 16;
const LONGEST_WORD: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Lexeme {
    Noun(Vec<Sense>),
    Value(Vec<Hit>),
    Period(Result<Window, PeriodError>),
    /// A percentage is a fraction.
    Number {
        value: Decimal,
        percent: bool,
    },
    Word(Word),
    /// One token that is none of these.
    Other(String),
}

#[derive(Clone, Debug)]
pub struct Item {
    pub lexeme: Lexeme,
    pub span: Range<usize>,
    pub is_used: bool,
}

pub struct Lexer<'a> {
    pub project: &'a Project,
    /// `None` where no period is looked for.
    pub today: Option<Date>,
    pub hits: &'a [Hit],
}

impl Lexer<'_> {
    pub fn items(&self, text: &str) -> Vec<Item> {
        let tokens = tokenize(text);
        let mut best: Vec<(u32, usize, Option<Lexeme>)> = vec![(0, 0, None); tokens.len() + 1];
        for at in (0..tokens.len()).rev() {
            let is_proper = is_a_proper_name(text, &tokens, at);
            let mut all = self.lexemes(&tokens, at);
            all.retain(|(_, _, lexeme)| !is_proper || *lexeme != Lexeme::Word(Word::Filler));
            let all = all.into_iter();
            let all = all.map(|(cost, len, lexeme)| (cost + best[at + len].0, len, Some(lexeme)));
            best[at] =
                all.min_by_key(|(cost, len, _)| (*cost, usize::MAX - len)).unwrap_or((0, 0, None));
        }
        let (mut items, mut at) = (Vec::new(), 0);
        while let (_, len, Some(lexeme)) = std::mem::take(&mut best[at]) {
            let span = tokens[at].span.start..tokens[at + len - 1].span.end;
            items.push(Item { lexeme, span, is_used: false });
            at += len;
        }
        items
    }

    /// Each with its cost and its length.
    fn lexemes(&self, tokens: &[Token], at: usize) -> Vec<(u32, usize, Lexeme)> {
        let mut all = vec![(100, 1, Lexeme::Other(tokens[at].text.clone()))];
        let next = |most: usize| &tokens[at..tokens.len().min(at + most)];
        for (len, key) in loose_keys(next(LONGEST_NAME)) {
            let senses = self.project.senses_of(&key);
            all.extend((!senses.is_empty()).then(|| (10, len, Lexeme::Noun(senses.to_vec()))));
        }
        for (len, key) in exact_keys(next(LONGEST_WORD)) {
            // A question may open with a word that is also a name, such as "check".
            let cost = if at == 0 && len == 1 && tokens[0].text.is_ascii() && !key.ends_with('s') {
                9
            } else {
                12
            };
            all.extend(word(&key).map(|word| (cost, len, Lexeme::Word(word))));
        }
        let hits =
            self.hits.iter().filter(|hit| hit.tokens.start == at && hit.tokens.end <= tokens.len());
        for hit in hits.clone() {
            let alike = hits.clone().filter(|it| it.tokens == hit.tokens).cloned().collect();
            all.push((15, hit.tokens.len(), Lexeme::Value(alike)));
        }
        if let Some(number) = number_at(tokens, at)
            && let Ok(value) = number.value.to_string().parse()
        {
            all.push((14, number.len, Lexeme::Number { value, percent: number.percent }));
        }
        let periods =
            self.today.map(|today| periods_at(tokens, at, today, self.project.fiscal_year));
        for period in periods.into_iter().flatten() {
            let before = at.checked_sub(1).and_then(|it| word(&tokens[it].text));
            let follows_a_limit = at > 0 && ["than", "过", "于"].contains(&&*tokens[at - 1].text)
                || matches!(before, Some(Word::Limit(_) | Word::Tolerance));
            let is_a_name = |len: usize| {
                loose_keys(&tokens[at.saturating_sub(len)..at])
                    .last()
                    .is_some_and(|it| self.project.is_a_name(&it.1))
            };
            let cost = match (&period.window, period.bare_number) {
                (Ok(_), true)
                    if follows_a_limit
                        || period.len == 1
                            && is_a_name(1)
                            && !tokens[at - 1].text.ends_with('s') =>
                {
                    16
                }
                (Ok(_), _) => 11,
                (Err(_), _) => 50,
            };
            all.push((cost, period.len, Lexeme::Period(period.window)));
        }
        all
    }
}

/// In "for Audit" the word is a stored value, and no filler.
fn is_a_proper_name(text: &str, tokens: &[Token], at: usize) -> bool {
    let is_capital = |token: &Token| text[token.span.clone()].starts_with(char::is_uppercase);
    let is_a_preposition = |it: &Token| {
        !is_capital(it) && ["for", "in", "of", "from", "at", "is"].contains(&&*it.text)
    };
    is_capital(&tokens[at]) && tokens[..at].last().is_some_and(is_a_preposition)
}

impl Item {
    pub fn word(&self) -> Option<Word> {
        if let Lexeme::Word(word) = self.lexeme { Some(word) } else { None }
    }

    pub fn senses(&self) -> &[Sense] {
        if let Lexeme::Noun(senses) = &self.lexeme { senses } else { &[] }
    }

    pub fn is_glue(&self) -> bool {
        self.word().is_some_and(Word::is_glue)
    }

    pub fn is_noun(&self) -> bool {
        matches!(self.lexeme, Lexeme::Noun(_))
    }
}
