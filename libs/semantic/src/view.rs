//! What is made of a question's table once its rows are there.

use serde::{Deserialize, Serialize};

use crate::describe::Describer;
use crate::proposal::Group;
use crate::say;

/// The share that "Pareto" stands for.
pub const PARETO: f64 = 0.8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    /// The table, with its totals, top contributors, trend and outliers.
    Summary,
    /// The table, and whether it rises or falls by more than chance.
    Trend,
    /// Only the rows that stand out.
    Outliers,
    /// The fewest rows that make up this share of the total.
    Pareto(f64),
    /// This group's values become columns.
    Pivot(Group),
}

impl View {
    pub fn picks_rows(&self) -> bool {
        matches!(self, Self::Outliers | Self::Pareto(_))
    }

    /// Whether the answer has the table that it would have had without.
    pub fn keeps_the_table(&self) -> bool {
        matches!(self, Self::Summary | Self::Trend)
    }
}

impl Describer<'_> {
    pub fn view(self, view: &View) -> String {
        let language = self.language;
        match view {
            View::Summary => say!(language, "a summary", "概括"),
            View::Trend => say!(language, "a test for a trend", "趋势检验"),
            View::Outliers => say!(language, "the outliers", "异常值"),
            View::Pareto(share) => {
                let percent = (share * 1e4).round() / 1e2;
                say!(language, "the fewest that make up {percent}%", "合计占{percent}%的最少几项")
            }
            View::Pivot(group) => {
                say!(language, "a column for each {}", "每个{}一列", self.group(group))
            }
        }
    }
}
