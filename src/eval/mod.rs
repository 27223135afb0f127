//! `askgraph eval`: runs golden sets, and prints or writes the report.

mod arguments;
mod printing;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use askgraph_agent::{Agent, Caller, ProjectChoice};
use askgraph_evals::{
    Case, CaseSet, Recording, Report, Selection, Settings, Thresholds, Weights, archive,
    cases_from_feedback, evaluate, replace_file,
};
use indicatif::{ProgressBar, ProgressStyle};

pub use self::arguments::Eval;
use self::printing::print;
use crate::{Outcome, output};

impl Eval {
    fn selection(&self) -> Selection<'_> {
        Selection { ids: &self.id, tags: &self.tag }
    }

    fn check_outputs(&self) -> Result<(), String> {
        let inputs = self.files.iter().chain(&self.offline).chain(&self.weights);
        let inputs: Vec<_> = inputs.flat_map(|it| it.canonicalize()).collect();
        let mut outputs =
            [&self.report, &self.junit, &self.html, &self.record].into_iter().flatten();
        match outputs.find(|it| it.canonicalize().is_ok_and(|it| inputs.contains(&it))) {
            Some(file) => {
                Err(format!("{} is read by this command, so it is not written.", file.display()))
            }
            None => Ok(()),
        }
    }

    fn narrow(&self, saved: Report) -> Result<Report, Box<dyn std::error::Error>> {
        let options = [
            ("weights", self.weights.is_some()),
            ("judge", self.judge.is_some()),
            ("record", self.record.is_some()),
            ("offline", self.offline.is_some()),
            ("archive", self.archive.is_some()),
        ];
        if let Some((name, _)) = options.into_iter().find(|it| it.1) {
            return Err(format!("--{name} needs cases to run, and the file is a report.").into());
        }
        Ok(self.selection().of_report(saved)?)
    }
}

/// The command that reaches this home folder.
fn program(home: &Path) -> String {
    match std::env::args_os().any(|it| it.to_string_lossy().starts_with("--home")) {
        true => format!("askgraph --home '{}'", home.display().to_string().replace('\'', r"'\''")),
        false => "askgraph".into(),
    }
}

pub async fn run(agent: &Agent, eval: Eval, home: &Path) -> Outcome {
    eval.check_outputs()?;
    let earlier = eval.compare.as_deref().map(Report::read).transpose()?;
    let saved = match &eval.files[..] {
        _ if eval.from_feedback => return export(agent, eval).await,
        [file] if file.is_file() => Report::read(file).ok(),
        _ => None,
    };
    let mut report = match saved {
        Some(report) => eval.narrow(report)?,
        None => run_cases(agent, &eval, program(home)).await?,
    };
    earlier.iter().for_each(|earlier| report.compare_with(earlier));
    let Eval { min_right, max_wrong, no_worse, .. } = eval;
    report.hold_to(Thresholds { min_right, max_wrong, min_score: eval.min_score.into(), no_worse });
    if !eval.json {
        print(&report);
    }
    if let Some(file) = &eval.report {
        replace_file(file, &serde_json::to_vec_pretty(&report)?)?;
    }
    if let Some(file) = &eval.junit {
        replace_file(file, report.to_junit().as_bytes())?;
    }
    if let Some(file) = &eval.html {
        replace_file(file, report.to_html(agent, &Caller::Owner).await.as_bytes())?;
    }
    if eval.json {
        output::json(&report);
    }
    Ok(if report.breaches.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn run_cases(
    agent: &Agent,
    eval: &Eval,
    program: String,
) -> Result<Report, Box<dyn std::error::Error>> {
    let CaseSet { cases, warnings, .. } = CaseSet::read(&eval.files)?;
    warnings.iter().for_each(|it| output::aside(&format!("warning: {it}")));
    let cases = eval.selection().of_cases(cases)?;
    let names_none = |case: &Case| case.project.is_none() && case.data.is_none();
    let project = match cases.iter().any(names_none) {
        true => eval.project.clone().choice(None),
        false => ProjectChoice::Demo(None),
    };
    let settings = Settings {
        project: project.clone(),
        jobs: eval.jobs.into(),
        weights: eval.weights.as_deref().map(Weights::read).transpose()?.unwrap_or_default(),
        judge: eval.judge.clone(),
        record: eval.record.is_some(),
        offline: eval.offline.as_deref().map(Recording::read).transpose()?.map(Arc::new),
        program,
    };
    let files = Vec::from_iter(eval.files.iter().map(|it| it.to_string_lossy())).join(", ");
    agent
        .audit(&Caller::Owner, "eval.run", &files, serde_json::json!({"cases": cases.len()}))
        .await;
    // It draws only where standard error is a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg} {eta}")?;
    let (bar, mut bad) = (ProgressBar::new(cases.len() as u64).with_style(style), 0);
    let evaluation = evaluate(agent, &Caller::Owner, &cases, settings, |case| {
        bad += usize::from(case.is_bad());
        bar.set_message(format!("({bad} bad)"));
        bar.inc(1);
    });
    let evaluation = evaluation.await;
    bar.finish_and_clear();
    let evaluation = evaluation?;
    if let Some(file) = &eval.record {
        evaluation.recording.write(file)?;
    }
    if let Some(folder) = &eval.archive {
        let count =
            archive(agent, &Caller::Owner, (&cases, &project), &evaluation.report, folder).await?;
        output::aside(&format!("Bad cases archived in {}: {count}.", folder.display()));
    }
    Ok(evaluation.report)
}

async fn export(agent: &Agent, eval: Eval) -> Outcome {
    let known = CaseSet::read(&eval.files)?.cases;
    let mut cases = cases_from_feedback(agent, &Caller::Owner, &eval.project.choice(None)).await?;
    cases.retain(|case| known.iter().all(|it| it.id != case.id));
    // The output is usually appended to such a file.
    let lacks_an_end = |it: Vec<u8>| it.last().is_some_and(|last| *last != b'\n');
    if !cases.is_empty() && eval.files.iter().flat_map(std::fs::read).any(lacks_an_end) {
        output::line("");
    }
    cases.iter().for_each(output::json);
    output::aside(&format!("New cases from thumbs down: {}.", cases.len()));
    Ok(ExitCode::SUCCESS)
}
