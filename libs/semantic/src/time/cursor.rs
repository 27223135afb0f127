//! A position in the tokens. It is copied, never moved, so a rule that fails has nothing to undo.

use jiff::civil::Date;

use super::Fiscal;
use crate::number::number_at;
use crate::text::{Token, TokenKind};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub tokens: &'a [Token],
    pub at: usize,
    pub today: Date,
    pub fiscal: Option<Fiscal>,
}

/// What a rule read, and the position after it.
pub(super) type Read<'a, T> = (T, Cursor<'a>);

impl<'a> Cursor<'a> {
    pub fn token(self) -> Option<&'a Token> {
        self.tokens.get(self.at)
    }

    /// The token's text in simplified characters, or nothing at the end.
    pub fn text(self) -> &'a str {
        match self.token() {
            Some(token) if token.kind == TokenKind::Han => simplified(&token.text),
            Some(token) => &token.text,
            None => "",
        }
    }

    pub fn is(self, kind: TokenKind) -> bool {
        self.token().is_some_and(|token| token.kind == kind)
    }

    pub fn glued(self) -> bool {
        self.token().is_some_and(|token| token.glued)
    }

    pub fn next(self) -> Self {
        Self { at: self.at + 1, ..self }
    }

    /// Whether the token before this one is one of `words`.
    pub fn follows(self, words: &str) -> bool {
        self.previous().is_some_and(|previous| previous.sees(words))
    }

    pub fn previous(self) -> Option<Self> {
        Some(Self { at: self.at.checked_sub(1)?, ..self })
    }

    /// Passes the longest of `phrases`, which `|` separates. A space in one also stands for a hyphen.
    pub fn eat(self, phrases: &str) -> Option<Self> {
        let text = self.text();
        if text.is_empty() || !phrases.contains(text) {
            return None;
        }
        phrases.split('|').filter_map(|phrase| self.eat_phrase(phrase)).max_by_key(|end| end.at)
    }

    fn eat_phrase(mut self, mut phrase: &str) -> Option<Self> {
        while !phrase.is_empty() {
            self.token()?;
            phrase = phrase.strip_prefix(self.text())?;
            if self.is(TokenKind::Word) && phrase.starts_with(|c: char| c.is_ascii_alphabetic()) {
                return None;
            }
            self = self.next();
            if let Some(rest) = phrase.strip_prefix(' ') {
                phrase = rest;
                self = if self.text() == "-" { self.next() } else { self };
            }
        }
        Some(self)
    }

    pub fn eat_glued(self, phrases: &str) -> Option<Self> {
        self.eat(phrases).filter(|_| self.glued())
    }

    pub fn skip(self, phrases: &str) -> Self {
        self.eat(phrases).unwrap_or(self)
    }

    pub fn sees(self, phrases: &str) -> bool {
        self.eat(phrases).is_some()
    }

    /// The meaning of the longest phrase that the table has here.
    pub fn choose<T: Clone>(self, table: &[(&str, T)]) -> Option<Read<'a, T>> {
        let found =
            table.iter().filter_map(|(phrases, meaning)| Some((meaning, self.eat(phrases)?)));
        found.max_by_key(|(_, end)| end.at).map(|(meaning, end)| (meaning.clone(), end))
    }

    /// One run of digits whose length lies between the bounds.
    pub fn digits(self, shortest: usize, longest: usize) -> Option<Read<'a, i32>> {
        let text = self.text();
        let fits = self.is(TokenKind::Digits) && (shortest..=longest).contains(&text.len());
        Some((fits.then(|| text.parse().ok())??, self.next()))
    }

    /// A small whole number, in digits or in words.
    pub fn integer(self) -> Option<Read<'a, i32>> {
        if self.is(TokenKind::Digits) { self.digits(1, 2) } else { self.count() }
    }

    /// A whole number of at least one, in any spelling.
    pub fn count(self) -> Option<Read<'a, i32>> {
        let number = number_at(&self.tokens[self.at.min(self.tokens.len())..], 0)?;
        let plain = !number.percent && !self.is(TokenKind::Symbol);
        (plain && number.value >= 1.0 && number.value.fract() == 0.0)
            .then_some((number.value as i32, Self { at: self.at + number.len, ..self }))
    }
}

fn simplified(character: &str) -> &str {
    match character {
        "個" => "个",
        "週" => "周",
        "從" => "从",
        "後" => "后",
        "來" => "来",
        "這" => "这",
        "當" => "当",
        "過" => "过",
        "兩" => "两",
        "號" => "号",
        "間" => "间",
        "紀" => "纪",
        "禮" => "礼",
        "現" => "现",
        "為" => "为",
        "於" => "于",
        "財" => "财",
        "會" => "会",
        "計" => "计",
        "開" => "开",
        "鐘" => "钟",
        "時" => "时",
        "與" => "与",
        "內" | "裡" | "裏" => "内",
        "幾" => "几",
        "數" => "数",
        "點" => "点",
        "頭" => "头",
        other => other,
    }
}
