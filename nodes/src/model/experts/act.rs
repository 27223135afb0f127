//! Runs one tool call. All of a turn's calls run side by side.

use std::sync::Arc;

use askgraph_analysis::Table;
use askgraph_prompts::experts::Action;
use askgraph_prompts::results::clipped;
use askgraph_prompts::schema::Excerpt;
use askgraph_runtime::NodeError;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::resolver::Resolver;
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_state::{Basis, Consulted, GraphState, Observation, Output, Part, Status, Update};

use super::calls::{Call, pending};
use super::{cautions, operations, python, sql};
use crate::discovery::Lookups;
use crate::model::brief::relevant;
use crate::model::changing;
use crate::recall::recall;
use crate::setting::{Context, Step, counted, given, refuse};
use crate::{Env, World};

const MOST_VALUES: usize = 30;

pub(super) enum Outcome {
    Text(String),
    Result(Box<Part>),
    /// A result, what else the model is told, and the artifacts that were made.
    Computed {
        result: Box<Part>,
        text: String,
        outputs: Vec<Output>,
    },
    /// The model is told, and may try something else.
    Failed(String),
    /// The run stops, or waits.
    Stopped(Box<Update>),
}

pub fn calls(state: &GraphState, env: &Env) -> Vec<Call> {
    let is_nested = |call: &Call| {
        matches!(call.action, Ok(Action::Ask { .. } | Action::Delegate { .. } | Action::Finish(_)))
    };
    pending(state, env).into_iter().filter(|call| !is_nested(call)).collect()
}

pub async fn run(state: &GraphState, env: &Env, call: Call, context: &Context) -> Step {
    let outcome = match &call.action {
        Ok(Action::RunSql { sql }) => sql::run(sql, state, env, context).await?,
        Ok(Action::RunPython { code }) => python::run(code, state, env, context).await?,
        Ok(Action::SearchCatalogue { text }) => catalogue(text, state, env, context).await?,
        Ok(Action::FindValues { field, like }) => {
            values(field, like.as_deref().unwrap_or_default(), state, env, context).await?
        }
        Ok(Action::SearchDocuments { text }) => documents(text, state, env, context).await?,
        Ok(Action::Freshness { datasets }) => {
            operations::freshness(datasets.as_deref().unwrap_or_default(), state, env, context)
                .await?
        }
        Ok(Action::RecentRuns { only }) => operations::runs(*only, state, env, context).await?,
        Ok(_) => return Err("this call has a step of its own".into()),
        Err(message) => Outcome::Failed(message.clone()),
    };
    let mut made = Vec::new();
    let (note, failed, text, evidence) = match outcome {
        Outcome::Computed { result, text, outputs } => {
            made = outputs;
            let note = format!("Python made {}", counted(made.len(), "artifact", "artifacts"));
            (note, false, text, Some(*result))
        }
        Outcome::Stopped(update) => return Ok(*update),
        Outcome::Text(text) => ("looked it up".into(), false, text, None),
        Outcome::Result(part) => {
            let part = *part;
            let hints =
                cautions::unmentioned(&part, state, env)?.filter(|_| part.logical_sql.is_some());
            let note = counted(part.table.rows.len(), "row", "rows");
            (note, false, hints.unwrap_or_default(), Some(part))
        }
        Outcome::Failed(text) => {
            ("it did not run, and the model is told why".into(), true, text, None)
        }
    };
    let observed = Consulted::Observed(Observation { call: call.id, failed, text, evidence });
    Ok(Update { outputs: made, ..changing(note, [observed]) })
}

pub(super) fn part(basis: Basis, question: &str, answer: String, table: Table) -> Part {
    Part {
        question: question.into(),
        status: Status::Answered,
        answer,
        basis,
        table: Arc::new(table),
        sql: Vec::new(),
        logical_sql: None,
        python: None,
        notices: Vec::new(),
        periods: Vec::new(),
        chart: None,
    }
}

async fn catalogue(
    text: &str,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Outcome, NodeError> {
    let (recalled, scope) = (recall(text, state, env, context).await?, env.admitted(state)?);
    let excerpt = Excerpt::of(&relevant(&recalled).collect::<Vec<_>>(), &env.project, &scope);
    Ok(Outcome::Text(excerpt.text(env.describer(state), &[])))
}

async fn documents(
    text: &str,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Outcome, NodeError> {
    let (recalled, project) = (recall(text, state, env, context).await?, &env.project);
    let definitions = recalled.metrics.iter().take(3).map(|id| {
        let about = project[id].naming.description.as_deref().unwrap_or_default();
        let definition = env.describer(state).definition(&Measure::Metric(id.clone()));
        (id.to_string(), format!("{definition}. {about}").trim_end().to_owned())
    });
    let passages = recalled.passages.iter().map(|it| (it.title.clone(), it.text.clone()));
    let rows = passages
        .chain(definitions)
        .map(|(title, text)| vec![Value::Text(title), Value::Text(text)]);
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return Ok(Outcome::Failed("Nothing was found.".into()));
    }
    let language = state.language;
    let table = Table::plain(&[("source", "出处"), ("text", "内容")], rows, language);
    let answer = say!(language, "These passages bear on the question.", "这些内容与问题有关。");
    Ok(Outcome::Result(Box::new(part(Basis::Documents, text, answer, table))))
}

async fn values(
    field: &str,
    like: &str,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Outcome, NodeError> {
    let (field, scope) = (&FieldId::new(field), env.admitted(state)?);
    if !env.project.fields.contains_key(field) {
        return Ok(Outcome::Failed("There is no such field. Write it as dataset.field.".into()));
    }
    if !scope.may_list(field) {
        return Ok(Outcome::Stopped(Box::new(refuse("act", vec![scope.refusal("")]))));
    }
    let (today, request) = (given(&state.clock, "clock")?.today, (field, like, scope.row_rules()));
    let list = |world: Arc<World>| async move {
        let lookups = Lookups::new(&world, env, scope, std::slice::from_ref(field)).ok()?;
        let index = lookups.values(&Resolver::new(&env.project, like, today), field).await.ok()?;
        let (texts, like) = (index.values().map(Value::to_string), like.to_lowercase());
        let fitting = texts.filter(|text| text.to_lowercase().contains(&like)).take(MOST_VALUES);
        Some((fitting.map(|text| clipped(&text, 120)).collect::<Vec<_>>(), index.among()))
    };
    Ok(match context.effect("values", &request, list).await? {
        Some((values, among)) => Outcome::Text(format!("{values:?}, of {among} or more in all")),
        None => Outcome::Failed("Its values could not be read.".into()),
    })
}
