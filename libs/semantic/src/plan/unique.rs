//! What the project declares to be unique, and a plan takes on trust until the source confirms it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::project::{DatasetId, FieldId, Project};
use crate::proposal::Group;
use crate::query::Aggregation;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unique {
    /// A dataset's key, where it is not NULL.
    Key(DatasetId),
    /// A key by which rows are told apart, so that two NULLs are a repeat too.
    Identity(DatasetId),
    /// The `to` side of the join at this position, where that is not the key.
    Target(usize),
}

impl Unique {
    pub fn of_join(project: &Project, at: usize) -> Self {
        let (join, key) = (&project.joins[at], &project[&project.joins[at].to].key);
        let is_key = key.len() == join.on.len() && join.on.iter().all(|(_, to)| key.contains(to));
        if is_key { Self::Key(join.to.clone()) } else { Self::Target(at) }
    }

    pub fn dataset<'a>(&'a self, project: &'a Project) -> &'a DatasetId {
        match self {
            Self::Key(dataset) | Self::Identity(dataset) => dataset,
            Self::Target(join) => &project.joins[*join].to,
        }
    }

    pub fn fields<'a>(&self, project: &'a Project) -> Vec<&'a FieldId> {
        match self {
            Self::Key(dataset) | Self::Identity(dataset) => project[dataset].key.iter().collect(),
            Self::Target(join) => project.joins[*join].on.iter().map(|(_, to)| to).collect(),
        }
    }

    pub fn counts_nulls(&self) -> bool {
        matches!(self, Self::Identity(_))
    }
}

pub(super) fn relied_on(
    queries: &[Aggregation],
    groups: &[Group],
    project: &Project,
) -> Vec<Unique> {
    let mut all = BTreeSet::new();
    for query in queries {
        let to_one = query.joins.iter().filter(|hop| !hop.to_many);
        all.extend(to_one.map(|hop| Unique::of_join(project, hop.join)));
        if query.joins.iter().any(|hop| hop.to_many) {
            all.insert(Unique::Identity(query.dataset.clone()));
        } else if !query.listing {
            // A plain list shows the repeats for what they are.
            all.insert(Unique::Key(query.dataset.clone()));
        }
    }
    for group in groups.iter().filter(|_| queries.iter().any(|query| !query.listing)) {
        if let Group::Dataset(dataset) = group {
            all.insert(Unique::Key(dataset.clone()));
        }
    }
    let is_implied =
        |it: &Unique| matches!(it, Unique::Key(id) if all.contains(&Unique::Identity(id.clone())));
    all.iter().filter(|it| !is_implied(it) && !it.fields(project).is_empty()).cloned().collect()
}
