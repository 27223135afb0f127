//! Reads a run's audit entries off its log. The same log always gives the same entries.

use askgraph_llm::CallLog;
use askgraph_policies::Caller;
use askgraph_runtime::{
    Ending, Fault, Period, RunRecord, RunStatus, RuntimeError, Store, TimedEffect, Timeline,
};
use askgraph_state::GraphState;
use askgraph_store::NewEntry;
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Body, MODEL_CALL, QUERY, REFUSAL, entry};
use crate::AgentError;
use crate::projects::AGENT;
use crate::rights::asker;

/// Takes no memory, however many there are.
type Rows = Vec<IgnoredAny>;

#[derive(Deserialize)]
struct Completion {
    call: CallLog,
}

#[derive(Deserialize)]
struct Replicated {
    sql: String,
    rows: Rows,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Asked {
    is_sql: bool,
}

/// An entry without what all of a run's have in common.
struct Deed {
    at: Timestamp,
    /// Where in the log it is.
    place: String,
    action: &'static str,
    subject: String,
    detail: Value,
}

/// A stretch that is still running has none yet, since its outcome is part of its entry.
pub(super) async fn entries(
    store: &Store,
    run: &RunRecord,
) -> Result<Vec<NewEntry<Body>>, AgentError> {
    let caller = match asker(store, run).await {
        Err(AgentError::Runtime(RuntimeError::Unreadable { .. })) => None,
        found => found?,
    };
    let filed = || Caller::from_principal(run.principal.as_deref().unwrap_or_default());
    let caller = caller.unwrap_or_else(filed);
    let deeds = match deeds(store, run).await {
        Err(error @ (RuntimeError::Compacted(_) | RuntimeError::Unreadable { .. })) => {
            let detail = json!({"status": run.verdict, "session_id": run.thread, "lacking": error.to_string()});
            vec![question(run, detail)]
        }
        deeds => deeds?,
    };
    let entries = deeds.into_iter().map(|Deed { at, place, action, subject, detail }| NewEntry {
        at,
        origin: format!("{} {place}", run.id),
        run: Some(run.id.to_string()),
        tokens: (action == MODEL_CALL).then(|| detail["tokens"].as_i64()).flatten(),
        ..entry(&caller, action, &subject, detail)
    });
    Ok(entries.collect())
}

pub(crate) fn tokens_in(stretch: &Timeline) -> u64 {
    let calls = effects(stretch).filter_map(|(_, effect)| model_call(effect));
    calls.map(|call| call.input_tokens + call.output_tokens).sum()
}

async fn deeds(store: &Store, run: &RunRecord) -> Result<Vec<Deed>, RuntimeError> {
    let stretches = store.timelines(run.id).await?;
    let agent = store.attachment(run.id, AGENT).await?;
    let agent = agent.map(|name| String::from_utf8_lossy(name.bytes()).into_owned());
    let asked: Option<Asked> = stretches.first().and_then(|it| it.state.as_ref()?.read());
    // A fork's log begins with a copy of its origin's.
    let own = &stretches[stretches.iter().rposition(|it| it.cause == "fork").unwrap_or(0)..];
    let mut deeds = Vec::new();
    for (at, stretch) in own.iter().enumerate() {
        let is_last = at + 1 == own.len();
        let status = match &stretch.ending {
            None if is_last && run.status != RunStatus::Interrupted => break,
            None => "interrupted",
            Some(Ending::Paused(_)) => "needs_input",
            Some(Ending::Failed { .. }) => "failed",
            Some(Ending::Cancelled) => "cancelled",
            Some(Ending::Finished) => stretch.verdict.as_deref().unwrap_or("finished"),
        };
        let detail = json!({
            "status": status,
            "cause": stretch.cause,
            "session_id": run.thread,
            "agent": agent,
            "is_sql": asked.as_ref().is_some_and(|it| it.is_sql),
            "milliseconds": milliseconds(stretch.period),
        });
        let later = |place: &str, at, action, detail| Deed {
            at,
            place: format!("{} {place}", stretch.seq),
            action,
            ..question(run, detail)
        };
        deeds.push(match at {
            0 => question(run, detail),
            _ => later("begun", stretch.period.start, "question", detail),
        });
        for (place, effect) in effects(stretch) {
            let each = of_effect(effect).into_iter().enumerate();
            deeds.extend(each.map(|(number, (action, subject, detail))| Deed {
                subject,
                ..later(&format!("{place} {number}"), effect.period.start, action, detail)
            }));
        }
        if status == "refused" {
            let halt = store.state::<GraphState>(run.id).await?.halt;
            let issue = halt.as_ref().and_then(|halt| halt.issues.first());
            let detail = json!({
                "node": halt.as_ref().map(|halt| &halt.node),
                "gate": issue.map(|it| it.gate),
                "message": issue.map(|it| &it.message),
            });
            deeds.push(later(REFUSAL, stretch.period.end, REFUSAL, detail));
        }
    }
    Ok(deeds)
}

fn question(run: &RunRecord, detail: Value) -> Deed {
    let (at, subject) = (run.started_at, run.title.clone());
    Deed { at, place: String::new(), action: "question", subject, detail }
}

fn effects(stretch: &Timeline) -> impl Iterator<Item = (String, &TimedEffect)> {
    let attempts =
        stretch.steps.iter().flat_map(|step| step.attempts.iter().map(move |it| (step, it)));
    attempts.flat_map(|(step, attempt)| {
        let kept = (attempt.effects.iter().enumerate()).filter(|(_, it)| {
            ["query", "replica", "served", "reconcile", "model", "python"].contains(&&*it.kind)
        });
        kept.map(move |(at, effect)| (format!("{} {} {at}", step.path, attempt.number), effect))
    })
}

fn model_call(effect: &TimedEffect) -> Option<CallLog> {
    let response = Some(&effect.response).filter(|_| effect.kind == "model")?;
    Some(response.read::<Result<Completion, IgnoredAny>>()?.ok()?.call)
}

/// Each with its action and subject.
fn of_effect(effect: &TimedEffect) -> Vec<(&'static str, String, Value)> {
    let TimedEffect { request, response, .. } = effect;
    let (milliseconds, error) = (milliseconds(effect.period), error_of(effect));
    let query = |source: &str, sql: Value, rows: Option<usize>| {
        let detail =
            json!({"sql": sql, "rows": rows, "milliseconds": milliseconds, "error": error});
        (QUERY, source.to_owned(), detail)
    };
    let rows = || Some(response.read::<Result<Rows, IgnoredAny>>()?.ok()?.len());
    match &*effect.kind {
        "query" => {
            let (source, sql) = request.read::<(String, String)>().unwrap_or_default();
            vec![query(&source, sql.into(), rows())]
        }
        "replica" => Vec::from_iter(
            (response.read::<Replicated>())
                .map(|it| query("replica", it.sql.into(), Some(it.rows.len()))),
        ),
        "served" => {
            let request = request.read::<Value>().unwrap_or_default();
            vec![query(
                request["source"].as_str().unwrap_or_default(),
                request.to_string().into(),
                rows(),
            )]
        }
        "reconcile" => {
            let statements =
                request.read::<(Vec<(String, String)>, IgnoredAny)>().unwrap_or_default().0;
            statements.into_iter().map(|(source, sql)| query(&source, sql.into(), None)).collect()
        }
        "model" => vec![match model_call(effect) {
            Some(call) => {
                let mut detail = json!(call);
                detail["tokens"] = (call.input_tokens + call.output_tokens).into();
                (MODEL_CALL, call.model, detail)
            }
            None => {
                (MODEL_CALL, String::new(), json!({"milliseconds": milliseconds, "error": error}))
            }
        }],
        _ => {
            let code = request.read::<(String, IgnoredAny)>().unwrap_or_default().0;
            vec![("python", code, json!({"milliseconds": milliseconds, "error": error}))]
        }
    }
}

fn error_of(effect: &TimedEffect) -> Option<String> {
    if effect.failed {
        return Some(effect.response.read::<Fault>()?.message);
    }
    let error = effect.response.read::<Result<IgnoredAny, Value>>()?.err()?;
    Some(error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned))
}

fn milliseconds(Period { start, end }: Period) -> f64 {
    end.duration_since(start).as_micros() as f64 / 1e3
}
