//! Statements that learn about the data rather than answer the question.

use std::ops::Range;

use askgraph_semantic::plan::Unique;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::proposal::Filter;
use askgraph_semantic::query::Search;
use askgraph_semantic::storage::TimeStorage;

use crate::layer::Term;
use crate::rows::Rows;

/// No question holds a value that is longer.
const LONGEST_VALUE_BYTES: usize = 600;

pub fn values(rows: &Rows, field: &FieldId, search: Option<&Search>, limit: usize) -> String {
    let term = &rows.term(field);
    let condition = match search {
        None => is_listed(rows, term),
        Some(Search::Within(text)) => rows.layer.occurs_in(term, text),
        Some(Search::OneOf(values)) => rows.layer.one_of(term, values),
        Some(Search::Near(phrases)) => {
            let each: Vec<_> = phrases.iter().map(|phrase| is_near(rows, term, phrase)).collect();
            format!("({})", each.join(" OR "))
        }
    };
    format!("SELECT DISTINCT {}\n{}\nLIMIT {limit}", rows.field(field), rows.clauses([condition]))
}

pub fn filled(rows: &Rows, field: &FieldId, limit: usize) -> String {
    let from = rows.clauses([is_listed(rows, &rows.term(field))]);
    format!("SELECT COUNT(*) FROM (SELECT 1 AS one\n{from}\nLIMIT {limit}) AS filled")
}

fn is_listed(rows: &Rows, field: &Term) -> String {
    format!("{} BETWEEN 1 AND {LONGEST_VALUE_BYTES}", rows.layer.bytes(field))
}

/// One slip leaves all but two neighbouring characters as they were.
fn is_near(rows: &Rows, field: &Term, phrase: &str) -> String {
    let characters: Vec<_> = phrase.chars().collect();
    let length = characters.len();
    let around = |gap: Range<usize>| {
        let (before, after) = (&characters[..gap.start], &characters[gap.end.min(length)..]);
        rows.layer.has_ends(field, &String::from_iter(before), &String::from_iter(after))
    };
    let slips: Vec<_> = (0..length).map(|at| around(at..at + 2)).collect();
    // The two halves rule out most rows at little cost.
    format!(
        "{} BETWEEN {} AND {} AND ({} OR {}) AND ({})",
        rows.layer.characters(field),
        length.saturating_sub(2),
        length + 2,
        around(length / 2..length),
        around(0..length / 2 + 1),
        slips.join(" OR ")
    )
}

pub fn time_span(rows: &Rows, field: &FieldId, storage: &TimeStorage) -> String {
    let (term, stored) = (&rows.term(field), rows.field(field));
    let misfit = rows.layer.fits(term, storage);
    let misfit = misfit.map(|fits| format!("MIN(CASE WHEN NOT ({fits}) THEN {stored} END)"));
    format!(
        "SELECT MIN({stored}), MAX({stored}), {}\n{}",
        misfit.as_deref().unwrap_or("NULL"),
        rows.clauses([rows.layer.is_filled(term)]),
    )
}

pub fn not_number(rows: &Rows, field: &FieldId) -> String {
    let from = rows.clauses([rows.layer.is_no_number(&rows.term(field))]);
    format!("SELECT {}\n{from}\nLIMIT 1", rows.field(field))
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
    let holds = |filter| rows.holds(&rows.filter(filter));
    let differ = format!(
        "{} <> {}",
        holds(left),
        right.as_ref().map_or(rows.layer.truth(false).into(), holds)
    );
    format!("SELECT 1\n{}\nLIMIT 1", rows.clauses([differ]))
}
