//! Looking at a statement's words before it is parsed.

use sqlparser::tokenizer::{Token, TokenWithSpan};

/// Whether the token is one of these words, unquoted.
pub fn is(token: Option<&TokenWithSpan>, words: &[&str]) -> bool {
    matches!(token.map(|it| &it.token), Some(Token::Word(word))
        if word.quote_style.is_none() && words.iter().any(|it| word.value.eq_ignore_ascii_case(it)))
}

pub fn is_sign(token: Option<&TokenWithSpan>, sign: Token) -> bool {
    token.is_some_and(|it| it.token == sign)
}

/// The places that are inside no parentheses. An outermost opening one is among them.
pub fn outermost(tokens: &[TokenWithSpan]) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    (0..tokens.len()).filter(move |at| {
        let before = depth;
        match tokens[*at].token {
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            _ => {}
        }
        before == 0
    })
}

/// The place after the parenthesis that closes the one at `open`.
pub fn after_group(tokens: &[TokenWithSpan], open: usize) -> usize {
    outermost(&tokens[open..]).nth(1).map_or(tokens.len(), |length| open + length)
}

/// The items of a list. A comma within `MAP<…>` or `STRUCT<…>` parts none.
pub fn items(tokens: &[TokenWithSpan]) -> Vec<&[TokenWithSpan]> {
    let (mut items, mut start, mut angles) = (Vec::new(), 0, 0_usize);
    for at in outermost(tokens) {
        match tokens[at].token {
            Token::Lt => angles += 1,
            Token::Gt => angles = angles.saturating_sub(1),
            Token::ShiftRight => angles = angles.saturating_sub(2),
            Token::Comma if angles == 0 => {
                items.push(&tokens[std::mem::replace(&mut start, at + 1)..at])
            }
            _ => {}
        }
    }
    items.push(&tokens[start..]);
    items
}

/// The parser does not know MySQL's `CAST(… AS CHAR CHARSET name)`, which its stored views all have.
pub fn without_charsets(mut tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    for at in (1..tokens.len()).rev() {
        let length = match () {
            () if is(tokens.get(at), &["CHARSET"]) => 2,
            () if is(tokens.get(at), &["CHARACTER"]) && is(tokens.get(at + 1), &["SET"]) => 3,
            () => continue,
        };
        let follows_a_type =
            is(tokens.get(at - 1), &["CHAR"]) || is_sign(tokens.get(at - 1), Token::RParen);
        if follows_a_type && is_sign(tokens.get(at + length), Token::RParen) {
            tokens.drain(at..at + length);
        }
    }
    tokens
}

/// A write that begins in the middle of another statement, as after a forgotten semicolon.
pub fn stray_write(tokens: &[TokenWithSpan]) -> Option<&TokenWithSpan> {
    let pair = |at: usize, first, second: &[&str]| {
        is(tokens.get(at), &[first]) && is(tokens.get(at + 1), second)
    };
    let begins = |at: &usize| {
        pair(*at, "INSERT", &["INTO", "OVERWRITE"])
            || pair(*at, "CREATE", &["TABLE", "VIEW", "OR", "TEMP", "TEMPORARY"])
    };
    let may_hold_one = is(tokens.first(), &["WITH", "EXPLAIN", "SHOW", "GRANT", "REVOKE"]);
    outermost(tokens).skip(1).find(begins).filter(|_| !may_hold_one).map(|at| &tokens[at])
}

pub fn keyword(word: &str) -> TokenWithSpan {
    TokenWithSpan::wrap(Token::make_keyword(word))
}
