//! Faults that no reading or definition explains: other data, a snapshot, or a view of right figures.

use askgraph_semantic::table::Row;
use askgraph_semantic::view::View;
use serde_json::json;

use super::{Certainty, Inquiry, Subject, Suspect};
use crate::rows::{has_a_stray_number, strictly};

impl Inquiry<'_> {
    /// Rows from a snapshot are checked in the run that fetched them.
    pub(super) async fn other_data(&self) -> Option<Suspect> {
        self.trial.case.db.as_ref()?;
        let run = match self.run.state.reused() {
            Some(it) => self.before.iter().find(|run| run.reply.run_id == Some(it.run_id))?,
            None => self.run,
        };
        let count = run.state.plan.as_ref()?.aggregations.len();
        for result in run.state.results.iter().take(count) {
            // A statement with exact sums returns them in parts, which only its own reader joins.
            let is_alike = |rows: &[Row]| {
                rows.iter().zip(&*result.rows).take(1).all(|(a, b)| a.len() == b.len())
            };
            let rows = self.trial.select(&result.sql).await;
            if rows.is_ok_and(|rows| is_alike(&rows) && !strictly(&rows, &result.rows, false)) {
                let reason = "The same query gives other rows on the reference's database.";
                return Some(
                    Suspect::new(run, "execute", Subject::Rows, reason).so(Certainty::Observed),
                );
            }
        }
        None
    }

    /// With no earlier answer to take rows from, the fork asks the source.
    pub(super) fn stale_snapshot(&self) -> Option<Suspect> {
        self.run.state.reused().filter(|_| self.trial.offline.is_none())?;
        let step = self.run.last("validate")?.summary.step.clone();
        let reason = "The rows were computed from the snapshot, and the source gives others.";
        Some(Suspect {
            remedy: Some((step, json!({"parent": null}))),
            is_a_guess: true,
            ..Suspect::new(self.run, "reuse", Subject::Rows, reason)
        })
    }

    pub(super) fn differs_in_its_view(&self) -> bool {
        let (expected, actual) = (&self.references[0].rows, &self.run.reply.rows);
        let is_shown = |row: &Row| !has_a_stray_number(row, actual);
        match self.run.view() {
            Some(View::Pivot(_)) => expected.iter().take(100).all(is_shown),
            Some(view) if view.picks_rows() => {
                expected.is_empty() || actual.is_empty() || expected.iter().take(100).any(is_shown)
            }
            _ => false,
        }
    }
}
