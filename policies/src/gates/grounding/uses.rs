//! What a binding is made of.

use askgraph_semantic::project::{Function, Sense};
use askgraph_semantic::proposal::{Binding, Bound, Condition, Filter, Group, Measure, Test};

/// The names of the project that it uses.
pub fn senses(binding: &Binding) -> Vec<Sense> {
    let of_filter = |filter: &Filter| match &filter.condition {
        Condition::Field(field, _) => Some(Sense::Field(field.clone())),
        Condition::Named(id) => Some(Sense::Filter(id.clone())),
        Condition::Related(id) => Some(Sense::Dataset(id.clone())),
        Condition::Counted(id) => Some(Sense::Metric(id.clone())),
        Condition::Any(_) => None,
    };
    let own = match binding {
        Binding::TimeField(field) => Some(Sense::Field(field.clone())),
        Binding::Rows(id) | Binding::Without(id) => Some(Sense::Dataset(id.clone())),
        _ => measure(binding).map(of_measure),
    };
    let groups = groups(binding).into_iter().filter_map(of_group);
    own.into_iter()
        .chain(groups)
        .chain(filters(binding).into_iter().filter_map(of_filter))
        .collect()
}

/// Whether it says nothing but a name.
pub fn is_plain_name(binding: &Binding) -> bool {
    matches!(binding, Binding::Measure(Measure::Metric(_) | Measure::Own(_)) | Binding::Group(_))
}

pub fn of_measure(measure: &Measure) -> Sense {
    match measure {
        Measure::Metric(id) => Sense::Metric(id.clone()),
        Measure::Aggregate(_, field) | Measure::Own(field) => Sense::Field(field.clone()),
        Measure::Count(dataset) => Sense::Dataset(dataset.clone()),
    }
}

pub fn of_group(group: &Group) -> Option<Sense> {
    match group {
        Group::Field(field) => Some(Sense::Field(field.clone())),
        Group::Dataset(dataset) => Some(Sense::Dataset(dataset.clone())),
        Group::Time(_) => None,
    }
}

pub fn measure(binding: &Binding) -> Option<&Measure> {
    match binding {
        Binding::Measure(measure) => Some(measure),
        Binding::Threshold(threshold) => Some(&threshold.measure),
        Binding::Ranking(ranking) => Some(&ranking.measure),
        _ => None,
    }
}

fn groups(binding: &Binding) -> Vec<&Group> {
    match binding {
        Binding::Group(group) => vec![group],
        Binding::Order(order) => vec![&order.group],
        _ => Vec::new(),
    }
}

/// Its filters, with each alternative among them.
pub fn filters(binding: &Binding) -> Vec<&Filter> {
    let mut filters = match binding {
        Binding::Filter(filter) => vec![filter],
        Binding::Share(share) => share.part.iter().collect(),
        _ => Vec::new(),
    };
    let mut at = 0;
    while let Some(filter) = filters.get(at) {
        if let Condition::Any(alternatives) = &filter.condition {
            filters.extend(alternatives);
        }
        at += 1;
    }
    filters
}

pub fn tests(binding: &Binding) -> impl Iterator<Item = &Test> {
    filters(binding).into_iter().filter_map(|filter| match &filter.condition {
        Condition::Field(_, test) => Some(test),
        _ => None,
    })
}

pub fn bounds(binding: &Binding) -> Vec<Bound> {
    let of_tests = tests(binding).filter_map(|test| match test {
        Test::Number(bound) => Some(*bound),
        _ => None,
    });
    match binding {
        Binding::Threshold(threshold) => vec![threshold.bound],
        _ => of_tests.collect(),
    }
}

pub fn ends(bound: Bound) -> Vec<f64> {
    match bound {
        Bound::Compare(_, limit) => vec![limit],
        Bound::Between(low, high) => vec![low, high],
    }
}

pub fn function(binding: &Binding) -> Option<Function> {
    match (binding, measure(binding)) {
        (Binding::Across(function), _) | (_, Some(Measure::Aggregate(function, _))) => {
            Some(*function)
        }
        (_, Some(Measure::Count(_))) => Some(Function::Count),
        _ => None,
    }
}
