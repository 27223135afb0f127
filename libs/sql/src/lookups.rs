//! Statements that learn about the data rather than answer the question.

use std::ops::Range;

use askgraph_semantic::plan::Unique;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::proposal::Filter;
use askgraph_semantic::query::Search;
use askgraph_semantic::storage::TimeStorage;

use crate::rows::Rows;
use crate::{literal, time};

/// No question holds a value that is longer.
const LONGEST_VALUE_BYTES: usize = 600;

pub fn values(rows: &Rows, field: &FieldId, search: Option<&Search>, limit: usize) -> String {
    let field = rows.field(field);
    let condition = match search {
        None => is_listed(&field),
        Some(Search::Within(text)) => {
            format!("instr({}, lower({field})) > 0", literal::text(&text.to_ascii_lowercase()))
        }
        Some(Search::OneOf(values)) => format!("{field} IN ({})", literal::list(values)),
        Some(Search::Near(phrases)) => {
            let each: Vec<_> = phrases.iter().map(|phrase| is_near(&field, phrase)).collect();
            format!("({})", each.join(" OR "))
        }
    };
    format!("SELECT DISTINCT {field}\n{}\nLIMIT {limit}", rows.clauses([condition]))
}

pub fn filled(rows: &Rows, field: &FieldId, limit: usize) -> String {
    let from = rows.clauses([is_listed(&rows.field(field))]);
    format!("SELECT COUNT(*) FROM (SELECT 1\n{from}\nLIMIT {limit})")
}

fn is_listed(field: &str) -> String {
    format!("octet_length({field}) BETWEEN 1 AND {LONGEST_VALUE_BYTES}")
}

/// One slip leaves all but two neighbouring characters as they were.
fn is_near(field: &str, phrase: &str) -> String {
    let characters: Vec<_> = phrase.chars().collect();
    let length = characters.len();
    let around = |gap: Range<usize>| {
        let part = |characters: &[char]| literal::like_escaped(&String::from_iter(characters));
        let (before, after) = (&characters[..gap.start], &characters[gap.end.min(length)..]);
        let pattern = literal::text(&format!("{}%{}", part(before), part(after)));
        format!("{field} LIKE {pattern} ESCAPE '!'")
    };
    let slips: Vec<_> = (0..length).map(|at| around(at..at + 2)).collect();
    // The two halves rule out most rows at little cost.
    format!(
        "length({field}) BETWEEN {} AND {} AND ({} OR {}) AND ({})",
        length.saturating_sub(2),
        length + 2,
        around(length / 2..length),
        around(0..length / 2 + 1),
        slips.join(" OR ")
    )
}

pub fn time_span(rows: &Rows, field: &FieldId, storage: &TimeStorage) -> String {
    let stored = rows.field(field);
    format!(
        "SELECT MIN({stored}), MAX({stored}), MIN(CASE WHEN NOT ({}) THEN {stored} END)\n{}",
        time::fits(&stored, storage),
        rows.clauses([format!("{stored} <> ''")]),
    )
}

pub fn not_number(rows: &Rows, field: &FieldId) -> String {
    let stored = rows.field(field);
    // Beside a number, SQLite compares text as a number only if all of it is one.
    let conditions =
        [format!("trim({stored}) <> ''"), format!("{} <> {stored}", rows.number(field))];
    let is_text = format!("typeof({stored}) = 'text'");
    format!("SELECT {stored}\n{}\nLIMIT 1", rows.clauses([is_text].into_iter().chain(conditions)))
}

pub fn repeats(rows: &Rows, unique: &Unique) -> String {
    let fields: Vec<_> = unique.fields(rows.project).into_iter().map(|it| rows.field(it)).collect();
    let present = fields.iter().filter(|_| !unique.counts_nulls());
    format!(
        "SELECT 1\n{}\nGROUP BY {}\nHAVING COUNT(*) > 1\nLIMIT 1",
        rows.clauses(present.map(|field| format!("{field} IS NOT NULL"))),
        fields.join(", ")
    )
}

pub fn disagreement(rows: &Rows, (left, right): &(Filter, Option<Filter>)) -> String {
    let holds = |filter| format!("COALESCE({}, 0)", rows.filter(filter));
    let differ = format!("{} <> {}", holds(left), right.as_ref().map_or("0".into(), holds));
    format!("SELECT 1\n{}\nLIMIT 1", rows.clauses([differ]))
}
