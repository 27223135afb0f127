//! Answers a follow-up's queries from the rows that its chat last fetched, where those are enough.

use std::sync::Arc;

use askgraph_analysis::Deriver;
use askgraph_learning::{CALLER, recorded_caller};
use askgraph_policies::Scope;
use askgraph_runtime::{RunId, RuntimeError};
use askgraph_semantic::plan::Plan;
use askgraph_semantic::project::Project;
use askgraph_semantic::say;
use askgraph_state::{Executed, GraphState, Snapshot, Update};
use serde::{Deserialize, Serialize};

use crate::setting::{Context, Step, given, refuse};
use crate::{Env, PROJECT_TEXT, World};

#[derive(Serialize, Deserialize)]
struct Fetched {
    snapshot: Snapshot,
    plan: Plan,
    /// Journaled only where they are used.
    results: Vec<Executed>,
}

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let scope = &match env.scope_today(state) {
        Ok(scope) => scope,
        Err(issues) => return Ok(refuse("reuse", issues)),
    };
    let (plan, parent) = (given(&state.plan, "plan")?, given(&state.parent, "parent")?.run);
    let read = |world: Arc<World>| async move {
        let mut fetched = last_fetched(&world, env, parent, state).await?;
        if let Some(it) =
            fetched.as_mut().filter(|it| it.derive(plan, &env.project, scope).is_none())
        {
            it.results.clear();
        }
        Ok::<_, RuntimeError>(fetched)
    };
    let Some(fetched) = context.try_effect("snapshot", &parent, read).await? else {
        return Ok(Update::noting("it asks for fresh rows, or no snapshot may be used"));
    };
    let snapshot = fetched.snapshot.clone();
    Ok(match fetched.derive(plan, &env.project, scope) {
        Some((plan, derived)) => Update {
            note: format!("every row comes from run {}", snapshot.run_id),
            snapshot: Some(Snapshot { reused: true, ..snapshot }),
            plan: Some(plan),
            derived,
            ..Update::default()
        },
        None => Update {
            snapshot: Some(snapshot),
            ..Update::noting("the snapshot lacks rows that it needs")
        },
    })
}

/// What the parent's rows came from, which may hold more than the parent showed.
async fn last_fetched(
    world: &World,
    env: &Env,
    parent: RunId,
    asking: &GraphState,
) -> Result<Option<Fetched>, RuntimeError> {
    let Some(mut run) = world.own_run(env, parent).await? else { return Ok(None) };
    let mut state: GraphState = world.store.state(parent).await?;
    // To ask the same again is to ask for fresh rows.
    if state.contract == asking.contract {
        return Ok(None);
    }
    if let Some(origin) = state.reused().map(|snapshot| snapshot.run_id) {
        let Some(origin) = world.own_run(env, origin).await? else { return Ok(None) };
        (state, run) = (world.store.state(origin.id).await?, origin);
    }
    // One text and one caller mean the same definitions and the same rights. Rows that were
    // fetched under narrower rights would not do either, since some would be missing.
    let caller = world.store.attachment(run.id, CALLER).await?;
    let is_alike = caller.is_none_or(|it| recorded_caller(&it).as_ref() == Some(&env.caller));
    let text = world.store.attachment(run.id, PROJECT_TEXT).await?;
    let is_usable =
        is_alike && text.as_ref() == Some(&world.project_text) && run.forked_from.is_none();
    let Some((plan, clock)) = state.plan.zip(state.clock).filter(|_| is_usable) else {
        return Ok(None);
    };
    let taken_at = run
        .started_at
        .to_zoned_datetime(env.time_zone())
        .strftime("%Y-%m-%dT%H:%M:%S%:z")
        .to_string();
    let snapshot = Snapshot { run_id: run.id, taken_at, today: clock.today, reused: false };
    Ok(Some(Fetched { snapshot, plan, results: state.results }))
}

impl Fetched {
    /// The plan with what the snapshot's run learned about dates, and a result for each query.
    fn derive(
        &self,
        plan: &Plan,
        project: &Project,
        scope: &Scope,
    ) -> Option<(Plan, Vec<Executed>)> {
        let mut plan = plan.clone();
        for (field, storage) in &mut plan.time_fields {
            storage.clone_from(self.plan.time_fields.get(field)?);
        }
        for query in &mut plan.aggregations {
            for time in
                query.time.iter_mut().chain(query.without.iter_mut().flat_map(|it| &mut it.time))
            {
                time.storage.clone_from(plan.time_fields.get(&time.field)?);
            }
        }
        let deriver =
            Deriver { project, today: self.snapshot.today, is_clear: &|it| scope.may_use(it) };
        let results = plan.queries().map(|wanted| {
            self.plan.queries().zip(&self.results).find_map(|(had, result)| {
                let rows = deriver.rows(&wanted, &had, &result.rows)?;
                Some(Executed { sql: result.sql.clone(), rows: Arc::new(rows) })
            })
        });
        let results = results.collect::<Option<_>>()?;
        Some((plan, results))
    }
}

/// Where a follow-up's rows come from.
pub fn notice(state: &GraphState) -> Option<String> {
    let language = state.language;
    let Some(snapshot) = &state.snapshot else {
        return state
            .parent
            .map(|_| say!(language, "The data was queried again.", "已重新查询数据。"));
    };
    let time = snapshot.taken_at.replacen('T', " ", 1);
    Some(match snapshot.reused {
        true => say!(
            language,
            "This is from the snapshot of {time}, with no new query; say “refresh” for one.",
            "结果来自{time}的快照，没有重新查询；需要最新数据可以说“刷新”。"
        ),
        false => say!(
            language,
            "The data was queried again, since the snapshot of {time} lacks what this needs.",
            "{time}的快照缺少所需的数据，已重新查询。"
        ),
    })
}
