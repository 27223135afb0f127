//! A rule on a column passes on to every field that is the same or is computed from it, in any dataset.

use std::collections::HashMap;

use askgraph_semantic::project::{ColumnRule, FieldId, Project};

use super::origins::{is_computed_from, share_a_table};

/// Where a field has both rules, it is hidden.
pub fn spread<'a>(
    project: &'a Project,
    rules: impl Iterator<Item = (&'a FieldId, &'a ColumnRule)>,
) -> HashMap<&'a FieldId, ColumnRule> {
    let mut spread = HashMap::new();
    let with_its_like = |(ruled, rule): (&'a FieldId, _)| {
        project
            .fields
            .keys()
            .filter(move |it| project.are_same(it, ruled))
            .map(move |it| (it, rule))
    };
    for (ruled, rule) in rules.flat_map(with_its_like) {
        let own = &project[&project[ruled].dataset];
        let related = project.datasets.values().filter(|other| share_a_table(project, own, other));
        let fields = related.flat_map(|dataset| &dataset.fields);
        for field in fields.filter(|field| is_computed_from(project, field, ruled)) {
            let strictest = spread.entry(field).or_insert(*rule);
            if *rule == ColumnRule::Hide {
                *strictest = ColumnRule::Hide;
            }
        }
    }
    spread
}
