//! `askgraph reconcile`: two tables, row against row.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use askgraph_agent::{
    Agent, Caller, Column, Language, Pairing, Reconciliation, RunId, Tolerance, Value,
    may_be_a_dataset, reconcile,
};
use clap::Args;
use serde::Serialize;

use crate::arguments::ProjectFlag;
use crate::{Outcome, ask, output};

/// Unless `--limit` or `--json` asks for more.
const ROWS_PRINTED: usize = 50;

#[derive(Args)]
pub struct Arguments {
    /// A file, FILE#TABLE, URL#TABLE or one of the project's datasets
    #[arg(required_unless_present = "run")]
    left: Option<String>,
    /// The same for the other side
    #[arg(required_unless_present = "run")]
    right: Option<String>,
    /// The column that rows are matched by, or LEFT=RIGHT. Repeat it, or use commas, for several
    #[arg(long, short, value_name = "COLUMN", required_unless_present = "run")]
    key: Vec<String>,
    /// Compare only these, written as for --key [default: all that both sides have]
    #[arg(long, visible_alias = "columns", value_name = "COLUMN")]
    compare: Vec<String>,
    /// Do not compare these
    #[arg(long, value_name = "COLUMN", conflicts_with = "compare")]
    ignore: Vec<String>,
    /// Numbers differ only beyond this, such as 0.01 or 5%. With both, beyond both
    #[arg(long, value_name = "AMOUNT")]
    tolerance: Vec<String>,
    /// The zone of times that have no offset [default: the project's, else the machine's]
    #[arg(long, value_name = "NAME")]
    timezone: Option<String>,
    /// List at most so many findings [default: 50, and 10000 with --json]
    #[arg(long, value_name = "ROWS", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    limit: Option<u32>,
    /// Write every finding to this new CSV file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write every finding of a reconciliation that was asked as a question
    #[arg(long, value_name = "RUN_ID", requires = "output", conflicts_with_all = ["left", "key", "json"])]
    run: Option<RunId>,
    /// Exit with 4 unless the sides agree
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    project: ProjectFlag,
    /// Read datasets as one of the project's users instead of its owner
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Printed<'a> {
    status: &'static str,
    answer: String,
    #[serde(flatten)]
    reconciliation: &'a Reconciliation,
    columns: &'a [Column],
    #[serde(serialize_with = "askgraph_agent::as_plain_json")]
    rows: &'a [Vec<Value>],
    truncated: bool,
    data_hash: &'a str,
}

impl Arguments {
    /// Files and addresses need neither a project nor a home folder.
    pub fn needs_home(&self) -> bool {
        let is_a_dataset = |it: &String| may_be_a_dataset(it) && !Path::new(it).is_dir();
        self.run.is_some()
            || self.user.is_some()
            || self.project.is_given()
            || self.left.iter().chain(&self.right).any(is_a_dataset)
    }
}

pub async fn run(agent: Option<&Agent>, arguments: Arguments) -> Outcome {
    let Some(path) = arguments.output.clone() else { return compare(agent, arguments, None).await };
    let file = std::fs::File::create_new(&path)
        .map_err(|cause| format!("{} cannot be written: {cause}.", path.display()))?;
    // Half a difference must not pass for the whole.
    compare(agent, arguments, Some(Box::new(BufWriter::new(file))))
        .await
        .inspect_err(|_| drop(std::fs::remove_file(&path)))
}

async fn compare(
    agent: Option<&Agent>,
    arguments: Arguments,
    mut csv: Option<Box<dyn Write + Send>>,
) -> Outcome {
    let Arguments { left, right, key, compare, ignore, timezone, json, .. } = arguments;
    let caller = arguments.user.map_or(Caller::Owner, Caller::User);
    if let Some((agent, run)) = agent.zip(arguments.run)
        && let Some(csv) = csv.take()
    {
        agent.run(&caller, run).await?.write_differences(csv).await?;
        return Ok(ExitCode::SUCCESS);
    }
    let tolerance = match arguments.tolerance.join(", ") {
        none if none.is_empty() => Tolerance::default(),
        written => written.parse()?,
    };
    let most_rows = arguments.limit.map(|it| it as usize).or((!json).then_some(ROWS_PRINTED));
    let sides = [left, right].map(Option::unwrap_or_default);
    let pairing = Pairing { sides, key, compare, ignore, tolerance, timezone, most_rows, caller };
    let project = agent.map(|_| arguments.project.choice(None));
    let report = reconcile(&pairing, agent.zip(project.as_ref()), csv).await?;
    let (table, reconciliation) = (&report.table, &report.reconciliation);
    if json {
        let (columns, rows, truncated, data_hash) =
            (&table.columns[..], &table.rows[..], table.truncated, &*table.data_hash);
        output::json(&Printed {
            status: "answered",
            answer: report.sentences.join(" "),
            reconciliation,
            columns,
            rows,
            truncated,
            data_hash,
        });
    } else {
        report.sentences.iter().for_each(|it| output::line(it));
        ask::print_rows(&table.columns, &table.rows, &Language::English);
        if table.truncated && arguments.output.is_none() {
            output::line("\nTo get them all, pass --output FILE.csv.");
        }
    }
    Ok(ExitCode::from(if arguments.check && !reconciliation.agrees { 4 } else { 0 }))
}
