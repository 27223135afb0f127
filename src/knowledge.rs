//! `askgraph knowledge` and `askgraph skills`.

use std::process::ExitCode;

use askgraph_agent::{Agent, Caller, Found, Gap, Recalled, SkillReport, Standing};
use clap::{Args, Subcommand};

use crate::arguments::{ProjectFlag, Viewer};
use crate::{Outcome, output};

#[derive(Subcommand)]
pub enum Knowledge {
    /// Show what a model would be given for this text
    Search {
        text: String,
        /// Use the skills and the embedding model of this agent
        #[arg(long = "agent", value_name = "NAME")]
        name: Option<String>,
        #[command(flatten)]
        viewer: Viewer,
    },
    /// List the words that questions stopped at, the most frequent first
    Gaps(Viewer),
}

#[derive(Subcommand)]
pub enum Skills {
    /// List the skills and subagents
    List(SkillFlags),
    /// Say what is wrong with each, and what would improve it
    #[command(after_help = "Exit codes: 0 all are applied, 4 one is quarantined or stale.")]
    Review(SkillFlags),
}

#[derive(Args)]
pub struct SkillFlags {
    #[command(flatten)]
    project: ProjectFlag,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
}

pub async fn run(agent: &Agent, command: Knowledge) -> Outcome {
    match command {
        Knowledge::Search { text, name, viewer } => {
            let (project, caller, json) = viewer.parts();
            let found = agent.search(&project, &caller, name.as_deref(), &text).await?;
            if json { output::json(&found) } else { print_found(&found) }
        }
        Knowledge::Gaps(viewer) => {
            let (project, caller, json) = viewer.parts();
            let gaps = agent.notebook(&project, &caller).await?.gaps().await?;
            output::items("gaps", &gaps, json, print_gaps);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print_gaps(gaps: &[Gap]) {
    let rows = gaps.iter().map(|Gap { words, count, users, question, run_id, .. }| {
        vec![
            output::cut(words, 40),
            count.to_string(),
            users.len().to_string(),
            run_id.to_string(),
            output::cut(question, 60),
        ]
    });
    output::table(&["words", "times", "users", "latest run", "its question"], rows, &[1, 2]);
}

fn print_found(Found { recalled, problems }: &Found) {
    fn names(ids: &[impl ToString]) -> Vec<String> {
        let names = ids.iter().map(ToString::to_string);
        Vec::from_iter(names.reduce(|all, name| format!("{all}, {name}")))
    }
    let Recalled { passages, examples, skills, subagents, .. } = recalled;
    let parts = [
        ("Datasets", names(&recalled.datasets)),
        ("Fields", names(&recalled.fields)),
        ("Metrics", names(&recalled.metrics)),
        ("Filters", names(&recalled.filters)),
        ("Passages", passages.iter().map(|it| format!("{}\n{}", it.title, it.text)).collect()),
        (
            "Examples",
            examples.iter().map(|it| format!("{}\n{}", it.question, it.solution)).collect(),
        ),
        ("Rules", recalled.rules.clone()),
        ("Memory", recalled.memory.clone()),
        ("Skills", skills.iter().map(|it| it.title.clone()).collect()),
        ("Subagents", subagents.iter().map(|it| it.name.clone()).collect()),
    ];
    if parts.iter().all(|(_, items)| items.is_empty()) {
        output::line("Nothing was found.");
    }
    for (title, items) in parts.iter().filter(|(_, items)| !items.is_empty()) {
        output::line(title);
        items.iter().for_each(|item| output::line(&format!("  {}", item.replace('\n', "\n    "))));
    }
    if let Some(failure) = &recalled.embedding_failure {
        output::aside(&format!("warning: ranked by words alone. {failure}"));
    }
    for problem in problems {
        output::aside(&format!(
            "warning: {} is left out: {}",
            problem.file.display(),
            problem.message
        ));
    }
}

pub async fn skills(agent: &Agent, command: Skills) -> Outcome {
    let is_review = matches!(command, Skills::Review(_));
    let (Skills::List(flags) | Skills::Review(flags)) = command;
    let reports = agent.skills(&flags.project.choice(None), &Caller::Owner).await?;
    if flags.json {
        output::json(&serde_json::json!({"skills": reports}));
    } else if reports.is_empty() {
        output::line(
            "There is no skills/NAME/SKILL.md or subagents/NAME.md beside the project file.",
        );
    } else if is_review {
        for SkillReport { review, .. } in &reports {
            output::line(&format!("{} {} {}", review.standing, review.kind, review.name));
            review.reasons.iter().for_each(|it| output::line(&format!("  {it}")));
            review.advice.iter().for_each(|it| output::line(&format!("  advice: {it}")));
        }
    } else {
        let rows = reports.iter().map(|SkillReport { review: it, agents }| {
            let (standing, about) = (it.standing.to_string(), output::cut(&it.description, 60));
            vec![
                it.name.clone(),
                it.kind.into(),
                standing,
                it.checks.to_string(),
                agents.join(", "),
                about,
            ]
        });
        output::table(&["name", "kind", "standing", "checks", "agents", "description"], rows, &[3]);
    }
    let is_unsound =
        |it: &SkillReport| matches!(it.review.standing, Standing::Quarantine | Standing::Stale);
    Ok(ExitCode::from(if is_review && reports.iter().any(is_unsound) { 4 } else { 0 }))
}
