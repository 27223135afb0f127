//! A rule on a column passes on to every field that is the same or is computed from it, in any dataset.

use std::collections::HashMap;

use askgraph_semantic::project::{ColumnRule, FieldId, Project};

use super::origins::is_computed_from;

/// Where a field has both rules, it is hidden.
pub fn spread<'a>(
    project: &'a Project,
    rules: impl Iterator<Item = (&'a FieldId, &'a ColumnRule)>,
) -> HashMap<&'a FieldId, ColumnRule> {
    let mut spread = HashMap::new();
    let linked = project.fields.iter().filter_map(|(id, it)| Some([id, it.same_as.as_ref()?]));
    let linked: Vec<_> = linked.flatten().collect();
    let with_its_like = |(ruled, rule): (&'a FieldId, _)| {
        let alike = linked.iter().copied().filter(move |it| project.are_same(it, ruled));
        alike.chain([ruled]).map(move |it| (it, rule))
    };
    for (ruled, rule) in rules.flat_map(with_its_like) {
        let related = project.kin(&project[ruled].dataset);
        let fields = related.into_iter().flat_map(|dataset| &project[dataset].fields);
        for field in fields.filter(|field| is_computed_from(project, field, ruled)) {
            let strictest = spread.entry(field).or_insert(*rule);
            if *rule == ColumnRule::Hide {
                *strictest = ColumnRule::Hide;
            }
        }
    }
    spread
}
