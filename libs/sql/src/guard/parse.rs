//! Text to exactly one query, within limits that are checked before any parsing.

use sqlparser::ast::{Query, Statement};
use sqlparser::dialect::SQLiteDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Tokenizer};

use super::problem::{Limit, Problem};

/// In characters.
pub const LONGEST_SQL: usize = 20_000;
/// Words and signs, which is what a tree's depth grows with. Values and commas are not counted.
const MOST_WORDS: usize = 5_000;
pub const DEEPEST_NESTING: usize = 32;

pub fn one_query(sql: &str) -> Result<Box<Query>, Problem> {
    if sql.chars().nth(LONGEST_SQL).is_some() {
        return Err(Problem::TooLarge(Limit::Characters));
    }
    let dialect = SQLiteDialect {};
    let tokens = Tokenizer::new(&dialect, sql).tokenize_with_location();
    let tokens = tokens.map_err(|error| Problem::Unreadable(error.to_string()))?;
    let said = tokens.iter().map(|it| &it.token).filter(|it| !matches!(it, Token::Whitespace(_)));
    check_size(said.clone())?;
    // No other kind of statement is even parsed.
    let is_query = |token: &Token| matches!(token, Token::Word(it) if matches!(it.keyword, Keyword::SELECT | Keyword::WITH));
    let mut statements = said.clone().skip_while(|it| **it != Token::SemiColon);
    if !said.clone().find(|it| **it != Token::LParen).is_some_and(is_query)
        || statements.any(|it| *it != Token::SemiColon)
    {
        return Err(Problem::NotOneSelect);
    }
    let parser = Parser::new(&dialect).with_recursion_limit(3 * DEEPEST_NESTING);
    let parsed = parser.with_tokens_with_locations(tokens).parse_statements();
    let mut parsed = parsed.map_err(|error| match error {
        ParserError::RecursionLimitExceeded => Problem::TooLarge(Limit::Nesting),
        ParserError::TokenizerError(cause) | ParserError::ParserError(cause) => {
            Problem::Unreadable(cause)
        }
    })?;
    match (parsed.pop(), parsed.is_empty()) {
        (Some(Statement::Query(query)), true) => Ok(query),
        _ => Err(Problem::NotOneSelect),
    }
}

fn check_size<'a>(tokens: impl Iterator<Item = &'a Token>) -> Result<(), Problem> {
    let (mut words, mut depth) = (0, 0_usize);
    for token in tokens {
        match token {
            Token::Comma | Token::Number(..) | Token::SingleQuotedString(_) => {}
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            _ => words += 1,
        }
        if depth > DEEPEST_NESTING {
            return Err(Problem::TooLarge(Limit::Nesting));
        } else if words > MOST_WORDS {
            return Err(Problem::too_many(MOST_WORDS, "words and signs", "单词和符号"));
        }
    }
    Ok(())
}
