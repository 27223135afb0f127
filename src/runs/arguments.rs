//! The command line of `askgraph runs`.

use std::path::PathBuf;

use askgraph_agent::{Age, RunStatus};
use clap::{Args, Subcommand};
use serde_json::{Map, Value};

#[derive(Args)]
#[command(after_help = "RUN is a run's id, `last`, or a file that `runs export` wrote.\n\
                        STEP is `start`, or a step as `runs show` names it, such as execute[0].")]
pub struct Runs {
    #[command(subcommand)]
    pub action: Action,
    /// Act as one of the project's users, who sees only their own runs
    #[arg(long = "as", global = true, value_name = "USER")]
    pub user: Option<String>,
    /// Print one JSON object and nothing else
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Action {
    /// List runs, newest first
    List {
        /// Only the runs of this session
        #[arg(long, value_name = "NAME")]
        session: Option<String>,
        /// Only runs that are running, interrupted, paused, finished, failed or cancelled. A finished
        /// run is listed with its answer's status
        #[arg(long)]
        status: Option<RunStatus>,
        /// Only runs older than this one
        #[arg(long, value_name = "RUN_ID")]
        before: Option<String>,
        /// The most runs to list
        #[arg(long, default_value_t = 20)]
        limit: u32,
    },
    /// Show each step of a run: what it changed, why, and how long it took
    Show {
        #[arg(value_name = "RUN[@STEP]")]
        place: String,
        /// Print this step's update and effects, and the state after it
        #[arg(long)]
        step: Option<String>,
    },
    /// Print the whole state after a step, or the latest
    State {
        #[arg(value_name = "RUN[@STEP]")]
        place: String,
    },
    /// Go forward and back through a run's steps at the terminal
    Step {
        #[arg(value_name = "RUN[@STEP]")]
        place: String,
    },
    /// Compare two runs step by step, or the states after two steps
    Diff {
        #[arg(value_name = "RUN[@STEP]")]
        left: String,
        #[arg(value_name = "RUN[@STEP]")]
        right: String,
    },
    /// Run today's code against a recorded run, with no database and no project file
    #[command(after_help = "Exits with 1 if a step differs from the record.")]
    Replay {
        run: String,
        /// Show one step at a time with its whole update, and wait for Enter after each
        #[arg(long, conflicts_with = "json")]
        step: bool,
    },
    /// Keep a run up to a step, and run the rest again as a new run
    Fork {
        /// With no step, the fork begins at the start
        #[arg(value_name = "RUN[@STEP]")]
        place: String,
        /// A merge patch for the state, such as '{"as_of": "2025-01-31"}'
        #[arg(long, value_name = "JSON", value_parser = patch)]
        edit: Option<Map<String, Value>>,
        /// File the fork under this session instead of a new one
        #[arg(long, value_name = "NAME")]
        session: Option<String>,
        /// Also print the SQL
        #[arg(long)]
        sql: bool,
    },
    /// Answer a run that is waiting for a choice, or go on with one that was cut off
    Resume {
        run: String,
        /// The id of the option to pick
        #[arg(long, value_name = "ID")]
        option: Option<String>,
        /// Also print the SQL
        #[arg(long)]
        sql: bool,
    },
    /// Stop a run that is running, waiting or interrupted
    Cancel { run: String },
    /// Write a run as one file that replays on any machine
    #[command(after_help = "The file holds the run's rows and its project file, unencrypted.")]
    Export {
        run: String,
        /// A new file to write, instead of standard output
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Write a run's spans as JSON lines, or as one HTML page
    Trace(crate::telemetry::Trace),
    /// Remove one run
    Delete { run: String },
    /// Remove or compact the runs that meet every rule given, and shrink the store
    Prune {
        /// Runs that stopped longer ago than this, such as 30d or 12h
        #[arg(long, value_name = "AGE")]
        older_than: Option<Age>,
        /// Runs that have at least this many newer ones in their session
        #[arg(long, value_name = "N")]
        keep_per_session: Option<u32>,
        /// Waiting and interrupted runs may go too
        #[arg(long, conflicts_with = "compact")]
        unfinished: bool,
        /// Keep each run's reply, and drop only its steps
        #[arg(long)]
        compact: bool,
        /// Count, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

fn patch(text: &str) -> Result<Map<String, Value>, String> {
    serde_json::from_str(text).map_err(|error| format!("it is not a JSON object: {error}"))
}
