//! Cuts a script into statements before any parsing, so that a bad one spoils no other.
//! Outside quotes it drops comments, narrows full-width signs and fills in variables.

use super::Dialect;
use super::variables::{self, Variables};

pub struct Piece {
    pub line: usize,
    /// It keeps its line breaks.
    pub text: String,
}

struct Splitter<'a> {
    rest: &'a str,
    dialect: Dialect,
    variables: Variables,
    delimiter: &'a str,
    line: usize,
    piece: Piece,
    pieces: Vec<Piece>,
}

pub fn statements(text: &str, dialect: Dialect, variables: Variables) -> Vec<Piece> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let piece = Piece { line: 1, text: String::new() };
    let mut splitter = Splitter {
        rest: &text,
        dialect,
        variables,
        delimiter: ";",
        line: 1,
        piece,
        pieces: Vec::new(),
    };
    while let Some(next) = splitter.rest.chars().next() {
        splitter.advance(next);
    }
    splitter.finish();
    splitter.pieces
}

fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(character as u32 - 0xFEE0).unwrap_or(character),
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\n' => '\n',
        '\u{feff}' | '\u{200b}' | '\u{1a}' => ' ',
        _ if character.is_whitespace() => ' ',
        _ => character,
    }
}

impl<'a> Splitter<'a> {
    fn advance(&mut self, next: char) {
        let rest = self.rest;
        let line = || rest.find('\n').unwrap_or(rest.len());
        let is_fresh = self.piece.text.is_empty();
        if rest.starts_with(self.delimiter) || next == '；' {
            self.take(if next == '；' { next.len_utf8() } else { self.delimiter.len() });
            self.finish();
        } else if rest.starts_with("--")
            || next == '#' && (is_fresh || matches!(self.dialect, Dialect::MySql | Dialect::Hive))
            // A command to psql or to SQLite's shell.
            || is_fresh && matches!(next, '\\' | '.')
        {
            self.take(line());
        } else if self.dialect == Dialect::MySql
            && (rest.starts_with("/*!") || rest.starts_with("*/"))
        {
            // MySQL runs what is in such a comment, and its dumps keep their views there.
            let after = rest
                .strip_prefix("/*!")
                .map(|it| it.trim_start_matches(|it: char| it.is_ascii_digit()));
            self.take(after.map_or(2, |it| rest.len() - it.len()));
            self.push(" ");
        } else if rest.starts_with("/*") {
            self.comment();
        } else if is_fresh && rest.get(..10).is_some_and(|it| it.eq_ignore_ascii_case("delimiter "))
        {
            self.delimiter = self.take(line())[10..].split_whitespace().next().unwrap_or(";");
        } else if !self.variable(false) {
            match narrow(next) {
                quote @ ('\'' | '"' | '`') => self.quoted(next, quote),
                '$' if self.dialect == Dialect::Postgres => self.dollar_quoted(),
                narrowed => {
                    self.push(narrowed.encode_utf8(&mut [0; 4]));
                    self.take(next.len_utf8());
                }
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += taken.bytes().filter(|it| *it == b'\n').count();
        self.rest = rest;
        taken
    }

    fn push(&mut self, text: &str) {
        if self.piece.text.is_empty() {
            if text.trim().is_empty() {
                return;
            }
            self.piece.line = self.line;
        }
        self.piece.text.push_str(text);
    }

    fn copy(&mut self, length: usize) {
        self.push(&self.rest[..length]);
        self.take(length);
    }

    fn finish(&mut self) {
        let text = std::mem::take(&mut self.piece.text);
        self.variables.learn(&text);
        // In a dump, the rows follow their COPY and end with a line of `\.`.
        let ending = text.trim_end().rsplit(' ').next().unwrap_or_default();
        if self.dialect == Dialect::Postgres && ending.eq_ignore_ascii_case("stdin") {
            self.take(self.rest.find("\n\\.").unwrap_or(0));
        } else if !text.is_empty() {
            self.pieces.push(Piece { line: self.piece.line, text });
        }
    }

    fn comment(&mut self) {
        let (bytes, mut depth, mut at) = (self.rest.as_bytes(), 1, 2);
        while depth > 0 && at < bytes.len() {
            match &bytes[at..] {
                [b'*', b'/', ..] => (depth, at) = (depth - 1, at + 2),
                [b'/', b'*', ..] if self.dialect == Dialect::Postgres => {
                    (depth, at) = (depth + 1, at + 2)
                }
                _ => at += 1,
            }
        }
        if depth > 0 {
            // Left in, for the parser to report.
            return self.copy(at);
        }
        let breaks = self.take(at).matches('\n').count();
        self.push(&(" ".to_owned() + &"\n".repeat(breaks)));
    }

    fn variable(&mut self, in_quotes: bool) -> bool {
        let Some((written, name)) = variables::leading(self.rest) else { return false };
        match self.variables.get(name).cloned() {
            Some(value) => self.push(&value),
            // It may be the start of an array's text.
            None if in_quotes => return false,
            None => self.push(&variables::disguised(written)),
        }
        self.take(written.len());
        true
    }

    fn quoted(&mut self, opening: char, quote: char) {
        let escapes = match self.dialect {
            Dialect::MySql | Dialect::Hive => quote != '`',
            Dialect::Postgres => {
                let before = self.piece.text.strip_suffix(['e', 'E']);
                before.is_some_and(|it| !it.ends_with(char::is_alphanumeric))
            }
            Dialect::Sqlite => false,
        };
        self.push(&quote.to_string());
        self.take(opening.len_utf8());
        while let Some(next) = self.rest.chars().next() {
            if next == quote || opening != quote && narrow(next) == quote {
                self.push(&quote.to_string());
                self.take(next.len_utf8());
                return;
            } else if next == '\\' && escapes {
                self.copy(self.rest.ceil_char_boundary(2));
            } else if !self.variable(true) {
                self.copy(next.len_utf8());
            }
        }
    }

    fn dollar_quoted(&mut self) {
        let rest = self.rest;
        let after = rest[1..].trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
        if !after.starts_with('$') || self.piece.text.ends_with(char::is_alphanumeric) {
            return self.copy(1);
        }
        let (tag, body) = rest.split_at(rest.len() - after.len() + 1);
        self.copy(body.find(tag).map_or(rest.len(), |end| end + 2 * tag.len()));
    }
}
