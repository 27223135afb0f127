//! Every name in the ledger is one of the project's, used in a role that it has.

use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Project};
use askgraph_semantic::proposal::{Binding, Condition, Filter, Group, Measure, Order, Proposal};
use askgraph_semantic::say;

use super::{Case, Problem};

pub fn check(case: &Case) -> Vec<Problem> {
    let unknown =
        case.proposal.ledger.iter().filter(|it| !is_known(&it.binding, case.describer.project));
    unknown
        .map(|entry| {
            let words = entry.words.clone();
            let message = say!(
                case.describer.language,
                "“{words}” was bound to something that the project does not define.",
                "“{words}”对应的内容在项目里没有定义。"
            );
            (words, message)
        })
        .collect()
}

/// Whether the project defines all that a proposal names, as it may not after an edit.
pub fn fits_project(proposal: &Proposal, project: &Project) -> bool {
    proposal.ledger.iter().all(|entry| is_known(&entry.binding, project))
}

fn is_known(binding: &Binding, project: &Project) -> bool {
    let has_dataset = |id: &DatasetId| project.datasets.contains_key(id);
    let role = |id: &FieldId| project.fields.get(id).map(|field| field.role);
    let has_measure = |measure: &Measure| match measure {
        Measure::Metric(id) => project.metrics.contains_key(id),
        Measure::Aggregate(_, id) | Measure::Own(id) => role(id).is_some(),
        Measure::Count(id) => has_dataset(id),
    };
    let has_group = |group: &Group| match group {
        Group::Field(id) => role(id).is_some(),
        Group::Dataset(id) => has_dataset(id),
        Group::Time(_) => true,
    };
    let has_filter = |filter: &Filter| knows(filter, project);
    match binding {
        Binding::Measure(measure) => has_measure(measure),
        Binding::Group(group) | Binding::Order(Order { group, .. }) => has_group(group),
        Binding::Filter(filter) => has_filter(filter),
        Binding::Share(share) => {
            share.part.iter().all(has_filter) && share.within.iter().all(has_group)
        }
        Binding::TimeField(id) => role(id) == Some(FieldRole::Time),
        Binding::Threshold(threshold) => has_measure(&threshold.measure),
        Binding::Ranking(ranking) => {
            has_measure(&ranking.measure) && ranking.within.iter().all(has_group)
        }
        Binding::Subject(id) | Binding::Rows(id) | Binding::Without(id) => has_dataset(id),
        Binding::Period(_)
        | Binding::AllTime
        | Binding::Baseline(_)
        | Binding::RunningTotal
        | Binding::Why(_)
        | Binding::View(_)
        | Binding::Across(_) => true,
    }
}

fn knows(filter: &Filter, project: &Project) -> bool {
    match &filter.condition {
        Condition::Field(id, _) => project.fields.contains_key(id),
        Condition::Named(id) => project.filters.contains_key(id),
        Condition::Related(id) => project.datasets.contains_key(id),
        Condition::Counted(id) => project.metrics.contains_key(id),
        Condition::Any(filters) => {
            !filters.is_empty() && filters.iter().all(|it| knows(it, project))
        }
    }
}
