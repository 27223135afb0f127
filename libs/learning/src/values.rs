//! Keeps a lesson from telling a role of a stored value that may lie outside its rows.

use askgraph_policies::Scope;
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::Project;
use askgraph_semantic::resolver::Resolver;
use askgraph_semantic::text::{TokenKind, tokenize};
use jiff::civil::Date;
use sqlparser::tokenizer::Token;

use crate::sql_dates;

/// What date functions take as text.
const DATE_WORDS: &str =
    "now start of weekday localtime day days week weeks month months quarter year years";

/// Whether each value in the text is one that the project file names or the caller has typed.
pub fn are_known(
    text: &str,
    is_sql: bool,
    typed: &str,
    scope: &Scope,
    project: &Project,
    today: Date,
) -> bool {
    if scope.row_rules().is_empty() {
        return true;
    }
    let values = match is_sql {
        true => literals(text),
        false => Resolver::new(project, text, today).read().unexplained,
    };
    let typed = format!(" {} ", loose_key(typed));
    values.iter().map(|value| loose_key(value.trim_matches(['%', '"', '“', '”']))).all(|key| {
        let mut declared = project.fields.values().flat_map(|field| field.aliases.keys());
        typed.contains(&format!(" {key} ")) || declared.any(|value| loose_key(value) == key)
    })
}

fn literals(sql: &str) -> Vec<String> {
    let says_something = |text: &String| {
        tokenize(text).iter().any(|it| match it.kind {
            // A single letter is part of a date's layout.
            TokenKind::Word => {
                it.text.len() > 1 && !DATE_WORDS.split(' ').any(|word| word == it.text)
            }
            kind => kind == TokenKind::Han,
        })
    };
    let texts = sql_dates::tokens(sql).into_iter().flatten().filter_map(|token| match token {
        Token::SingleQuotedString(text) => Some(text.replace("''", "'")),
        Token::Whitespace(comment) => Some(comment.to_string()),
        _ => None,
    });
    texts.filter(says_something).collect()
}
