//! What row rules do to a comparison by key, where a row that is not seen may well be there.

use askgraph_semantic::project::{DatasetId, FieldId};

use super::{Permit, Scope};

/// How much of a dataset the caller sees, for the values of a key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sight {
    All,
    /// All the rows of the keys that the caller sees in this dataset, and none of the others.
    KeysOf(DatasetId),
    /// All the rows of some keys, and none of the others.
    SomeKeys,
    /// Perhaps only some of one key's rows.
    SomeRows,
}

impl Scope<'_> {
    /// `key` holds fields of the dataset, or of those that it belongs to.
    pub fn sight(&self, dataset: &DatasetId, key: &[FieldId]) -> Sight {
        let Some(permit) = self.rows.permits.get(dataset) else { return Sight::All };
        let project = self.project;
        let is_in_key =
            |fields: &[FieldId]| !fields.is_empty() && fields.iter().all(|it| key.contains(it));
        let pointed =
            project.joins.iter().filter(|join| join.on.iter().all(|(many, _)| key.contains(many)));
        let identified =
            project.datasets.iter().filter(|(_, it)| is_in_key(&it.key)).map(|(id, _)| id);
        let mut owners = pointed.map(|join| &join.to).chain(identified);
        match owners.find(|owner| follows(permit, dataset, owner)) {
            Some(owner) => Sight::KeysOf(owner.clone()),
            None if names_only(permit, &is_in_key) => Sight::SomeKeys,
            None => Sight::SomeRows,
        }
    }

    /// Whether the caller sees all their rows, or in each those of the same rows of one dataset.
    pub fn sees_alike(&self, datasets: &[&DatasetId]) -> bool {
        let permit = |id: &&DatasetId| self.rows.permits.get(*id);
        let all_follow =
            |owner| datasets.iter().all(|id| permit(id).is_some_and(|it| follows(it, id, owner)));
        datasets.iter().all(|id| permit(id).is_none())
            || self.rows.permits.keys().copied().any(all_follow)
    }

    /// What an answer must say where it read any of these datasets.
    pub fn notices_for<'d>(&self, mut read: impl Iterator<Item = &'d DatasetId>) -> Vec<String> {
        self.rule_notices(read.any(|dataset| self.rows.permits.contains_key(dataset)), false)
    }
}

/// Whether a row is seen exactly if the row of `owner` that it belongs to is.
fn follows(permit: &Permit, dataset: &DatasetId, owner: &DatasetId) -> bool {
    dataset == owner
        || match permit {
            Permit::Parent(join, permit) => follows(permit, &join.to, owner),
            Permit::All(permits) => permits.iter().all(|it| follows(it, dataset, owner)),
            Permit::Rule(_) | Permit::Child(..) | Permit::Any(_) => false,
        }
}

fn names_only(permit: &Permit, is_in_key: &dyn Fn(&[FieldId]) -> bool) -> bool {
    match permit {
        Permit::Rule(rule) => is_in_key(&rule.fields),
        Permit::Parent(_, permit) => names_only(permit, is_in_key),
        Permit::All(permits) => permits.iter().all(|it| names_only(it, is_in_key)),
        Permit::Child(..) | Permit::Any(_) => false,
    }
}
