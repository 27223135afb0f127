//! The project's datasets, fields, metrics and filters, as things to rank.

use std::collections::HashMap;

use askgraph_policies::Scope;
use askgraph_semantic::project::{
    DatasetId, FieldId, FieldRole, FilterId, MetricId, Naming, Project, Sense,
};

use crate::rank::Parts;
use crate::terms::Terms;

const DESCRIPTION: f32 = 0.4;
/// How much the names of a dataset, and of what belongs to it, say about it.
const OWN_NAME: f32 = 3.0;
const FIELD: f32 = 1.0;
/// An id mostly names another dataset.
const ID_FIELD: f32 = 0.2;
const METRIC: f32 = 1.0;
const MOST_EMBEDDED_PARTS: usize = 40;

/// Each list is in the project's order.
pub struct Definitions {
    datasets: Vec<Terms>,
    fields: Vec<Terms>,
    metrics: Vec<Terms>,
    filters: Vec<Terms>,
}

/// A thing that the caller may know.
pub struct Known<'a, Id> {
    pub id: &'a Id,
    pub parts: Parts<'a>,
    /// Its own naming, then those of what belongs to it.
    namings: Vec<&'a Naming>,
}

pub struct Visible<'a> {
    pub datasets: Vec<Known<'a, DatasetId>>,
    pub fields: Vec<Known<'a, FieldId>>,
    pub metrics: Vec<Known<'a, MetricId>>,
    pub filters: Vec<Known<'a, FilterId>>,
}

impl Definitions {
    pub fn of(project: &Project) -> Self {
        let fields = project.fields.values().map(|field| {
            let values = field.aliases.iter().flat_map(|(it, names)| names.iter().chain([it]));
            terms(&field.naming, values.cloned())
        });
        Self {
            datasets: project.datasets.values().map(|it| terms(&it.naming, [])).collect(),
            fields: fields.collect(),
            metrics: project.metrics.values().map(|it| terms(&it.naming, [])).collect(),
            filters: project.filters.values().map(|it| terms(&it.naming, [])).collect(),
        }
    }

    /// A dataset is found by its fields, metrics and filters too, but only by those in `scope`.
    pub fn visible<'a>(&'a self, project: &'a Project, scope: &Scope) -> Visible<'a> {
        let datasets = project.datasets.iter().map(|(id, it)| (id, &it.naming));
        let mut datasets = known(datasets, &self.datasets, Sense::Dataset, scope);
        let fields = project.fields.iter().map(|(id, it)| (id, &it.naming));
        let fields = known(fields, &self.fields, Sense::Field, scope);
        let metrics = project.metrics.iter().map(|(id, it)| (id, &it.naming));
        let metrics = known(metrics, &self.metrics, Sense::Metric, scope);
        let filters = project.filters.iter().map(|(id, it)| (id, &it.naming));
        let filters = known(filters, &self.filters, Sense::Filter, scope);

        datasets.iter_mut().for_each(|dataset| dataset.parts[0].1 = OWN_NAME);
        let mut by_id: HashMap<_, _> = datasets.iter_mut().map(|it| (it.id, it)).collect();
        let mut add = |to: &DatasetId, terms: &'a Terms, naming: &'a Naming, weight: f32| {
            if let Some(dataset) = by_id.get_mut(to) {
                dataset.parts.push((terms, weight));
                dataset.namings.extend((weight > ID_FIELD).then_some(naming));
            }
        };
        for Known { id, parts, namings } in &metrics {
            let owners = project.datasets_of(id);
            let share = METRIC / owners.len() as f32;
            owners.iter().for_each(|owner| add(owner, parts[0].0, namings[0], share));
        }
        for Known { id, parts, namings } in &fields {
            let field = &project[*id];
            let weight = if field.role == FieldRole::Id { ID_FIELD } else { FIELD };
            add(&field.dataset, parts[0].0, namings[0], weight);
        }
        for Known { id, parts, namings } in &filters {
            if let Some(field) = project[*id].condition.fields.first() {
                add(&project[field].dataset, parts[0].0, namings[0], FIELD);
            }
        }
        Visible { datasets, fields, metrics, filters }
    }
}

impl<Id> Known<'_, Id> {
    /// What an embedding model reads.
    pub fn text(&self) -> String {
        let own = self.namings[0];
        let parts = self.namings[1..].iter().take(MOST_EMBEDDED_PARTS);
        let names: Vec<_> = own.all().chain(parts.flat_map(|it| it.all().take(3))).collect();
        names.join(", ")
    }
}

fn known<'a, Id: Clone>(
    things: impl Iterator<Item = (&'a Id, &'a Naming)>,
    terms: &'a [Terms],
    sense: fn(Id) -> Sense,
    scope: &Scope,
) -> Vec<Known<'a, Id>> {
    let things = things.zip(terms).filter(|((id, _), _)| scope.may_know(&sense((*id).clone())));
    let known =
        |((id, naming), terms)| Known { id, parts: vec![(terms, 1.0)], namings: vec![naming] };
    things.map(known).collect()
}

fn terms(naming: &Naming, values: impl IntoIterator<Item = String>) -> Terms {
    let names = naming.all().chain(values).map(|name| (name, 1.0));
    Terms::weighted(names.chain(naming.description.clone().map(|text| (text, DESCRIPTION))))
}
