//! `askgraph memory`.

use std::process::ExitCode;

use askgraph_agent::{Agent, Episode, MemoryChange};
use clap::{Args, Subcommand};

use crate::arguments::Viewer;
use crate::{Outcome, output};

#[derive(Args)]
pub struct Memory {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    viewer: Viewer,
}

#[derive(Subcommand)]
enum Action {
    /// List your notes
    Show,
    /// Add a note. "WORDS mean NAME" applies to your questions with no model
    Add { text: String },
    /// Remove a note. Earlier versions keep it
    Forget {
        #[arg(required_unless_present = "everything")]
        id: Option<i64>,
        /// Remove every note and every earlier version, for good
        #[arg(long, conflicts_with = "id")]
        everything: bool,
    },
    /// List the versions
    History,
    /// Restore a version, or else undo the last change
    Rollback { version: Option<i64> },
    /// List your latest questions, with what became of them
    Episodes,
}

pub async fn run(agent: &Agent, Memory { action, viewer }: Memory) -> Outcome {
    let (project, caller, json) = viewer.parts();
    let notebook = agent.notebook(&project, &caller).await?;
    let memory = match action {
        Action::Show => notebook.memory().await?,
        Action::Add { text } => notebook.change_memory(MemoryChange::Add(text)).await?,
        Action::Forget { id, .. } => {
            notebook.change_memory(id.map_or(MemoryChange::Erase, MemoryChange::Forget)).await?
        }
        Action::Rollback { version } => {
            notebook.change_memory(MemoryChange::Rollback(version)).await?
        }
        Action::History => {
            output::items("versions", &notebook.memory_history().await?, json, print_versions);
            return Ok(ExitCode::SUCCESS);
        }
        Action::Episodes => {
            output::items("episodes", &notebook.episodes().await?, json, print_episodes);
            return Ok(ExitCode::SUCCESS);
        }
    };
    if json {
        output::json(&memory);
    } else if memory.body.notes.is_empty() {
        output::line(&format!("Version {} has no notes.", memory.version));
    } else {
        output::line(&format!("Version {}", memory.version));
        let rows = memory.body.notes.into_iter().map(|note| vec![note.id.to_string(), note.text]);
        output::table(&[], rows, &[0]);
    }
    Ok(ExitCode::SUCCESS)
}

fn print_versions(versions: &[askgraph_agent::Memory]) {
    let rows = versions.iter().map(|it| {
        let saved = it.saved_at.map(|at| format!("{at:.0}")).unwrap_or_default();
        vec![it.version.to_string(), saved, it.body.notes.len().to_string(), it.body.change.clone()]
    });
    output::table(&["version", "saved", "notes", "change"], rows, &[0, 2]);
}

fn print_episodes(episodes: &[Episode]) {
    let rows = episodes.iter().map(|it| {
        let gate = it.issue.as_ref().map(|issue| issue.gate.to_string()).unwrap_or_default();
        let thumb = it.feedback.iter().map(|it| format!("{:?}", it.body.thumb).to_lowercase());
        vec![
            it.run_id.to_string(),
            it.outcome.clone(),
            gate,
            thumb.collect(),
            output::cut(&it.question, 60),
        ]
    });
    output::table(&["run", "outcome", "gate", "thumb", "question"], rows, &[]);
}
