//! Limits on the SQL in definitions.
//!
//! The parser bounds brackets, but reads `a OR b OR …` in a loop, into a tree as deep as the chain
//! is long. Copying such a tree, and even dropping it, then overflows the stack.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Visit, Visitor};
use sqlparser::dialect::GenericDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};

/// In operations, each applied to the result of the one before.
pub const DEEPEST: usize = 500;
const LARGEST_MIB: usize = 1;
/// A tree that is refused must still be dropped. Values and commas add nothing to its depth.
const MOST_WORDS: usize = 20_000;

/// Of an expression or a query. Text that is neither passes, for its reader to refuse.
pub fn check(sql: &str) -> Result<(), String> {
    if sql.len() <= DEEPEST {
        return Ok(());
    } else if sql.len() > LARGEST_MIB << 20 {
        return Err(format!("its SQL is larger than {LARGEST_MIB} MiB"));
    }
    let Ok(tokens) = Tokenizer::new(&GenericDialect, sql).tokenize() else { return Ok(()) };
    let is_a_word = |token: &&Token| match token {
        Token::Whitespace(_) | Token::Comma => false,
        other => !matches!(other, Token::Number(..) | Token::SingleQuotedString(_)),
    };
    if tokens.iter().filter(is_a_word).count() > MOST_WORDS {
        return Err(format!("its SQL has over {MOST_WORDS} words and signs"));
    }
    let parser = || Parser::new(&GenericDialect).with_tokens(tokens.clone());
    let is_too_deep = match parser().parse_statements() {
        Ok(statements) => statements.visit(&mut Depth(0)).is_break(),
        Err(_) => parser().parse_expr().is_ok_and(|it| it.visit(&mut Depth(0)).is_break()),
    };
    match is_too_deep {
        true => Err(format!("its SQL chains over {DEEPEST} operations; for many values, use IN")),
        false => Ok(()),
    }
}

/// How many expressions the visit is inside.
struct Depth(usize);

impl Visitor for Depth {
    type Break = ();

    fn pre_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        let around = self.0;
        self.0 += 1;
        if around > DEEPEST { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn post_visit_expr(&mut self, _: &Expr) -> ControlFlow<()> {
        self.0 -= 1;
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use super::check;

    #[test]
    fn a_chain_is_bounded_and_a_list_is_not() {
        assert_eq!(check(&format!("a{}", " + 1".repeat(500))), Ok(()));
        assert!(check(&format!("a{}", " + 1".repeat(501))).unwrap_err().contains("chains"));
        assert_eq!(check(&format!("a IN (1{})", ", 'b'".repeat(30_000))), Ok(()));
        assert_eq!(check(&format!("CASE{} END", " WHEN a = 1 THEN 2".repeat(2_000))), Ok(()));
    }
}
