//! `askgraph runs replay`.

use std::process::ExitCode;

use askgraph_agent::{ReplayStep, StepResult, StoredRun};
use serde_json::json;

use crate::{Outcome, output};

pub async fn replay(run: &StoredRun<'_>, one_at_a_time: bool, json: bool) -> Outcome {
    let report = run.replay().await?;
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
        Some(
            StepResult::Update(update)
            | StepResult::Handled(update)
            | StepResult::Jump { update, .. },
        ) => update["note"].as_str().unwrap_or_default().to_owned(),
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
