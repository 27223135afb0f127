//! `askgraph runs trace`, and the setting up of traces, metrics and logs.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use askgraph_agent::StoredRun;
use askgraph_telemetry::{Process, Telemetry};
use clap::Args;
use serde_json::json;

use crate::{Outcome, output};

/// The hidden command that delivers another's spans.
pub const COURIER: &str = "deliver-spans";

#[derive(Args)]
pub struct Trace {
    pub run: String,
    /// Write one HTML page instead of JSON lines. A FILE that ends in .html implies this
    #[arg(long)]
    html: bool,
    /// Also hold the question, each node's note, the literals of SQL and error messages
    #[arg(long)]
    content: bool,
    /// A new file to write, instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn start(is_server: bool) -> Option<Telemetry> {
    let process = if is_server {
        Process::Server
    } else {
        let mut courier = Command::new(std::env::current_exe().unwrap_or("askgraph".into()));
        courier.arg(COURIER);
        Process::Command { courier }
    };
    Telemetry::from_environment(process, output::aside)
}

pub fn deliver() -> Outcome {
    askgraph_telemetry::deliver(std::io::stdin().lock())?;
    Ok(ExitCode::SUCCESS)
}

pub async fn trace(run: &StoredRun<'_>, asked: Trace, json: bool) -> Outcome {
    let trace = run.trace(asked.content).await?;
    let extension = asked.output.as_ref().and_then(|file| file.extension());
    let is_page = asked.html || extension.is_some_and(|it| it.eq_ignore_ascii_case("html"));
    let text = if is_page { trace.to_html() } else { trace.to_jsonl() };
    match asked.output {
        Some(file) => return crate::runs::write_private(run, &file, text.as_bytes(), json),
        None if json && is_page => output::json(&json!({"html": text})),
        None if json => output::json(&json!({"spans": trace.spans})),
        None if is_page => output::line(&text),
        // JSON escapes what a terminal would obey. A closed pipe is not an error.
        None => drop(std::io::stdout().write_all(text.as_bytes())),
    }
    Ok(ExitCode::SUCCESS)
}
