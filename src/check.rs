//! `askgraph check`.

use std::process::ExitCode;

use askgraph_agent::{Agent, CheckReport, Finding, Severity};

use crate::arguments::Check;
use crate::{Outcome, output};

pub async fn run(agent: &Agent, Check { project, json }: Check) -> Outcome {
    let report = agent.check(&project.choice(None)).await?;
    if json {
        output::json(&report);
    } else {
        print(&report);
    }
    Ok(ExitCode::from(if report.ok { 0 } else { 4 }))
}

fn print(CheckReport { findings, datasets, fields, joins, metrics, python, .. }: &CheckReport) {
    for Finding { severity, subject, message } in findings {
        let label = if *severity == Severity::Error { "error" } else { "warning" };
        output::line(&format!("{label}: {subject}\n  {message}\n"));
    }
    python.iter().for_each(|standing| output::line(standing));
    let counted =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    output::line(&format!(
        "{} and {} in {}, {}, {} and {}.",
        counted(errors, "error"),
        counted(findings.len() - errors, "warning"),
        counted(*datasets, "dataset"),
        counted(*fields, "field"),
        counted(*joins, "join"),
        counted(*metrics, "metric"),
    ));
}
