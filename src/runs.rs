//! `askgraph runs`: list, show, replay and resume.

use std::process::ExitCode;

use askgraph_agent::{Agent, ReplayStep, RunFilter, RunId, RunStatus, StepResult};
use jiff::tz::TimeZone;
use serde_json::json;

use crate::arguments::{Runs, View};
use crate::{Outcome, ask, output};

const LONGEST_TITLE: usize = 70;

pub async fn run(agent: &Agent, command: Runs) -> Outcome {
    match command {
        Runs::List { session, before, limit, json } => {
            let before = before.map(|id| id.parse()).transpose()?;
            list(agent, &RunFilter { thread: session, principal: None, before, limit }, json).await
        }
        Runs::Show { run_id, step: Some(step), .. } => {
            show_step(agent, find(agent, &run_id).await?, &step).await
        }
        Runs::Show { run_id, step: None, json } => {
            show(agent, find(agent, &run_id).await?, json).await
        }
        Runs::Replay { run_id, step, json } => {
            replay(agent, find(agent, &run_id).await?, step, json).await
        }
        Runs::Resume { run_id, option, view } => {
            resume(agent, find(agent, &run_id).await?, option, view).await
        }
    }
}

async fn find(agent: &Agent, id: &str) -> Result<RunId, Box<dyn std::error::Error>> {
    if id != "last" {
        return Ok(id.parse()?);
    }
    let newest = agent.runs(&RunFilter { limit: 1, ..RunFilter::default() }).await?;
    Ok(newest.first().ok_or("there is no run yet")?.id)
}

async fn list(agent: &Agent, filter: &RunFilter, json: bool) -> Outcome {
    let runs = agent.runs(filter).await?;
    if json {
        output::json(&json!({"runs": runs}));
    } else if runs.is_empty() {
        output::line("There are no such runs.");
    } else {
        let zone = TimeZone::system();
        let rows = runs.iter().map(|run| {
            let started = zone.to_datetime(run.started_at).strftime("%F %T").to_string();
            let mut title: String =
                run.title.replace('\n', " ").chars().take(LONGEST_TITLE).collect();
            title.extend((title.len() < run.title.len()).then_some('…'));
            vec![run.id.to_string(), started, run.status.to_string(), title]
        });
        output::table(&["run", "started", "status", "question"], rows, &[]);
    }
    Ok(ExitCode::SUCCESS)
}

async fn show(agent: &Agent, id: RunId, json: bool) -> Outcome {
    let (report, checkpoints) = (agent.run(id).await?, agent.checkpoints(id).await?);
    if json {
        let mut report = serde_json::to_value(report)?;
        report["checkpoints"] = serde_json::to_value(checkpoints)?;
        output::json(&report);
        return Ok(ExitCode::SUCCESS);
    }
    output::line(&format!(
        "{}\nrun {id} · {} · started {:.0}\n",
        report.run.title, report.run.status, report.run.started_at
    ));
    let rows = checkpoints.into_iter().map(|it| it.summary).map(|step| {
        vec![step.step, output::duration(step.duration_us), step.changed.join(", "), step.note]
    });
    output::table(&["step", "took", "changed", "decided"], rows, &[1]);
    if let Some(reply) = report.reply {
        output::line(&format!("\n{}", reply.answer));
    }
    Ok(ExitCode::SUCCESS)
}

async fn show_step(agent: &Agent, id: RunId, step: &str) -> Outcome {
    let state = agent.state_after(id, step).await?;
    let checkpoint = agent.checkpoints(id).await?.into_iter().find(|it| it.summary.step == step);
    output::pretty_json(&json!({"checkpoint": checkpoint, "state": state}));
    Ok(ExitCode::SUCCESS)
}

async fn replay(agent: &Agent, id: RunId, one_at_a_time: bool, json: bool) -> Outcome {
    let report = agent.replay(id).await?;
    let code = if report.diverged_at.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    if json {
        output::json(&report);
        return Ok(code);
    }
    let verdict = |step: &ReplayStep| if step.same { "same" } else { "DIFFERS" };
    if one_at_a_time {
        for (number, step) in (1..).zip(&report.steps) {
            output::line(&format!(
                "[{number}/{}] {} · {}",
                report.steps.len(),
                step.step,
                verdict(step)
            ));
            print_step(step);
            if number < report.steps.len() && !wants_next()? {
                break;
            }
        }
    } else {
        let rows = report
            .steps
            .iter()
            .map(|it| vec![it.step.clone(), verdict(it).into(), summary(it.replayed.as_ref())]);
        output::table(&["step", "replay", "decided"], rows, &[]);
        report.steps.iter().find(|step| !step.same).into_iter().for_each(print_step);
    }
    let hash = report.data_hash.map(|hash| format!(" Data hash {hash}.")).unwrap_or_default();
    output::line(&match report.diverged_at {
        None => format!("\nEvery step matches the record.{hash}"),
        Some(node) => format!("\nThe replay diverged at {node}.{hash}"),
    });
    Ok(code)
}

fn summary(result: Option<&StepResult>) -> String {
    match result {
        Some(StepResult::Update(update)) => update["note"].as_str().unwrap_or_default().to_owned(),
        Some(StepResult::Paused(_)) => "waiting for an answer".into(),
        Some(StepResult::Failed(message)) => format!("failed: {message}"),
        None => "not reached".into(),
    }
}

fn print_step(step: &ReplayStep) {
    match step.same {
        true => output::pretty_json(&step.replayed),
        false => {
            output::pretty_json(&json!({"recorded": step.recorded, "replayed": step.replayed}))
        }
    }
}

/// With no more input, as from a pipe, it goes on to the end.
fn wants_next() -> std::io::Result<bool> {
    output::aside("Enter for the next step, q to stop.");
    let mut typed = String::new();
    std::io::stdin().read_line(&mut typed)?;
    Ok(typed.trim() != "q")
}

async fn resume(agent: &Agent, id: RunId, option: Option<String>, view: View) -> Outcome {
    let report = agent.run(id).await?;
    let reply =
        match report.reply.filter(|_| option.is_none() && report.run.status == RunStatus::Paused) {
            Some(waiting) => waiting,
            None => {
                ask::follow(agent.resume(id, option.as_deref(), ask::shows_progress(view)).await?)
                    .await
            }
        };
    ask::conclude(agent, reply, view).await
}
