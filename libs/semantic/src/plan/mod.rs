//! Splits a contract into one query for each grain, so that no join can inflate a number.

mod absence;
mod planner;
mod reach;
mod shared;
mod unique;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::contract::{Contract, Extra};
use crate::describe::Describer;
use crate::issue::{Gate, Issue};
use crate::project::{FieldId, Formula, Operator, Project};
use crate::proposal::Group;
use crate::query::{Aggregation, Key, Purpose, Query, Sort};
use crate::say;
use crate::storage::TimeStorage;
use crate::table::Value;
use planner::Planner;
pub use unique::Unique;

/// Rows fetched past a ranking's cut, to see which of them tie with the last one kept.
const TIE_MARGIN: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// They run side by side and are merged on their keys.
    pub aggregations: Vec<Aggregation>,
    /// The time fields that the aggregations rely on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub time_fields: BTreeMap<FieldId, TimeStorage>,
    /// A repeat in any of these would make a number wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unique: Vec<Unique>,
    /// How to compute each of the contract's measures, then each of its extras for each measure.
    pub formulas: Vec<Formula<Slot>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub query: usize,
    pub aggregate: usize,
}

/// What an earlier attempt taught the planner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lessons {
    pub storage: BTreeMap<FieldId, TimeStorage>,
    /// So many groups tie at the ranking's cut that the source must not cut them.
    pub fetch_all_groups: bool,
}

impl Plan {
    /// A refusal suggests only the fields that `may_offer` accepts.
    pub fn new(
        contract: &Contract,
        lessons: &Lessons,
        describer: Describer<'_>,
        may_offer: &dyn Fn(&FieldId) -> bool,
    ) -> Result<Self, Issue> {
        let mut planner =
            Planner { contract, lessons, describer, may_offer, aggregations: Vec::new() };
        let mut formulas = planner.measures(Purpose::Answer)?;
        let own = formulas.clone();
        let apply = |operator, operands: &[&Formula<Slot>]| {
            Formula::Apply(operator, operands.iter().copied().cloned().collect())
        };
        for extra in contract.extras() {
            let purpose = if extra == Extra::Share { Purpose::Total } else { Purpose::Baseline };
            let others = if extra == Extra::RunningTotal {
                own.clone()
            } else {
                planner.measures(purpose)?
            };
            formulas.extend(own.iter().zip(&others).zip(&contract.measures).map(
                |((own, other), measure)| {
                    // What has stopped selling has dropped the most, though it has no sum.
                    let is_ranked = contract.ranking.as_ref().is_some_and(|it| it.by.is_some());
                    let filled = |formula| match is_ranked && measure.has_parts(describer.project) {
                        true => apply(
                            Operator::Coalesce,
                            &[formula, &Formula::Constant(Value::Integer(0))],
                        ),
                        false => Formula::clone(formula),
                    };
                    let change = apply(Operator::Subtract, &[&filled(own), &filled(other)]);
                    match extra {
                        Extra::Earlier | Extra::RunningTotal => other.clone(),
                        Extra::Change => change,
                        // Against a loss, an improvement is still growth.
                        Extra::Growth => {
                            apply(Operator::Divide, &[&change, &apply(Operator::Abs, &[other])])
                        }
                        Extra::Share => apply(Operator::Divide, &[own, other]),
                    }
                },
            ));
        }
        let mut aggregations = planner.aggregations;
        if aggregations.iter().all(|query| query.keys.is_empty() && query.aggregates.is_empty()) {
            let message = say!(
                describer.language,
                "The question names nothing to measure or to show.",
                "问题里没有提到指标或要列出的内容。"
            );
            return Err(Issue::new(Gate::Groups, "", message));
        }
        let times = aggregations
            .iter()
            .flat_map(|query| query.time.iter().chain(query.without.iter().flat_map(|it| &it.time)))
            .cloned();
        let time_fields = times.map(|time| (time.field, time.storage)).collect();
        if let [only] = &mut aggregations[..]
            && !lessons.fetch_all_groups
        {
            cut_in_the_source(only, contract, &formulas, describer.project);
        }
        let unique = unique::relied_on(&aggregations, &contract.groups, describer.project);
        Ok(Self { aggregations, time_fields, unique, formulas })
    }

    /// The aggregations, then a look at each time field, then a search for repeats in each key.
    pub fn queries(&self) -> impl Iterator<Item = Query> {
        let spans = self
            .time_fields
            .clone()
            .into_iter()
            .map(|(field, storage)| Query::TimeSpan { field, storage });
        let repeats = self.unique.iter().cloned().map(Query::Repeats);
        self.aggregations.iter().cloned().map(Query::Aggregation).chain(spans).chain(repeats)
    }
}

/// The keys that tell a group's rows apart. A dataset's label comes before its key.
pub fn keys_of(group: &Group, project: &Project) -> Vec<Key> {
    match group {
        Group::Field(field) => vec![Key::Field(field.clone())],
        Group::Time(grain) => vec![Key::Time(*grain)],
        Group::Dataset(id) => {
            let dataset = &project[id];
            let key = dataset.key.iter().filter(|field| Some(*field) != dataset.label.as_ref());
            dataset.label.iter().chain(key).cloned().map(Key::Field).collect()
        }
    }
}

/// The final order, over rows of all keys and then all measures. Keys break every tie.
pub fn order_of(contract: &Contract, project: &Project) -> Vec<Sort> {
    let width =
        |groups: &[Group]| groups.iter().map(|it| keys_of(it, project).len()).sum::<usize>();
    let keys = width(&contract.groups);
    let (leading, measure, descending) = match &contract.ranking {
        Some(ranking) => {
            let measure = contract.measures.iter().position(|it| *it == ranking.measure);
            let extra = contract.extras().iter().position(|it| Some(*it) == ranking.by);
            let before = extra.map_or(0, |extra| (extra + 1) * contract.measures.len());
            (width(&ranking.within), before + measure.unwrap_or_default(), ranking.descending)
        }
        None => (contract.grains().count(), 0, true),
    };
    let ascending = |column| Sort { column, descending: false };
    // A list keeps the order of its columns unless it is ranked.
    let is_list =
        contract.ranking.is_none() && (contract.measures.is_empty() || contract.rows_of.is_some());
    let by_measure = (!is_list && (leading < keys || contract.ranking.is_some()))
        .then_some(Sort { column: keys + measure, descending });
    // Two rows of a list can have the same keys.
    let end = keys + contract.rows_of.as_ref().map_or(0, |_| contract.measures.len());
    let by_label = contract.order.iter().filter_map(|order| {
        let group = contract.groups.iter().position(|it| *it == order.group)?;
        Some(Sort { column: width(&contract.groups[..group]), descending: order.descending })
    });
    let rest = (0..leading).map(ascending).chain(by_measure).chain((leading..end).map(ascending));
    by_label.chain(rest).collect()
}

/// Lets the source order and cut the groups, where nothing is computed across them afterwards.
fn cut_in_the_source(
    query: &mut Aggregation,
    contract: &Contract,
    formulas: &[Formula<Slot>],
    project: &Project,
) {
    let ranking = contract.ranking.as_ref();
    let spans_groups = contract.running_total || contract.across.is_some() && ranking.is_none();
    // A trend is seldom of many rows, and is not tested where they were cut.
    if spans_groups
        || contract.view.as_ref().is_some_and(|it| *it != crate::view::View::Trend)
        || !contract.thresholds.is_empty()
        || ranking.is_some_and(|it| !it.within.is_empty())
    {
        return;
    }
    let keys = query.keys.len();
    let order = order_of(contract, project).into_iter().map(|sort| {
        match sort.column.checked_sub(keys).map(|measure| &formulas[measure]) {
            None => Some(sort),
            Some(Formula::Term(slot)) => Some(Sort { column: keys + slot.aggregate, ..sort }),
            Some(_) => None,
        }
    });
    if let Some(order) = order.collect::<Option<Vec<_>>>().filter(|order| !order.is_empty()) {
        let shown = ranking.and_then(|ranking| ranking.limit).unwrap_or(usize::MAX);
        let most =
            if contract.across.is_some() { project.limits.groups } else { project.limits.rows };
        if contract.across.is_some() && shown > most {
            return;
        }
        query.order = order;
        query.limit = shown.min(most) + TIE_MARGIN;
    }
}
