//! An authorized plan in SuperSonic's terms. Making one touches no server.

use std::fmt;

use askgraph_policies::AuthorizedPlan;
use askgraph_semantic::project::{FieldId, Relation};
use askgraph_semantic::query::{Aggregated, Aggregation, Key, Purpose, Query, Sort};
use askgraph_semantic::time::{Grain, Window};
use serde::Serialize;

use super::condition::{Conditions, Tree};
use super::refusal::Lack;

/// Only [`Request::of`] makes one, so the server is sent nothing that was not authorized.
#[derive(Clone, Debug, Serialize)]
pub struct Request {
    pub(super) source: String,
    pub(super) model: String,
    /// What holds for every row that the caller may see.
    pub(super) rules: Vec<Tree>,
    pub(super) wanted: Wanted,
}

#[derive(Clone, Debug, Serialize)]
pub(super) enum Wanted {
    Figures(Figures),
    Values {
        dimension: String,
        limit: usize,
    },
    /// The first and the last day of this time dimension.
    Span(String),
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Figures {
    /// Each with whether it is a count.
    pub metrics: Vec<(String, bool)>,
    pub dimensions: Vec<String>,
    /// With its place among the keys.
    pub grain: Option<(usize, Grain)>,
    pub filters: Vec<Tree>,
    pub time: Option<(String, Option<Window>)>,
    pub is_total: bool,
    pub order: Vec<Sort>,
    pub limit: usize,
}

impl Request {
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The plan is about a served dataset.
    pub fn of(plan: &AuthorizedPlan<'_>) -> Result<Self, Lack> {
        let (id, conditions) = (plan.query().dataset(plan.project()), Conditions(plan));
        let dataset = &plan.project()[id];
        let Relation::Table(model) = &dataset.relation else { return Err(Lack::Rows) };
        let always = dataset.condition.iter().map(|it| conditions.expression(it));
        let rules = always.chain(plan.permit(id).map(|it| conditions.permit(it)));
        let wanted = match plan.query() {
            Query::Aggregation(query) => Wanted::Figures(figures(plan, query)?),
            Query::TimeSpan { field, .. } => Wanted::Span(conditions.dimension(field)?),
            Query::Values { field, limit } => {
                Wanted::Values { dimension: conditions.dimension(field)?, limit: *limit }
            }
            _ => return Err(Lack::Rows),
        };
        let rules = rules.collect::<Result<_, _>>()?;
        Ok(Self { source: dataset.source.clone(), model: model.clone(), rules, wanted })
    }
}

fn figures(plan: &AuthorizedPlan<'_>, query: &Aggregation) -> Result<Figures, Lack> {
    let (project, conditions) = (plan.project(), Conditions(plan));
    match () {
        () if query.listing => return Err(Lack::Rows),
        () if !query.joins.is_empty() || query.without.is_some() => return Err(Lack::Join),
        () if query.closing => return Err(Lack::Balance),
        () => {}
    }
    let metrics = query.aggregates.iter().map(|aggregated| {
        let Aggregated::OfMetric(id, at) = aggregated else { return Err(Lack::Rows) };
        let aggregate = &project[id].aggregates[*at];
        Ok((aggregate.served().ok_or(Lack::Rows)?.to_owned(), aggregate.function.counts()))
    });
    let dimension = |field: &FieldId| match plan.masks(field) {
        true => Err(Lack::Rows),
        false => conditions.dimension(field),
    };
    let (mut dimensions, mut grain) = (Vec::new(), None);
    for (at, key) in query.keys.iter().enumerate() {
        match key {
            Key::Field(field) => dimensions.push(dimension(field)?),
            Key::Time(it) => grain = Some((at, *it)),
        }
    }
    let of_metrics = query.conditions_of.iter().flat_map(|id| &project[id].condition);
    let filters = (of_metrics.map(|it| conditions.expression(it)))
        .chain(query.filters.iter().map(|it| conditions.filter(it)));
    Ok(Figures {
        metrics: metrics.collect::<Result<_, _>>()?,
        dimensions,
        grain,
        filters: filters.collect::<Result<_, _>>()?,
        time: query
            .time
            .as_ref()
            .map(|it| dimension(&it.field).map(|code| (code, it.window)))
            .transpose()?,
        is_total: query.purpose == Purpose::Total,
        order: query.order.clone(),
        limit: query.limit,
    })
}

/// What an answer shows in place of SQL.
impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![format!("-- SuperSonic, model {}", self.model)];
        let mut filters = self.rules.clone();
        match &self.wanted {
            Wanted::Values { dimension, .. } => lines.push(format!("values of {dimension}")),
            Wanted::Span(dimension) => lines.push(format!("first and last {dimension}")),
            Wanted::Figures(it) => {
                let metrics: Vec<_> = it.metrics.iter().map(|(code, _)| code.as_str()).collect();
                let grain =
                    it.grain.map(|(_, grain)| format!("{:?}", grain.length()).to_lowercase());
                let keys: Vec<_> = grain.into_iter().chain(it.dimensions.iter().cloned()).collect();
                lines.push(format!("metrics: {}", metrics.join(", ")));
                lines.extend((!keys.is_empty()).then(|| format!("by: {}", keys.join(", "))));
                if let Some((dimension, Some(window))) = &it.time {
                    lines.push(format!("period: {dimension} {}", window.describe(false)));
                }
                filters.extend(it.filters.iter().cloned());
            }
        }
        lines.extend(filters.iter().map(|it| format!("filter: {}", shown(it))));
        formatter.write_str(&lines.join("\n-- "))
    }
}

fn shown(tree: &Tree) -> String {
    let joined = |trees: &[Tree], word: &str| match trees {
        [only] => shown(only),
        _ => format!("({})", trees.iter().map(shown).collect::<Vec<_>>().join(word)),
    };
    match tree {
        Tree::All(trees) => joined(trees, " AND "),
        Tree::Any(trees) => joined(trees, " OR "),
        Tree::Is(dimension, operator, values) => {
            let values: Vec<_> = values.iter().map(|it| format!(" {:?}", it.to_string())).collect();
            format!("{dimension} {operator}{}", values.join(","))
        }
        Tree::Matches { dimension, how, needle, negated } => {
            format!("{}{dimension} {how:?} {needle:?}", if *negated { "NOT " } else { "" })
        }
    }
}
