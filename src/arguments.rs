//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;

use askgraph_agent::config::{EDITED_DEMO, EDITED_FOLDER};
use askgraph_agent::{Age, Caller, Keeping, ProjectChoice};
use clap::{Args, Parser, Subcommand};
use jiff::civil::Date;

use crate::knowledge::{Knowledge, Skills};
use crate::learning::{Feedback, Review, Rules};
use crate::memory::Memory;
use crate::output;
use crate::runs::Runs;

pub const PROJECT_FILE: &str = "askgraph.yaml";

#[derive(Parser)]
#[command(version, about)]
pub struct Arguments {
    /// The folder for runs, records, secrets and uploads [default: ~/.askgraph]
    #[arg(long, global = true, env = "ASKGRAPH_HOME", value_name = "FOLDER", display_order = 100)]
    pub home: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Stored(Stored),
    /// Draft ./askgraph.yaml from files or a database, or import it from another tool's model
    Init(Init),
    /// Write the project in a format that other tools read
    Export(Export),
    /// Trace columns through SQL scripts
    #[command(after_help = "Exit codes: 0 done, 1 failed, 4 a file or a statement was left out.")]
    Lineage(crate::lineage::Arguments),
    /// Copy the home's runs and records into the PostgreSQL that ASKGRAPH_STORE names
    Move(crate::cluster::Move),
    /// Print the workflow as a Mermaid flowchart
    Graph,
    /// Print the JSON Schema of the project file, for editors
    Schema,
    /// Print a script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    #[command(name = crate::telemetry::COURIER, hide = true)]
    Courier,
}

// The commands that need the home folder.
#[derive(Subcommand)]
pub enum Stored {
    /// Answer a question in English or Chinese
    #[command(after_help = "Exit codes: 0 answered, 1 failed, 3 needs input, 4 refused.")]
    Ask(Ask),
    /// Show how a question is read, and its SQL, without running it
    Explain(Ask),
    /// Run a SELECT over the project's datasets, under the caller's policies
    #[command(after_help = "Exit codes: 0 answered, 1 failed, 3 awaits approval, 4 refused.")]
    Sql(crate::sql::Sql),
    /// Match two files, tables or datasets by key, and list where they disagree
    #[command(after_help = "Exit codes: 0 done, 1 failed, 4 with --check if they disagree.")]
    Reconcile(crate::reconcile::Arguments),
    /// Test the project file against its databases
    #[command(after_help = "Exit codes: 0 no errors, 1 could not be read, 4 errors found.")]
    Check(Check),
    /// Run questions with known answers, and name the node behind each failure
    Eval(Box<crate::eval::Eval>),
    /// Serve the web console and the HTTP API
    Serve(Serve),
    /// Run the questions that servers accept, with ASKGRAPH_STORE and ASKGRAPH_TEMPORAL set
    Worker(crate::cluster::Worker),
    /// Serve an assistant over the Model Context Protocol, on standard input and output
    Mcp(Viewer),
    /// Make, list and revoke API tokens
    Token(crate::tokens::Tokens),
    /// Keep passwords and keys encrypted, for the project file to refer to
    #[command(subcommand)]
    Secret(crate::secret::Secret),
    /// Inspect, compare, replay, fork, resume and clear away runs
    Runs(Runs),
    /// Show who asked, queried, exported and changed what
    Audit(crate::audit::Audit),
    /// Copy the home, even while a server uses it
    Backup(crate::backup::Backup),
    /// Add your own files to a session, to ask about them there
    #[command(subcommand)]
    Uploads(crate::uploads::Uploads),
    /// List, show and export your results
    Artifacts(crate::artifacts::Artifacts),
    /// Search the project's definitions and documents, and see what they lack
    #[command(subcommand)]
    Knowledge(Knowledge),
    /// List and review the project's skills and subagents
    #[command(subcommand)]
    Skills(Skills),
    /// Say whether a run's answer was right, and correct it
    Feedback(Feedback),
    /// Decide which corrections apply to everyone
    Review(Review),
    /// See and withdraw the rules that were drawn from corrections and failures
    Rules(Rules),
    /// Keep notes that apply to your own questions
    Memory(Memory),
}

#[derive(Args)]
pub struct Ask {
    pub question: String,
    #[command(flatten)]
    pub project: ProjectFlag,
    /// Take this day as today
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub today: Option<Date>,
    /// Ask as one of the project's users instead of its owner
    #[arg(long = "as", value_name = "USER")]
    pub user: Option<String>,
    /// Ask in this session, so that a follow-up can refer to the question before
    #[arg(long, value_name = "NAME")]
    pub session: Option<String>,
    /// Use the models and skills of this one of the project's agents
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    #[command(flatten)]
    pub view: View,
}

#[derive(Args, Clone, Copy)]
pub struct View {
    /// Print one JSON object and nothing else
    #[arg(long)]
    pub json: bool,
    /// Print the rows as CSV, and the sentence to standard error
    #[arg(long, conflicts_with_all = ["json", "sql"])]
    pub csv: bool,
    /// Also print the SQL
    #[arg(long)]
    pub sql: bool,
}

#[derive(Args)]
pub struct Init {
    /// A spreadsheet, CSV, Parquet or SQLite file, a folder of them, or an address such as postgres://user:password@host/database
    #[arg(value_name = "PATH_OR_URL", required_unless_present = "from")]
    pub database: Option<String>,
    /// Import this Apache Ossie model, WrenAI mdl.json or dbt semantic_manifest.json
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Print the draft and write nothing
    #[arg(long)]
    pub stdout: bool,
    /// Also write askgraph.schema.json, and name it in the draft, so that editors check its keys
    #[arg(long, conflicts_with = "stdout")]
    pub schema: bool,
}

#[derive(Args)]
pub struct Export {
    #[arg(long, value_parser = ["ossie"])]
    pub format: String,
    /// The project file
    #[arg(long, value_name = "FILE", default_value = PROJECT_FILE)]
    pub project: PathBuf,
    /// Write this new file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub project: ProjectFlag,
    /// Print one JSON object and nothing else
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub project: ProjectFlag,
    /// The address to listen on. Port 0 picks a free one
    #[arg(long, default_value = "127.0.0.1:7878", value_name = "ADDRESS:PORT")]
    pub listen: SocketAddr,
    #[command(flatten)]
    pub keep: Keep,
    /// The longest that a stream stays silent. Keep it below your proxy's timeout
    #[arg(long, default_value_t = 15, value_name = "SECONDS", value_parser = clap::value_parser!(u16).range(1..))]
    pub heartbeat: u16,
    /// How long runs and requests get to finish after SIGTERM or Ctrl-C. The next start resumes the rest
    #[arg(long, default_value_t = 25, value_name = "SECONDS")]
    pub grace: u16,
}

#[derive(Args)]
pub struct Keep {
    /// Every hour, remove the runs that ended longer ago than this, such as 90d
    #[arg(long, value_name = "AGE")]
    keep_runs: Option<Age>,
    /// Every hour, drop the steps of the runs that ended longer ago than this, and keep their replies
    #[arg(long, value_name = "AGE")]
    keep_steps: Option<Age>,
    /// Every hour, remove the audit entries that are older than this
    #[arg(long, value_name = "AGE")]
    keep_audit: Option<Age>,
}

impl From<Keep> for Keeping {
    fn from(keep: Keep) -> Self {
        Self { runs: keep.keep_runs, steps: keep.keep_steps, audit: keep.keep_audit }
    }
}

#[derive(Args, Clone)]
pub struct ProjectFlag {
    /// The project file [default: ./askgraph.yaml, else the built-in demo]
    #[arg(long, global = true, value_name = "FILE")]
    project: Option<PathBuf>,
    /// A file or a database's address, to use with no project file, as `init` would draft it
    #[arg(long, global = true, value_name = "PATH_OR_URL", conflicts_with = "project")]
    data: Option<String>,
    #[arg(from_global)]
    home: Option<PathBuf>,
}

// Who looks at which project.
#[derive(Args)]
pub struct Viewer {
    #[command(flatten)]
    project: ProjectFlag,
    /// Act as one of the project's users instead of its owner
    #[arg(global = true, long = "as", value_name = "USER")]
    user: Option<String>,
    /// Print one JSON object and nothing else
    #[arg(global = true, long)]
    json: bool,
}

impl Viewer {
    /// The project, the caller, and whether to print JSON.
    pub fn parts(self) -> (ProjectChoice, Caller, bool) {
        (self.project.choice(None), self.user.map_or(Caller::Owner, Caller::User), self.json)
    }
}

pub fn home_folder(given: Option<PathBuf>) -> Option<PathBuf> {
    given.or_else(|| Some(std::env::home_dir()?.join(".askgraph")))
}

impl ProjectFlag {
    pub fn is_given(&self) -> bool {
        self.project.is_some() || self.data.is_some()
    }

    pub fn choice(self, today: Option<Date>) -> ProjectChoice {
        if let Some(address) = self.data {
            return ProjectChoice::Data(address);
        }
        // A dangling link is a project file that cannot be read, not a wish for the demo.
        let here = || std::fs::symlink_metadata(PROJECT_FILE).is_ok().then(|| PROJECT_FILE.into());
        self.project.or_else(here).map_or_else(
            || {
                let edited =
                    home_folder(self.home).map(|it| it.join(EDITED_FOLDER).join(EDITED_DEMO));
                let what = match edited.filter(|it| it.exists()) {
                    Some(path) => format!("{}, which began as the demo", path.display()),
                    None => "the built-in demo, with generated data".into(),
                };
                output::aside(&format!("There is no {PROJECT_FILE} here, so this is {what}."));
                ProjectChoice::Demo(today)
            },
            ProjectChoice::File,
        )
    }
}
