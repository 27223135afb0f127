//! Turns a check into the queries whose rows are matched, under the caller's rights.

mod narrow;
mod rights;
mod rules;
mod streams;
mod units;

use askgraph_matching::{Judge, Matching};
use askgraph_policies::Scope;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::Issue;
use askgraph_semantic::plan::{Lessons, Unique};
use askgraph_semantic::query::{Aggregation, Query};
use jiff::civil::Date;

pub use self::rights::partial_sides;
pub(crate) use self::streams::Stream;
pub use self::streams::{holds, listing};
use crate::{Check, Labels, Request, Subject};

pub struct Planner<'a> {
    pub request: &'a Request,
    pub lessons: &'a Lessons,
    pub describer: Describer<'a>,
    pub scope: &'a Scope<'a>,
    pub today: Date,
}

pub struct Job {
    /// One for each of the matching's streams, the narrowed ones too.
    pub queries: Vec<Query>,
    pub matching: Matching,
    pub labels: Labels,
}

impl Job {
    pub fn aggregations(&self) -> impl Iterator<Item = &Aggregation> {
        self.queries
            .iter()
            .filter_map(|it| if let Query::Aggregation(it) = it { Some(it) } else { None })
    }

    /// A repeat in one of these would multiply the rows of a join.
    pub fn relies_on(&self, describer: Describer) -> Vec<Unique> {
        let hops = self.aggregations().flat_map(|it| &it.joins).filter(|hop| !hop.to_many);
        hops.map(|hop| Unique::of_join(describer.project, hop.join)).collect()
    }
}

impl Planner<'_> {
    pub fn job(&self, check: &Check) -> Result<Job, Issue> {
        self.check_units(&check.subject)?;
        let mut streams = Vec::new();
        let judge = match &check.subject {
            Subject::Rows { datasets, key, columns, tolerance } => {
                for (side, dataset) in datasets.iter().enumerate() {
                    let [key, columns] =
                        [key, columns].map(|it| it.iter().map(|it| it[side].clone()).collect());
                    streams.push(self.listing(dataset, key, columns)?);
                }
                Judge::Rows { compared: columns.len(), tolerance: *tolerance }
            }
            Subject::Keys { dataset, key } => {
                streams.push(self.listing(dataset, key.clone(), Vec::new())?);
                Judge::Keys
            }
            Subject::Totals { measures, key, grain, tolerance } => {
                let mut side = |side: usize| {
                    let key: Vec<_> = key.iter().map(|it| it[side].clone()).collect();
                    let formula = self.figure(&measures[side], &key, *grain, &mut streams)?;
                    let rows = self.row_count(&formula, &mut streams);
                    Ok::<_, Issue>((formula, rows))
                };
                let (left, right) = (side(0)?, side(1)?);
                Judge::Totals {
                    sides: [left.0, right.0],
                    rows: [left.1, right.1],
                    tolerance: *tolerance,
                }
            }
            Subject::Rule { claim, by, rows_of, filter, .. } => {
                let judge = self.rule(claim, by, rows_of.as_ref(), &mut streams)?;
                filter.iter().try_for_each(|it| self.keep_to(it, &mut streams))?;
                judge
            }
        };
        let is_partial =
            self.partial_sides(&judge, &streams).map_err(|it| self.naming(check, it))?;
        let mut labels = Labels::of(check, &streams, is_partial, self.describer);
        let (aggregations, narrowed) = self.conditioned(&judge, &streams, &mut labels)?;
        let matching = Matching {
            key: labels.key.len(),
            streams: streams.iter().map(|it| self.holds(&it.query)).collect(),
            narrowed,
            judge,
            is_partial,
            listed: check.listed.clone(),
            most_listed: self.describer.project.limits.rows,
        };
        let queries =
            aggregations.into_iter().map(|it| self.permitted(it)).collect::<Result<_, _>>()?;
        Ok(Job { queries, matching, labels })
    }
}
