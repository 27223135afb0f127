//! What the project file says depends on what. No table or column is named here.

use std::collections::BTreeSet;

use askgraph_lineage::{Edge, Kind, Layer, Node};
use askgraph_semantic::project::{FieldId, Formula, MetricId, Project, Sense, Term};

use crate::MayKnow;

pub fn node(sense: &Sense, project: &Project) -> Node {
    match sense {
        Sense::Metric(id) => Node::new(Layer::Metric, id.as_str(), None),
        Sense::Filter(id) => Node::new(Layer::Filter, id.as_str(), None),
        Sense::Dataset(id) => Node::new(Layer::Dataset, id.as_str(), None),
        Sense::Field(id) => {
            Node::new(Layer::Dataset, project[id].dataset.as_str(), Some(&project[id].naming.id))
        }
    }
}

struct Definitions<'a> {
    project: &'a Project,
    may_know: MayKnow<'a>,
    edges: Vec<Edge>,
}

pub fn edges(project: &Project, may_know: MayKnow) -> Vec<Edge> {
    let mut all = Definitions { project, may_know, edges: Vec::new() };
    project
        .metrics
        .keys()
        .filter(|id| may_know(&Sense::Metric((*id).clone())))
        .for_each(|id| all.metric(id));
    for (id, filter) in &project.filters {
        let sense = Sense::Filter(id.clone());
        if may_know(&sense) {
            all.uses(
                &node(&sense, project),
                fields(&filter.condition.fields),
                Kind::Filter,
                &filter.condition,
            );
        }
    }
    for (id, dataset) in &project.datasets {
        let sense = Sense::Dataset(id.clone());
        if let Some(condition) = dataset.condition.as_ref().filter(|_| may_know(&sense)) {
            all.uses(&node(&sense, project), fields(&condition.fields), Kind::Filter, condition);
        }
        all.uses(&node(&sense, project), fields(&dataset.key), Kind::Read, &"");
    }
    for join in &project.joins {
        let keys = fields(join.on.iter().flat_map(|(from, to)| [from, to]));
        if keys.iter().all(may_know) {
            let on: Vec<_> = join.on.iter().map(|(from, to)| format!("{from} = {to}")).collect();
            let name = format!("{} → {}", join.from, join.to);
            all.uses(&Node::new(Layer::Join, &name, None), keys, Kind::Join, &on.join(" AND "));
        }
    }
    all.edges
}

/// Who sees which rows is the owner's business alone.
pub fn row_rules(project: &Project) -> Vec<Edge> {
    let mut all = Definitions { project, may_know: &|_| true, edges: Vec::new() };
    for (name, role) in &project.roles {
        for rule in role.rows.values() {
            all.uses(&Node::new(Layer::Role, name, None), fields(&rule.fields), Kind::Filter, rule);
        }
    }
    all.edges
}

fn fields<'a>(ids: impl IntoIterator<Item = &'a FieldId>) -> Vec<Sense> {
    let distinct: BTreeSet<_> = ids.into_iter().collect();
    distinct.into_iter().cloned().map(Sense::Field).collect()
}

impl Definitions<'_> {
    fn metric(&mut self, id: &MetricId) {
        let (project, metric) = (self.project, &self.project[id]);
        let to = node(&Sense::Metric(id.clone()), project);
        let (mut inner, mut times) = (Vec::new(), Vec::new());
        let mut aggregated = fields(metric.aggregates.iter().flat_map(|it| &it.argument.fields));
        for term in metric.formula.terms() {
            match term {
                Term::Metric(id) => inner.push(Sense::Metric(id.clone())),
                Term::Aggregate(at) => {
                    let aggregate = &metric.aggregates[*at];
                    times.extend(project.default_times(&aggregate.dataset));
                    aggregated.extend(
                        aggregate
                            .argument
                            .fields
                            .is_empty()
                            .then(|| Sense::Dataset(aggregate.dataset.clone())),
                    );
                }
            }
        }
        let definition = if inner.iter().all(self.may_know) { &metric.definition } else { "" };
        let is_alias = matches!(metric.formula, Formula::Term(_));
        self.uses(&to, inner, if is_alias { Kind::Direct } else { Kind::Computed }, &definition);
        self.uses(&to, aggregated, Kind::Aggregated, &definition);
        if let Some(condition) = &metric.condition {
            self.uses(&to, fields(&condition.fields), Kind::Filter, condition);
        }
        let times = metric.time.as_ref().map_or(times, |own| vec![own]);
        self.uses(&to, fields(times), Kind::Read, &"");
    }

    /// The SQL is shown only to a caller who may know all that it names.
    fn uses(&mut self, to: &Node, inputs: Vec<Sense>, kind: Kind, sql: &dyn ToString) {
        let sql =
            Some(sql.to_string()).filter(|it| !it.is_empty() && inputs.iter().all(self.may_know));
        let (first, mut datasets) = (self.edges.len(), BTreeSet::new());
        for input in inputs.iter().filter(|it| (self.may_know)(it)) {
            let mut edge = Edge::new(node(input, self.project), to.clone(), kind);
            let shown = match kind {
                Kind::Filter => &mut edge.filters,
                Kind::Join => &mut edge.joins,
                _ => &mut edge.expressions,
            };
            shown.extend(sql.as_deref().map(Into::into));
            if let Sense::Field(id) = input {
                datasets.insert(Node::new(Layer::Dataset, self.project[id].dataset.as_str(), None));
            }
            if !self.edges[first..].contains(&edge) {
                self.edges.push(edge);
            }
        }
        // Whatever changes a dataset's rows changes all that reads its fields.
        for dataset in datasets.into_iter().filter(|it| it != to) {
            let edge = Edge::new(dataset, to.clone(), Kind::Read);
            if !self.edges.iter().rev().take_while(|it| it.to == *to).any(|it| *it == edge) {
                self.edges.push(edge);
            }
        }
    }
}
