//! From a script's text to the statements that bear on lineage.

mod definitions;
mod dialect;
mod hive;
mod split;
mod tokens;
mod variables;

use std::collections::BTreeMap;

use sqlparser::ast::{Ident, ObjectName, Statement};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

pub use definitions::{Change, Create, Place};
pub use dialect::Dialect;
pub use variables::{is_variable, restored};

use crate::step::Name;
use crate::{Cause, Script};
use definitions::table;
use tokens::{is, items};

const MOST_TOKENS: usize = 250_000;
/// A token takes some 90 bytes, so only so much of a statement is cut into them.
const LARGEST_MIB: usize = 2;
const DEEPEST_NESTING: usize = 100;
const MOST_INSERTS: usize = 256;

/// Statements that move no data from one table to another.
const WITHOUT_LINEAGE: [&str; 30] = [
    "ABORT", "ADD", "ALTER", "ANALYZE", "ATTACH", "BEGIN", "CLUSTER", "COMMENT", "COMMIT", "COPY",
    "DESC", "DESCRIBE", "DETACH", "DROP", "END", "EXPLAIN", "GRANT", "LOAD", "LOCK", "MSCK",
    "OPTIMIZE", "PRAGMA", "REFRESH", "REINDEX", "RESET", "REVOKE", "ROLLBACK", "SET", "SHOW",
    "START",
];
const ROUTINES: [&str; 5] = ["FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "RULE"];

pub struct Parsed {
    pub dialect: Dialect,
    /// With the line that each starts on. The lines in a syntax tree count from there.
    pub statements: Vec<(Lines, Result<Said, Cause>)>,
}

#[derive(Clone, Copy, Default)]
pub struct Lines {
    /// Of the statement, or of the fault in one that cannot be read.
    pub own: usize,
    /// What to add to a line in the syntax tree.
    pub offset: usize,
}

pub enum Said {
    Create(Create),
    Alter(String, Vec<Change>),
    Rename(Vec<(String, String)>),
    Drop(Vec<String>),
    Use(Vec<String>),
    Other(Box<Statement>),
}

pub fn parse(script: &Script, variables: &BTreeMap<String, String>) -> Parsed {
    let parse = |dialect| {
        let variables = variables::Variables(variables.clone());
        let pieces = split::statements(&script.text, dialect, variables);
        Parsed { dialect, statements: pieces.iter().flat_map(|it| piece(it, dialect)).collect() }
    };
    if let Some(dialect) = script.dialect {
        return parse(dialect);
    }
    let faults = |parsed: &Parsed| {
        parsed.statements.iter().filter(|(_, it)| matches!(it, Err(Cause::Syntax(_)))).count()
    };
    let [first, others @ ..] = Dialect::likeliest_first(&script.text);
    others.into_iter().fold(parse(first), |best, dialect| match faults(&best) {
        0 => best,
        _ => std::cmp::min_by_key(best, parse(dialect), faults),
    })
}

fn piece(piece: &split::Piece, dialect: Dialect) -> Vec<(Lines, Result<Said, Cause>)> {
    let offset = piece.line - 1;
    let at = |line: u64| Lines { own: offset + line.max(1) as usize, offset };
    let failed = |line, cause| vec![(at(line), Err(cause))];
    if let Some((before, _)) = piece.text.split_once(['\u{fffd}', '\0']) {
        return failed(before.matches('\n').count() as u64 + 1, Cause::Encoding);
    }
    let start = &piece.text[..piece.text.floor_char_boundary(LARGEST_MIB << 20)];
    let (is_cut, mut tokens) = (start.len() < piece.text.len(), Vec::new());
    let read =
        Tokenizer::new(dialect.grammar(), start).tokenize_with_location_into_buf(&mut tokens);
    if let Err(error) = read
        && !is_cut
    {
        return failed(error.location.line, Cause::Syntax(error.message));
    }
    tokens.retain(|it| !matches!(it.token, Token::Whitespace(_)));
    let has = |words: &[&str]| tokens.iter().any(|it| is(Some(it), words));
    let starts = |words: &[&str]| is(tokens.first(), words);
    if starts(&["INSERT", "REPLACE"]) && has(&["VALUES", "VALUE"]) && !has(&["SELECT", "UPDATE"]) {
        return Vec::new();
    } else if let Err(cause) = check_size(&tokens) {
        return failed(1, cause);
    } else if is_cut {
        return failed(1, Cause::too_large(LARGEST_MIB, "MiB"));
    }
    let is_routine = starts(&["CREATE"])
        && kind_created(&tokens).is_some_and(|at| is(tokens.get(at), &ROUTINES));
    if is_routine || starts(&["DO", "CALL", "EXECUTE", "PREPARE"]) {
        let text = piece.text.to_ascii_lowercase();
        let may_write = !is_routine
            || ["insert", "update", "merge", "table"].iter().any(|it| text.contains(it));
        let what = text
            .split_whitespace()
            .take(if is_routine { 5 } else { 1 })
            .collect::<Vec<_>>()
            .join(" ");
        return if may_write {
            failed(1, Cause::NotFollowed(format!("the code in `{what} …`")))
        } else {
            Vec::new()
        };
    }
    let statements = hive::inserts(tokens).filter_map(|(line, tokens)| {
        let tokens = match dialect {
            Dialect::Hive => hive::plain(tokens),
            Dialect::MySql => tokens::without_charsets(tokens),
            Dialect::Postgres | Dialect::Sqlite => tokens,
        };
        let end = tokens.last().map_or(line, |it| it.span.end.line);
        Some(match statement(tokens, dialect).transpose()? {
            Ok(said) => (at(line), Ok(said)),
            Err(ParserError::RecursionLimitExceeded) => (at(line), Err(too_deep())),
            Err(ParserError::ParserError(why) | ParserError::TokenizerError(why)) => {
                let (why, place) = why.rsplit_once(" at Line: ").unwrap_or((&why, ""));
                let line = place.split(',').next().and_then(|it| it.parse().ok()).unwrap_or(end);
                (at(line), Err(Cause::Syntax(shortened(why).to_string())))
            }
        })
    });
    statements.collect()
}

fn too_deep() -> Cause {
    Cause::too_large(DEEPEST_NESTING, "levels of nesting")
}

fn check_size(tokens: &[TokenWithSpan]) -> Result<(), Cause> {
    let mut depth = 0_usize;
    for token in tokens {
        match token.token {
            Token::LParen if depth == DEEPEST_NESTING => return Err(too_deep()),
            Token::LParen => depth += 1,
            Token::RParen => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    if tokens.len() > MOST_TOKENS {
        Err(Cause::too_large(MOST_TOKENS, "words and signs"))
    } else if tokens.iter().filter(|it| is(Some(it), &["INSERT"])).count() > MOST_INSERTS {
        Err(Cause::too_large(MOST_INSERTS, "INSERTs"))
    } else {
        Ok(())
    }
}

/// The place of the word that says what a CREATE makes.
fn kind_created(tokens: &[TokenWithSpan]) -> Option<usize> {
    const KINDS: [&str; 13] = [
        "TABLE",
        "VIEW",
        "INDEX",
        "SCHEMA",
        "DATABASE",
        "SEQUENCE",
        "TYPE",
        "EXTENSION",
        "ROLE",
        "USER",
        "DOMAIN",
        "POLICY",
        "STATISTICS",
    ];
    tokens.iter().take(20).position(|it| is(Some(it), &KINDS) || is(Some(it), &ROUTINES))
}

fn statement(tokens: Vec<TokenWithSpan>, dialect: Dialect) -> Result<Option<Said>, ParserError> {
    let starts = |words: &[&str]| is(tokens.first(), words);
    if let Some(TokenWithSpan { token, span }) = tokens::stray_write(&tokens) {
        return Err(ParserError::ParserError(format!("Expected: ; before {token}{}", span.start)));
    }
    let of_table = is(tokens.get(1), &["TABLE", "VIEW"]);
    let names = |from: usize| -> Result<Vec<_>, ParserError> {
        let items = items(tokens.get(from..).unwrap_or_default());
        items.into_iter().map(|item| Ok(table(item, dialect)?.0)).collect()
    };
    if let Some(kind) = kind_created(&tokens).filter(|_| starts(&["CREATE"])) {
        let holds_rows =
            is(tokens.get(kind), &["TABLE", "VIEW"]) && !is(tokens.get(1), &["VIRTUAL"]);
        holds_rows.then(|| definitions::create(&tokens, kind, dialect)).transpose()
    } else if starts(&["ALTER"])
        && is(tokens.get(1), &["VIEW"])
        && tokens.iter().any(|it| is(Some(it), &["SELECT"]))
    {
        definitions::create(&tokens, 1, dialect).map(Some)
    } else if starts(&["ALTER"]) && of_table {
        definitions::alter(&tokens[2..], dialect)
    } else if starts(&["RENAME"]) && of_table {
        let pairs = items(&tokens[2..]).into_iter().map(|item| {
            let (old, rest) = table(item, dialect)?;
            Ok((old, table(rest.get(1..).unwrap_or_default(), dialect)?.0))
        });
        Ok(Some(Said::Rename(pairs.collect::<Result<_, ParserError>>()?)))
    } else if starts(&["DROP"]) && of_table {
        Ok(Some(Said::Drop(names(2)?)))
    } else if starts(&["USE"]) {
        Ok(Some(Said::Use(names(1)?)))
    } else if starts(&["SET"]) && is(tokens.get(1), &["SEARCH_PATH"]) {
        Ok(Some(Said::Use(names(3)?.into_iter().filter(|it| it != "$user").collect())))
    } else if starts(&WITHOUT_LINEAGE) || starts(&["TRUNCATE", "UNLOCK", "VACUUM"]) {
        Ok(None)
    } else {
        Ok(Some(Said::Other(Box::new(whole(tokens, dialect, |it| it.parse_statement())?))))
    }
}

fn parser(tokens: Vec<TokenWithSpan>, dialect: Dialect) -> Parser<'static> {
    let parser = Parser::new(dialect.grammar()).with_recursion_limit(4 * DEEPEST_NESTING);
    parser.with_tokens_with_locations(tokens)
}

/// Parses, and allows nothing to be left over.
fn whole<T>(
    tokens: Vec<TokenWithSpan>,
    dialect: Dialect,
    parse: impl FnOnce(&mut Parser) -> Result<T, ParserError>,
) -> Result<T, ParserError> {
    let mut parser = parser(tokens, dialect);
    let parsed = parse(&mut parser)?;
    match parser.peek_token() {
        TokenWithSpan { token: Token::EOF, .. } => Ok(parsed),
        found => parser.expected("the end of the statement", found),
    }
}

fn lowered(text: &str) -> Name {
    restored(text).to_lowercase().into()
}

pub fn word(ident: &Ident) -> Name {
    lowered(&ident.value)
}

pub fn dotted(name: &ObjectName) -> String {
    let parts: Vec<_> = name.0.iter().filter_map(|part| part.as_ident()).map(word).collect();
    parts.join(".")
}

/// As it is shown to people.
pub fn shortened(sql: &str) -> std::sync::Arc<str> {
    const LONGEST: usize = 1_000;
    let sql = restored(sql);
    match sql.char_indices().nth(LONGEST) {
        Some((at, _)) => format!("{}…", &sql[..at]).into(),
        None => sql.into(),
    }
}
