//! The operations expert's tools: how fresh the data is, and how earlier questions fared.

use std::sync::Arc;

use askgraph_analysis::Table;
use askgraph_prompts::experts::RunsWanted;
use askgraph_runtime::{NodeError, RunFilter, RunRecord, RuntimeError};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_state::{Basis, GraphState, Halt};
use jiff::civil::Date;

use super::act::{Outcome, part};
use crate::explore::{Looked, look_at};
use crate::setting::{Context, given};
use crate::{Env, World};

const MOST_DATASETS: usize = 100;
const RUNS_SEARCHED: u32 = 1_000;
const RUNS_LISTED: usize = 20;

pub async fn freshness(
    named: &[String],
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Outcome, NodeError> {
    let (scope, today) = (env.admitted(state)?, given(&state.clock, "clock")?.today);
    let wanted = env.project.datasets.iter().filter(|(id, _)| {
        named.is_empty() || named.iter().any(|name| name.eq_ignore_ascii_case(id.as_str()))
    });
    let fields =
        wanted.filter_map(|(_, dataset)| dataset.time.as_ref()).filter(|it| scope.may_use(it));
    let fields: Vec<_> = fields.collect();
    if !(1..=MOST_DATASETS).contains(&fields.len()) {
        let message =
            format!("Name 1 to {MOST_DATASETS} datasets that have a date, or none for all.");
        return Ok(Outcome::Failed(message));
    }
    let mut rows = Vec::new();
    for field in fields {
        let (days, finding) = match look_at(field, state, env, context).await? {
            Ok(Looked::Readable(_, None)) => (None, "no rows"),
            Ok(Looked::Readable(_, days)) => (days, "readable"),
            Ok(Looked::Unreadable(_)) => (None, "dates in mixed forms"),
            Err(_) => (None, "source failing"),
        };
        let behind = days.map(|(_, last)| (today - last).get_days().into());
        let text = |day: Option<Date>| day.map_or(Value::Null, |it| Value::Text(it.to_string()));
        rows.push(vec![
            Value::Text(env.project[field].dataset.to_string()),
            text(days.map(|(first, _)| first)),
            text(days.map(|(_, last)| last)),
            behind.map_or(Value::Null, Value::Integer),
            Value::Text(finding.into()),
        ]);
    }
    rows.sort_by(|left, right| right[3].cmp(&left[3]));
    let language = state.language;
    let answer = say!(
        language,
        "This is how far each dataset's rows reach, as of {today}.",
        "这是截至{today}各数据集的数据范围。"
    );
    let columns = [
        ("dataset", "数据集"),
        ("first day", "最早日期"),
        ("last day", "最新日期"),
        ("days behind", "落后天数"),
        ("state", "状态"),
    ];
    let table = Table::plain(&columns, rows, language);
    Ok(Outcome::Result(Box::new(part(Basis::Operations, "freshness", answer, table))))
}

/// An administrator sees everyone's questions, and a user their own.
pub async fn runs(
    only: Option<RunsWanted>,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Outcome, NodeError> {
    let principal = Some(env.caller.principal()).filter(|_| !env.caller.is_admin());
    let filter = &RunFilter { principal, limit: RUNS_SEARCHED, ..RunFilter::default() };
    let took = |run: &RunRecord| run.updated_at.duration_since(run.started_at).as_millis() as i64;
    let outcome = |run: &RunRecord| run.verdict.clone().unwrap_or_else(|| run.status.to_string());
    let read = |world: Arc<World>| async move {
        let mut runs = world.store.runs(filter).await?;
        runs.retain(|run| run.id < context.run_id());
        let mut runs = world.still_open(env, runs).await?;
        match only {
            Some(RunsWanted::Failed) => {
                runs.retain(|run| ["failed", "refused"].contains(&&*outcome(run)))
            }
            Some(RunsWanted::Slowest) => runs.sort_by_key(|run| -took(run)),
            Some(RunsWanted::Latest) | None => {}
        }
        let mut rows = Vec::new();
        for run in runs.iter().take(RUNS_LISTED) {
            let halt = world.store.state::<GraphState>(run.id).await.ok().and_then(|it| it.halt);
            let gate =
                |halt: &Halt| halt.issues.first().map(|it| format!("{} {}", halt.node, it.gate));
            rows.push(vec![
                Value::Text(run.id.to_string()),
                Value::Text(run.title.clone()),
                Value::Text(outcome(run)),
                halt.as_ref().and_then(gate).map_or(Value::Null, Value::Text),
                Value::Integer(took(run)),
            ]);
        }
        Ok::<_, RuntimeError>((rows, runs.len()))
    };
    let (rows, found) = context.try_effect("runs", &only, read).await?;
    let (language, listed) = (state.language, rows.len());
    let answer = say!(
        language,
        "Such runs among the last {RUNS_SEARCHED}: {found}, of which {listed} are listed.",
        "最近{RUNS_SEARCHED}次运行里有{found}次符合，这里列出{listed}次。"
    );
    let columns = [
        ("run", "运行"),
        ("question", "问题"),
        ("outcome", "结果"),
        ("stopped at", "停止位置"),
        ("milliseconds", "毫秒"),
    ];
    let table = Table { truncated: found > listed, ..Table::plain(&columns, rows, language) };
    Ok(Outcome::Result(Box::new(part(Basis::Operations, "runs", answer, table))))
}
