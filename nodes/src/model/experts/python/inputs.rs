//! The tables that code gets: the caller's own results, as far as it names them.

use std::sync::Arc;

use askgraph_analysis::Table;
use askgraph_runtime::NodeError;
use askgraph_sandbox::Input;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::say;
use askgraph_state::{Artifact, ArtifactId, Basis, GraphState, Part};

use crate::model::consultation;
use crate::model::experts::act::part;
use crate::setting::Context;
use crate::{Env, World};

pub struct Given {
    /// Of the variable.
    pub name: String,
    pub part: Part,
    /// Where it is from an earlier run.
    pub artifact: Option<ArtifactId>,
}

impl Given {
    pub fn input(&self) -> Input<'_> {
        let Table { columns, rows, .. } = &*self.part.table;
        Input { name: &self.name, columns: columns.iter().map(|it| &*it.name).collect(), rows }
    }
}

/// At least one. The error is for the model.
pub async fn named_in(
    code: &str,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Result<Vec<Given>, String>, NodeError> {
    let model = consultation(state)?;
    let is_named = |name: &String| {
        code.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name)
    };
    let mut given = Vec::new();
    for (number, part) in (1..).zip(&model.evidence) {
        let name = Some(format!("result_{number}")).filter(is_named);
        given.extend(name.map(|name| Given { name, part: part.clone(), artifact: None }));
    }
    let earlier = model.briefing.iter().flat_map(|it| &it.python).flat_map(|it| &it.earlier);
    for (number, &id) in (1..).zip(earlier) {
        let Some(name) = Some(format!("earlier_{number}")).filter(is_named) else { continue };
        let read = |world: Arc<World>| async move { world.artifact(env, id).await };
        let artifact = context.try_effect("artifact", &id, read).await?;
        let Some(part) = artifact.and_then(|it| of_artifact(it, state, env)) else {
            return Ok(Err(format!("{name} is no longer there.")));
        };
        given.push(Given { name, part, artifact: Some(id) });
    }
    Ok(match given.iter().find(|it| it.part.table.truncated) {
        Some(Given { name, .. }) => Err(format!(
            "{}: {name} was cut off, and nothing is computed from cut-off rows. Aggregate or \
             filter in the query.",
            Gate::Complete
        )),
        None if given.is_empty() => Err(format!(
            "The code must use a result of an earlier turn, as result_N. You have {}.",
            model.evidence.len()
        )),
        None => Ok(given),
    })
}

fn of_artifact(
    Artifact { about, content }: Artifact,
    state: &GraphState,
    env: &Env,
) -> Option<Part> {
    let (language, title) = (state.language, &about.title);
    let origin = say!(
        language,
        "One input was the earlier result “{title}”.",
        "一项输入是之前的结果“{title}”。"
    );
    let restricted = env.scope(state).ok()?.is_restricted().then(|| {
        say!(language, "It holds only what your role may see.", "其中只有你的角色可见的内容。")
    });
    Some(Part {
        table: content.table()?.clone(),
        notices: [origin].into_iter().chain(restricted).collect(),
        periods: about.contract.iter().flat_map(|it| it.period).collect(),
        sql: about.sql,
        ..part(Basis::Exploratory, title, String::new(), Table::default())
    })
}
