//! `askgraph eval`: runs golden sets, and prints or writes the report.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use askgraph_agent::{Agent, Caller, ProjectChoice};
use askgraph_evals::{
    Case, CaseSet, Dimensions, EvalError, Recording, Report, Settings, Tally, Thresholds, Weights,
    archive, cases_from_feedback, evaluate, name_of, replace_file,
};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use crate::arguments::ProjectFlag;
use crate::{Outcome, output};

#[derive(Args)]
#[command(after_help = "Exit codes: 0 within the thresholds, 1 not within them, or could not run.")]
pub struct Eval {
    /// Files with one JSON case a line, or one report that --json wrote
    #[arg(value_name = "CASES", required_unless_present = "from_feedback")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    project: ProjectFlag,
    /// Only the cases that have one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    tag: Vec<String>,
    /// Only the cases with these ids
    #[arg(long, value_name = "ID")]
    id: Vec<String>,
    /// How many cases run at once
    #[arg(long, short, default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    /// Print the report as one JSON object and nothing else
    #[arg(long)]
    json: bool,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write the report as one HTML page, with each case's timeline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Show what got better and worse since this JSON report
    #[arg(long, value_name = "REPORT")]
    compare: Option<PathBuf>,
    /// The least share of the answerable cases that must be right, such as 0.9
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    min_right: f64,
    /// The greatest share of all cases that may be wrong
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    max_wrong: f64,
    /// The least mean of the weighted scores, from 0 to 100
    #[arg(long, value_name = "SCORE", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=100))]
    min_score: u8,
    /// No case may be worse than in the report of --compare
    #[arg(long, requires = "compare")]
    no_worse: bool,
    /// A JSON file with the dimensions' weights for each intent
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Have the default agent's model, or with =AGENT that one's, grade each answer's words
    #[arg(long, value_name = "AGENT", num_args = 0..=1, require_equals = true)]
    judge: Option<Option<String>>,
    /// Save what the sources and models gave, for --offline
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take rows and models' replies from this recording, and ask no source
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "judge"])]
    offline: Option<PathBuf>,
    /// Add the bad cases and their runs to this folder
    #[arg(long, value_name = "FOLDER")]
    archive: Option<PathBuf>,
    /// Print a case for each run with a thumb down, except those that CASES has, and run nothing
    #[arg(long, conflicts_with_all = ["json", "report", "junit", "html", "compare", "record", "offline", "archive"])]
    from_feedback: bool,
}

impl Eval {
    fn chooses(&self, id: &String, tags: &[String]) -> bool {
        (self.id.is_empty() || self.id.contains(id))
            && (self.tag.is_empty() || tags.iter().any(|it| self.tag.contains(it)))
    }

    /// A mistyped id or tag would leave its cases out unseen.
    fn check_choice<'a>(
        &self,
        cases: impl Iterator<Item = (&'a String, &'a Vec<String>)> + Clone,
    ) -> Result<(), String> {
        if let Some(id) = self.id.iter().find(|id| !cases.clone().any(|it| it.0 == *id)) {
            return Err(format!("No case has the id `{id}`."));
        }
        let tag = self.tag.iter().find(|tag| !cases.clone().any(|it| it.1.contains(tag)));
        tag.map_or(Ok(()), |tag| Err(format!("No case has the tag `{tag}`.")))
    }

    fn narrow(&self, saved: Report) -> Result<Report, String> {
        let options = [
            ("weights", self.weights.is_some()),
            ("judge", self.judge.is_some()),
            ("record", self.record.is_some()),
            ("offline", self.offline.is_some()),
            ("archive", self.archive.is_some()),
        ];
        if let Some((name, _)) = options.into_iter().find(|it| it.1) {
            return Err(format!("--{name} needs cases to run, and the file is a report."));
        }
        self.check_choice(saved.cases.iter().map(|it| (&it.id, &it.tags)))?;
        let report = saved.narrowed(|it| self.chooses(&it.id, &it.tags));
        if report.cases.is_empty() { Err(EvalError::NoCases.to_string()) } else { Ok(report) }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (digits, whole) = text.strip_suffix('%').map_or((text, 1.0), |it| (it, 100.0));
    let share = digits.parse::<f64>().ok().map(|it| it / whole);
    share
        .filter(|it| (0.0..=1.0).contains(it))
        .ok_or("give a share from 0 to 1, or one such as 90%")
}

/// The command that reaches this home folder.
fn program(home: &Path) -> String {
    match std::env::args_os().any(|it| it.to_string_lossy().starts_with("--home")) {
        true => format!("askgraph --home '{}'", home.display().to_string().replace('\'', r"'\''")),
        false => "askgraph".into(),
    }
}

pub async fn run(agent: &Agent, eval: Eval, home: &Path) -> Outcome {
    let outputs = [&eval.report, &eval.junit, &eval.html, &eval.record];
    let inputs: Vec<_> = eval
        .files
        .iter()
        .chain(&eval.offline)
        .chain(&eval.weights)
        .flat_map(|it| it.canonicalize())
        .collect();
    if let Some(file) = outputs
        .into_iter()
        .flatten()
        .find(|it| it.canonicalize().is_ok_and(|it| inputs.contains(&it)))
    {
        return Err(
            format!("{} is read by this command, so it is not written.", file.display()).into()
        );
    }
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
    let CaseSet { mut cases, warnings, .. } = CaseSet::read(&eval.files)?;
    warnings.iter().for_each(|it| output::aside(&format!("warning: {it}")));
    eval.check_choice(cases.iter().map(|it| (&it.id, &it.tags)))?;
    cases.retain(|case| eval.chooses(&case.id, &case.tags));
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

fn print(report: &Report) {
    for case in report.cases.iter().filter(|it| it.is_bad()) {
        output::line(&format!("{} {}: {}", name_of(&case.outcome), case.id, case.question));
        for (label, text) in case.findings() {
            let text = if label == "open" { text } else { output::cut(&text, 600) };
            output::line(&format!("  {label:9} {}", text.replace('\n', "\n            ")));
        }
        output::line("");
    }
    let all = ("all".to_owned(), report.summary.clone());
    let tags = report.by_tag.iter().chain([(&all.0, &all.1)]);
    table("tag", &Tally::COUNTS, tags.map(|(name, it)| (name.as_str(), it.counts())));
    let intents = report.by_intent.iter().chain([(&all.0, &all.1)]);
    let scores = [&Dimensions::NAMES[..], &["score"]].concat();
    table("intent", &scores, intents.map(|(name, it)| (name.as_str(), it.scores())));
    if let Some(comparison) = &report.comparison {
        for (way, changes) in comparison.lists() {
            for it in changes {
                output::line(&format!(
                    "{way:6} {}: {} → {}  {}",
                    it.id, it.before, it.after, it.question
                ));
            }
        }
        output::line(&comparison.sentence());
        let sides = [("before", &comparison.before), ("after", &comparison.after)];
        table("", &Tally::COUNTS, sides.into_iter().map(|(name, it)| (name, it.counts())));
    }
    report.sentences().iter().for_each(|it| output::line(it));
}

fn table<'a>(first: &str, rest: &[&str], rows: impl Iterator<Item = (&'a str, Vec<String>)>) {
    let rows = rows.map(|(name, cells)| [vec![name.to_owned()], cells].concat());
    output::table(&[&[first], rest].concat(), rows, &(1..=rest.len()).collect::<Vec<_>>());
    output::line("");
}
