//! How a rule on one dataset's rows restricts the rows of the others.

use std::collections::HashSet;
use std::sync::Arc;

use askgraph_semantic::project::{DatasetId, Expression, Join, Project, Role};
use indexmap::{IndexMap, IndexSet};

use super::origins::{are_twins, reads_rows_of};

/// What a row must meet to be seen. Its fields stand for columns of that row, even where they
/// are those of another dataset over the same table.
#[derive(Clone, Debug)]
pub enum Permit<'a> {
    Rule(&'a Expression),
    /// It belongs to a permitted row along this join.
    Parent(&'a Join, Arc<Permit<'a>>),
    /// A permitted row belongs to it along this join.
    Child(&'a Join, Arc<Permit<'a>>),
    All(Vec<Permit<'a>>),
    Any(Vec<Permit<'a>>),
}

type Permits<'a> = IndexMap<&'a DatasetId, Permit<'a>>;

#[derive(Default)]
pub struct RowRules<'a> {
    pub permits: Permits<'a>,
    /// They are tied to restricted rows in a way that no rule can follow.
    pub closed: HashSet<&'a DatasetId>,
}

impl<'a> RowRules<'a> {
    pub fn of(project: &'a Project, role: &'a Role) -> Self {
        let mut by_rule: Vec<_> = (role.rows.iter())
            .map(|(id, rule)| with_children(project, Permits::from([(id, Permit::Rule(rule))]), 0))
            .collect();
        let direct = together(&by_rule);
        let mut closed: HashSet<_> = unvouched(project, role).collect();
        // A dataset with a rule of its own takes none from another over the same table.
        let unruled = || project.datasets.keys().filter(|id| !role.rows.contains_key(*id));
        for permits in &mut by_rule {
            let declared = permits.len();
            loop {
                let known = permits.len();
                while let Some((id, permit)) = next_twin(project, unruled(), permits, |child| {
                    let is_declared = permits.get_index_of(child).is_some_and(|at| at < declared);
                    if is_declared { direct.get(child) } else { permits.get(child) }.cloned()
                }) {
                    permits.insert(id, permit);
                }
                if permits.len() == known {
                    break;
                }
                *permits = with_children(project, std::mem::take(permits), known);
            }
            closed.extend(unruled().filter(|id| {
                let escapes =
                    |from: &&DatasetId| reads_rows_of(project, &project[*id], &project[*from]);
                !permits.contains_key(id)
                    && project.kin(id).iter().any(|it| permits.contains_key(it) && escapes(it))
            }));
        }
        for ((ruled, _), permits) in role.rows.iter().zip(&by_rule) {
            let escapes =
                |id: &&DatasetId| !permits.contains_key(id) && !role.rows.contains_key(*id);
            let sharing = sharing_a_dimension(project, ruled).filter(escapes);
            let sharing = sharing.map(|id| (id, Permit::Any(Vec::new()))).collect();
            closed.extend(with_children(project, sharing, 0).into_keys().filter(escapes));
        }
        Self { permits: together(&by_rule), closed }
    }
}

/// A server's catalogue can gain a dataset at any time, over the very rows and columns that a role
/// restricts elsewhere. Such a role reaches only those that it names.
fn unvouched<'a>(project: &'a Project, role: &'a Role) -> impl Iterator<Item = &'a DatasetId> {
    let restricts = !role.rows.is_empty() || !role.columns.is_empty();
    project.datasets.keys().filter(move |id| {
        let has_column_rule = || role.columns.keys().any(|field| project[field].dataset == **id);
        let is_named = || {
            role.rows.contains_key(*id)
                || role.datasets.as_ref().is_some_and(|it| it.contains(*id))
                || role.rows.is_empty() && has_column_rule()
        };
        restricts && project.is_served(id) && !is_named()
    })
}

/// They hold rows about the same things, with no join for a rule to follow.
fn sharing_a_dimension<'a>(
    project: &'a Project,
    dataset: &'a DatasetId,
) -> impl Iterator<Item = &'a DatasetId> {
    let is_shared = move |id| project[dataset].fields.iter().any(|own| project.are_same(own, id));
    let linked = project.fields.iter().filter_map(|(id, it)| Some([id, it.same_as.as_ref()?]));
    linked.flatten().filter(move |id| is_shared(*id)).map(|id| &project[id].dataset)
}

fn together<'a>(by_rule: &[Permits<'a>]) -> Permits<'a> {
    let mut all: IndexMap<_, Vec<_>> = IndexMap::new();
    for (id, permit) in by_rule.iter().flatten() {
        all.entry(*id).or_default().push(permit.clone());
    }
    all.into_iter().map(|(id, permits)| (id, Permit::All(permits))).collect()
}

/// Adds each dataset that reaches one of the permits from position `first` on.
fn with_children<'a>(project: &'a Project, mut permits: Permits<'a>, first: usize) -> Permits<'a> {
    let mut reaching: IndexSet<_> = permits.keys().skip(first).copied().collect();
    let mut at = 0;
    while let Some(parent) = reaching.get_index(at).copied() {
        let children = project.joins_at(parent).filter(|join| join.to == *parent);
        reaching.extend(children.map(|join| &join.from).filter(|id| !permits.contains_key(id)));
        at += 1;
    }
    let found: Vec<_> = (reaching.iter().filter(|id| !permits.contains_key(*id)))
        .filter_map(|id| Some((*id, by_parents(project, &permits, &reaching, &mut vec![*id])?)))
        .collect();
    permits.extend(found);
    permits
}

/// Every way up must end in a permitted row, or a forbidden parent would come back as NULL.
fn by_parents<'a>(
    project: &'a Project,
    ends: &Permits<'a>,
    reaching: &IndexSet<&'a DatasetId>,
    path: &mut Vec<&'a DatasetId>,
) -> Option<Permit<'a>> {
    let dataset = *path.last()?;
    if let Some(permit) = ends.get(dataset) {
        return Some(permit.clone());
    }
    let mut parents = Vec::new();
    for join in project.joins_at(dataset).filter(|join| join.from == *dataset) {
        if reaching.contains(&&join.to) && !path.contains(&&join.to) {
            path.push(&join.to);
            let permit = by_parents(project, ends, reaching, path);
            parents.extend(permit.map(|permit| Permit::Parent(join, Arc::new(permit))));
            path.pop();
        }
    }
    (!parents.is_empty()).then_some(Permit::All(parents))
}

/// A restricted table in another role has the same rows, and those that permitted rows point at:
/// the destinations of one's own flights, or one's own manager.
fn next_twin<'a>(
    project: &'a Project,
    candidates: impl Iterator<Item = &'a DatasetId>,
    permits: &Permits<'a>,
    permit_of_child: impl Fn(&DatasetId) -> Option<Permit<'a>>,
) -> Option<(&'a DatasetId, Permit<'a>)> {
    let twins = candidates.filter(|id| !permits.contains_key(id)).filter_map(|id| {
        let is_twin = |other: &&DatasetId| are_twins(project, &project[id], &project[*other]);
        let twins = project.kin(id).into_iter().filter(is_twin);
        let (_, same_row) =
            permits.get_index(twins.filter_map(|it| permits.get_index_of(&it)).min()?)?;
        let children = (project.joins_at(id).filter(|join| join.to == *id))
            .filter_map(|join| Some(Permit::Child(join, Arc::new(permit_of_child(&join.from)?))));
        Some((id, [same_row.clone()].into_iter().chain(children).collect::<Vec<_>>()))
    });
    // A manager's manager waits until the manager is settled.
    twins.min_by_key(|(_, ways)| ways.len() == 1).map(|(id, ways)| (id, Permit::Any(ways)))
}
