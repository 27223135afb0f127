//! Walks a workflow inside one step of another, hiding the type of its state.

use std::sync::Arc;

use askgraph_graph::{
    Changes, Exit, Fault, Item, Nesting, Output, Shape, State, StepId, StepPath, Stop, Walk,
};
use futures_util::future::BoxFuture;

use crate::entry::{Head, Saved};
use crate::error::RuntimeError;
use crate::executor::{Executor, Halted};
use crate::inspect::StateReader;
use crate::json::Json;
use crate::node::{Input, guarded};
use crate::replay::Replayer;
use crate::restore::Check;
use crate::run::Run;
use crate::task::Report;
use crate::workflow::{NodeWalk, Workflow};

pub(crate) type Reporting<'a, S> = BoxFuture<'a, Result<Report<S>, RuntimeError>>;

pub(crate) trait Subgraph<S: State, E, W>: Send + Sync {
    fn has_node(&self, node: &str) -> bool;

    fn shape(&self) -> Shape;

    /// Runs the graph from its start, or from where the run's log left it.
    fn run<'a>(
        &'a self,
        run: &'a Arc<Run<E, W>>,
        input: Input<'a, S, E>,
        path: &'a StepPath,
        parent: Option<StepId>,
    ) -> Reporting<'a, S>;

    /// Checks that the steps recorded after `entered` still fit the graph.
    fn check(
        &self,
        check: &mut Check<'_>,
        input: Input<'_, S, E>,
        path: &StepPath,
        entered: &Saved,
    ) -> Result<(), RuntimeError>;

    fn state_reader(&self, node: &str) -> Option<StateReader>;

    fn replay<'a>(
        &'a self,
        replayer: &'a mut Replayer,
        input: Input<'a, S, E>,
        path: &'a StepPath,
    ) -> Reporting<'a, S>;
}

pub(crate) type EnterFn<S, E, T> = dyn Fn(&S, &E, Option<&Item>) -> T + Send + Sync;
type LeaveFn<S, T> = dyn Fn(Stop<T>) -> Changes<<S as State>::Update> + Send + Sync;

pub(crate) struct Nested<S: State, T: State, E, W> {
    pub workflow: Workflow<T, E, W>,
    pub enter: Box<EnterFn<S, E, T>>,
    pub leave: Box<LeaveFn<S, T>>,
    pub shares_state: bool,
}

impl<S: State, T: State, E, W> Nested<S, T, E, W> {
    fn initial_state(&self, input: Input<'_, S, E>, entered: Option<&Saved>) -> Result<T, Fault> {
        match entered.filter(|_| !self.shares_state) {
            Some(entered) => Ok(entered.output()?),
            None => guarded(|| (self.enter)(input.state, input.env, input.item)),
        }
    }

    fn walk<'a>(
        &'a self,
        env: &'a E,
        state: T,
        path: &StepPath,
        root: StepId,
    ) -> NodeWalk<'a, T, E, W> {
        let nesting = Nesting { within: Arc::new(path.clone()), root, collects: self.shares_state };
        Walk::nested(&self.workflow.graph, env, state, Some(nesting))
    }

    fn report(&self, path: &StepPath, Halted { mut stop, pause }: Halted<T>) -> Report<S> {
        match stop.failure.take() {
            Some(failure) => Report::Failed(failure),
            None if !pause.is_empty() => Report::Waiting(pause),
            None => {
                let changes = guarded(|| (self.leave)(stop));
                Report::of(path, changes.map(|changes| Output { changes, exit: Exit::Onward }))
            }
        }
    }
}

impl<S, T, E, W> Subgraph<S, E, W> for Nested<S, T, E, W>
where
    S: State,
    T: State,
    E: Send + Sync + 'static,
    W: Send + Sync + 'static,
{
    fn has_node(&self, node: &str) -> bool {
        self.workflow.has_node(node)
    }

    fn shape(&self) -> Shape {
        self.workflow.shape()
    }

    fn run<'a>(
        &'a self,
        run: &'a Arc<Run<E, W>>,
        input: Input<'a, S, E>,
        path: &'a StepPath,
        parent: Option<StepId>,
    ) -> Reporting<'a, S> {
        Box::pin(async move {
            let entered = run.past.as_ref().and_then(|past| past.entered(path));
            let begun = self.initial_state(input, entered).and_then(|state| {
                if let Some(entered) = entered {
                    return Ok((state, entered.seq));
                }
                let is_saved = !self.shares_state && run.journal.lease.is_some();
                let saved = is_saved.then(|| Json::encode("the state", &state)).transpose()?;
                Ok((state, run.journal.note(Head::Entered { path: path.clone(), parent }, saved)))
            });
            let mut executor = match begun {
                Ok((state, root)) => {
                    Executor::new(run, self.walk(input.env, state, path, root), None)
                }
                Err(fault) => return Ok(Report::of(path, Err(fault))),
            };
            executor.advance().await?;
            Ok(self.report(path, executor.halt()))
        })
    }

    fn check(
        &self,
        check: &mut Check<'_>,
        input: Input<'_, S, E>,
        path: &StepPath,
        entered: &Saved,
    ) -> Result<(), RuntimeError> {
        let state =
            self.initial_state(input, Some(entered)).map_err(|why| entered.unreadable(why))?;
        check.walk(self.walk(input.env, state, path, entered.seq), input.env)
    }

    fn state_reader(&self, node: &str) -> Option<StateReader> {
        self.workflow.state_reader(node)
    }

    fn replay<'a>(
        &'a self,
        replayer: &'a mut Replayer,
        input: Input<'a, S, E>,
        path: &'a StepPath,
    ) -> Reporting<'a, S> {
        Box::pin(async move {
            let walk = match self.initial_state(input, None) {
                Ok(state) => self.walk(input.env, state, path, 0),
                Err(fault) => return Ok(Report::of(path, Err(fault))),
            };
            Ok(self.report(path, replayer.walk(walk, input.env).await?))
        })
    }
}
