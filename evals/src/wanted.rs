//! The reading that a case expects, as ledger entries that can be compared and forked with.

use std::collections::BTreeMap;

use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::project::{DatasetId, FieldId, FilterId, MetricId, Project, nearest};
use askgraph_semantic::proposal::{
    Baseline, Binding, Condition, Entry, Filter, Group, Measure, Origin, Ranking, Test, Threshold,
};
use askgraph_semantic::table::Value;
use askgraph_semantic::time::Window;
use serde::{Deserialize, Serialize};

use crate::Subject;
use crate::case::is_default;
use crate::shape::days_of;

/// Only the parts that are given are compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WantedContract {
    #[serde(skip_serializing_if = "is_default")]
    pub metrics: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub groups: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub filters: Option<BTreeMap<String, WantedFilter>>,
    #[serde(skip_serializing_if = "is_default")]
    pub period: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub compared_with: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub top: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub bottom: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a list of values, {\"not\": [values]}, true or false")]
pub enum WantedFilter {
    /// One of the project's named filters, or its opposite.
    Named(bool),
    OneOf(Vec<Value>),
    NoneOf {
        not: Vec<Value>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Wanted(pub Vec<(Subject, Vec<Binding>)>);

const PARTS: [Subject; 6] = [
    Subject::Period,
    Subject::Filters,
    Subject::Grouping,
    Subject::Metrics,
    Subject::Comparison,
    Subject::Ranking,
];

pub fn subject_of(binding: &Binding) -> Option<Subject> {
    Some(match binding {
        Binding::Period(_) | Binding::AllTime => Subject::Period,
        Binding::Filter(_) => Subject::Filters,
        Binding::Group(_) => Subject::Grouping,
        Binding::Measure(_) => Subject::Metrics,
        Binding::Baseline(_) => Subject::Comparison,
        Binding::Ranking(_) => Subject::Ranking,
        _ => return None,
    })
}

/// In one form for each meaning, whatever the words were.
pub fn bindings(contract: &Contract, subject: Subject) -> Vec<Binding> {
    let days = |window: Window| Window { unfinished: false, ..window };
    let sorted = |mut filter: Filter| {
        if let Condition::Field(_, Test::OneOf(values)) = &mut filter.condition {
            values.sort();
        }
        Binding::Filter(filter)
    };
    let earlier = contract.earlier_period().map(|it| Binding::Baseline(Baseline::Period(days(it))));
    match subject {
        Subject::Period => contract.period.map(days).map(Binding::Period).into_iter().collect(),
        Subject::Filters => contract.filters.iter().cloned().map(sorted).collect(),
        Subject::Grouping => contract.groups.iter().cloned().map(Binding::Group).collect(),
        Subject::Metrics => contract.measures.iter().cloned().map(Binding::Measure).collect(),
        Subject::Comparison => earlier.into_iter().collect(),
        _ => contract.ranking.iter().cloned().map(Binding::Ranking).collect(),
    }
}

pub fn describe(bindings: &[Binding], describer: Describer) -> String {
    let all: Vec<_> = bindings.iter().map(|it| describer.binding(it).1).collect();
    if all.is_empty() { "none".into() } else { all.join("; ") }
}

impl Wanted {
    pub fn all_of(contract: &Contract) -> Self {
        Self(PARTS.map(|subject| (subject, bindings(contract, subject))).into())
    }

    /// The ledger with these parts in place of its own.
    pub fn put_into(&self, ledger: &[Entry]) -> Vec<Entry> {
        let is_given = |subject| self.0.iter().any(|(own, _)| Some(*own) == subject);
        let mut ledger = ledger.to_vec();
        ledger.retain(|entry| !is_given(subject_of(&entry.binding)));
        let given = || self.0.iter().flat_map(|(_, bindings)| bindings.iter().cloned());
        let measures: Vec<_> = given().filter_map(measure_in).collect();
        for entry in &mut ledger {
            if let Binding::Ranking(Ranking { measure, .. })
            | Binding::Threshold(Threshold { measure, .. }) = &mut entry.binding
                && let Some(first) = measures.first().filter(|_| !measures.contains(measure))
            {
                *measure = first.clone();
            }
        }
        let (words, origin) = (String::new, Origin::Choice);
        ledger.extend(given().map(|binding| Entry {
            words: words(),
            spans: Vec::new(),
            origin,
            binding,
        }));
        ledger
    }
}

fn measure_in(binding: Binding) -> Option<Measure> {
    if let Binding::Measure(measure) = binding { Some(measure) } else { None }
}

impl WantedContract {
    /// A ranking is by the first metric, which is the actual contract's where none is given.
    pub(crate) fn read(
        &self,
        project: &Project,
        actual: Option<&Contract>,
    ) -> Result<Wanted, String> {
        let mut parts = Vec::new();
        if let Some(text) = &self.period {
            let period = (text != "all").then(|| window(text)).transpose()?;
            parts.push((Subject::Period, period.map(Binding::Period).into_iter().collect()));
        }
        if let Some(filters) = &self.filters {
            let each = filters.iter().map(|(name, test)| filter(name, test, project));
            parts.push((Subject::Filters, each.collect::<Result<_, _>>()?));
        }
        if let Some(groups) = &self.groups {
            let each = groups.iter().map(|name| group(name, project).map(Binding::Group));
            parts.push((Subject::Grouping, each.collect::<Result<_, _>>()?));
        }
        let each = self.metrics.iter().flatten().map(|name| measure(name, project));
        let measures = each.collect::<Result<Vec<_>, _>>()?;
        if self.metrics.is_some() {
            parts
                .push((Subject::Metrics, measures.iter().cloned().map(Binding::Measure).collect()));
        }
        if let Some(text) = &self.compared_with {
            let baseline = Binding::Baseline(Baseline::Period(window(text)?));
            parts.push((Subject::Comparison, vec![baseline]));
        }
        let first = measures.first().or_else(|| actual?.measures.first());
        if let (Some(limit), Some(measure)) = (self.top.or(self.bottom), first.cloned()) {
            let (descending, limit) = (self.top.is_some(), Some(limit));
            let own = actual.and_then(|it| it.ranking.clone());
            let (within, by) = own.map(|it| (it.within, it.by)).unwrap_or_default();
            let ranking = Ranking { measure, descending, limit, within, by };
            parts.push((Subject::Ranking, vec![Binding::Ranking(ranking)]));
        }
        Ok(Wanted(parts))
    }
}

fn unknown(name: &str, valid: impl IntoIterator<Item = impl ToString>) -> String {
    let hint = nearest(name, valid).map(|it| format!(" The nearest is `{it}`."));
    format!("The project has no `{name}`.{}", hint.unwrap_or_default())
}

fn window(text: &str) -> Result<Window, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let days = |part: &str| match part.trim() {
        "" => Ok(None),
        part => days_of(part).map(Some).ok_or_else(|| {
            format!("`{text}` is no period such as 2024-03, 2024-03-01..2024-03-09 or all.")
        }),
    };
    let (start, end) = (days(first)?.map(|it| it.start), days(last)?.map(|it| it.end));
    Ok(Window { start, end, unfinished: false })
}

fn field(name: &str, project: &Project) -> Result<FieldId, String> {
    let id = Some(FieldId::new(name)).filter(|it| project.fields.contains_key(it));
    id.ok_or_else(|| unknown(name, project.fields.keys()))
}

fn dataset(name: &str, project: &Project) -> Option<DatasetId> {
    Some(DatasetId::new(name)).filter(|it| project.datasets.contains_key(it))
}

fn by_name<T: serde::de::DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}

fn measure(name: &str, project: &Project) -> Result<Measure, String> {
    let call = name.strip_suffix(')').and_then(|it| it.split_once('('));
    if let Some((function, argument)) = call.and_then(|(name, it)| Some((by_name(name)?, it))) {
        return Ok(Measure::Aggregate(function, field(argument, project)?));
    }
    let metric = Some(MetricId::new(name)).filter(|it| project.metrics.contains_key(it));
    (metric.map(Measure::Metric).or_else(|| dataset(name, project).map(Measure::Count)))
        .or_else(|| field(name, project).ok().map(Measure::Own))
        .ok_or_else(|| unknown(name, project.metrics.keys()))
}

fn group(name: &str, project: &Project) -> Result<Group, String> {
    let whole =
        dataset(name, project).map(Group::Dataset).or_else(|| by_name(name).map(Group::Time));
    whole.map_or_else(|| field(name, project).map(Group::Field), Ok)
}

fn filter(name: &str, wanted: &WantedFilter, project: &Project) -> Result<Binding, String> {
    let one_of = |values: &[Value]| {
        let mut values = values.to_vec();
        values.sort();
        Ok::<_, String>(Condition::Field(field(name, project)?, Test::OneOf(values)))
    };
    let (condition, negated) = match wanted {
        WantedFilter::OneOf(values) => (one_of(values)?, false),
        WantedFilter::NoneOf { not } => (one_of(not)?, true),
        WantedFilter::Named(holds) if project.filters.contains_key(&FilterId::new(name)) => {
            (Condition::Named(FilterId::new(name)), !holds)
        }
        WantedFilter::Named(_) => return Err(unknown(name, project.filters.keys())),
    };
    Ok(Binding::Filter(Filter { condition, negated }))
}
