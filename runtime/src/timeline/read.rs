//! Arranges a log's entries by stretch, step and attempt.

use std::collections::HashMap;
use std::time::Duration;

use askgraph_graph::StepPath;
use jiff::Timestamp;

use super::{Payload, Period, TimedAttempt, TimedEffect, TimedStep, Timeline};
use crate::clock::later;
use crate::entry::{Cause, Head, Saved, Source};
use crate::outcome::Ending;

/// `verdict` is that of the last stretch.
pub(crate) fn timelines(log: &[Saved], verdict: Option<String>) -> Vec<Timeline> {
    let mut all: Vec<_> =
        log.chunk_by(|_, next| cause(&next.entry.head).is_none()).filter_map(stretch).collect();
    if let Some(last) = all.last_mut().filter(|last| last.ending.is_some()) {
        last.verdict = verdict;
    }
    all
}

fn cause(head: &Head) -> Option<&'static str> {
    Some(match head {
        Head::Started { .. } => "start",
        Head::Resumed { cause: Cause::Answer, .. } => "answer",
        Head::Resumed { cause: Cause::Proceed, .. } => "proceed",
        Head::Resumed { cause: Cause::Retry, .. } => "retry",
        Head::Resumed { cause: Cause::Recover, .. } => "recover",
        Head::Resumed { cause: Cause::Fork, .. } => "fork",
        _ => return None,
    })
}

fn stretch(entries: &[Saved]) -> Option<Timeline> {
    let first = entries.first()?;
    let start = first.entry.timing.started_at;
    let mut reader = Reader {
        steps: Vec::new(),
        places: HashMap::new(),
        last_step: start,
        last_entry: start,
        ending: None,
    };
    entries.iter().for_each(|saved| reader.take(saved));
    reader.close();
    Some(Timeline {
        run: first.run,
        seq: first.seq,
        cause: cause(&first.entry.head)?,
        state: first.entry.output.clone().map(Payload),
        period: Period { start, end: reader.last_entry },
        ending: reader.ending,
        verdict: None,
        steps: reader.steps.into_iter().map(|draft| draft.step).collect(),
    })
}

struct Reader {
    steps: Vec<Draft>,
    places: HashMap<StepPath, usize>,
    last_step: Timestamp,
    last_entry: Timestamp,
    ending: Option<Ending>,
}

struct Draft {
    step: TimedStep,
    is_subgraph: bool,
    /// When the next attempt is due.
    retry_at: Option<Timestamp>,
}

impl Reader {
    fn take(&mut self, saved: &Saved) {
        let entry = &saved.entry;
        let start = entry.timing.started_at;
        let end = later(start, Duration::from_micros(entry.timing.duration_us));
        let period = Period { start, end };
        match &entry.head {
            Head::Entered { path, .. } => {
                let draft = self.draft(path);
                (draft.is_subgraph, draft.step.period, self.last_step) = (true, period, start);
            }
            Head::TaskStarted { path, attempt } => {
                let draft = self.draft(path);
                draft.attempt(*attempt, period).period = period;
                draft.step.period.start = draft.step.attempts[0].period.start;
            }
            Head::Effect(head) if head.source == Source::Performed => {
                let values = entry.input.clone().zip(entry.output.clone());
                let effect = values.map(|(request, response)| TimedEffect {
                    kind: head.kind.clone(),
                    period,
                    request: Payload(request),
                    response: Payload(response),
                    failed: head.failed,
                });
                self.draft(&head.path).attempt(head.attempt, period).effects.extend(effect);
            }
            Head::AttemptFailed { path, attempt, fault, retry_at } => {
                let draft = self.draft(path);
                draft.attempt(*attempt, period).fault = Some(fault.clone());
                draft.retry_at = *retry_at;
            }
            Head::Step(head) => {
                let draft = self.draft(&head.path);
                (draft.step.period, draft.step.cached) = (period, head.cached);
                draft.step.update = entry.output.clone().map(Payload);
                draft.finish();
                self.last_step = self.last_step.max(end);
            }
            Head::Stopped { .. } => self.ending = saved.ending().ok().flatten(),
            // It is saved just before the next stretch, which may be days after this one.
            Head::Answered { .. } => return,
            _ => {}
        }
        self.last_entry = self.last_entry.max(end);
    }

    fn draft(&mut self, path: &StepPath) -> &mut Draft {
        if let Some(&place) = self.places.get(path) {
            return &mut self.steps[place];
        }
        // A resumed run is inside its subgraphs without entering them again.
        if let Some(outer) = &path.within {
            self.draft(outer).is_subgraph = true;
        }
        let step = TimedStep {
            path: path.clone(),
            period: Period { start: self.last_step, end: self.last_step },
            update: None,
            cached: false,
            attempts: Vec::new(),
        };
        self.places.insert(path.clone(), self.steps.len());
        self.steps.push(Draft { step, is_subgraph: false, retry_at: None });
        self.steps.last_mut().expect("it was just added")
    }

    /// Adds the steps that only the ending names, and ends those that were cut off.
    fn close(&mut self) {
        let named = match &self.ending {
            Some(Ending::Failed { path, .. }) if *path != StepPath::start() => vec![path.clone()],
            Some(ending) => ending.gates().iter().map(|gate| gate.path.clone()).collect(),
            None => Vec::new(),
        };
        for path in &named {
            self.draft(path);
        }
        for Draft { step, .. } in self.steps.iter_mut().filter(|it| it.step.update.is_none()) {
            let last = step.attempts.last_mut();
            step.period.end = match last {
                Some(failed @ TimedAttempt { fault: Some(_), .. }) => failed.period.end,
                Some(cut_off) => {
                    cut_off.period.end = self.last_entry;
                    self.last_entry
                }
                None => self.last_entry,
            };
        }
    }
}

impl Draft {
    /// The attempt, which lasts at least as long as `seen`.
    fn attempt(&mut self, number: u32, seen: Period) -> &mut TimedAttempt {
        let step = &mut self.step;
        step.period.start = step.period.start.min(seen.start);
        if step.attempts.last().is_none_or(|last| last.number != number) {
            let start = self.retry_at.unwrap_or(step.period.start);
            let period = Period { start, end: start };
            step.attempts.push(TimedAttempt { number, period, fault: None, effects: Vec::new() });
        }
        let attempt = step.attempts.last_mut().expect("there is one by now");
        attempt.period = Period { start: attempt.period.start.min(seen.start), end: seen.end };
        attempt
    }

    fn finish(&mut self) {
        let Period { start, end } = self.step.period;
        // A failure that is not retried has taken the node's error edge.
        let number = match self.step.attempts.last() {
            None => (!self.is_subgraph && !self.step.cached).then_some(1),
            Some(last) if last.fault.is_none() => Some(last.number),
            Some(last) => self.retry_at.map(|_| last.number + 1),
        };
        if let Some(number) = number {
            self.attempt(number, Period { start: end, end });
        }
        if let Some(first) = self.step.attempts.first_mut() {
            first.period.start = start;
        }
    }
}
