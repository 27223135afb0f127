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
    let queries =
        given(&state.plan, "plan")?.queries().filter(|it| matches!(it, Query::Aggregation(_)));
    let rendered = env.scope(state).and_then(|scope| {
        queries.map(|query| Ok(render(&authorize(&query, &scope)?).sql().to_owned())).collect()
    });
    let statements: Vec<_> = match rendered {
        Ok(statements) => statements,
        Err(issue) => return Ok(refuse("explain", vec![issue])),
    };
    let sentence =
        say!(state.language, "This is how the question would be answered.", "这个问题会这样回答。");
    let presentation = Presentation { sentence, chart: None, read_as: read_as(state, env)? };
    let note = format!("rendered {}", counted(statements.len(), "statement", "statements"));
    Ok(Update { statements, presentation: Some(presentation), ..Update::noting(note) })
}
