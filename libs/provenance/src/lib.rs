//! Lineage from a project's definitions down to what fills its tables.
//!
//! ```text
//! metric ← field ← column ← the dataset's SQL ← the source's views ← ETL scripts
//! ```
//!
//! Reads no row. Without a [`Warehouse`] it knows no table, so it cannot name one.

mod answer;
mod definitions;
mod footing;
mod habits;
mod warehouse;

use askgraph_lineage::{Direction, Graph, Layer, Node, Trace};
use askgraph_semantic::project::{Project, Sense};
use askgraph_semantic::resolver::{Side, Tracing};

pub use answer::{sentence, table, warnings};
pub use footing::{Footing, Schemas};
pub use habits::Habit;
pub use warehouse::Warehouse;

type MayKnow<'a> = &'a dyn Fn(&Sense) -> bool;

/// `None` where the name fits nothing. What the caller may not know is left out, with whatever
/// lies beyond it.
pub fn trace(
    tracing: &Tracing,
    project: &Project,
    may_know: MayKnow,
    warehouse: Option<&Warehouse>,
) -> Option<Trace> {
    let direction = match tracing.side {
        Side::Upstream => Direction::Upstream,
        Side::Downstream => Direction::Downstream,
        Side::Both => Direction::Both,
    };
    let stored =
        warehouse.zip(tracing.name.as_ref()).map(|(all, name)| all.named(name)).unwrap_or_default();
    let mut start = start(tracing, project, may_know, stored);
    start.first()?;
    let graph = graph(project, may_know, warehouse);
    // A table may go by its dataset's name, and a column by its field's.
    if tracing.is_stored
        && direction == Direction::Downstream
        && start.iter().all(|it| it.layer == Layer::Dataset)
    {
        let beneath =
            graph.edges.iter().filter(|it| it.from.layer == Layer::Table && start.contains(&it.to));
        start = beneath.map(|it| it.from.clone()).chain(start.clone()).collect();
    }
    let mut trace = graph.trace(&start, direction);
    let problems = warehouse.map(|it| it.problems_of(&trace, direction)).unwrap_or_default();
    let truncated = trace.edges.len() > project.limits.rows;
    trace.edges.truncate(project.limits.rows);
    Some(Trace { truncated, ..trace.told(direction, problems) })
}

fn graph(project: &Project, may_know: MayKnow, warehouse: Option<&Warehouse>) -> Graph {
    let mut graph = warehouse.map(|it| it.graph(project)).unwrap_or_default();
    graph.edges.extend(definitions::edges(project, may_know));
    graph
}

/// Upstream, the definition leads to its namesake among the columns anyway. Downstream, it is
/// the column that can be dropped, so both count.
fn start(tracing: &Tracing, project: &Project, may_know: MayKnow, stored: Vec<Node>) -> Vec<Node> {
    let is_downstream = tracing.side == Side::Downstream;
    let rank = |sense: &&Sense| match sense {
        Sense::Dataset(_) if is_downstream => 0,
        Sense::Metric(_) => 1,
        Sense::Dataset(_) => 2,
        Sense::Field(_) | Sense::Filter(_) => 3,
    };
    let known: Vec<_> = tracing.senses.iter().filter(|it| may_know(it)).collect();
    let best = known.iter().map(rank).min();
    let chosen = known.iter().filter(|it| Some(rank(it)) == best || tracing.name.is_none());
    let mut start: Vec<_> = chosen.map(|it| definitions::node(it, project)).collect();
    let is_metric = best == Some(1);
    if start.is_empty() || tracing.is_stored && !is_metric && !stored.is_empty() && !is_downstream {
        return stored;
    } else if is_downstream && (!is_metric || tracing.is_stored) {
        start.splice(0..0, stored);
    }
    start
}
