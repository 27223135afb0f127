//! Exporting, removing and pruning runs, and a server's care of its store.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use askgraph_agent::{Agent, Caller, Pruning, RunId, StoredRun};
use serde::Serialize;
use serde_json::json;

use crate::{Outcome, output};

pub fn report(value: &impl Serialize, sentence: &str, json: bool) -> Outcome {
    if json {
        output::json(value)
    } else {
        output::line(sentence)
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn export(run: &StoredRun<'_>, file: Option<PathBuf>, json: bool) -> Outcome {
    let bytes = run.export().await?;
    let Some(path) = file else {
        std::io::stdout().write_all(&bytes)?;
        output::line("");
        return Ok(ExitCode::SUCCESS);
    };
    write_private(run, &path, &bytes, json)
}

/// Never replaces a file.
pub fn write_private(run: &StoredRun<'_>, path: &Path, bytes: &[u8], json: bool) -> Outcome {
    let mut options = File::options();
    // The file holds the users' data.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    (options.write(true).create_new(true).open(path).and_then(|mut file| file.write_all(bytes)))
        .map_err(|cause| format!("{} cannot be written: {cause}.", path.display()))?;
    let name = path.to_string_lossy();
    report(&json!({"run_id": run.record().id, "file": name}), &format!("Wrote {name}."), json)
}

pub async fn delete(agent: &Agent, caller: &Caller, run: RunId, json: bool) -> Outcome {
    agent.delete(caller, run).await?;
    report(&json!({"removed": 1}), &format!("Run {run} is removed."), json)
}

pub async fn prune(agent: &Agent, caller: &Caller, pruning: &Pruning, json: bool) -> Outcome {
    let pruned = agent.prune(caller, pruning).await?;
    if !pruning.dry_run {
        agent.shrink().await?;
    }
    let (verb, count) =
        if pruning.compact { ("compacted", pruned.compacted) } else { ("removed", pruned.removed) };
    let would = if pruning.dry_run { "that would be " } else { "" };
    report(&pruned, &format!("Runs {would}{verb}: {count}."), json)
}

/// Goes on with the runs that a crash cut off.
pub async fn recover(agent: &Agent) {
    match agent.recover().await {
        Err(error) => output::aside(&format!("No run could be recovered: {error}")),
        Ok(runs) => runs.iter().for_each(|(run, outcome)| match outcome {
            Ok(()) => output::aside(&format!("Run {run} was cut off, and goes on.")),
            Err(error) => {
                output::aside(&format!("Run {run} was cut off, and cannot go on: {error}"))
            }
        }),
    }
}
