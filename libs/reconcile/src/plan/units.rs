//! Refuses to compare figures in different units.

use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::say;

use super::Planner;
use crate::{Subject, unlike_units};

impl Planner<'_> {
    /// A hundred dollars are not a hundred euros.
    pub(super) fn check_units(&self, subject: &Subject) -> Result<(), Issue> {
        let Describer { project, language } = self.describer;
        let summed = |measure: &Measure| match measure {
            Measure::Own(id) | Measure::Aggregate(_, id) => Some(id.clone()),
            Measure::Metric(id) => {
                let mut inputs = project[id].aggregates.iter().flat_map(|it| &it.argument.fields);
                inputs.find(|it| project.sum_of(it) == Some(id)).cloned()
            }
            Measure::Count(_) => None,
        };
        let pairs = match subject {
            Subject::Rows { columns, .. } => columns.clone(),
            Subject::Totals { measures: [left, right], .. } => {
                Vec::from_iter(summed(left).zip(summed(right)).map(<[_; 2]>::from))
            }
            _ => Vec::new(),
        };
        for pair in pairs.iter().filter(|pair| pair.iter().all(|it| self.scope.may_use(it))) {
            let units = pair.each_ref().map(|it| project[it].unit.as_deref());
            if let (Some([one, other]), [left, right]) = (unlike_units(units), pair) {
                let message = say!(
                    language,
                    "{left} is in {one} and {right} is in {other}, so their numbers cannot be compared.",
                    "{left}的单位是{one}，{right}的单位是{other}，二者的数值无法比较。"
                );
                return Err(Issue::new(Gate::Names, "", message));
            }
        }
        Ok(())
    }
}
