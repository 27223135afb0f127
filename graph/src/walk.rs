//! One run's way through a graph: which tasks may start, and where their updates lead.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::branch::{Branch, Branches};
use crate::change::{Changes, Exit, Output};
use crate::fault::{Failure, Fault};
use crate::graph::{END_INDEX, Edge, Graph, Item, NodeKind, START_INDEX};
use crate::panic::catch_panic;
use crate::path::StepPath;
use crate::routing::Way;
use crate::state::State;

/// The caller's number for a finished step. It must be unique within the run.
pub type StepId = u64;

/// A step that may start now.
pub struct Task<'a, S, A> {
    /// What to hand back with the result.
    pub ticket: Ticket,
    /// The node's kind.
    pub kind: NodeKind,
    /// The node's action.
    pub action: &'a A,
    /// The state with the updates of this step's ancestors and no others. Drop it before calling
    /// [`Walk::complete`], or the state has to be copied.
    pub state: Arc<S>,
    /// The task's item, in a fan-out.
    pub item: Option<Item>,
    /// The steps directly before this one, in merge order. Visiting parents depth first, each step
    /// once and after its own parents, gives the order of all the updates in `state`.
    pub parents: Arc<[StepId]>,
}

impl<'a, S, A> Task<'a, S, A> {
    /// The same task with another action, such as one that outlives the graph's borrow.
    pub fn with_action<'b, B>(self, action: impl FnOnce(&'a A) -> &'b B) -> Task<'b, S, B> {
        let Self { ticket, kind, state, item, parents, .. } = self;
        Task { ticket, kind, action: action(self.action), state, item, parents }
    }
}

/// The right to report one task's result.
#[derive(Debug)]
pub struct Ticket {
    node: usize,
    path: StepPath,
}

impl Ticket {
    /// The step that the ticket is for.
    pub fn path(&self) -> &StepPath {
        &self.path
    }
}

/// Places a walk inside a step of another walk.
pub struct Nesting {
    /// The step of the subgraph node.
    pub within: Arc<StepPath>,
    /// The parent of the walk's first steps.
    pub root: StepId,
    /// Whether [`Stop::changes`] is wanted, so that the outer walk can make them too.
    pub collects: bool,
}

/// Where a walk stopped.
pub struct Stop<S: State> {
    /// The state at that place.
    pub state: S,
    /// The latest steps in `state`, with the meaning of [`Task::parents`].
    pub heads: Arc<[StepId]>,
    /// The failure that stopped the walk, if one did.
    pub failure: Option<Failure>,
    /// Every change in `state`, in merge order, if the walk [collects](Nesting::collects) them.
    pub changes: Changes<S::Update>,
}

/// The progress of one run. Take tasks until there are none, and report each one's result.
///
/// A failed or unreported task holds back its descendants only. Other branches go on, which keeps
/// the set of steps that run independent of timing.
pub struct Walk<'a, S: State, E, A> {
    graph: &'a Graph<S, E, A>,
    env: &'a E,
    within: Option<Arc<StepPath>>,
    collects: bool,
    /// Branches that have arrived at a node that has not started.
    arrived: BTreeMap<usize, Branches<S>>,
    started: BTreeMap<usize, Visit<S>>,
    ready: VecDeque<Task<'a, S, A>>,
    visits: Vec<u32>,
    retries: HashMap<(usize, usize), u32>,
    /// Keyed by node and fan-out position, so the first is the same on every run.
    failures: BTreeMap<(usize, Option<u32>), Failure>,
}

type Numbered<S> = (StepId, Output<<S as State>::Update>);

struct Visit<S: State> {
    branch: Branch<S>,
    outputs: SmallVec<[Option<Numbered<S>>; 1]>,
    unfinished: usize,
}

impl<'a, S: State, E, A> Walk<'a, S, E, A> {
    /// Begins at the start of `graph`.
    pub fn new(graph: &'a Graph<S, E, A>, env: &'a E, state: S) -> Self {
        Self::nested(graph, env, state, None)
    }

    /// Begins at the start of `graph`, inside a step of another walk if `nesting` is given.
    pub fn nested(
        graph: &'a Graph<S, E, A>,
        env: &'a E,
        state: S,
        nesting: Option<Nesting>,
    ) -> Self {
        let trunk = Branch::new(state, nesting.iter().map(|nesting| nesting.root).collect());
        let mut walk = Self {
            graph,
            env,
            collects: nesting.as_ref().is_some_and(|nesting| nesting.collects),
            within: nesting.map(|nesting| nesting.within),
            arrived: BTreeMap::new(),
            started: BTreeMap::new(),
            ready: VecDeque::new(),
            visits: vec![0; graph.nodes.len()],
            retries: HashMap::new(),
            failures: BTreeMap::new(),
        };
        // A branch that has left a fork keeps its changes, which is just what collecting needs.
        walk.leave(START_INDEX, if walk.collects { trunk.fork(0) } else { trunk }, &Exit::Onward);
        walk
    }

    /// The next task whose inputs are complete. More may follow each call of `complete`.
    pub fn next_task(&mut self) -> Option<Task<'a, S, A>> {
        while self.ready.is_empty() {
            let node = self.next_node()?;
            let mut branches = self.arrived.remove(&node)?;
            if self.graph.nodes[node].is_deferred {
                branches.extend(self.arrived.remove(&END_INDEX).into_iter().flatten());
            }
            self.enter(node, branches);
        }
        self.ready.pop_front()
    }

    /// Reports a task's result: an update, or a whole [`Output`].
    pub fn complete(&mut self, ticket: Ticket, step: StepId, output: impl Into<Output<S::Update>>) {
        let visit = self.started.get_mut(&ticket.node).expect("a ticket belongs to its own walk");
        visit.outputs[ticket.path.branch.unwrap_or(0) as usize] = Some((step, output.into()));
        visit.unfinished -= 1;
        if visit.unfinished > 0 {
            return;
        }
        let Some(Visit { mut branch, outputs, .. }) = self.started.remove(&ticket.node) else {
            return;
        };
        let heads: SmallVec<[_; 1]> = outputs.iter().flatten().map(|(step, _)| *step).collect();
        let mut exit = Exit::Onward;
        for (step, output) in outputs.into_iter().flatten() {
            if let Err(message) = branch.apply(step, output.changes) {
                return self.strand(ticket.node, branch, message);
            }
            if exit == Exit::Onward {
                exit = output.exit;
            }
        }
        branch.heads = heads[..].into();
        self.leave(ticket.node, branch, &exit);
    }

    /// Reports that a task failed. The step at fault is the task's own, or one inside it.
    pub fn fail(&mut self, ticket: Ticket, failure: Failure) {
        self.failures.insert((ticket.node, ticket.path.branch), failure);
    }

    /// The state, at a moment when it holds every update so far and no task is open.
    pub fn settled_state(&self) -> Option<&S> {
        match (self.started.len(), self.arrived.len(), &self.arrived.values().next()?[..]) {
            (0, 1, [branch]) => Some(&branch.state),
            _ => None,
        }
    }

    /// Ends the walk.
    ///
    /// It stops at the failure of the earliest declared node if there is one, else at the open
    /// task `waiting`, else at any open task, else at the end.
    pub fn stop(mut self, waiting: Option<&Ticket>) -> Stop<S> {
        if self.started.is_empty()
            && let Some((node, branches)) = self.arrived.pop_last()
        {
            match Branch::merge(branches) {
                (branch, Ok(())) => self.hold(node, branch, 0),
                (branch, Err(message)) => self.strand(node, branch, message),
            }
        }
        let failure = self.failures.pop_first();
        let node = failure.as_ref().map(|((node, _), _)| *node).or(waiting.map(|open| open.node));
        let visit = node.and_then(|node| self.started.remove(&node));
        let visit = visit.or_else(|| self.started.into_values().next());
        let branch = visit.expect("every walk has a branch").branch;
        Stop {
            changes: if self.collects { branch.unshared_changes() } else { Changes::new() },
            state: Arc::unwrap_or_clone(branch.state),
            heads: branch.heads,
            failure: failure.map(|(_, first)| first),
        }
    }

    fn next_node(&self) -> Option<usize> {
        let find = |is_deferred| {
            let mut waiting = self.arrived.keys().copied();
            waiting
                .find(|&at| self.graph.nodes[at].is_deferred == is_deferred && self.may_start(at))
        };
        find(false).or_else(|| find(true).filter(|_| self.started.is_empty()))
    }

    /// A node waits for every branch that could still come to it, and for no other.
    fn may_start(&self, node: usize) -> bool {
        let mut others = self.started.keys().chain(self.arrived.keys().filter(|&&at| at != node));
        node != END_INDEX && !others.any(|&other| self.graph.leads_to[other][node])
    }

    fn enter(&mut self, index: usize, branches: Branches<S>) {
        self.visits[index] += 1;
        let (mut branch, merged) = Branch::merge(branches);
        if let Err(message) = merged {
            return self.strand(index, branch, message);
        }
        if self.started.is_empty() && self.arrived.is_empty() && !self.collects {
            branch.become_trunk();
        }
        let Some(items) = &self.graph.nodes[index].items else {
            self.offer(index, &branch, None, None);
            return self.hold(index, branch, 1);
        };
        match catch_panic(|| items(&branch.state, self.env)) {
            Err(panic) => self.strand(index, branch, format!("listing the items {panic}")),
            Ok(items) if items.is_empty() => self.leave(index, branch, &Exit::Onward),
            Ok(items) => {
                let count = items.len();
                for (position, item) in (0..).zip(items) {
                    self.offer(index, &branch, Some(position), Some(item));
                }
                self.hold(index, branch, count);
            }
        }
    }

    fn offer(&mut self, node: usize, from: &Branch<S>, position: Option<u32>, item: Option<Item>) {
        let declared = &self.graph.nodes[node];
        self.ready.push_back(Task {
            ticket: Ticket { node, path: self.path(node, position) },
            kind: declared.kind,
            action: declared.action.as_ref().expect("the start and the end are never entered"),
            state: from.state.clone(),
            item,
            parents: from.heads.clone(),
        });
    }

    fn hold(&mut self, node: usize, branch: Branch<S>, tasks: usize) {
        let outputs = smallvec![None; tasks];
        self.started.insert(node, Visit { branch, outputs, unfinished: tasks });
    }

    /// Leaves a branch at `node` for good, where it keeps the joins after it from firing.
    fn strand(&mut self, node: usize, branch: Branch<S>, message: String) {
        self.hold(node, branch, 0);
        let fault = Fault::new(Fault::GRAPH, message);
        self.failures.insert((node, None), Failure { path: self.path(node, None), fault });
    }

    fn leave(&mut self, index: usize, branch: Branch<S>, exit: &Exit) {
        let next = match self.graph.way(index, exit, &branch.state, self.env) {
            Ok(Way::Several(turns)) => {
                for turn in turns {
                    let next = self.graph.nodes[index].edges[turn].to;
                    self.arrived.entry(next).or_default().push(branch.fork(turn));
                }
                return;
            }
            Ok(Way::One(edge)) => self.follow(index, edge),
            Err(message) => Err(message),
        };
        match next {
            Ok(next) => self.arrived.entry(next).or_default().push(branch),
            Err(message) => self.strand(index, branch, message),
        }
    }

    fn follow(&mut self, from: usize, edge: Edge) -> Result<usize, String> {
        let Some(bound) = edge.bound else { return Ok(edge.to) };
        let taken = self.retries.entry((from, edge.to)).or_default();
        if *taken < bound.max {
            *taken += 1;
            return Ok(edge.to);
        }
        bound.fallback.ok_or_else(|| {
            let target = &self.graph.nodes[edge.to].name;
            format!("the retry edge to `{target}` has used up its bound of {}", bound.max)
        })
    }

    fn path(&self, node: usize, branch: Option<u32>) -> StepPath {
        let iteration = self.visits[node].saturating_sub(1);
        let node = self.graph.nodes[node].name.clone();
        StepPath { within: self.within.clone(), node, iteration, branch }
    }
}
