//! Shows the ledger and the SQL of a valid plan, without running it.

use askgraph_policies::authorize;
use askgraph_semantic::query::Query;
use askgraph_semantic::say;
use askgraph_sql::render;
use askgraph_state::{GraphState, Presentation, Update};

use crate::Env;
use crate::present::read_as;
use crate::setting::{Step, counted, given, refuse};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let scope = match env.scope(state) {
        Ok(scope) => scope,
        Err(issue) => return Ok(refuse("explain", vec![issue])),
    };
    let queries =
        given(&state.plan, "plan")?.queries().filter(|it| matches!(it, Query::Aggregation(_)));
    let statements: Vec<_> =
        queries.map(|query| render(&authorize(&query, &scope)).sql().to_owned()).collect();
    let sentence =
        say!(state.language, "This is how the question would be answered.", "这个问题会这样回答。");
    let presentation = Presentation { sentence, chart: None, read_as: read_as(state, env)? };
    let note = format!("rendered {}", counted(statements.len(), "statement", "statements"));
    Ok(Update { statements, presentation: Some(presentation), ..Update::noting(note) })
}
