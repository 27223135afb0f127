//! Declares a workflow: its nodes, its edges and how each node is run.

mod edges;
mod nodes;
mod options;
mod subgraphs;

use std::any::TypeId;
use std::sync::Arc;

use askgraph_graph::{BuildError, GraphBuilder, NodeKind, State};

use self::options::Setting;
use crate::node::{Action, Body};
use crate::policy::Policy;
use crate::workflow::Workflow;

/// Declares a [`Workflow`]. Nodes, edges and options may come in any order; `build` reports the
/// faults.
#[must_use]
pub struct WorkflowBuilder<S: State, E = (), W = ()> {
    graph: Declared<S, E, W>,
    settings: Vec<(String, Setting<S, E>)>,
}

type Declared<S, E, W> = GraphBuilder<S, E, Arc<Action<S, E, W>>>;

impl<S: State, E, W> Workflow<S, E, W> {
    /// Begins a declaration.
    pub fn builder() -> WorkflowBuilder<S, E, W> {
        WorkflowBuilder { graph: GraphBuilder::new(), settings: Vec::new() }
    }
}

impl<S: State, E, W> WorkflowBuilder<S, E, W> {
    /// Checks the graph and returns it, or the first fault found.
    pub fn build(mut self) -> Result<Workflow<S, E, W>, BuildError> {
        for (node, setting) in self.settings {
            let Some((kind, action)) = self.graph.action_mut(&node) else {
                return Err(BuildError::UnknownNode { node });
            };
            let action = Arc::get_mut(action).expect("an action is shared only once it is built");
            let option = setting.name();
            (setting.apply(kind, action)).map_err(|reason| BuildError::InvalidOption {
                node,
                option,
                reason,
            })?;
        }
        let graph = self.graph.build()?;
        for cache in graph.nodes().filter_map(|(node, _)| graph.action(node)?.policy.cache.as_ref())
        {
            cache.graph.get_or_init(|| graph.fingerprint().to_owned());
        }
        Ok(Workflow { graph: Arc::new(graph) })
    }

    fn declare(self, change: impl FnOnce(Declared<S, E, W>) -> Declared<S, E, W>) -> Self {
        Self { graph: change(self.graph), settings: self.settings }
    }

    fn add(self, name: &str, kind: NodeKind, body: Body<S, E, W>) -> Self {
        let action = Arc::new(Action { body, policy: Policy::default(), item_type: None });
        self.declare(|graph| graph.node(name, kind, action))
    }

    fn add_fan_out<I: Send + Sync + 'static>(
        self,
        name: &str,
        kind: NodeKind,
        items: impl Fn(&S, &E) -> Vec<I> + Send + Sync + 'static,
        body: Body<S, E, W>,
    ) -> Self {
        let item_type = Some(TypeId::of::<I>());
        let action = Arc::new(Action { body, policy: Policy::default(), item_type });
        self.declare(|graph| graph.fan_out(name, kind, items, action))
    }
}
