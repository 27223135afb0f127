//! What a contract means, computed row by row with no plan and no SQL.

use std::collections::{BTreeMap, BTreeSet};

use askgraph_semantic::contract::Contract;
use askgraph_semantic::project::Function;
use askgraph_semantic::proposal::{Filter, Group, Measure};
use askgraph_semantic::table::{Row, Value};
use askgraph_semantic::time::Window;
use jiff::civil::Date;

use super::rows::{Column, World, column_of, dataset_filtered, dataset_of, is_within, label};
use super::schema::{Aggregate, Metric};

/// A group's keys, with one entry for each of the contract's groups.
type Keys = Vec<Row>;
type Number = Option<f64>;

/// The rows that one column of figures is computed from.
#[derive(Clone)]
pub struct Slice<'a> {
    pub world: &'a World<'a>,
    pub contract: &'a Contract,
    groups: Vec<Group>,
    filters: Vec<Filter>,
    pub period: Option<Window>,
    pub is_baseline: bool,
}

/// A measure's value in each group that has rows, and in any other.
struct Figures {
    groups: BTreeMap<Keys, Number>,
    elsewhere: Number,
}

/// A row of the answer. Each measure has its own value, then what is derived from it.
struct Line {
    keys: Keys,
    figures: Vec<Vec<Number>>,
}

/// The rows, and whether the row limit cut them.
pub fn answer(world: &World, contract: &Contract) -> (Vec<Row>, bool) {
    let part = contract.share.iter().flat_map(|share| &share.part);
    let slice = Slice {
        world,
        contract,
        groups: contract.groups.clone(),
        filters: contract.filters.iter().chain(part).cloned().collect(),
        period: contract.period,
        is_baseline: false,
    };
    let mut lines = match (&contract.rows_of, &contract.measures[..]) {
        (Some(dataset), _) => slice.list(dataset_of(dataset)),
        (None, []) => slice.distinct(),
        _ => slice.aggregated(),
    };
    let at = |measure| contract.measures.iter().position(|it| it == measure).unwrap();
    for threshold in &contract.thresholds {
        let figure = |line: &Line| line.figures[at(&threshold.measure)][0];
        lines.retain(|line| figure(line).is_some_and(|it| threshold.bound.holds_for(it)));
    }
    let leads = |group: &Group| match &contract.ranking {
        Some(ranking) => ranking.within.contains(group),
        None => matches!(group, Group::Time(_)),
    };
    let leading = contract.groups.iter().filter(|group| leads(group)).count();
    let by = match &contract.ranking {
        Some(ranking) => Some((at(&ranking.measure), if ranking.descending { -1.0 } else { 1.0 })),
        None => (contract.rows_of.is_none() && !contract.measures.is_empty()).then_some((0, -1.0)),
    };
    lines.sort_by_key(|line| {
        let figure = by.map(|(at, sign)| cell(line.figures[at][0].map(|it| it * sign)));
        let all: Vec<_> = line.figures.iter().map(|it| cell(it[0])).collect();
        (line.keys[..leading].to_vec(), figure, line.keys.clone(), all)
    });
    if let Some(limit) = contract.ranking.as_ref().and_then(|ranking| ranking.limit) {
        let mut taken = BTreeMap::new();
        lines.retain(|line| {
            *taken.entry(line.keys[..leading].to_vec()).and_modify(|it| *it += 1).or_insert(1)
                <= limit
        });
    }
    if let Some(function) = contract.across {
        return (vec![across(function, lines, contract)], false);
    }
    let truncated = lines.len() > world.schema.row_limit;
    lines.truncate(world.schema.row_limit);
    (shown(&lines, world, contract), truncated)
}

/// A key is shown only where two things share a label.
fn shown(lines: &[Line], world: &World, contract: &Contract) -> Vec<Row> {
    let label_suffices = |at: usize| {
        let Group::Dataset(id) = &contract.groups[at] else { return false };
        let things: BTreeSet<_> = lines.iter().map(|line| &line.keys[at]).collect();
        let labels: BTreeSet<_> = things.iter().map(|thing| &thing[0]).collect();
        world.schema.datasets[dataset_of(id)].has_label && labels.len() == things.len()
    };
    let row = |line: &Line| {
        let keys = line.keys.iter().enumerate().flat_map(|(at, keys)| {
            keys.iter().take(if label_suffices(at) { 1 } else { keys.len() }).cloned()
        });
        keys.chain(line.figures.iter().flatten().copied().map(cell)).collect()
    };
    lines.iter().map(row).collect()
}

/// The NULL group adds to a total, but is not one more thing.
fn across(function: Function, mut lines: Vec<Line>, contract: &Contract) -> Row {
    if function != Function::Sum && contract.rows_of.is_none() {
        lines.retain(|line| line.keys.iter().flatten().any(|key| !key.is_null()));
    }
    if function == Function::Count {
        return vec![Value::Integer(lines.len() as i64)];
    }
    let column = |at: usize| lines.iter().map(|line| cell(line.figures[at][0])).collect::<Vec<_>>();
    (0..contract.measures.len()).map(|at| cell(fold(function, &column(at)))).collect()
}

fn cell(number: Number) -> Value {
    number.map_or(Value::Null, |it| Value::real(tidy(it)))
}

fn tidy(number: f64) -> f64 {
    (number * 1e11).round() / 1e11
}

fn ratio(one: Number, other: Number) -> Number {
    Some(one? / other.filter(|it| tidy(*it) != 0.0)?)
}

fn fold(function: Function, values: &[Value]) -> Number {
    let values: Vec<_> = values.iter().filter(|it| !it.is_null()).collect();
    let numbers = values.iter().filter_map(|it| it.number());
    match function {
        Function::Count => Some(values.len() as f64),
        Function::CountDistinct => Some(values.iter().collect::<BTreeSet<_>>().len() as f64),
        Function::Sum => numbers.reduce(|total, next| total + next),
        Function::Average => {
            numbers.reduce(|total, next| total + next).map(|it| it / values.len() as f64)
        }
        Function::Min => numbers.reduce(f64::min),
        Function::Max => numbers.reduce(f64::max),
    }
}

impl Figures {
    fn of(&self, keys: &Keys) -> Number {
        self.groups.get(keys).copied().unwrap_or(self.elsewhere).map(tidy)
    }

    fn with(&self, other: &Self, combine: fn(Number, Number) -> Number) -> Self {
        let keys = self.groups.keys().chain(other.groups.keys());
        Self {
            groups: keys.map(|it| (it.clone(), combine(self.of(it), other.of(it)))).collect(),
            elsewhere: combine(self.elsewhere, other.elsewhere),
        }
    }
}

fn plain(dataset: usize, function: Function, factors: Vec<Column>) -> Aggregate {
    Aggregate { dataset, function, factors, only_kind_of: None, time: None, balance: false }
}

impl Slice<'_> {
    fn list(&self, dataset: usize) -> Vec<Line> {
        let shown = self.contract.measures.iter().map(|measure| match measure {
            Measure::Own(field) => column_of(field),
            other => panic!("a list cannot hold {other:?}"),
        });
        let rows = self.members(&plain(dataset, Function::Max, shown.collect()));
        let line = |(keys, cells): (Keys, Row)| Line {
            keys,
            figures: cells.iter().map(|cell| vec![cell.number()]).collect(),
        };
        rows.into_iter().map(line).collect()
    }

    fn distinct(&self) -> Vec<Line> {
        let shown: Vec<_> =
            self.groups.iter().flat_map(|it| self.columns(it)).map(|it| it.0).collect();
        let is_finest =
            |one: &&usize| shown.iter().all(|to| self.world.schema.belongs_to(**one, *to));
        let base = *shown.iter().find(is_finest).unwrap_or(&shown[0]);
        let groups = self.aggregate(&plain(base, Function::Count, Vec::new())).groups;
        groups.into_keys().map(|keys| Line { keys, figures: Vec::new() }).collect()
    }

    fn aggregated(&self) -> Vec<Line> {
        let contract = self.contract;
        let all = |slice: &Self| contract.measures.iter().map(|it| slice.measure(it)).collect();
        let own: Vec<Figures> = all(self);
        let earlier: Option<Vec<Figures>> = (contract.baseline)
            .map(|it| all(&Self { period: self.earlier(it), is_baseline: true, ..self.clone() }));
        let totals: Option<Vec<Figures>> = contract.share.as_ref().map(|share| {
            let filters =
                self.filters.iter().filter(|it| !share.part.contains(it)).cloned().collect();
            all(&Self { groups: share.within.clone(), filters, ..self.clone() })
        });
        let time = self.groups.iter().position(|group| matches!(group, Group::Time(_)));
        let mut listed: BTreeSet<_> = own.iter().flat_map(|it| it.groups.keys()).collect();
        // A part with no rows has a share of nothing in each group that has a total.
        let is_within_all = contract.share.iter().any(|it| it.within == self.groups);
        listed.extend(
            totals.iter().flatten().filter(|_| is_within_all).flat_map(|it| it.groups.keys()),
        );
        // Nothing is compared with a time that has not come.
        let last = time.zip(contract.grains().next()).and_then(|(at, grain)| {
            let last_day = contract.period.and_then(|it| it.end?.yesterday().ok());
            let labels = listed.iter().map(|keys| keys[at][0].clone());
            labels.chain([label(last_day, grain)]).filter(|it| !it.is_null()).max()
        });
        let has_come = |keys: &&Keys| time.is_none_or(|at| Some(&keys[at][0]) <= last.as_ref());
        listed.extend(earlier.iter().flatten().flat_map(|it| it.groups.keys()).filter(has_come));
        let figures = |keys: &Keys, at: usize| {
            let value = own[at].of(keys);
            let mut figures = vec![value];
            if let Some(earlier) = &earlier {
                let before = earlier[at].of(keys);
                let change = value.zip(before).map(|(value, before)| value - before);
                figures.extend([before, change, ratio(change, before.map(f64::abs))]);
            }
            if let (Some(totals), Some(share)) = (&totals, &contract.share) {
                let position = |group| self.groups.iter().position(|it| it == group).unwrap();
                let within = share.within.iter().map(|group| keys[position(group)].clone());
                figures.push(ratio(value, totals[at].of(&within.collect())));
            }
            if contract.running_total {
                let so_far = listed.iter().filter(|it| it[1..] == keys[1..] && it[0] <= keys[0]);
                let so_far: Vec<_> = so_far.map(|it| cell(own[at].of(it))).collect();
                figures.push(fold(Function::Sum, &so_far));
            }
            figures
        };
        let line = |keys: &&Keys| Line {
            keys: (*keys).clone(),
            figures: (0..own.len()).map(|at| figures(keys, at)).collect(),
        };
        listed.iter().map(line).collect()
    }

    fn measure(&self, measure: &Measure) -> Figures {
        self.aggregate(&match measure {
            Measure::Metric(id) => return self.metric(id.as_str()),
            Measure::Count(id) => plain(dataset_of(id), Function::Count, Vec::new()),
            Measure::Aggregate(function, id) => {
                plain(dataset_of(id), *function, vec![column_of(id)])
            }
            Measure::Own(id) => plain(dataset_of(id), Function::Max, vec![column_of(id)]),
        })
    }

    fn metric(&self, id: &str) -> Figures {
        match &self.world.schema.metrics.iter().find(|(name, _)| name == id).unwrap().1 {
            Metric::Of(aggregate) => self.aggregate(aggregate),
            Metric::Ratio(one, other) => self.metric(one).with(&self.metric(other), ratio),
            Metric::Difference(one, other) => (self.metric(one))
                .with(&self.metric(other), |one, other| Some(one? - other.unwrap_or(0.0))),
        }
    }

    fn aggregate(&self, aggregate: &Aggregate) -> Figures {
        let mut groups: BTreeMap<Keys, Row> = BTreeMap::new();
        if self.groups.is_empty() {
            groups.insert(Vec::new(), Vec::new());
        }
        for (keys, factors) in self.members(aggregate) {
            groups.entry(keys).or_default().push(match &factors[..] {
                [only] => only.clone(),
                _ => cell(factors.iter().map(Value::number).product()),
            });
        }
        let groups = groups.into_iter().map(|(keys, all)| (keys, fold(aggregate.function, &all)));
        Figures { groups: groups.collect(), elsewhere: fold(aggregate.function, &[]) }
    }

    /// Each row of the aggregate's dataset, once for each group that it is in.
    fn members(&self, aggregate: &Aggregate) -> Vec<(Keys, Row)> {
        let (world, contract, base) = (self.world, self.contract, aggregate.dataset);
        let (grain, missing_time) = (contract.grains().next(), self.time_of_missing(base));
        let (of_missing, filters): (Vec<_>, Vec<_>) =
            self.filters.iter().partition(|it| self.is_missing(base, dataset_filtered(it)));
        let is_dated = contract.needs_time() && missing_time.is_none() || aggregate.balance;
        let time = is_dated.then(|| {
            let named = contract.time_field.as_ref().map(column_of).or(aggregate.time.clone());
            named.unwrap_or_else(|| world.schema.usual_times(base).remove(0))
        });
        let needed: Vec<_> = (self.groups.iter().flat_map(|group| self.columns(group)))
            .chain(time.clone())
            .chain(aggregate.factors.clone())
            .map(|(dataset, _)| dataset)
            .chain(filters.iter().map(|filter| dataset_filtered(filter)))
            .chain(aggregate.only_kind_of)
            .collect();
        let bucket = |day| {
            self.groups
                .iter()
                .any(|it| matches!(it, Group::Time(_)))
                .then(|| label(day, grain.unwrap()))
        };
        let days = world.rows[base].iter().flat_map(|row| world.joined(base, row, &needed));
        let days: BTreeSet<_> = days.filter_map(|joined| joined.day(time.as_ref()?)).collect();
        let closes = |day: Option<Date>| {
            let mut rivals = days.iter().map(|it| Some(*it));
            day.is_some()
                && !rivals
                    .any(|it| it > day && is_within(it, self.period) && bucket(it) == bucket(day))
        };
        let mut members = Vec::new();
        for row in &world.rows[base] {
            if self.has_what_is_missing(base, row, &of_missing, missing_time.as_ref()) {
                continue;
            }
            let once = world.joined(base, row, &needed).into_iter().filter_map(|joined| {
                let day = time.as_ref().and_then(|time| joined.day(time));
                let is_kind = |at| joined.get(&(at, "kind".into())).to_string() == "a";
                let counts = filters.iter().all(|filter| joined.passes(filter))
                    && aggregate.only_kind_of.is_none_or(is_kind)
                    && (time.is_none() || is_within(day, self.period))
                    && (!aggregate.balance || closes(day));
                let keys = self.groups.iter().map(|group| match group {
                    Group::Time(grain) => Some(vec![self.time_label(day, *grain)?]),
                    _ => Some(self.columns(group).iter().map(|it| joined.get(it)).collect()),
                });
                let factors: Row = aggregate.factors.iter().map(|it| joined.get(it)).collect();
                Some((keys.collect::<Option<Keys>>().filter(|_| counts)?, factors))
            });
            members.extend(once.collect::<BTreeSet<_>>());
        }
        members
    }

    fn columns(&self, group: &Group) -> Vec<Column> {
        match group {
            Group::Field(field) => vec![column_of(field)],
            Group::Dataset(id) => {
                let dataset = &self.world.schema.datasets[dataset_of(id)];
                let label = dataset.has_label.then(|| "name".to_owned());
                label
                    .into_iter()
                    .chain(dataset.key.clone())
                    .map(|it| (dataset_of(id), it))
                    .collect()
            }
            Group::Time(_) => Vec::new(),
        }
    }
}
