//! `askgraph runs list` and `show`.

use std::process::ExitCode;

use askgraph_agent::{Checkpoint, RunRecord, RunReport, StoredRun};
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::json;

use crate::{Outcome, output};

const LONGEST_TITLE: usize = 70;

/// The answer's status where there is one, else the run's.
pub fn status(run: &RunRecord) -> String {
    run.verdict.clone().unwrap_or_else(|| run.status.to_string())
}

pub fn list(runs: &[RunRecord], json: bool) -> Outcome {
    if json {
        output::json(&json!({"runs": runs}));
    } else if runs.is_empty() {
        output::line("There are no such runs.");
    } else {
        let zone = TimeZone::system();
        let rows = runs.iter().map(|run| {
            let started = zone.to_datetime(run.started_at).strftime("%F %T").to_string();
            let title = output::cut(&run.title.replace('\n', " "), LONGEST_TITLE);
            vec![run.id.to_string(), started, status(run), title]
        });
        output::table(&["run", "started", "status", "question"], rows, &[]);
    }
    Ok(ExitCode::SUCCESS)
}

/// Not built as a `serde_json::Value`, which would cut the answer's decimals to 17 digits.
#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    report: RunReport,
    checkpoints: Vec<Checkpoint>,
}

pub async fn run(run: &StoredRun<'_>, json: bool) -> Outcome {
    let (record, report) = (run.record(), run.report().await?);
    let checkpoints = if record.compacted { Vec::new() } else { run.checkpoints().await? };
    if json {
        output::json(&Shown { report, checkpoints });
        return Ok(ExitCode::SUCCESS);
    }
    let RunRecord { id, title, started_at, .. } = record;
    output::line(&format!("{title}\nrun {id} · {} · started {started_at:.0}", status(record)));
    if let Some(version) = &report.project_version {
        output::line(&format!("project version {version}"));
    }
    if let Some(origin) = &record.forked_from {
        output::line(&format!("forked from {}@{}", origin.run, super::step_name(&origin.step)));
    }
    output::line("");
    let rows = checkpoints.into_iter().map(|checkpoint| {
        let (step, edited) =
            (checkpoint.summary, if checkpoint.edits.is_empty() { "" } else { " (then edited)" });
        vec![
            step.step,
            output::duration(step.duration_us),
            step.changed.join(", "),
            step.note + edited,
        ]
    });
    match record.compacted {
        true => output::line("Its steps were dropped when it was compacted."),
        false => output::table(&["step", "took", "changed", "decided"], rows, &[1]),
    }
    if let Some(reply) = report.reply {
        output::line(&format!("\n{}", reply.answer));
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn step(run: &StoredRun<'_>, step: &str, json: bool) -> Outcome {
    let state = run.state(Some(step)).await?;
    let checkpoint = run.checkpoints().await?.into_iter().find(|it| it.summary.step == step);
    output::value(&json!({"checkpoint": checkpoint, "state": state}), json);
    Ok(ExitCode::SUCCESS)
}
