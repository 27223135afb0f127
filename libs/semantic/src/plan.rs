//! Splits a contract into one query for each grain, so that no join can inflate a number.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::contract::Contract;
use crate::describe::Describer;
use crate::issue::{Gate, Issue};
use crate::project::{
    DatasetId, FieldId, FieldRole, Formula, Function, Hop, MetricId, Project, Term,
};
use crate::proposal::{Group, Measure};
use crate::query::{Aggregated, Aggregation, Key, Query, Sort, Time};
use crate::say;
use crate::storage::TimeStorage;

/// Rows fetched past a ranking's cut, to see which of them tie with the last one kept.
const TIE_MARGIN: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// Each has the same keys. They run side by side and are merged on those.
    pub aggregations: Vec<Aggregation>,
    /// The time fields that the aggregations rely on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub time_fields: BTreeMap<FieldId, TimeStorage>,
    /// How to compute each of the contract's measures.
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
    pub fn new(
        contract: &Contract,
        lessons: &Lessons,
        describer: Describer<'_>,
    ) -> Result<Self, Issue> {
        let mut planner = Planner { contract, lessons, describer, aggregations: Vec::new() };
        let formulas = (contract.measures.iter())
            .map(|measure| planner.measure(measure))
            .collect::<Result<Vec<_>, _>>()?;
        let mut aggregations = planner.aggregations;
        let times = aggregations.iter().filter_map(|query| query.time.clone());
        let time_fields = times.map(|time| (time.field, time.storage)).collect();
        if let [only] = &mut aggregations[..]
            && !lessons.fetch_all_groups
        {
            cut_in_the_source(only, contract, &formulas, describer.project);
        }
        Ok(Self { aggregations, time_fields, formulas })
    }

    /// The aggregations, then a look at each time field.
    pub fn queries(&self) -> impl Iterator<Item = Query> {
        let spans = self
            .time_fields
            .clone()
            .into_iter()
            .map(|(field, storage)| Query::TimeSpan { field, storage });
        self.aggregations.iter().cloned().map(Query::Aggregation).chain(spans)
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
            (width(&ranking.within), measure.unwrap_or_default(), ranking.descending)
        }
        None => (contract.grains().count(), 0, true),
    };
    let ascending = |column| Sort { column, descending: false };
    let by_measure = (leading < keys).then_some(Sort { column: keys + measure, descending });
    (0..leading).map(ascending).chain(by_measure).chain((leading..keys).map(ascending)).collect()
}

/// Lets the source order and cut the groups, where nothing is computed across them afterwards.
fn cut_in_the_source(
    query: &mut Aggregation,
    contract: &Contract,
    formulas: &[Formula<Slot>],
    project: &Project,
) {
    let ranking = contract.ranking.as_ref();
    if !contract.thresholds.is_empty() || ranking.is_some_and(|it| !it.within.is_empty()) {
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
        query.order = order;
        query.limit = shown.min(project.limits.rows) + TIE_MARGIN;
    }
}

struct Planner<'a> {
    contract: &'a Contract,
    lessons: &'a Lessons,
    describer: Describer<'a>,
    aggregations: Vec<Aggregation>,
}

/// What a measure passes down to the aggregates inside it.
#[derive(Clone)]
struct Inherited<'a> {
    measure: &'a Measure,
    conditions_of: Vec<MetricId>,
    time: Option<FieldId>,
}

impl Planner<'_> {
    fn measure(&mut self, measure: &Measure) -> Result<Formula<Slot>, Issue> {
        let project = self.describer.project;
        let time = self.contract.time_field.clone();
        let inherited = Inherited { measure, conditions_of: Vec::new(), time };
        let (dataset, aggregated) = match measure {
            Measure::Metric(metric) => return self.metric(metric, inherited),
            Measure::Count(dataset) => (dataset, Aggregated::Rows),
            Measure::Aggregate(function, field) => {
                (&project[field].dataset, Aggregated::Field(*function, field.clone()))
            }
            Measure::Own(field) => {
                (&project[field].dataset, Aggregated::Field(Function::Max, field.clone()))
            }
        };
        self.slot(dataset, aggregated, &inherited)
    }

    fn metric(&mut self, id: &MetricId, mut inherited: Inherited) -> Result<Formula<Slot>, Issue> {
        let metric = &self.describer.project[id];
        inherited.conditions_of.extend(metric.condition.as_ref().map(|_| id.clone()));
        inherited.time = inherited.time.or_else(|| metric.time.clone());
        metric.formula.expand(&mut |term| match term {
            Term::Metric(inner) => self.metric(inner, inherited.clone()),
            Term::Aggregate(index) => {
                let dataset = &metric.aggregates[*index].dataset;
                self.slot(dataset, Aggregated::OfMetric(id.clone(), *index), &inherited)
            }
        })
    }

    fn slot(
        &mut self,
        dataset: &DatasetId,
        aggregated: Aggregated,
        inherited: &Inherited,
    ) -> Result<Formula<Slot>, Issue> {
        let project = self.describer.project;
        let time = self.time(dataset, inherited)?;
        let shared = self.aggregations.iter().position(|query| {
            (&query.dataset, &query.conditions_of, &query.time)
                == (dataset, &inherited.conditions_of, &time)
        });
        let query = shared.unwrap_or(self.aggregations.len());
        if shared.is_none() {
            self.aggregations.push(self.aggregation(dataset, time, inherited)?);
        }
        let needed = aggregated.fields(project).iter().map(|field| &project[field].dataset);
        let hops = self.joins(dataset, needed, inherited.measure)?;
        let Aggregation { joins, aggregates, .. } = &mut self.aggregations[query];
        add_hops(joins, &hops);
        let known = aggregates.iter().position(|other| *other == aggregated);
        let aggregate = known.unwrap_or(aggregates.len());
        aggregates.extend(known.is_none().then_some(aggregated));
        Ok(Formula::Term(Slot { query, aggregate }))
    }

    fn aggregation(
        &self,
        dataset: &DatasetId,
        time: Option<Time>,
        inherited: &Inherited,
    ) -> Result<Aggregation, Issue> {
        let Describer { project, language } = self.describer;
        let Contract { groups, filters, .. } = self.contract;
        for filter in filters.iter().filter(|filter| filter.negated) {
            let through_children =
                |to: &&DatasetId| project.route(dataset, to).is_some_and(|route| route.to_many());
            if let Some(children) =
                filter.condition.datasets(project).into_iter().find(through_children)
            {
                let (one, many) =
                    (self.describer.dataset(dataset), self.describer.dataset(children));
                let (words, measure) =
                    (self.describer.filter(filter), self.describer.measure(inherited.measure));
                let message = say!(
                    language,
                    "One {one} can have many rows of {many}, so “{words}” could mean none of them or only some. I cannot compute {measure} with such an exclusion yet.",
                    "一个{one}可以对应多个{many}，“{words}”可能指全部，也可能指部分。暂时无法这样排除后计算{measure}。",
                );
                return Err(Issue::new(Gate::Joins, words, message));
            }
        }
        let conditions = inherited.conditions_of.iter().flat_map(|id| &project[id].condition);
        let fields = conditions.flat_map(|it| &it.fields).chain(time.iter().map(|it| &it.field));
        let needed = (fields.map(|field| &project[field].dataset))
            .chain(groups.iter().filter_map(|group| group.dataset(project)))
            .chain(filters.iter().flat_map(|filter| filter.condition.datasets(project)));
        Ok(Aggregation {
            dataset: dataset.clone(),
            joins: self.joins(dataset, needed, inherited.measure)?,
            keys: groups.iter().flat_map(|group| keys_of(group, project)).collect(),
            aggregates: Vec::new(),
            filters: filters.clone(),
            conditions_of: inherited.conditions_of.clone(),
            time,
            order: Vec::new(),
            limit: project.limits.groups + 1,
        })
    }

    fn joins<'a>(
        &self,
        from: &DatasetId,
        needed: impl Iterator<Item = &'a DatasetId>,
        measure: &Measure,
    ) -> Result<Vec<Hop>, Issue> {
        let Describer { project, language } = self.describer;
        let mut joins = Vec::new();
        for to in needed {
            let cause = match project.route(from, to) {
                None => say!(
                    language,
                    "no join relates the rows of `{from}` to `{to}`",
                    "`{from}`的记录与`{to}`之间没有关联"
                ),
                Some(route) if route.tied => say!(
                    language,
                    "`{from}` reaches `{to}` by two equally short joins. Declare each role of `{to}` as its own dataset",
                    "`{from}`到`{to}`有两条同样短的关联路径。请把`{to}`的每种角色声明为单独的数据集",
                ),
                Some(route) if route.to_many() && project[from].key.is_empty() => say!(
                    language,
                    "`{from}` needs a `key`, so that each of its rows counts once",
                    "`{from}`需要声明`key`，才能保证每条记录只计一次",
                ),
                Some(route) => {
                    add_hops(&mut joins, &route.hops);
                    continue;
                }
            };
            let (words, measure) = (self.describer.dataset(to), self.describer.measure(measure));
            let message = say!(
                language,
                "I cannot split or filter {measure} by {words}: {cause}.",
                "无法按{words}拆分或筛选{measure}：{cause}。",
            );
            return Err(Issue::new(Gate::Joins, words, message));
        }
        Ok(joins)
    }

    fn time(&self, dataset: &DatasetId, inherited: &Inherited) -> Result<Option<Time>, Issue> {
        if !self.contract.needs_time() {
            return Ok(None);
        }
        let project = self.describer.project;
        let field = match (&inherited.time, &project.default_times(dataset)[..]) {
            (Some(field), _) | (None, &[field]) => field.clone(),
            (None, _) => return Err(self.no_time(dataset, inherited.measure)),
        };
        let storage = self.lessons.storage.get(&field).cloned().unwrap_or_default();
        Ok(Some(Time { field, storage, window: self.contract.period }))
    }

    fn no_time(&self, dataset: &DatasetId, measure: &Measure) -> Issue {
        let Describer { project, language } = self.describer;
        let measure = self.describer.measure(measure);
        let dates: Vec<_> = (project.fields.iter())
            .filter(|(_, it)| {
                it.role == FieldRole::Time && project.belongs_to(dataset, &it.dataset)
            })
            .map(|(id, _)| self.describer.field(id))
            .collect();
        let message = match language.any_of(&dates) {
            dates if dates.is_empty() => say!(
                language,
                "There is no date for {measure}, so it cannot be limited to a period or split by time. Ask without one.",
                "{measure}没有日期，无法按时间筛选或拆分。请去掉时间再问。",
            ),
            dates => say!(
                language,
                "No one date is the usual one for {measure}. Say which you mean: {dates}.",
                "{measure}没有默认的日期。请说明按哪个日期：{dates}。",
            ),
        };
        Issue::new(Gate::Time, measure, message)
    }
}

pub(crate) fn add_hops(joins: &mut Vec<Hop>, hops: &[Hop]) {
    for hop in hops {
        if !joins.contains(hop) {
            joins.push(hop.clone());
        }
    }
}
