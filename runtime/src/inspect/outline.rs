//! A run's steps without their bodies: enough to draw its path and its timeline.

use std::collections::{BTreeMap, HashMap};

use askgraph_graph::{Exit, Fault, START, StepId, StepPath};
use serde::Serialize;
use serde_json::value::RawValue;

use super::Inspection;
use crate::entry::{Cause, Head, Saved, Source};
use crate::error::RuntimeError;
use crate::outcome::Ending;
use crate::records::RunStatus;
use crate::timeline::{Period, timelines};

const LONGEST_NOTE: usize = 300;
const MOST_KEYS: usize = 24;

/// What a run has done so far.
#[derive(Clone, Debug, Serialize)]
pub struct RunOutline {
    /// Where the run stands. The steps are at least as new as this.
    pub status: RunStatus,
    /// How it stopped, with its open gates or its failure.
    pub ending: Option<Ending>,
    /// The last entry of the log. Pass it as `after` to get only what has changed since.
    pub seq: u64,
    /// The time for which it has run, without its pauses, in microseconds.
    pub duration_us: u64,
    /// In the order in which the log first names them, so a subgraph comes before its steps.
    pub steps: Vec<StepOutline>,
}

/// One step, finished or not.
#[derive(Clone, Debug, Serialize)]
pub struct StepOutline {
    /// The step.
    pub step: StepPath,
    /// Its node, as in `review/draft`.
    pub node: String,
    /// How far it has come.
    pub status: StepStatus,
    /// The nodes of its own graph that led to it. The log says so once the step has finished.
    pub from: Vec<String>,
    /// When it began, in microseconds of the run's own time.
    pub start_us: u64,
    /// How long it took, with its failed attempts and without the run's pauses.
    pub duration_us: u64,
    /// The `note` of its update, where that is an object with one.
    pub note: Option<String>,
    /// The other keys of such an update.
    pub changed: Vec<String>,
    /// How many effects it had of each kind.
    pub effects: BTreeMap<String, u32>,
    /// How many of its attempts failed.
    pub failed_attempts: u32,
    /// Why the last of those failed.
    pub fault: Option<Fault>,
    /// Whether its update came from the node cache.
    pub cached: bool,
    /// Whether a fork edited the state after it.
    pub edited: bool,
    /// Whether the run is a fork that took this step from its origin.
    pub inherited: bool,
    #[serde(skip)]
    last_entry: u64,
}

/// How far a step has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    /// It returned an update.
    Finished,
    /// It failed, and took its node's error edge.
    Handled,
    /// It failed for good.
    Failed,
    /// It is an open gate, is held by a breakpoint, or has such a step inside.
    Waiting,
    /// It is running, or was cut off.
    Unfinished,
}

impl Inspection {
    /// The steps that have changed since the log's entry `after`, and those that have not finished.
    /// Pass 0 for all. A compacted run has none.
    pub async fn outline(&self, after: u64) -> Result<RunOutline, RuntimeError> {
        let row = self.store.run_row(self.record.id).await?;
        let status = row.record.status;
        if row.record.compacted {
            let ending = self.store.ending(row.record.id).await?;
            return Ok(RunOutline { status, ending, seq: 0, duration_us: 0, steps: Vec::new() });
        }
        let log = self.store.log_without_effects(&row).await?;
        let mut sketch = Sketch { log: &log, steps: Vec::new(), places: HashMap::new() };
        log.iter().for_each(|saved| sketch.take(saved));
        let ending = log.last().map(Saved::ending).transpose()?.flatten();
        ending.iter().for_each(|ending| sketch.end(ending));
        let duration_us = sketch.time();

        let is_settled = |step: &StepOutline| {
            step.last_entry <= after
                && matches!(step.status, StepStatus::Finished | StepStatus::Handled)
        };
        let steps = sketch.steps.into_iter().filter(|step| !is_settled(step)).collect();
        Ok(RunOutline { status, ending, seq: log.len() as u64, duration_us, steps })
    }

    /// Returns once the run has an event after `after`, or has stopped.
    pub async fn changed(&self, after: u64) {
        // Whatever keeps the events from being read is for the next outline to report.
        drop(self.store.events(self.record.id, after).next().await);
    }
}

struct Sketch<'a> {
    log: &'a [Saved],
    steps: Vec<StepOutline>,
    places: HashMap<StepPath, usize>,
}

impl Sketch<'_> {
    fn take(&mut self, saved: &Saved) {
        let (seq, head) = (saved.seq, &saved.entry.head);
        match head {
            Head::Entered { path, parent } => self.step(path, seq).from = self.nodes_at(*parent),
            Head::TaskStarted { path, .. }
            | Head::Custom { path, .. }
            | Head::Chunk { path, .. }
            | Head::Answered { path } => self.step(path, seq).status = StepStatus::Unfinished,
            Head::Effect(effect) if effect.source != Source::Offered => {
                *self.step(&effect.path, seq).effects.entry(effect.kind.clone()).or_default() += 1;
            }
            Head::AttemptFailed { path, fault, retry_at, .. } => {
                let step = self.step(path, seq);
                step.failed_attempts += 1;
                step.fault = Some(fault.clone());
                step.status = retry_at.map_or(StepStatus::Failed, |_| StepStatus::Unfinished);
            }
            Head::Step(head) => {
                let from = self.nodes_at(head.parent);
                let step = self.step(&head.path, seq);
                step.status = match head.exit {
                    Exit::Error => StepStatus::Handled,
                    _ => StepStatus::Finished,
                };
                (step.from, step.cached) = (from, head.cached);
                step.edited = saved.entry.input.is_some();
                step.summarise(saved);
            }
            Head::Resumed { cause: cause @ (Cause::Fork | Cause::Retry), .. } => {
                for step in &mut self.steps {
                    if step.status == StepStatus::Failed {
                        step.status = StepStatus::Unfinished;
                    }
                    step.inherited |=
                        *cause == Cause::Fork && step.status != StepStatus::Unfinished;
                }
            }
            _ => {}
        }
    }

    /// Marks the steps that the run stopped at, and the subgraphs around them.
    fn end(&mut self, ending: &Ending) {
        let status = match ending {
            Ending::Failed { .. } => StepStatus::Failed,
            _ => StepStatus::Waiting,
        };
        let last = self.log.len() as u64;
        for path in ending.steps() {
            if let Ending::Failed { class, message, .. } = ending {
                self.step(path, last).fault = Some(Fault::new(class.clone(), message));
            }
            for path in [path].into_iter().chain(path.around()) {
                self.step(path, last).status = status;
            }
        }
    }

    /// Lays the run's stretches end to end, so that a day at a gate does not dwarf every step.
    fn time(&mut self) -> u64 {
        let (mut elapsed, mut is_placed) = (0, vec![false; self.steps.len()]);
        for timeline in timelines(self.log, None) {
            let (before, Period { start, end }) = (elapsed, timeline.period);
            let at = |time: jiff::Timestamp| {
                before + time.duration_since(start).as_micros().max(0) as u64
            };
            for timed in &timeline.steps {
                let Some(&place) = self.places.get(&timed.path) else { continue };
                let step = &mut self.steps[place];
                if !std::mem::replace(&mut is_placed[place], true) {
                    step.start_us = at(timed.period.start);
                }
                step.duration_us = at(timed.period.end).saturating_sub(step.start_us);
            }
            elapsed = at(end);
        }
        // A step that a breakpoint holds has not begun.
        for (step, _) in self.steps.iter_mut().zip(is_placed).filter(|(_, is_placed)| !is_placed) {
            step.start_us = elapsed;
        }
        elapsed
    }

    fn nodes_at(&self, entry: Option<StepId>) -> Vec<String> {
        let saved = entry.and_then(|seq| self.log.get((seq as usize).checked_sub(1)?));
        let mut nodes = match saved.map(|saved| (saved.seq, &saved.entry.head)) {
            Some((_, Head::Step(step))) => vec![step.path.node.to_string()],
            Some((join, Head::Join { steps })) => (steps.iter().filter(|seq| **seq < join))
                .flat_map(|seq| self.nodes_at(Some(*seq)))
                .collect(),
            _ => vec![START.to_owned()],
        };
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn step(&mut self, path: &StepPath, seq: u64) -> &mut StepOutline {
        if !self.places.contains_key(path) {
            self.places.insert(path.clone(), self.steps.len());
            self.steps.push(StepOutline::begun(path));
        }
        let step = &mut self.steps[self.places[path]];
        step.last_entry = seq;
        step
    }
}

impl StepOutline {
    fn begun(path: &StepPath) -> Self {
        Self {
            step: path.clone(),
            node: path.qualified_node(),
            status: StepStatus::Unfinished,
            from: Vec::new(),
            start_us: 0,
            duration_us: 0,
            note: None,
            changed: Vec::new(),
            effects: BTreeMap::new(),
            failed_attempts: 0,
            fault: None,
            cached: false,
            edited: false,
            inherited: false,
            last_entry: 0,
        }
    }

    fn summarise(&mut self, saved: &Saved) {
        let update = saved.entry.output.as_ref().map_or(&[][..], |json| json.bytes());
        let mut fields: BTreeMap<String, &RawValue> =
            serde_json::from_slice(update).unwrap_or_default();
        let note = fields.remove("note").and_then(|it| serde_json::from_str(it.get()).ok());
        self.note = note.map(|note: String| note.chars().take(LONGEST_NOTE).collect());
        self.changed = fields.into_keys().take(MOST_KEYS).collect();
    }
}

impl Ending {
    /// The steps at which the run stopped.
    pub(super) fn steps(&self) -> Vec<&StepPath> {
        match self {
            Self::Failed { path, .. } if *path != StepPath::start() => vec![path],
            _ => self.gates().iter().map(|gate| &gate.path).chain(self.breakpoints()).collect(),
        }
    }
}
