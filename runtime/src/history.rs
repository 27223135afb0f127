//! A run's log, arranged by step.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use askgraph_graph::{Fault, StepId, StepPath};
use jiff::Timestamp;
use serde_json::Value;

use crate::entry::{Cause, EffectHead, Entry, Head, Saved, Source, StepHead};
use crate::error::RuntimeError;
use crate::json::Json;
use crate::outcome::Ending;
use crate::records::{EffectRecord, StepRecord};
use crate::run_id::RunId;

pub(crate) struct History {
    pub run: RunId,
    pub log: Vec<Saved>,
    /// The scope and the graph of the latest start or resume.
    pub scope: Arc<str>,
    pub graph: String,
    /// Absent while the run is running or interrupted.
    pub ending: Option<Ending>,
    pub last_snapshot: u64,
    pub traces: HashMap<StepPath, Trace>,
}

/// What the log says about one step, finished or not.
#[derive(Default)]
pub(crate) struct Trace {
    pub step: Option<StepId>,
    pub entered: Option<StepId>,
    pub answer: Option<u64>,
    /// The scope under which it last ran.
    pub scope: Arc<str>,
    pub effects: Vec<RecordedEffect>,
    pub failures: Vec<Fault>,
    /// How many of `failures` came before the run was retried or forked, and so no longer count.
    pub forgiven: usize,
    /// When the attempt after the last failure is due.
    pub retry_at: Option<Timestamp>,
}

#[derive(Clone)]
pub(crate) struct RecordedEffect {
    pub seq: u64,
    pub head: EffectHead,
    pub scope: Arc<str>,
    pub request: Json,
    pub response: Json,
    pub duration_us: u64,
}

impl History {
    pub fn new(run: RunId, log: Vec<Saved>) -> Result<Self, RuntimeError> {
        if !matches!(log.first().map(|first| &first.entry.head), Some(Head::Started { .. })) {
            return Err(RuntimeError::missing(run, 1));
        }
        let (scope, graph, traces) = Default::default();
        let room = Vec::with_capacity(log.len());
        let mut history =
            Self { run, log: room, scope, graph, ending: None, last_snapshot: 1, traces };
        log.into_iter().try_for_each(|saved| history.push(saved.entry))?;
        Ok(history)
    }

    pub fn last_seq(&self) -> u64 {
        self.log.len() as u64
    }

    pub fn saved(&self, seq: u64) -> &Saved {
        &self.log[seq as usize - 1]
    }

    pub fn step(&self, path: &StepPath) -> Option<&Saved> {
        Some(self.saved(self.traces.get(path)?.step?))
    }

    pub fn entered(&self, path: &StepPath) -> Option<&Saved> {
        Some(self.saved(self.traces.get(path)?.entered?))
    }

    pub fn answer(&self, path: &StepPath) -> Result<Option<Value>, RuntimeError> {
        let seq = self.traces.get(path).and_then(|trace| trace.answer);
        seq.map(|seq| self.saved(seq).output()).transpose()
    }

    /// Whether the step has finished, or a subgraph around it has.
    pub fn is_settled(&self, path: &StepPath) -> bool {
        [path].into_iter().chain(path.around()).any(|path| self.step(path).is_some())
    }

    /// Whether the run has been past a breakpoint at this step already.
    pub fn has_begun(&self, path: &StepPath) -> bool {
        self.entered(path).is_some()
            || self.traces.get(path).is_some_and(|it| !it.failures.is_empty())
    }

    /// The finished steps, in the order in which they were saved.
    pub fn steps(&self) -> impl Iterator<Item = (&Saved, &StepHead)> {
        self.log.iter().filter_map(|saved| match &saved.entry.head {
            Head::Step(step) => Some((saved, step)),
            _ => None,
        })
    }

    /// The steps directly before a finished step or an entered subgraph.
    pub fn parents<'a>(&'a self, saved: &'a Saved) -> &'a [StepId] {
        let parent = saved.entry.head.parent();
        match parent.first().map(|&seq| &self.saved(seq).entry.head) {
            Some(Head::Join { steps }) => steps,
            _ => parent,
        }
    }

    pub fn push(&mut self, entry: Entry) -> Result<(), RuntimeError> {
        let saved = Saved { run: self.run, seq: self.last_seq() + 1, entry };
        if saved.entry.head.parent().iter().any(|parent| !(1..saved.seq).contains(parent)) {
            return Err(saved.unreadable("it follows a step that is not before it"));
        }
        self.ending = saved.ending()?;
        match &saved.entry.head {
            Head::Started { scope, graph } | Head::Resumed { scope, graph, .. } => {
                (self.scope, self.graph) = (scope.as_str().into(), graph.clone());
                if let Head::Resumed { cause: cause @ (Cause::Retry | Cause::Fork), .. } =
                    saved.entry.head
                {
                    self.begin_afresh(cause);
                }
            }
            Head::Answered { path } => self.trace(path).answer = Some(saved.seq),
            Head::Entered { path, .. } => self.trace(path).entered = Some(saved.seq),
            Head::Step(step) => self.trace(&step.path).step = Some(saved.seq),
            Head::AttemptFailed { path, fault, retry_at, .. } => {
                let trace = self.trace(path);
                trace.failures.push(fault.clone());
                trace.retry_at = *retry_at;
            }
            Head::Effect(head) => {
                let values = saved.entry.input.clone().zip(saved.entry.output.clone());
                let (request, response) =
                    values.ok_or_else(|| saved.unreadable("a value is missing"))?;
                let (seq, scope, duration_us) =
                    (saved.seq, self.scope.clone(), saved.entry.timing.duration_us);
                let effect = RecordedEffect {
                    seq,
                    head: head.clone(),
                    scope,
                    request,
                    response,
                    duration_us,
                };
                self.trace(&head.path).add_effect(effect);
            }
            Head::Snapshot => self.last_snapshot = saved.seq,
            Head::TaskStarted { .. }
            | Head::TakenUp { .. }
            | Head::Join { .. }
            | Head::Custom { .. }
            | Head::Chunk { .. }
            | Head::Stopped { .. } => {}
        }
        self.log.push(saved);
        Ok(())
    }

    pub fn step_records(&self) -> Result<Vec<StepRecord>, RuntimeError> {
        let to_record = |(saved, step): (&Saved, &StepHead)| {
            let trace = &self.traces[&step.path];
            let effects = trace.effects.iter().filter(|it| it.head.source != Source::Offered);
            Ok(StepRecord {
                seq: saved.seq,
                path: step.path.clone(),
                update: saved.output()?,
                exit: step.exit.clone(),
                edits: saved.edits()?,
                cached: step.cached,
                failures: trace.failures.clone(),
                answer: self.answer(&step.path)?,
                effects: effects.map(|it| self.effect_record(it)).collect::<Result<_, _>>()?,
                started_at: saved.entry.timing.started_at,
                duration_us: saved.entry.timing.duration_us,
            })
        };
        self.steps().map(to_record).collect()
    }

    fn effect_record(&self, effect: &RecordedEffect) -> Result<EffectRecord, RuntimeError> {
        let saved = self.saved(effect.seq);
        Ok(EffectRecord {
            kind: effect.head.kind.clone(),
            scope: effect.scope.to_string(),
            request: saved.input()?,
            response: saved.output()?,
            failed: effect.head.failed,
            reused: effect.head.source == Source::Reused,
            attempt: effect.head.attempt,
            duration_us: effect.duration_us,
        })
    }

    fn begin_afresh(&mut self, cause: Cause) {
        let open: HashSet<_> =
            self.traces.keys().filter(|path| !self.is_settled(path)).cloned().collect();
        for (path, trace) in &mut self.traces {
            if open.contains(path) {
                trace.begin_afresh(cause);
            }
            // A fork lists its own offers next.
            trace.effects.retain(|it| cause != Cause::Fork || it.head.source != Source::Offered);
        }
    }

    fn trace(&mut self, path: &StepPath) -> &mut Trace {
        let trace = self.traces.entry(path.clone()).or_default();
        trace.scope = self.scope.clone();
        trace
    }
}

impl Trace {
    /// The failure of the last attempt, if no other is to follow.
    pub fn final_failure(&self) -> Option<&Fault> {
        self.failures[self.forgiven..].last().filter(|_| self.retry_at.is_none())
    }

    /// A retry numbers its attempts on. A fork forgets them, since how many of a parallel step's
    /// came before the fork's step is a matter of timing.
    fn begin_afresh(&mut self, cause: Cause) {
        if cause == Cause::Fork {
            self.failures.clear();
            self.effects.retain(|effect| !effect.head.failed);
        }
        (self.forgiven, self.retry_at, self.answer) = (self.failures.len(), None, None);
    }

    fn add_effect(&mut self, effect: RecordedEffect) {
        let is_its_offer = |offer: &RecordedEffect| {
            offer.head.source == Source::Offered
                && offer.answers(&effect.head.kind, &effect.request)
        };
        if effect.head.source == Source::Reused
            && let Some(taken) = self.effects.iter().position(is_its_offer)
        {
            self.effects.remove(taken);
        }
        self.effects.push(effect);
    }
}

impl RecordedEffect {
    pub fn answers(&self, kind: &str, request: &Json) -> bool {
        self.head.kind == kind && self.request.equals(request)
    }

    pub fn to_entry(&self, started_at: Timestamp) -> Entry {
        let mut entry =
            Entry::new(Head::Effect(self.head.clone()), started_at, Some(self.response.clone()));
        (entry.input, entry.timing.duration_us) = (Some(self.request.clone()), self.duration_us);
        entry
    }
}
