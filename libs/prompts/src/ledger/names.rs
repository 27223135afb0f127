//! The project's ids, as a model spells them.

use askgraph_semantic::project::{DatasetId, FieldId, FilterId, MetricId, Project};
use askgraph_semantic::time::Grain;
use indexmap::IndexMap;

fn among<K: ToString + Clone, V>(name: &str, things: &IndexMap<K, V>) -> Option<K> {
    let spelt = |same: fn(&str, &str) -> bool| things.keys().find(|id| same(&id.to_string(), name));
    spelt(|id, name| id == name).or_else(|| spelt(str::eq_ignore_ascii_case)).cloned()
}

/// It may go without its dataset if nothing else has that name.
pub fn field(name: &str, project: &Project) -> Option<FieldId> {
    among(name, &project.fields).or_else(|| {
        let is_taken = dataset(name, project).is_some()
            || metric(name, project).is_some()
            || grain(name).is_some();
        let mut fields = project.fields.iter().filter(|(_, field)| field.naming.id == name);
        fields.next().filter(|_| !is_taken && fields.next().is_none()).map(|(id, _)| id.clone())
    })
}

pub fn dataset(name: &str, project: &Project) -> Option<DatasetId> {
    among(name, &project.datasets)
}

pub fn metric(name: &str, project: &Project) -> Option<MetricId> {
    among(name, &project.metrics)
}

pub fn filter(name: &str, project: &Project) -> Option<FilterId> {
    among(name, &project.filters)
}

pub fn grain(name: &str) -> Option<Grain> {
    let grains = [
        ("day", Grain::Day),
        ("week", Grain::Week),
        ("month", Grain::Month),
        ("quarter", Grain::Quarter),
        ("year", Grain::Year),
    ];
    grains.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, grain)| grain)
}
