//! `askgraph backup`.

use std::path::PathBuf;
use std::process::ExitCode;

use askgraph_agent::{Agent, Caller};
use clap::Args;

use crate::{Outcome, output};

#[derive(Args)]
#[command(
    after_help = "To restore, stop the server and put the folder, or the file's content, in the home's place."
)]
pub struct Backup {
    /// A new folder, a new .zip file, or a folder in which to make a dated one
    #[arg(value_name = "DIR_OR_FILE")]
    target: PathBuf,
    /// Also copy the home's key files. Whoever has the backup can then read the secrets in it
    #[arg(long)]
    with_keys: bool,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
}

pub async fn run(agent: &Agent, Backup { target, with_keys, json }: Backup) -> Outcome {
    let backup = agent.back_up(&Caller::Owner, &target, with_keys).await?;
    if json {
        output::json(&backup);
        return Ok(ExitCode::SUCCESS);
    }
    let (path, megabytes) = (backup.path.display(), backup.bytes as f64 / 1e6);
    output::line(&format!("Wrote {path}: {} files, {megabytes:.1} MB.", backup.files));
    if backup.is_encrypted {
        output::aside("It opens only with ASKGRAPH_RUNS_KEY, which is not in it.");
    }
    for key in &backup.keys_left_out {
        output::aside(&format!(
            "It lacks the key {}. Keep a copy of that elsewhere, or use --with-keys.",
            key.display()
        ));
    }
    Ok(ExitCode::SUCCESS)
}
