//! How the rows of one dataset reach the others along the declared joins.

use std::cmp::Ordering;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{DatasetId, FieldId, FieldRole, Join, Project, Relation};

/// One join on the way from a dataset, in either direction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hop {
    /// A position in the project's `joins`.
    pub join: usize,
    pub to: DatasetId,
    /// It goes from one row to its many children.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub to_many: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    pub hops: Vec<Hop>,
    /// Another route is just as short, and just as preferred.
    pub tied: bool,
    /// How many of its joins are preferred ones.
    preference: usize,
}

impl Route {
    pub fn to_many(&self) -> bool {
        self.hops.iter().any(|hop| hop.to_many)
    }
}

impl Project {
    /// The shortest route. One that keeps each row single beats any that does not.
    pub fn route(&self, from: &DatasetId, to: &DatasetId) -> Option<&Route> {
        self.routes_up(from).get(to).or_else(|| self.routes(from).get(to))
    }

    /// The first join to many rows on the way. All that lies past it is about the same children.
    pub fn branch(&self, from: &DatasetId, to: &DatasetId) -> Option<&Hop> {
        self.route(from, to)?.hops.iter().find(|hop| hop.to_many)
    }

    /// Whether each row of `from` belongs to at most one row of `to`.
    pub fn belongs_to(&self, from: &DatasetId, to: &DatasetId) -> bool {
        from == to || self.routes_up(from).contains_key(to)
    }

    /// The one of these datasets whose rows belong to all the others.
    pub fn finest_of<'a>(&self, datasets: &[&'a DatasetId]) -> Option<&'a DatasetId> {
        datasets.iter().copied().find(|one| datasets.iter().all(|to| self.belongs_to(one, to)))
    }

    /// A dataset's own time field, else those of the nearest datasets that it belongs to.
    pub fn default_times(&self, dataset: &DatasetId) -> Vec<&FieldId> {
        let times: Vec<_> = (self.routes_up(dataset).iter())
            .filter_map(|(id, route)| Some((route.hops.len(), self[id].time.as_ref()?)))
            .collect();
        let nearest = times.iter().map(|(distance, _)| *distance).min();
        times.into_iter().filter(|(hops, _)| Some(*hops) == nearest).map(|(_, id)| id).collect()
    }

    /// The routes form a tree, so a query joins each dataset at most once.
    pub fn routes(&self, from: &DatasetId) -> &IndexMap<DatasetId, Route> {
        // Two children of one parent say nothing about each other, unless one is a bridge.
        let is_a_link = |id: &DatasetId| {
            *self[id].is_a_link.get_or_init(|| self.is_bridge(id) || self.sole_value(id).is_some())
        };
        self[from].routes.get_or_init(|| {
            self.extended(self.routes_up(from).clone(), |route, to, to_many| {
                !to_many || route.hops.iter().all(|hop| hop.to_many) || is_a_link(to)
            })
        })
    }

    /// Those by many-to-one joins alone. They are few even where one parent has many children.
    pub(crate) fn routes_up(&self, from: &DatasetId) -> &IndexMap<DatasetId, Route> {
        self[from].routes_up.get_or_init(|| {
            let start = IndexMap::from([(from.clone(), Route::default())]);
            self.extended(start, |_, _, to_many| !to_many)
        })
    }

    /// The joins that begin or end at the dataset, in the project's order.
    pub fn joins_at(&self, id: &DatasetId) -> impl Iterator<Item = &Join> + use<'_> {
        self[id].joins.iter().map(|at| &self.joins[*at])
    }

    /// The field of a table that only gives its one parent several values, such as tags.
    pub(crate) fn sole_value(&self, id: &DatasetId) -> Option<&FieldId> {
        let values: Vec<_> =
            self[id].fields.iter().filter(|it| self[*it].role != FieldRole::Id).collect();
        let [only] = values[..] else { return None };
        let joins: Vec<_> = self.joins_at(id).collect();
        let is_a_child = matches!(joins[..], [join] if join.from == *id);
        let is_a_name = self[only].naming.id.eq_ignore_ascii_case("name");
        (is_a_child && self[only].role == FieldRole::Dimension && !is_a_name).then_some(only)
    }

    /// Whether its rows link two rows of one table, as a list of substitutes does.
    pub(crate) fn links_like_to_like(&self, id: &DatasetId) -> bool {
        let ends: Vec<_> =
            self.joins_at(id).filter(|it| it.from == *id).map(|it| self.table_of(&it.to)).collect();
        matches!(ends[..], [one, other] if one == other) && self[id].time.is_none()
    }

    /// The table whose rows these are. A second role may select only some of them.
    pub(crate) fn table_of(&self, id: &DatasetId) -> &str {
        match &self[id].relation {
            Relation::Table(table) => table,
            Relation::Select(select) => self[id].base_table.as_ref().unwrap_or(select),
        }
    }

    /// A table that only links two others.
    fn is_bridge(&self, id: &DatasetId) -> bool {
        let dataset = &self[id];
        self.joins_at(id).filter(|join| join.from == *id).count() > 1
            && dataset.time.is_none()
            && dataset.fields.iter().all(|field| self[field].role != FieldRole::Measure)
            && (dataset.key.len() > 1
                || dataset.fields.iter().all(|field| self[field].role == FieldRole::Id))
    }

    /// Adds the datasets that `allowed` hops reach, nearest first.
    fn extended(
        &self,
        mut routes: IndexMap<DatasetId, Route>,
        allowed: impl Fn(&Route, &DatasetId, bool) -> bool,
    ) -> IndexMap<DatasetId, Route> {
        for distance in 0.. {
            let mut reached: IndexMap<DatasetId, Route> = IndexMap::new();
            for (dataset, route) in routes.iter().filter(|(_, it)| it.hops.len() == distance) {
                for &join in &self[dataset].joins {
                    let Join { from, to, preferred, .. } = &self.joins[join];
                    let (to, to_many) = if from == dataset { (to, false) } else { (from, true) };
                    if !allowed(route, to, to_many) || routes.contains_key(to) {
                        continue;
                    }
                    let preference = route.preference + usize::from(*preferred);
                    match reached.get(to).map(|other| preference.cmp(&other.preference)) {
                        Some(Ordering::Less) => {}
                        Some(Ordering::Equal) => reached[to].tied = true,
                        Some(Ordering::Greater) | None => {
                            let hop = Hop { join, to: to.clone(), to_many };
                            let hops = route.hops.iter().cloned().chain([hop]).collect();
                            reached
                                .insert(to.clone(), Route { hops, tied: route.tied, preference });
                        }
                    }
                }
            }
            routes.extend(reached);
            if routes.values().all(|route| route.hops.len() <= distance) {
                break;
            }
        }
        routes
    }
}
