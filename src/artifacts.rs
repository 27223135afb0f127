//! `askgraph artifacts`.

use std::path::PathBuf;
use std::process::ExitCode;

use askgraph_agent::{
    About, Agent, Artifact, ArtifactView, Caller, ExportFormat, Language, RunFilter, RunId,
};
use clap::{Args, Subcommand};

use crate::{Outcome, ask, output};

#[derive(Args)]
pub struct Artifacts {
    #[command(subcommand)]
    action: Action,
    /// Act as one of the project's users instead of its owner
    #[arg(global = true, long = "as", value_name = "USER")]
    user: Option<String>,
    /// Print one JSON object and nothing else
    #[arg(global = true, long)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// List your results, newest first
    List {
        /// Only those of this session
        #[arg(long, value_name = "NAME")]
        session: Option<String>,
        /// Only those from before this run
        #[arg(long, value_name = "RUN")]
        before: Option<RunId>,
        /// Look at this many runs
        #[arg(long, default_value_t = RunFilter::default().limit)]
        limit: u32,
    },
    /// Print a result and what made it. A run's id, or `last`, stands for its answer
    Show { id: String },
    /// Write a result to a new file
    Export {
        /// The artifact's id, or `last`
        id: String,
        /// The file [default: the artifact's id, with the format's extension]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        /// csv, json or xlsx [default: the file's extension, else csv]
        #[arg(long)]
        format: Option<ExportFormat>,
    },
}

pub async fn run(agent: &Agent, Artifacts { action, user, json }: Artifacts) -> Outcome {
    let caller = user.map_or(Caller::Owner, Caller::User);
    match action {
        Action::List { session, before, limit } => {
            let filter = RunFilter { thread: session, before, limit, ..RunFilter::default() };
            let page = agent.artifacts(&caller, filter).await?;
            match json {
                true => output::json(&page),
                false => output::items("artifacts", &page.artifacts, false, print_list),
            }
        }
        Action::Show { id } => match find(agent, &caller, id).await? {
            artifact if json => output::json(&ArtifactView::from(&artifact)),
            artifact => print(&artifact),
        },
        Action::Export { id, output: path, format } => {
            let artifact = find(agent, &caller, id).await?;
            let extension = path.as_ref().and_then(|it| it.extension()?.to_str());
            let format = match (format, extension.filter(|_| artifact.content.table().is_some())) {
                (None, Some(extension)) => extension.parse()?,
                (given, _) => given.unwrap_or_default(),
            };
            let download = agent.download(&caller, artifact.clone(), format).await?;
            let path = path.unwrap_or_else(|| download.file_name.into());
            output::new_file(&path, &download.bytes)?;
            let (file, truncated) = (path.to_string_lossy(), artifact.about.truncated);
            let cut = if truncated { " The row limit cut this result off." } else { "" };
            match json {
                true => output::json(&serde_json::json!({"file": file, "truncated": truncated})),
                false => output::line(&format!("Wrote {file}.{cut}")),
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn find(
    agent: &Agent,
    caller: &Caller,
    mut id: String,
) -> Result<Artifact, Box<dyn std::error::Error>> {
    if id == "last" {
        let page = agent.artifacts(caller, RunFilter::default()).await?;
        id = page.artifacts.first().ok_or("there is no result yet")?.id.to_string();
    }
    Ok(agent.artifact(caller, &id).await?)
}

fn made_by(About { operation, changes, .. }: &About) -> String {
    match changes.is_empty() {
        true => operation.clone(),
        false => format!("{operation} ({})", changes.join(", ")),
    }
}

fn size(about: &About) -> String {
    let rows = |count| format!("{count}{}", if about.truncated { ", cut off" } else { "" });
    about.row_count.map(rows).or(about.media_type.clone()).unwrap_or_default()
}

fn print_list(artifacts: &[About]) {
    let rows = artifacts.iter().map(|it| {
        let title = output::cut(&it.title, 60);
        vec![it.id.to_string(), it.version.to_string(), made_by(it), size(it), title]
    });
    output::table(&["artifact", "version", "made by", "rows", "question"], rows, &[1, 3]);
}

fn print(Artifact { about, content }: &Artifact) {
    output::line(&about.title);
    let parents: Vec<_> = about.parents.iter().map(ToString::to_string).collect();
    let facts = [
        ("version", about.version.to_string()),
        ("session", about.session_id.clone().unwrap_or_default()),
        ("created at", format!("{:.0}", about.created_at)),
        ("made by", made_by(about)),
        ("made from", parents.join(", ")),
        ("snapshot of", about.snapshot_at.clone().unwrap_or_default()),
        ("rows", size(about)),
        ("fingerprint", about.fingerprint.clone().unwrap_or_default()),
        ("data hash", about.data_hash.clone().unwrap_or_default()),
    ];
    let known = facts.into_iter().filter(|(_, fact)| !fact.is_empty());
    output::table(&[], known.map(|(name, fact)| vec![name.into(), fact]), &[]);
    if let Some(table) = content.table() {
        ask::print_rows(&table.columns, &table.rows, &Language::of(&about.title));
    }
}
