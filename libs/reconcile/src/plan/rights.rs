//! What the caller's rights allow a check to read, and to conclude.

use askgraph_matching::Judge;
use askgraph_policies::{Sight, authorize};
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::query::{Aggregation, Key, Query};
use askgraph_semantic::say;

use super::{Planner, Stream};

/// For each, whether it may hide a key that another shows.
pub fn partial_sides(sights: &[Sight]) -> Vec<bool> {
    let is_shared = sights.iter().all(|it| matches!(it, Sight::KeysOf(_)) && *it == sights[0]);
    sights.iter().map(|it| *it != Sight::All && !is_shared).collect()
}

impl Planner<'_> {
    /// A mask would differ from everything, and the place of a row among the findings would tell
    /// what it covers.
    pub(super) fn permitted(&self, query: Aggregation) -> Result<Query, Issue> {
        let Describer { project, language } = self.describer;
        let shown = query
            .keys
            .iter()
            .filter_map(|it| if let Key::Field(it) = it { Some(it) } else { None });
        if !shown
            .chain(query.aggregates.iter().flat_map(|it| it.fields(project)))
            .all(|it| self.scope.may_use(it))
        {
            return Err(self.scope.refusal(""));
        } else if project.is_served(&query.dataset) {
            let message = say!(
                language,
                "A server of metrics gives no rows to reconcile.",
                "指标服务不提供明细，无法对账。"
            );
            return Err(Issue::new(Gate::Served, "", message));
        }
        let query =
            Query::Aggregation(Aggregation { limit: usize::MAX, order: Vec::new(), ..query });
        authorize(&query, self.scope)?;
        Ok(query)
    }

    /// For each side, whether a key that it lacks may only be hidden from the caller.
    pub(super) fn partial_sides(
        &self,
        judge: &Judge,
        streams: &[Stream],
    ) -> Result<[bool; 2], Issue> {
        let sights: Vec<_> =
            streams.iter().map(|it| self.scope.sight(&it.query.dataset, &it.key)).collect();
        let partial = partial_sides(&sights);
        let is_partial = |stream: usize| partial[stream];
        let datasets: Vec<_> = streams.iter().map(|it| &it.query.dataset).collect();
        match judge {
            Judge::Rows { .. } => Ok([0, 1].map(is_partial)),
            Judge::Keys | Judge::Rule { each_row: Some(_), .. } => Ok([false; 2]),
            _ if self.scope.sees_alike(&datasets) => Ok([false; 2]),
            Judge::Totals { sides, .. } if !sights.contains(&Sight::SomeRows) => {
                Ok(sides.each_ref().map(|it| it.terms().iter().any(|it| is_partial(it.query))))
            }
            _ => {
                let message = say!(
                    self.describer.language,
                    "Your role sees only some of the rows behind these totals, and not the same ones in each, so they cannot be held against each other.",
                    "你的角色只能看到这些合计背后的部分记录，且各方范围不同，无法相互核对。"
                );
                Err(Issue::new(Gate::Permission, "", message))
            }
        }
    }
}
