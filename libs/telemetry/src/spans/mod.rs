//! Turns a timeline into spans: the run, its nodes, their attempts, and the effects of those.

mod effects;
mod statement;

use std::collections::HashMap;
use std::sync::Arc;

use askgraph_runtime::{Ending, Period, RunId, StepPath, TimedAttempt, TimedStep, Timeline};
use askgraph_semantic::issue::Issue;
use askgraph_semantic::project::Project;
use opentelemetry::TraceId;
use serde::Deserialize;
use uuid::Uuid;

use crate::span::{Part, Span, key};

const MESSAGE: &str = "askgraph.message";

/// How much a span tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Names, counts and times.
    Counts,
    /// Also each statement, without its literals.
    Shapes,
    /// Also the question, the user, each node's note, whole statements and error messages.
    Content,
}

/// What a run's timeline does not say about it.
#[derive(Clone)]
pub struct Subject {
    pub project: Arc<Project>,
    pub agent: String,
    pub session: String,
    pub principal: String,
}

/// The parts of a step's update that its span tells of.
#[derive(Default, Deserialize)]
struct Update {
    note: Option<String>,
    halt: Option<Halt>,
}

#[derive(Deserialize)]
struct Halt {
    node: String,
    issues: Vec<Issue>,
    fault: Option<String>,
}

#[derive(Deserialize)]
struct State {
    question: String,
}

/// A hash, because a sampler needs bits that are random and a UUID has fixed ones.
pub(crate) fn trace_id(run: RunId) -> TraceId {
    let hash = blake3::hash(run.to_string().as_bytes());
    TraceId::from_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
}

/// The run's span comes first, and every other after its parent.
pub(crate) fn spans(
    timeline: &Timeline,
    subject: &Subject,
    trace: TraceId,
    detail: Detail,
) -> Vec<Span> {
    let mut inside = HashMap::<_, Vec<_>>::new();
    for step in &timeline.steps {
        inside.entry(step.path.within.as_deref()).or_default().push(step);
    }
    inside.values_mut().for_each(|steps| steps.sort_by_key(|step| step.period.start));
    let (trace, spans, halt) = (trace.to_string(), Vec::new(), None);
    let mut tree = Tree { timeline, subject, detail, trace, inside, spans, halt };
    let root =
        tree.add(None, Part::Run, &format!("invoke_agent {}", subject.agent), timeline.period);
    tree.add_steps(root, None);
    tree.describe_run(root);
    tree.spans
}

struct Tree<'a> {
    timeline: &'a Timeline,
    subject: &'a Subject,
    detail: Detail,
    trace: String,
    /// The steps of each subgraph, and under `None` those of the run.
    inside: HashMap<Option<&'a StepPath>, Vec<&'a TimedStep>>,
    spans: Vec<Span>,
    /// The latest.
    halt: Option<Halt>,
}

impl<'a> Tree<'a> {
    fn add(&mut self, parent: Option<usize>, part: Part, name: &str, period: Period) -> usize {
        let (Timeline { run, seq, .. }, place) = (self.timeline, self.spans.len());
        let id = blake3::hash(format!("{run} {seq} {place}").as_bytes());
        self.spans.push(Span {
            trace_id: self.trace.clone(),
            span_id: id.to_hex()[..16].to_owned(),
            parent_span_id: parent.map(|parent| self.spans[parent].span_id.clone()),
            name: name.to_owned(),
            part,
            start: period.start,
            duration_us: period.end.duration_since(period.start).as_micros().max(0) as u64,
            attributes: Default::default(),
        });
        place
    }

    fn add_steps(&mut self, parent: usize, within: Option<&'a StepPath>) {
        for step in self.inside.remove(&within).unwrap_or_default() {
            let node = self.add(Some(parent), Part::Node, &step.path.node, step.period);
            self.describe_step(node, step);
            step.attempts.iter().for_each(|attempt| self.add_attempt(node, step, attempt));
            self.add_steps(node, Some(&step.path));
        }
    }

    fn add_attempt(&mut self, node: usize, step: &TimedStep, attempt: &TimedAttempt) {
        let name = format!("attempt {}", step.path.node);
        let place = self.add(Some(node), Part::Attempt, &name, attempt.period);
        let span = &mut self.spans[place];
        span.set("askgraph.attempt", attempt.number);
        if let Some(fault) = &attempt.fault {
            self.detail.fail(span, &fault.class, &fault.message);
        }
        for effect in &attempt.effects {
            let place = self.add(Some(place), Part::Effect, &effect.kind, effect.period);
            let span = &mut self.spans[place];
            span.set(key::STEP, step.path.to_string());
            effects::describe(span, effect, &self.subject.project, self.detail);
        }
    }

    fn describe_step(&mut self, place: usize, step: &TimedStep) {
        let (span, detail) = (&mut self.spans[place], self.detail);
        span.set(key::NODE, step.path.qualified_node());
        span.set(key::STEP, step.path.to_string());
        span.set("askgraph.cached", step.cached.then_some(true));
        let Some(update) = &step.update else {
            let holds =
                |path: &StepPath| *path == step.path || path.around().any(|it| *it == step.path);
            match &self.timeline.ending {
                Some(Ending::Failed { path, class, message, .. }) if holds(path) => {
                    detail.fail(span, class, message);
                }
                Some(Ending::Paused(_)) => span.set(key::STATUS, "waiting"),
                _ => span.set(key::STATUS, "unfinished"),
            }
            return;
        };
        // A subgraph's is a list of the updates inside it, which have spans of their own.
        let Update { note, halt } = update.read().unwrap_or_default();
        span.set(key::NOTE, detail.content(note).filter(|note| !note.is_empty()));
        if let Some(halt) = halt {
            halt.describe(span, detail);
            self.halt = Some(halt);
        }
    }

    fn describe_run(&mut self, place: usize) {
        let Self { timeline, subject, detail, .. } = *self;
        let tokens = [key::INPUT_TOKENS, key::OUTPUT_TOKENS].map(|key| {
            (key, self.spans.iter().filter_map(|it| it.count(key)).reduce(u64::saturating_add))
        });
        let span = &mut self.spans[place];
        span.set("gen_ai.operation.name", "invoke_agent");
        span.set("gen_ai.provider.name", "askgraph");
        span.set("gen_ai.agent.name", &*subject.agent);
        span.set("gen_ai.conversation.id", detail.session(&subject.session));
        tokens.into_iter().for_each(|(key, sum)| span.set(key, sum));
        span.set("askgraph.run.id", timeline.run.to_string());
        span.set(key::CAUSE, timeline.cause);
        span.set("enduser.id", detail.content(Some(&*subject.principal)));
        let state = detail.content(timeline.state.as_ref()).and_then(|it| it.read::<State>());
        span.set("askgraph.question", state.map(|state| state.question));

        let ended = match &timeline.ending {
            Some(Ending::Paused(_)) => "needs_input",
            Some(ending) => ending.status().as_str(),
            None => "unfinished",
        };
        let status = timeline.verdict.as_deref().unwrap_or(ended);
        span.set(key::STATUS, status);
        if let Some(Ending::Failed { node, class, message, .. }) = &timeline.ending {
            span.set(key::NODE, &**node);
            detail.fail(span, class, message);
        } else if let ("refused" | "failed", Some(halt)) = (status, &self.halt) {
            span.set(key::NODE, &*halt.node);
            halt.describe(span, detail);
        }
        if status == "failed" && span.text(key::ERROR).is_none() {
            span.set(key::ERROR, "_OTHER");
        }
    }
}

impl Halt {
    /// A refusal is no error: only a source's fault is.
    fn describe(&self, span: &mut Span, detail: Detail) {
        let issue = self.issues.first();
        span.set(key::GATE, issue.map(|issue| issue.gate.to_string()));
        span.set(key::ERROR, self.fault.as_deref());
        span.set(MESSAGE, detail.content(issue).map(|issue| &*issue.message));
    }
}

impl Detail {
    fn content<T>(self, content: Option<T>) -> Option<T> {
        content.filter(|_| self == Self::Content)
    }

    /// A message may quote a value, a statement or an address, so it is content.
    fn fail(self, span: &mut Span, class: &str, message: &str) {
        span.set(key::ERROR, class);
        span.set(MESSAGE, self.content(Some(message)));
    }

    /// A name that a person chose is content too.
    fn session(self, name: &str) -> String {
        match self == Self::Content || Uuid::try_parse(name).is_ok() {
            true => name.to_owned(),
            false => blake3::hash(name.as_bytes()).to_hex()[..32].to_owned(),
        }
    }
}
