//! Takes out of a statement whatever a person may have typed into it.

use askgraph_semantic::project::Dialect;
use sqlparser::dialect::{self, MySqlDialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::tokenizer::{Token, Tokenizer, Whitespace};

/// Literals become `?`, and comments go. `None` where the statement cannot be read.
pub(super) fn without_literals(sql: &str, dialect: Dialect) -> Option<String> {
    let dialect: &dyn dialect::Dialect = match dialect {
        Dialect::Sqlite => &SQLiteDialect {},
        Dialect::MySql => &MySqlDialect {},
        Dialect::Postgres | Dialect::DataFusion => &PostgreSqlDialect {},
    };
    let tokens = Tokenizer::new(dialect, sql).tokenize().ok()?;
    Some(tokens.into_iter().map(shape).collect())
}

fn shape(token: Token) -> String {
    match token {
        Token::Whitespace(Whitespace::Newline) => "\n".into(),
        Token::Whitespace(_) => " ".into(),
        Token::Word(mut word) => {
            // The guard writes the aliases of exploratory SQL as `name#1`.
            if let Some(at) = word.value.rfind('#') {
                word.value.drain(..at);
            }
            word.to_string()
        }
        // Of the many other kinds of token, only operators and punctuation are kept.
        other => {
            let text = other.to_string();
            let is_sign = |it: char| it.is_ascii_punctuation() && !"'\"$".contains(it);
            if text.chars().all(is_sign) { text } else { "?".into() }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_literal_comment_or_alias_is_left() {
        let cases = [
            (Dialect::Sqlite, "a IN ('x''y', '--', 1.5e3, x'ff') /* z */", "a IN (?, ?, ?, ?)  "),
            (Dialect::Sqlite, r"a = 'x\' AND b >= -2", "a = ? AND b >= -?"),
            (Dialect::MySql, r#"`a` = 'x\' y' OR b = "z" # w"#, "`a` = ? OR b = ?  "),
            (Dialect::Postgres, r"E'x\'y' || $$!$$ || $t$z$t$ || N'甲'", "? || ? || ? || ?"),
            (Dialect::DataFusion, r#"COUNT(*) AS "mine#12""#, r##"COUNT(*) AS "#12""##),
        ];
        for (dialect, sql, shape) in cases {
            assert_eq!(without_literals(sql, dialect).unwrap(), shape);
        }
        assert_eq!(without_literals("a = 'open", Dialect::Sqlite), None);
    }
}
