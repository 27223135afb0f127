//! Golden sets: runs them through the agent that users call, scores them, and names the node behind
//! each failure.
//!
//! ```text
//! Case ─ trial ─▶ Run ─ verdict ─▶ Outcome ─ blame, dimensions ─▶ CaseReport ─▶ Report
//! ```
//!
//! It takes no other path than a user's question does, prints nothing, and writes to nobody's
//! sessions, memory or review queue.

mod assessment;
mod blame;
mod case;
mod case_file;
mod dimensions;
mod error;
mod expectations;
mod files;
mod harvest;
mod judge;
pub mod kept;
mod recording;
mod report;
mod rows;
mod run;
mod runner;
mod selection;
mod shape;
mod trial;
mod verdict;
mod wanted;

pub use blame::{Blame, Certainty, Subject};
pub use case::{Archived, Case, Expected};
pub use case_file::CaseSet;
pub use dimensions::{Dimensions, Weights};
pub use error::EvalError;
pub use files::replace_file;
pub use harvest::{archive, cases_from_feedback};
pub use judge::Judgement;
pub use recording::Recording;
pub use report::{
    CaseReport, Change, Comparison, Latency, Outcome, Report, Tally, Thresholds, name_of,
};
pub use rows::{Leeway, Rule, leniently, strictly};
pub use runner::{Evaluation, Settings, evaluate};
pub use selection::Selection;
pub use wanted::{WantedContract, WantedFilter};
