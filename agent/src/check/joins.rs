//! A join leads to at most one row, and mostly to one.

use askgraph_semantic::plan::Unique;
use askgraph_semantic::project::{FieldId, Hop};
use askgraph_semantic::proposal::{Condition, Filter};
use askgraph_semantic::query::Aggregation;

use super::datasets::is_present;
use super::{Checker, Finding, Tested, about, counting, error, warning};

impl Checker<'_> {
    pub(super) async fn join(&self, at: usize) -> Option<Finding> {
        let (from, to): (Vec<_>, Vec<_>) = self.project.joins[at].on.iter().cloned().unzip();
        let side =
            |fields: &[FieldId]| fields.iter().map(FieldId::as_str).collect::<Vec<_>>().join(", ");
        about(&format!("{} → {}", side(&from), side(&to)), self.is_many_to_one(at).await)
    }

    async fn is_many_to_one(&self, at: usize) -> Tested {
        let join = &self.project.joins[at];
        let advice =
            "Join on fields that identify a row, or leave the extra rows out with `where`.";
        let unique = Unique::of_join(self.project, at);
        self.is_unique(unique, "The join is not many-to-one", advice).await?;
        let filters = join.on.iter().map(|(from, _)| is_present(from)).collect();
        let pointing = Aggregation { filters, ..counting(&join.from) };
        let mut lost = pointing.clone();
        lost.joins.push(Hop { join: at, to: join.to.clone(), to_many: false });
        lost.filters.push(Filter { condition: Condition::Related(join.to.clone()), negated: true });
        let (lost @ 1.., to) = (self.count(lost).await?, &join.to) else { return Ok(()) };
        match self.count(pointing).await? {
            all if all == lost => error(format!(
                "No row finds a match in `{to}`. Check that both sides hold the same kind of value."
            )),
            all => warning(format!(
                "{lost} of {all} rows find no match in `{to}`. They form the NULL group."
            )),
        }
    }
}
