//! Cuts text into tokens in which letter case and character width no longer matter.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A run of letters.
    Word,
    /// A run of ASCII digits. `1,500.25` is five tokens.
    Digits,
    /// One Chinese character, since Chinese does not mark where words end.
    Han,
    /// Any other single character.
    Symbol,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// In lower case and compatibility form.
    pub text: String,
    pub kind: TokenKind,
    /// The bytes of the original text.
    pub span: Range<usize>,
    /// No white space separates this token from the one before it.
    pub glued: bool,
}

pub fn tokenize(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut glued = false;
    for (start, original) in text.char_indices() {
        let end = start + original.len_utf8();
        for character in original.nfkc().flat_map(char::to_lowercase).map(plain_punctuation) {
            if character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}') {
                glued = false;
                continue;
            }
            let kind = kind_of(character);
            // "Top10" is no code, as "A10" is.
            glued &=
                !(kind == TokenKind::Digits && tokens.last().is_some_and(|it| it.text == "top"));
            match tokens.last_mut() {
                // Two single quotation marks stand for a double one.
                Some(last) if glued && character == '\'' && last.text == "'" => {
                    (last.text, last.span.end) = ("\"".into(), end);
                }
                Some(last)
                    if glued
                        && last.kind == kind
                        && matches!(kind, TokenKind::Word | TokenKind::Digits) =>
                {
                    last.text.push(character);
                    last.span.end = end;
                }
                _ => tokens.push(Token { text: character.into(), kind, span: start..end, glued }),
            }
            glued = true;
        }
    }
    for token in tokens.iter_mut().filter(|token| !token.text.is_ascii()) {
        token.text = token.text.nfc().collect();
    }
    tokens
}

/// The first `most` characters, with a mark where there were more.
pub fn cut(text: &str, most: usize) -> String {
    let end = text.char_indices().nth(most);
    end.map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub fn is_han(character: char) -> bool {
    matches!(character, '〇' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

fn kind_of(character: char) -> TokenKind {
    if character.is_ascii_digit() {
        TokenKind::Digits
    } else if is_han(character) {
        TokenKind::Han
    } else if character.is_alphabetic() || is_combining_mark(character) {
        TokenKind::Word
    } else {
        TokenKind::Symbol
    }
}

fn plain_punctuation(character: char) -> char {
    match character {
        '‘' | '’' | '`' => '\'',
        '“' | '”' | '「' | '」' | '『' | '』' | '《' | '》' => '"',
        '‐' | '–' | '—' | '−' => '-',
        '。' => '.',
        other => other,
    }
}
