//! Chooses the edges by which a branch leaves a node.

use crate::change::Exit;
use crate::graph::{Choice, Edge, Graph};
use crate::panic::catch_panic;

pub(crate) enum Way {
    One(Edge),
    /// The positions, among the node's edges, of those taken side by side.
    Several(Vec<usize>),
}

impl<S, E, A> Graph<S, E, A> {
    pub(crate) fn way(&self, index: usize, exit: &Exit, state: &S, env: &E) -> Result<Way, String> {
        let node = &self.nodes[index];
        let position = |chooser: &str, target: &str| {
            let position = node.edges.iter().position(|edge| *self.nodes[edge.to].name == *target);
            position.ok_or_else(|| {
                format!("the {chooser} chose `{target}`, which is not a declared target")
            })
        };
        let router_panic = |panic| format!("the router {panic}");
        let only = match (exit, &node.choice) {
            (Exit::Error, _) => {
                return node.error_edge.map(Way::One).ok_or("the node has no error edge".into());
            }
            (Exit::Jump(target), _) => position("node", target)?,
            (Exit::Onward, Choice::Jump) => return Err("the node named no target".into()),
            (Exit::Onward, Choice::All) if node.edges.len() == 1 => 0,
            (Exit::Onward, Choice::All) => {
                return Ok(Way::Several((0..node.edges.len()).collect()));
            }
            (Exit::Onward, Choice::One(router)) => {
                position("router", &catch_panic(|| router(state, env)).map_err(router_panic)?)?
            }
            (Exit::Onward, Choice::Some(router)) => {
                let targets = catch_panic(|| router(state, env)).map_err(router_panic)?;
                let chosen = targets.iter().map(|target| position("router", target));
                let mut chosen = chosen.collect::<Result<Vec<_>, _>>()?;
                chosen.sort_unstable();
                chosen.dedup();
                if chosen.is_empty() {
                    return Err("the router chose no target".into());
                }
                return Ok(Way::Several(chosen));
            }
        };
        Ok(Way::One(node.edges[only]))
    }
}
