//! Puts a dataset's own field in place of a shared dimension that no join leads to.

use crate::project::{DatasetId, FieldId, Project};
use crate::proposal::{Condition, Filter, Group};

pub fn group(group: &Group, dataset: &DatasetId, project: &Project) -> Group {
    match group {
        Group::Field(id) => Group::Field(field(id, dataset, project)),
        other => other.clone(),
    }
}

pub fn filter(filter: &Filter, dataset: &DatasetId, project: &Project) -> Filter {
    let condition = match &filter.condition {
        Condition::Field(id, test) => Condition::Field(field(id, dataset, project), test.clone()),
        Condition::Any(all) => {
            Condition::Any(all.iter().map(|it| self::filter(it, dataset, project)).collect())
        }
        other => other.clone(),
    };
    Filter { condition, negated: filter.negated }
}

fn field(id: &FieldId, dataset: &DatasetId, project: &Project) -> FieldId {
    project.stand_in(dataset, id).unwrap_or(id).clone()
}
