//! Who is at fault where a run gave no answer. That is often a node before the one that stopped it.

use askgraph_agent::Checkpoint;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::resolver::Intent;

use super::reference::Comparing;
use super::{Certainty, Inquiry, Subject, Suspect};
use crate::report::name_of;
use crate::run::Run;
use crate::shape::Physical;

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
        if let Some(barred) = self.barred(run) {
            return barred.about(&suspect.blame.words).between("answered", name_of(&reply.status));
        }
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

    /// A calculation may be refused only because the metric is not the one that was meant.
    pub(super) fn unfit_metric(&self) -> Vec<Suspect> {
        let (run, physical) = (self.run, &Physical::of(&self.trial.project));
        let is_unfit = run.reply.issues.first().is_some_and(|it| it.gate == Gate::Calculation);
        let contract =
            run.state.contract.as_ref().filter(|_| is_unfit && !self.references.is_empty());
        let Some((contract, reference)) = contract.zip(self.shape(physical)) else {
            return Vec::new();
        };
        let comparing = Comparing { inquiry: self, physical, reference: &reference, contract };
        let mut all = comparing.other_metrics();
        all.extend(comparing.formula());
        for Suspect { blame, .. } in &mut all {
            blame.reason = format!("{} {}", blame.reason, run.reply.answer);
        }
        all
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
