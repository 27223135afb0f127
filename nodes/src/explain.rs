//! Shows the ledger and the SQL of a valid plan, without running it.

use askgraph_policies::authorize;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::query::Query;
use askgraph_semantic::say;
use askgraph_sql::render;
use askgraph_state::{GraphState, Presentation, Update};

use crate::Env;
use crate::execute::schema;
use crate::model::consent;
use crate::present::read_as;
use crate::setting::{Context, Step, counted, given, refuse, source_failed};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let (scope, mut statements) = (env.admitted(state)?, Vec::new());
    for query in given(&state.plan, "plan")?.aggregations.iter().cloned().map(Query::Aggregation) {
        let plan = match authorize(&query, &scope) {
            Ok(plan) => plan,
            Err(issue) => return Ok(refuse("explain", vec![issue])),
        };
        if env.project.is_served(query.dataset(&env.project)) {
            match askgraph_sources::supersonic::Request::of(&plan) {
                Ok(request) => statements.push(request.to_string()),
                Err(lack) => return Ok(refuse("explain", vec![lack.issue(state.language)])),
            }
            continue;
        }
        match schema(&plan, env, context).await? {
            Ok(schema) => statements.push(render(&plan, &schema).sql().to_owned()),
            Err(error) => return Ok(source_failed("explain", Gate::Execution, error)),
        }
    }
    let sentence =
        say!(state.language, "This is how the question would be answered.", "这个问题会这样回答。");
    let sentences: Vec<_> = [sentence].into_iter().chain(consent::notices(state, env)).collect();
    let sentence = sentences.join(state.language.pick(" ", ""));
    let presentation = Presentation { sentence, chart: None, read_as: read_as(state, env)? };
    let note = format!("rendered {}", counted(statements.len(), "statement", "statements"));
    Ok(Update { statements, presentation: Some(presentation), ..Update::noting(note) })
}
