//! CREATE and ALTER. Only names matter here, so the types and the storage options, in which the
//! engines differ most, are stepped over rather than parsed.

use sqlparser::ast::Query;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tokens::{after_group, is, is_sign, items, outermost};
use super::{Dialect, Said, dotted, lowered, parser, whole};
use crate::step::Name;

type Tokens<'a> = &'a [TokenWithSpan];

#[derive(Default)]
pub struct Create {
    pub name: String,
    pub is_view: bool,
    pub temporary: bool,
    pub if_not_exists: bool,
    /// The tables whose columns come first.
    pub like: Vec<String>,
    pub columns: Vec<Name>,
    pub partitions: Vec<Name>,
    pub query: Option<Box<Query>>,
}

pub enum Change {
    Add { column: Name, place: Place },
    Drop(Name),
    Rename { old: Name, new: Name },
}

pub enum Place {
    First,
    After(Name),
    Last,
}

/// The table's name at the start, and what follows it.
pub fn table(tokens: Tokens<'_>, dialect: Dialect) -> Result<(String, Tokens<'_>), ParserError> {
    let tokens = past(tokens, &["IF", "NOT", "EXISTS", "ONLY"]);
    let mut parser = parser(tokens[..tokens.len().min(8)].to_vec(), dialect);
    let name = dotted(&parser.parse_object_name(false)?);
    Ok((name, &tokens[parser.index().min(tokens.len())..]))
}

fn past<'a>(tokens: Tokens<'a>, words: &[&str]) -> Tokens<'a> {
    &tokens[tokens.iter().take_while(|it| is(Some(it), words)).count()..]
}

fn name(token: Option<&TokenWithSpan>) -> Option<Name> {
    match &token?.token {
        Token::Word(word) => Some(lowered(&word.value)),
        Token::SingleQuotedString(text) | Token::DoubleQuotedString(text) => Some(lowered(text)),
        _ => None,
    }
}

/// The items between the parenthesis at `open` and its match.
fn group(tokens: Tokens<'_>, open: usize) -> Vec<Tokens<'_>> {
    let inside = &tokens[open + 1..after_group(tokens, open)];
    items(inside.split_last().map_or(inside, |(_, inside)| inside))
}

/// None for a constraint or an index.
fn column(item: Tokens) -> Option<Name> {
    let lists_names =
        |at: usize| is_sign(item.get(at), Token::LParen) && name(item.get(at + 1)).is_some();
    let is_constraint = is(
        item.first(),
        &["CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "FULLTEXT", "SPATIAL", "LIKE"],
    ) || is(item.first(), &["KEY", "INDEX"])
        && (lists_names(1) || lists_names(2) || is(item.get(2), &["USING"]))
        || is(item.first(), &["CHECK", "EXCLUDE"])
            && (is_sign(item.get(1), Token::LParen) || is(item.get(1), &["USING"]));
    name(item.first()).filter(|_| !is_constraint)
}

/// `kind` is the place of the word TABLE or VIEW.
pub fn create(tokens: Tokens, kind: usize, dialect: Dialect) -> Result<Said, ParserError> {
    let (name, rest) = table(&tokens[kind + 1..], dialect)?;
    let starts_query = |at: &usize| {
        let after_as = *at > 0 && is(rest.get(at - 1), &["AS"]);
        let first =
            rest[*at..].iter().position(|it| it.token != Token::LParen).map_or(*at, |it| at + it);
        is(rest.get(first), &["SELECT"])
            || after_as && is(rest.get(first), &["WITH", "VALUES", "TABLE", "FROM"])
            || is(rest.get(first), &["WITH"]) && is(rest.get(first + 2), &["AS"])
    };
    let (head, query) = rest.split_at(outermost(rest).find(starts_query).unwrap_or(rest.len()));
    let mut create = Create {
        name,
        is_view: is(tokens.get(kind), &["VIEW"]),
        temporary: tokens[..kind].iter().any(|it| is(Some(it), &["TEMP", "TEMPORARY"])),
        if_not_exists: is(tokens.get(kind + 1), &["IF"]),
        like: Vec::new(),
        columns: Vec::new(),
        partitions: Vec::new(),
        query: None,
    };
    for at in outermost(head) {
        let opens = |at: usize| is_sign(head.get(at), Token::LParen);
        if at == 0 && opens(0) {
            for item in group(head, 0) {
                create.columns.extend(column(item));
                if is(item.first(), &["LIKE"]) {
                    create.like.push(table(&item[1..], dialect)?.0);
                }
            }
        } else if at == 0 && is(head.first(), &["LIKE"]) || at == 1 && is(head.get(1), &["OF"]) {
            create.like.push(table(&head[at + 1..], dialect)?.0);
        } else if is(head.get(at), &["INHERITS"]) && opens(at + 1) {
            for item in group(head, at + 1) {
                create.like.push(table(item, dialect)?.0);
            }
        } else if is(head.get(at), &["PARTITIONED"]) && opens(at + 2) {
            let typed =
                group(head, at + 2).into_iter().filter(|it| self::name(it.get(1)).is_some());
            create.partitions.extend(typed.filter_map(column));
        }
    }
    if !query.is_empty() {
        let is_trailer = |at: &usize| {
            is(query.get(*at), &["DISTRIBUTED"]) && is(query.get(at + 1), &["BY", "RANDOMLY"])
                || is(query.get(*at), &["WITH"])
                    && is(query.get(at + 1), &["NO", "DATA", "CHECK", "LOCAL", "CASCADED"])
        };
        let end = outermost(query).skip(1).find(is_trailer).unwrap_or(query.len());
        create.query = Some(whole(query[..end].to_vec(), dialect, |it| it.parse_query())?);
    } else if create.is_view
        || create.columns.is_empty() && create.like.is_empty()
        || outermost(head).any(|at| {
            is(head.get(at), &["AS"]) && !is(head.get(at.wrapping_sub(1)), &["STORED", "DEFINED"])
        })
    {
        return Err(ParserError::ParserError(format!(
            "Expected: the columns or the SELECT of {}",
            create.name
        )));
    }
    Ok(Said::Create(create))
}

/// From after ALTER TABLE.
pub fn alter(tokens: Tokens, dialect: Dialect) -> Result<Option<Said>, ParserError> {
    const NO_COLUMN: [&str; 7] =
        ["PARTITION", "CONSTRAINT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "CHECK"];
    let (altered, rest) = table(tokens, dialect)?;
    if is(rest.first(), &["RENAME"]) && is(rest.get(1), &["TO", "AS"]) {
        return Ok(Some(Said::Rename(vec![(altered, table(&rest[2..], dialect)?.0)])));
    }
    let mut changes = Vec::new();
    for item in items(rest) {
        let Some((verb, after)) = item.split_first() else { continue };
        let what = past(after, &["COLUMN", "COLUMNS", "IF", "NOT", "EXISTS"]);
        if is(what.first(), &NO_COLUMN) && !is(after.first(), &["COLUMN"]) {
            continue;
        }
        let (is_verb, is_list) =
            (|word| is(Some(verb), &[word]), is_sign(what.first(), Token::LParen));
        if is_verb("ADD") {
            for added in if is_list { group(what, 0) } else { vec![what] } {
                let place = match name(added.last()) {
                    Some(other)
                        if added.len() > 2 && is(added.get(added.len() - 2), &["AFTER"]) =>
                    {
                        Place::After(other)
                    }
                    _ if is(added.last(), &["FIRST"]) => Place::First,
                    _ => Place::Last,
                };
                changes.extend(column(added).map(|column| Change::Add { column, place }));
            }
        } else if is_verb("DROP") {
            changes.extend(name(what.first()).map(Change::Drop));
        } else if (is_verb("RENAME") || is_verb("CHANGE")) && !is(what.get(1), &["COMMENT"]) {
            let new = name(past(what.get(1..).unwrap_or_default(), &["RENAME", "TO"]).first());
            let pair = name(what.first()).zip(new).filter(|(old, new)| old != new);
            changes.extend(pair.map(|(old, new)| Change::Rename { old, new }));
        }
    }
    Ok((!changes.is_empty()).then_some(Said::Alter(altered, changes)))
}
