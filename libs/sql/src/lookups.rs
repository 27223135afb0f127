//! Statements that learn about the data rather than answer the question.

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

pub fn disagreement(rows: &Rows, (left, right): &(Filter, Option<Filter>)) -> String {
    let holds = |filter| format!("COALESCE({}, 0)", rows.filter(filter));
    let differ = format!("{} <> {}", holds(left), right.as_ref().map_or("0".into(), holds));
    format!("SELECT 1\n{}\nLIMIT 1", rows.clauses([differ]))
}
