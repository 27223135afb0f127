//! Statements that learn about the data rather than answer the question.

use askgraph_semantic::plan::Unique;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::proposal::Filter;
use askgraph_semantic::storage::TimeStorage;

use crate::rows::Rows;
use crate::{literal, time};

pub fn values(rows: &Rows, field: &FieldId, occurring_in: Option<&String>, limit: usize) -> String {
    let field = rows.field(field);
    let occurs = occurring_in
        .map(|text| format!("instr(lower({}), lower({field})) > 0", literal::text(text)));
    let conditions = [format!("{field} IS NOT NULL")].into_iter().chain(occurs);
    format!("SELECT DISTINCT {field}\n{}\nLIMIT {limit}", rows.clauses(conditions))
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
