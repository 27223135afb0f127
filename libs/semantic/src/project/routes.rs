//! How the rows of one dataset reach the others along the declared joins.

use std::cmp::Ordering;
use std::collections::HashMap;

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
        self.routes(from).get(to)
    }

    /// The first join to many rows on the way. All that lies past it is about the same children.
    pub fn branch(&self, from: &DatasetId, to: &DatasetId) -> Option<&Hop> {
        self.route(from, to)?.hops.iter().find(|hop| hop.to_many)
    }

    /// Whether each row of `from` belongs to at most one row of `to`.
    pub fn belongs_to(&self, from: &DatasetId, to: &DatasetId) -> bool {
        from == to || self.route(from, to).is_some_and(|route| !route.to_many())
    }

    /// The one of these datasets whose rows belong to all the others.
    pub fn finest_of<'a>(&self, datasets: &[&'a DatasetId]) -> Option<&'a DatasetId> {
        datasets.iter().copied().find(|one| datasets.iter().all(|to| self.belongs_to(one, to)))
    }

    /// A dataset's own time field, else those of the nearest datasets that it belongs to.
    pub fn default_times(&self, dataset: &DatasetId) -> Vec<&FieldId> {
        let times: Vec<_> = (self.routes(dataset).iter())
            .filter(|(_, route)| !route.to_many())
            .filter_map(|(id, route)| Some((route.hops.len(), self[id].time.as_ref()?)))
            .collect();
        let nearest = times.iter().map(|(distance, _)| *distance).min();
        times.into_iter().filter(|(hops, _)| Some(*hops) == nearest).map(|(_, id)| id).collect()
    }

    /// The routes form a tree, so a query joins each dataset at most once.
    pub fn routes(&self, from: &DatasetId) -> &IndexMap<DatasetId, Route> {
        self[from].routes.get_or_init(|| {
            let mut hops: HashMap<&DatasetId, Vec<Hop>> = HashMap::new();
            for (join, declared) in self.joins.iter().enumerate() {
                let (many, one) = (&declared.from, &declared.to);
                hops.entry(many).or_default().push(Hop { join, to: one.clone(), to_many: false });
                hops.entry(one).or_default().push(Hop { join, to: many.clone(), to_many: true });
            }
            let mut routes = IndexMap::from([(from.clone(), Route::default())]);
            extend(&mut routes, &hops, &self.joins, |_, hop| !hop.to_many);
            // Two children of one parent say nothing about each other, unless one is a bridge.
            extend(&mut routes, &hops, &self.joins, |route, hop| {
                !hop.to_many
                    || route.hops.iter().all(|hop| hop.to_many)
                    || self.is_bridge(&hop.to)
                    || self.sole_value(&hop.to).is_some()
            });
            routes
        })
    }

    /// The field of a table that only gives its one parent several values, such as tags.
    pub(crate) fn sole_value(&self, id: &DatasetId) -> Option<&FieldId> {
        let values: Vec<_> =
            self[id].fields.iter().filter(|it| self[*it].role != FieldRole::Id).collect();
        let [only] = values[..] else { return None };
        let joins: Vec<_> = self.joins.iter().filter(|it| it.from == *id || it.to == *id).collect();
        let is_a_child = matches!(joins[..], [join] if join.from == *id);
        let is_a_name = self[only].naming.id.eq_ignore_ascii_case("name");
        (is_a_child && self[only].role == FieldRole::Dimension && !is_a_name).then_some(only)
    }

    /// Whether its rows link two rows of one table, as a list of substitutes does.
    pub(crate) fn links_like_to_like(&self, id: &DatasetId) -> bool {
        let ends: Vec<_> =
            self.joins.iter().filter(|it| it.from == *id).map(|it| self.table_of(&it.to)).collect();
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
        self.joins.iter().filter(|join| join.from == *id).count() > 1
            && dataset.time.is_none()
            && dataset.fields.iter().all(|field| self[field].role != FieldRole::Measure)
            && (dataset.key.len() > 1
                || dataset.fields.iter().all(|field| self[field].role == FieldRole::Id))
    }
}

/// Adds the datasets that `allowed` hops reach, nearest first.
fn extend(
    routes: &mut IndexMap<DatasetId, Route>,
    hops: &HashMap<&DatasetId, Vec<Hop>>,
    joins: &[Join],
    allowed: impl Fn(&Route, &Hop) -> bool,
) {
    for distance in 0.. {
        let mut reached: IndexMap<DatasetId, Route> = IndexMap::new();
        for (dataset, route) in routes.iter().filter(|(_, route)| route.hops.len() == distance) {
            let onward = hops.get(dataset).into_iter().flatten();
            for hop in onward.filter(|hop| !routes.contains_key(&hop.to) && allowed(route, hop)) {
                let preference = route.preference + usize::from(joins[hop.join].preferred);
                match reached.get(&hop.to).map(|other| preference.cmp(&other.preference)) {
                    Some(Ordering::Less) => {}
                    Some(Ordering::Equal) => reached[&hop.to].tied = true,
                    Some(Ordering::Greater) | None => {
                        let hops = [&route.hops[..], std::slice::from_ref(hop)].concat();
                        reached
                            .insert(hop.to.clone(), Route { hops, tied: route.tied, preference });
                    }
                }
            }
        }
        routes.extend(reached);
        if routes.values().all(|route| route.hops.len() <= distance) {
            break;
        }
    }
}
