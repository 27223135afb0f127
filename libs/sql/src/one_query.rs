//! Tells a query from other statements, in any dialect.

use sqlparser::dialect::GenericDialect;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, Tokenizer};

/// It keeps out what a read-only connection still allows, such as `ATTACH` and `SELECT … INTO`.
pub fn is_one_query(sql: &str) -> bool {
    let mut tokens = Tokenizer::new(&GenericDialect, sql).tokenize().unwrap_or_default();
    tokens.retain(|it| !matches!(it, Token::Whitespace(_) | Token::LParen));
    let keyword = |token: &Token| match token {
        Token::Word(word) => word.keyword,
        _ => Keyword::NoKeyword,
    };
    let mut statements = tokens.split(|it| *it == Token::SemiColon).filter(|it| !it.is_empty());
    matches!((statements.next(), statements.next()), (Some(only), None)
        if matches!(keyword(&only[0]), Keyword::SELECT | Keyword::WITH | Keyword::VALUES)
            && only.iter().all(|it| keyword(it) != Keyword::INTO))
}
