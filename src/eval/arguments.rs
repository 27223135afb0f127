//! The options of `askgraph eval`.

use std::path::PathBuf;

use clap::Args;

use crate::arguments::ProjectFlag;

#[derive(Args)]
#[command(after_help = "Exit codes: 0 within the thresholds, 1 not within them, or could not run.")]
pub struct Eval {
    /// Files with one JSON case a line, or one report that --json wrote
    #[arg(value_name = "CASES", required_unless_present = "from_feedback")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub project: ProjectFlag,
    /// Only the cases that have one of these tags
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub tag: Vec<String>,
    /// Only the cases with these ids
    #[arg(long, value_name = "ID")]
    pub id: Vec<String>,
    /// How many cases run at once
    #[arg(long, short, default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: u16,
    /// Print the report as one JSON object and nothing else
    #[arg(long)]
    pub json: bool,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write the report as one HTML page, with each case's timeline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Show what got better and worse since this JSON report
    #[arg(long, value_name = "REPORT")]
    pub compare: Option<PathBuf>,
    /// The least share of the answerable cases that must be right, such as 0.9
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    pub min_right: f64,
    /// The greatest share of all cases that may be wrong
    #[arg(long, value_name = "SHARE", default_value = "0", value_parser = share)]
    pub max_wrong: f64,
    /// The least mean of the weighted scores, from 0 to 100
    #[arg(long, value_name = "SCORE", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=100))]
    pub min_score: u8,
    /// No case may be worse than in the report of --compare
    #[arg(long, requires = "compare")]
    pub no_worse: bool,
    /// A JSON file with the dimensions' weights for each intent
    #[arg(long, value_name = "FILE")]
    pub weights: Option<PathBuf>,
    /// Have the default agent's model, or with =AGENT that one's, grade each answer's words
    #[arg(long, value_name = "AGENT", num_args = 0..=1, require_equals = true)]
    pub judge: Option<Option<String>>,
    /// Save what the sources and models gave, for --offline
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Take rows and models' replies from this recording, and ask no source
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "judge"])]
    pub offline: Option<PathBuf>,
    /// Add the bad cases and their runs to this folder
    #[arg(long, value_name = "FOLDER")]
    pub archive: Option<PathBuf>,
    /// Print a case for each run with a thumb down, except those that CASES has, and run nothing
    #[arg(long, conflicts_with_all = ["json", "report", "junit", "html", "compare", "record", "offline", "archive"])]
    pub from_feedback: bool,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (digits, whole) = text.strip_suffix('%').map_or((text, 1.0), |it| (it, 100.0));
    let share = digits.parse::<f64>().ok().map(|it| it / whole);
    share
        .filter(|it| (0.0..=1.0).contains(it))
        .ok_or("give a share from 0 to 1, or one such as 90%")
}
