//! `askgraph feedback`, `review` and `rules`.

use std::process::ExitCode;

use askgraph_agent::{
    Agent, Caller, CorrectionKind, FeedbackRequest, Lesson, Receipt, ReviewItem, ReviewStatus,
    Thumb,
};
use clap::{ArgGroup, Args, Subcommand};
use serde::de::{DeserializeOwned, IntoDeserializer, value};

use crate::arguments::Viewer;
use crate::runs::run_id;
use crate::{Outcome, output};

#[derive(Args)]
#[command(group(ArgGroup::new("said").required(true).multiple(true).args(["up", "down", "correction"])))]
pub struct Feedback {
    /// A run's id, or `last`
    run: String,
    /// The answer was right
    #[arg(long, conflicts_with = "down")]
    up: bool,
    /// The answer was wrong, or there was none
    #[arg(long)]
    down: bool,
    /// "WORDS mean NAME", the question in other words, a SELECT, or advice
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    correction: Option<String>,
    /// Take the correction as this or fail: synonym, question, sql or note
    #[arg(long, requires = "correction", value_parser = named::<CorrectionKind>)]
    kind: Option<CorrectionKind>,
    /// Speak as one of the project's users instead of its owner
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Review {
    #[command(subcommand)]
    action: ReviewAction,
    #[command(flatten)]
    viewer: Viewer,
}

#[derive(Subcommand)]
enum ReviewAction {
    /// List what waits for a decision
    List {
        /// pending, approved, rejected, rolled_back or stale
        #[arg(long, default_value = "pending", value_parser = named::<ReviewStatus>)]
        status: ReviewStatus,
        /// Whatever their status
        #[arg(long, conflicts_with = "status")]
        all: bool,
    },
    /// Apply a lesson to everyone's questions
    Approve { id: i64 },
    /// Turn a lesson down
    Reject { id: i64 },
    /// Withdraw an approved lesson
    Rollback { id: i64 },
    /// Mark as stale the approved lessons that no longer fit the project
    Recheck,
    /// Propose as rules the filters that all of a table's ETL readers apply
    Scan,
}

#[derive(Args)]
pub struct Rules {
    #[command(subcommand)]
    action: RulesAction,
    #[command(flatten)]
    viewer: Viewer,
}

#[derive(Subcommand)]
enum RulesAction {
    /// List the rules, with their confidence
    List,
    /// Stop using a rule
    Refute { id: i64 },
    /// Withdraw every rule that was drawn from failures
    Rollback,
}

fn named<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(name.into_deserializer())
}

pub async fn feedback(agent: &Agent, feedback: Feedback) -> Outcome {
    let Feedback { run, up, down, correction, kind, user, json } = feedback;
    let thumb = up.then_some(Thumb::Up).or(down.then_some(Thumb::Down));
    let caller = user.map_or(Caller::Owner, Caller::User);
    let run = agent.run(&caller, run_id(agent, &caller, &run).await?).await?;
    let receipt = run.feedback(FeedbackRequest { thumb, correction, kind }).await?;
    if json {
        output::json(&receipt)
    } else {
        print_receipt(&receipt)
    }
    Ok(ExitCode::SUCCESS)
}

fn print_receipt(Receipt { proposed, only_a_note, .. }: &Receipt) {
    output::line("The feedback is saved.");
    for it in proposed {
        print_lesson(&format!("Review item {}", it.id), &it.lesson, it.caution.as_deref());
    }
    if let Some(reason) = only_a_note {
        output::line(&format!(
            "Only a model will read it, since it is no synonym or rewording: {reason}"
        ));
    }
    if let [first, ..] = &proposed[..] {
        output::line(&format!(
            "The owner applies it for everyone with `askgraph review approve {}`.",
            first.id
        ));
    }
}

fn print_lesson(title: &str, lesson: &Lesson, caution: Option<&str>) {
    output::line(&format!(
        "{title}, {}\n  {}",
        lesson.kind(),
        lesson.to_string().replace('\n', "\n    ")
    ));
    caution.iter().for_each(|caution| output::line(&format!("  {caution}")));
}

pub async fn review(agent: &Agent, Review { action, viewer }: Review) -> Outcome {
    let (project, caller, json) = viewer.parts();
    let notebook = agent.notebook(&project, &caller).await?;
    let items = match action {
        ReviewAction::List { status, all } => {
            notebook.review_items((!all).then_some(status)).await?
        }
        ReviewAction::Approve { id } => vec![notebook.decide(id, ReviewStatus::Approved).await?],
        ReviewAction::Reject { id } => vec![notebook.decide(id, ReviewStatus::Rejected).await?],
        ReviewAction::Rollback { id } => vec![notebook.decide(id, ReviewStatus::RolledBack).await?],
        ReviewAction::Scan => notebook.scan().await?,
        ReviewAction::Recheck => notebook.recheck().await?,
    };
    output::items("items", &items, json, |items| {
        for ReviewItem { id, status, author, body, .. } in items {
            print_lesson(
                &format!("{id}: {status}, from {author}"),
                &body.lesson,
                body.caution.as_deref(),
            );
            if !body.changed.is_empty() {
                output::line(&format!("  The schema has changed at {}.", body.changed.join(", ")));
            }
            if let Some((run, asked)) = body.run_id.zip(body.asked.as_ref()) {
                output::line(&format!("  run {run}: {}", output::cut(asked, 200)));
            }
        }
    });
    Ok(ExitCode::SUCCESS)
}

pub async fn rules(agent: &Agent, Rules { action, viewer }: Rules) -> Outcome {
    let (project, caller, json) = viewer.parts();
    let notebook = agent.notebook(&project, &caller).await?;
    let rules = match action {
        RulesAction::List => notebook.rules().await?,
        RulesAction::Refute { id } => notebook.refute_rule(id).await?,
        RulesAction::Rollback => notebook.roll_back_rules().await?,
    };
    output::items("rules", &rules, json, |rules| {
        let rows = rules.iter().map(|it| {
            let confidence = format!("{:.2}", it.confidence);
            vec![
                it.id.to_string(),
                it.user.clone(),
                it.status.as_str().into(),
                confidence,
                it.text.clone(),
            ]
        });
        output::table(&["id", "user", "status", "confidence", "rule"], rows, &[0, 3]);
    });
    Ok(ExitCode::SUCCESS)
}
