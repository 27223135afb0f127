//! One run's way through a graph: which tasks may start, and where their updates lead.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use crate::branch::Branch;
use crate::graph::{END_INDEX, Edge, Graph, Item, NodeKind, START_INDEX};
use crate::panic::catch_panic;
use crate::path::StepPath;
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

/// A step that failed, or after which the run could not go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The step at fault.
    pub path: StepPath,
    /// What went wrong.
    pub message: String,
}

/// Where a walk stopped.
pub struct Stop<S> {
    /// The state at that place.
    pub state: S,
    /// The latest steps in `state`, with the meaning of [`Task::parents`].
    pub heads: Arc<[StepId]>,
    /// The failure that stopped the walk, if one did.
    pub failure: Option<Failure>,
}

/// The progress of one run. Take tasks until there are none, and report each one's result.
///
/// A failed or unreported task holds back its descendants only. Other branches go on, which keeps
/// the set of steps that run independent of timing.
pub struct Walk<'a, S: State, E, A> {
    graph: &'a Graph<S, E, A>,
    env: &'a E,
    /// Branches that have arrived at a node that has not started.
    arrived: BTreeMap<usize, Vec<Branch<S>>>,
    started: BTreeMap<usize, Visit<S>>,
    ready: VecDeque<Task<'a, S, A>>,
    visits: Vec<u32>,
    retries: HashMap<(usize, usize), u32>,
    /// Keyed by node and fan-out position, so the first is the same on every run.
    failures: BTreeMap<(usize, Option<u32>), Failure>,
}

struct Visit<S: State> {
    branch: Branch<S>,
    updates: Vec<Option<(StepId, S::Update)>>,
    unfinished: usize,
}

impl<'a, S: State, E, A> Walk<'a, S, E, A> {
    /// Begins at the start of `graph`.
    pub fn new(graph: &'a Graph<S, E, A>, env: &'a E, state: S) -> Self {
        let mut walk = Self {
            graph,
            env,
            arrived: BTreeMap::new(),
            started: BTreeMap::new(),
            ready: VecDeque::new(),
            visits: vec![0; graph.nodes.len()],
            retries: HashMap::new(),
            failures: BTreeMap::new(),
        };
        walk.leave(START_INDEX, Branch::new(state));
        walk
    }

    /// The next task whose inputs are complete. More may follow each call of `complete`.
    pub fn next_task(&mut self) -> Option<Task<'a, S, A>> {
        while self.ready.is_empty() {
            let node = self.arrived.keys().copied().find(|&node| self.may_start(node))?;
            let branches = self.arrived.remove(&node)?;
            self.enter(node, branches);
        }
        self.ready.pop_front()
    }

    /// Reports a task's update.
    pub fn complete(&mut self, ticket: Ticket, step: StepId, update: S::Update) {
        let visit = self.started.get_mut(&ticket.node).expect("a ticket belongs to its own walk");
        visit.updates[ticket.path.branch.unwrap_or(0) as usize] = Some((step, update));
        visit.unfinished -= 1;
        if visit.unfinished == 0
            && let Some(Visit { mut branch, updates, .. }) = self.started.remove(&ticket.node)
        {
            match branch.apply(updates.into_iter().flatten().collect()) {
                Ok(()) => self.leave(ticket.node, branch),
                Err(message) => self.strand(ticket.node, branch, message),
            }
        }
    }

    /// Reports that a task failed.
    pub fn fail(&mut self, Ticket { node, path }: Ticket, message: String) {
        self.failures.insert((node, path.branch), Failure { path, message });
    }

    /// The failure of the earliest declared node, and of its earliest item, among those so far.
    pub fn failure(&self) -> Option<&Failure> {
        self.failures.values().next()
    }

    /// The state, at a moment when it holds every update so far and no task is open.
    pub fn settled_state(&self) -> Option<&S> {
        match (self.started.len(), self.arrived.len(), &self.arrived.values().next()?[..]) {
            (0, 1, [branch]) => Some(&branch.state),
            _ => None,
        }
    }

    /// Ends the walk, once [`next_task`](Self::next_task) has nothing more.
    ///
    /// It stops at the failure if there is one, else at the open task `waiting`, else at any open
    /// task, else at the end.
    pub fn stop(mut self, waiting: Option<&Ticket>) -> Stop<S> {
        if self.started.is_empty() {
            let branches = self.arrived.remove(&END_INDEX).expect("no tasks are left to take");
            match Branch::merge(branches) {
                (branch, Ok(())) => self.hold(END_INDEX, branch, 0),
                (branch, Err(message)) => self.strand(END_INDEX, branch, message),
            }
        }
        let failure = self.failures.pop_first();
        let node = failure.as_ref().map(|((node, _), _)| *node).or(waiting.map(|open| open.node));
        let visit = node.and_then(|node| self.started.remove(&node));
        let visit = visit.or_else(|| self.started.into_values().next());
        let Branch { state, heads, .. } = visit.expect("every walk has a branch").branch;
        Stop { state: Arc::unwrap_or_clone(state), heads, failure: failure.map(|(_, first)| first) }
    }

    /// A node waits for every branch that could still come to it, and for no other.
    fn may_start(&self, node: usize) -> bool {
        let mut others = self.started.keys().chain(self.arrived.keys().filter(|&&at| at != node));
        node != END_INDEX && !others.any(|&other| self.graph.leads_to[other][node])
    }

    fn enter(&mut self, index: usize, branches: Vec<Branch<S>>) {
        self.visits[index] += 1;
        let (mut branch, merged) = Branch::merge(branches);
        if let Err(message) = merged {
            return self.strand(index, branch, message);
        }
        if self.started.is_empty() && self.arrived.is_empty() {
            branch.become_trunk();
        }
        let Some(items) = &self.graph.nodes[index].items else {
            self.offer(index, &branch, None, None);
            return self.hold(index, branch, 1);
        };
        match catch_panic(|| items(&branch.state, self.env)) {
            Err(panic) => self.strand(index, branch, format!("listing the items {panic}")),
            Ok(items) if items.is_empty() => self.leave(index, branch),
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
        self.started.insert(node, Visit { branch, updates: vec![None; tasks], unfinished: tasks });
    }

    /// Leaves a branch at `node` for good, where it keeps the joins after it from firing.
    fn strand(&mut self, node: usize, branch: Branch<S>, message: String) {
        self.hold(node, branch, 0);
        self.fail(Ticket { node, path: self.path(node, None) }, message);
    }

    fn leave(&mut self, index: usize, branch: Branch<S>) {
        let node = &self.graph.nodes[index];
        if node.is_fork() {
            for (turn, edge) in node.edges.iter().enumerate() {
                self.arrived.entry(edge.to).or_default().push(branch.fork(turn));
            }
            return;
        }
        match self.choose_edge(index, &branch.state).and_then(|edge| self.follow(index, edge)) {
            Ok(next) => self.arrived.entry(next).or_default().push(branch),
            Err(message) => self.strand(index, branch, message),
        }
    }

    fn choose_edge(&self, index: usize, state: &S) -> Result<Edge, String> {
        let nodes = &self.graph.nodes;
        let Some(router) = &nodes[index].router else { return Ok(nodes[index].edges[0]) };
        let choice = catch_panic(|| router(state, self.env))
            .map_err(|panic| format!("the router {panic}"))?;
        let edge = nodes[index].edges.iter().find(|edge| *nodes[edge.to].name == *choice).copied();
        edge.ok_or_else(|| format!("the router chose `{choice}`, which is not a declared target"))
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
        StepPath { node: self.graph.nodes[node].name.clone(), iteration, branch }
    }
}
