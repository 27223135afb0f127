//! Times calls of the library for `bench/speed.py`.
//!
//! ```sh
//! echo '{"action": "ask", "text": "revenue last month"}' |
//!     cargo run --release --example library_bench -- askgraph.yaml /tmp/home 2025-06-15
//! ```
//!
//! For each line it prints the seconds and the length of the result, and then the result.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use askgraph_agent::{Agent, Caller, Download, ProjectChoice, Question, RunFilter};
use clap::Parser;
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::{Value, json, to_vec};
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{AssertSqlSafe, Row, SqlitePool};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The one that the command has.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Arguments {
    project: PathBuf,
    home: PathBuf,
    today: Date,
}

#[derive(Deserialize)]
struct Call {
    action: String,
    /// The question, the SQL, the contract as JSON, or the run's id.
    text: String,
    session: Option<String>,
}

struct Library {
    agent: Agent,
    project: ProjectChoice,
    today: Date,
    /// The `data.sqlite` beside the project file.
    database: SqlitePool,
}

#[tokio::main]
async fn main() -> Outcome<()> {
    let Arguments { project, home, today } = Arguments::parse();
    let file = SqliteConnectOptions::new().filename(project.with_file_name("data.sqlite"));
    let library = Library {
        agent: Agent::open(&home).await?,
        project: ProjectChoice::File(project),
        today,
        database: SqlitePool::connect_lazy_with(file.read_only(true)),
    };
    let mut output = std::io::stdout();
    for line in std::io::stdin().lines() {
        let (call, began) = (serde_json::from_str(&line?)?, Instant::now());
        let result = library.call(call).await?;
        writeln!(output, "{} {}", began.elapsed().as_secs_f64(), result.len())?;
        output.write_all(&result)?;
        output.flush()?;
    }
    library.agent.close().await;
    Ok(())
}

impl Library {
    async fn call(&self, Call { action, text, session }: Call) -> Outcome<Vec<u8>> {
        let (Self { agent, project, today, .. }, owner) = (self, &Caller::Owner);
        let asked = |question| Question { session, today: Some(*today), ..question };
        let in_words = |text| Question { text, ..Question::default() };
        let pending = match &*action {
            "ask" => agent.ask(project, asked(in_words(text)), false).await?,
            "sql" => agent.ask_sql(project, asked(in_words(text)), false).await?,
            "contract" => {
                let stated = Question::stating(serde_json::from_str(&text)?)?;
                agent.ask(project, asked(stated), false).await?
            }
            "replay" => {
                return Ok(to_vec(&agent.run(owner, text.parse()?).await?.replay().await?)?);
            }
            "show" => return Ok(to_vec(&agent.run(owner, text.parse()?).await?.report().await?)?),
            "runs" => {
                let runs = agent.runs(owner, RunFilter::default()).await?;
                return Ok(to_vec(&json!({"runs": runs}))?);
            }
            "direct" => return self.direct(text).await,
            format => {
                let artifact = agent.artifact(owner, &text).await?;
                return Ok(Download::of(&artifact, format.parse()?)?.bytes);
            }
        };
        Ok(to_vec(&pending.reply().await)?)
    }

    /// Runs the SQL with nothing of askgraph but its build of SQLite.
    async fn direct(&self, sql: String) -> Outcome<Vec<u8>> {
        let rows = sqlx::query(AssertSqlSafe(sql)).fetch_all(&self.database).await?;
        let cells = |row: &SqliteRow| Vec::from_iter((0..row.len()).map(|at| cell(row, at)));
        Ok(to_vec(&Vec::from_iter(rows.iter().map(cells)))?)
    }
}

fn cell(row: &SqliteRow, at: usize) -> Value {
    match row.try_get::<String, _>(at) {
        Ok(text) => json!(text),
        Err(_) => json!(row.try_get_unchecked::<f64, _>(at).ok()),
    }
}
