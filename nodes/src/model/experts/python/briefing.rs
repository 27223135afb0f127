//! Finds out whether the analysis expert has Python, and what to tell it of that.

use std::sync::Arc;

use askgraph_prompts::experts::Expert;
use askgraph_prompts::results::clipped;
use askgraph_runtime::{NodeError, RuntimeError};
use askgraph_sandbox::{Abilities, Sandbox};
use askgraph_semantic::project::AgentSettings;
use askgraph_state::{ArtifactId, GraphState, Workbench};

use crate::model::consultation;
use crate::setting::Context;
use crate::{Env, World};

const EARLIER_RUNS: u32 = 6;
const EARLIER_TABLES: usize = 5;

/// The error says why this agent has no Python.
pub async fn abilities(agent: &AgentSettings, sandbox: &Sandbox) -> Result<Abilities, String> {
    match agent.send_rows {
        true => sandbox.abilities().await,
        false => Err("The agent has `send_rows: false`, and code could show a model rows.".into()),
    }
}

/// `None` for whoever never has Python. The error says why it is off.
pub async fn workbench(
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Option<Result<Workbench, String>>, NodeError> {
    let model = consultation(state)?;
    if model.expert != Some(Expert::Analysis) || model.subagent.is_some() {
        return Ok(None);
    }
    let look = |world: Arc<World>| async move { abilities(&env.agent, &world.sandbox).await };
    let abilities = match context.effect("sandbox", &env.agent.send_rows, look).await? {
        Ok(abilities) => abilities,
        Err(why) => return Ok(Some(Err(why))),
    };
    let list = |world: Arc<World>| async move { earlier_tables(&world, env).await };
    let (earlier, about): (Vec<_>, Vec<String>) =
        context.try_effect("artifacts", &(), list).await?.into_iter().unzip();
    let tables =
        (1..).zip(about).map(|(number, about)| format!("`earlier_{number}` holds {about}"));
    Ok(Some(Ok(Workbench { rules: rules(&abilities).chain(tables).collect(), earlier })))
}

async fn earlier_tables(
    world: &World,
    env: &Env,
) -> Result<Vec<(ArtifactId, String)>, RuntimeError> {
    let all = world.artifacts(env, EARLIER_RUNS).await?.into_iter();
    let mut tables = Vec::new();
    for about in all.filter(|it| it.row_count.is_some() && !it.truncated).take(EARLIER_TABLES) {
        let artifact = world.artifact(env, about.id).await?;
        let Some(table) = artifact.as_ref().and_then(|it| it.content.table()) else { continue };
        let names: Vec<_> = table.columns.iter().take(40).map(|it| clipped(&it.name, 60)).collect();
        let (title, rows) = (clipped(&about.title, 200), table.rows.len());
        tables.push((about.id, format!("this chat's result {title:?}: {rows} rows of {names:?}")));
    }
    Ok(tables)
}

fn rules(abilities: &Abilities) -> impl Iterator<Item = String> {
    let Abilities { version, libraries, seconds, megabytes } = abilities;
    let libraries = match libraries.join(", ") {
        none if none.is_empty() => "only the standard library".to_owned(),
        some => format!("the standard library, {some}, and nothing else"),
    };
    let form = if abilities.has("pandas") { "a DataFrame" } else { "a list of dicts" };
    let charts = match abilities.has("matplotlib") {
        true => "`save_chart(title)` gives the user the current matplotlib figure.",
        false => "It cannot draw charts.",
    };
    [
        "Use `run_python` only for what a query cannot do, such as statistics or a chart.".into(),
        format!("It is Python {version} with {libraries}."),
        format!("It has no network, files or subprocesses, {seconds} seconds and {megabytes} MB."),
        format!(
            "`result_N` holds all rows of result N of an earlier turn, as {form}. Dates are text."
        ),
        format!(
            "`save_table(title, data)` takes {form}. The last table saved is the call's result."
        ),
        charts.into(),
        "No variable is kept between calls. Never type a figure into the code.".into(),
    ]
    .into_iter()
}
