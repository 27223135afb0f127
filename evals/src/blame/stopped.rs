//! Who is at fault where a run gave no answer. That is often a node before the one that stopped it.

use askgraph_agent::Checkpoint;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::{MetricId, Sense};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::resolver::Intent;

use super::metrics::covers;
use super::{Certainty, Inquiry, Subject, Suspect};
use crate::report::name_of;
use crate::run::Run;
use crate::shape::{Columns, Physical, Shape, overlap};

impl Inquiry<'_> {
    /// A follow-up that found nothing to follow failed with the question before it.
    pub(super) fn broken_thread(&self) -> Option<Suspect> {
        let state = &self.run.state;
        let is_adrift =
            state.earlier.is_none() && matches!(state.intent, Some(Intent::Fragment { .. }));
        let broken = self.before.iter().find(|it| is_adrift && !it.is_answered())?;
        let mut suspect = Suspect { remedy: None, ..self.stop_of(broken) };
        let (question, reason) = (&broken.state.question, &suspect.blame.reason);
        suspect.blame.reason =
            format!("The question before, “{question}”, got no answer. {reason}");
        Some(suspect)
    }

    pub fn stop_of(&self, run: &Run) -> Suspect {
        let reply = &run.reply;
        let stopper =
            run.writers("halt").chain(run.writers("clarification")).max_by_key(|it| it.seq);
        let own = reply.issues.last().cloned();
        let (step, issue) = match (self.failed_model(run), self.unknown_words(run)) {
            _ if reply.fault.is_some() => (stopper, own),
            (Some((step, issue)), _) => (Some(step), issue.or(own)),
            (None, Some(step)) => (Some(step), reply.issues.first().cloned()),
            (None, None) => (stopper, reply.issues.first().cloned()),
        };
        let reason = issue.as_ref().map_or(&reply.answer, |it| &it.message);
        let mut suspect = match (step, &reply.node) {
            (None, Some(node)) => Suspect::new(run, node, Subject::Status, reason),
            (step, _) => Suspect::at(run, step.or(run.steps.last()), Subject::Status, reason),
        };
        suspect.blame.gate = issue.as_ref().map(|it| it.gate);
        let words = issue.iter().chain(&reply.issues).map(|it| &it.words).find(|it| !it.is_empty());
        let suspect = (suspect.about(words.map_or("", |it| it)).so(Certainty::Observed))
            .between("answered", name_of(&reply.status));
        match self.wanted() {
            Ok(Some(wanted)) if reply.fault.is_none() => suspect.mended_by(&wanted, run),
            _ => suspect,
        }
    }

    /// The last turn of a model that was consulted and brought no answer, and what was held against it.
    fn failed_model<'a>(&self, run: &'a Run) -> Option<(&'a Checkpoint, Option<Issue>)> {
        // Its reading passed the gates, and what went wrong afterwards is not its doing.
        let is_denied = run.reply.issues.iter().any(|it| it.gate == Gate::Permission);
        if !run.state.results.is_empty() || is_denied || !run.state.held.is_empty() {
            return None;
        }
        let (step, _) = run.model_turns().next_back()?;
        let objection = run.writers("halt").find(|it| it.seq >= step.seq);
        let issue = objection
            .and_then(|it| serde_json::from_value(it.update["halt"]["issues"][0].clone()).ok());
        Some((step, issue))
    }

    /// `resolve` should have known them as a name, or `discovery` have found them as a value.
    fn unknown_words<'a>(&self, run: &'a Run) -> Option<&'a Checkpoint> {
        let issue = run.reply.issues.first()?;
        let (physical, words) = (Physical::of(&self.trial.project), loose_key(&issue.words));
        let shape = self.trial.case.reference_sql().and_then(|sql| Shape::of(sql, &physical));
        match issue.gate {
            Gate::KnownWords => {}
            // Without its name, a metric's words may be taken for others that fit nowhere.
            Gate::Grammar | Gate::OneMeaning | Gate::Groups | Gate::Calculation => {
                return run
                    .first("resolve")
                    .filter(|_| shape.is_some_and(|it| lacks_its_metric(run, &it, &physical)));
            }
            _ => return None,
        }
        let question = loose_key(&run.state.question);
        let mut values = shape.iter().flat_map(|it| &it.predicates).map(|it| loose_key(&it.value));
        let is_a_value =
            !words.is_empty() && values.any(|it| it.contains(&words) && question.contains(&it));
        let node = if is_a_value { "discovery" } else { "resolve" };
        run.first(node)
    }

    pub(super) fn undeclined(&self) -> Suspect {
        let run = self.run;
        let reason = "It answered a question that should have been declined.";
        let mut suspect = match run.state.contract {
            Some(_) => self.misread(Subject::Status, None, reason),
            None => Suspect::at(run, self.author_of_rows(), Subject::Status, reason),
        };
        suspect.blame.gate = self.trial.case.expected.gate;
        suspect.between("refused or needs_input", &run.reply.answer)
    }

    pub(super) fn cut_off(&self) -> Suspect {
        let (run, reason) = (self.run, "The answer was cut off at the project's `limits.rows`.");
        let wanted = self.references.first().map_or(0, |it| it.rows.len());
        let suspect = Suspect::at(run, run.writers("table").next_back(), Subject::Rows, reason);
        suspect
            .between(format!("{wanted} rows"), format!("{} rows", run.reply.rows.len()))
            .so(Certainty::Observed)
    }
}

/// Whether the project has a metric for what the reference adds up, and no word was taken for it.
fn lacks_its_metric(run: &Run, reference: &Shape, physical: &Physical) -> bool {
    let expected = &reference.aggregates;
    let wanted: Columns = expected.iter().flat_map(|it| it.1.clone()).collect();
    let aggregates = |id: &MetricId| physical.measure(&Measure::Metric(id.clone())).aggregates;
    let mut senses =
        run.state.reading.iter().flat_map(|it| &it.candidates).flat_map(|it| &it.senses);
    let is_named = senses.any(|sense| match sense {
        Sense::Metric(id) => covers(expected, &aggregates(id)) || covers(&aggregates(id), expected),
        Sense::Field(id) => overlap(&physical.columns_of(id), &wanted),
        Sense::Dataset(_) | Sense::Filter(_) => false,
    });
    let is_defined = |own: Vec<_>| {
        covers(&own, expected) && own.iter().any(|it: &(_, Columns)| overlap(&it.1, &wanted))
    };
    !is_named
        && run.state.earlier.is_none()
        && physical.project.metrics.keys().map(aggregates).any(is_defined)
}
