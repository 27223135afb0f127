//! Finds the first node whose output is at fault, and tests that by forking the run.

mod after_queries;
mod filters;
mod metrics;
mod reading;
mod reference;
mod rivals;
mod rows;
mod stopped;
mod unknown;

use askgraph_agent::{Caller, Checkpoint, RunId, START, Status};
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::language::Language;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::run::Run;
use crate::trial::{Reference, Trial, finish};
use crate::wanted::Wanted;
use crate::{Outcome, verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blame {
    pub node: String,
    /// The case's own run, or that of a question before it.
    pub run_id: Option<RunId>,
    pub step: String,
    pub subject: Subject,
    /// The gate that stopped the run, or else the one whose rule is concerned.
    pub gate: Option<Gate>,
    pub words: String,
    pub reason: String,
    pub expected: String,
    pub actual: String,
    pub certainty: Certainty,
    pub fork_run_id: Option<RunId>,
    /// It opens the step's checkpoint.
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Status,
    Intent,
    Output,
    Period,
    Filters,
    Grouping,
    Metrics,
    Comparison,
    Ranking,
    Definition,
    Tables,
    Policy,
    Range,
    Rows,
    Route,
    Cause,
    Conclusion,
    Faithfulness,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// A fork with the expected output gave the right answer.
    Confirmed,
    /// The run stopped there, or the case says what the node should have done.
    Observed,
    /// From a difference between the reference and the run.
    Inferred,
    /// Nothing before the node differs, as far as the case lets one tell.
    Residual,
}

/// A blame that has not been tested yet.
pub struct Suspect {
    pub blame: Blame,
    /// A step, and the patch that would put the state after it right.
    pub remedy: Option<(String, Value)>,
    /// It stands only if its remedy works.
    pub is_a_guess: bool,
}

/// All that is known about one case.
#[derive(Clone, Copy)]
pub struct Inquiry<'a> {
    pub trial: &'a Trial<'a>,
    pub before: &'a [Run],
    pub run: &'a Run,
    pub references: &'a [Reference],
}

impl Subject {
    fn gate(self) -> Option<Gate> {
        Some(match self {
            Self::Intent => Gate::Intent,
            Self::Period | Self::Comparison => Gate::Time,
            Self::Filters => Gate::Provenance,
            Self::Grouping | Self::Ranking => Gate::Groups,
            Self::Metrics => Gate::Names,
            Self::Definition => Gate::Calculation,
            Self::Tables => Gate::Joins,
            Self::Policy => Gate::Permission,
            Self::Range => Gate::Result,
            Self::Faithfulness => Gate::ModelReply,
            _ => return None,
        })
    }
}

impl Suspect {
    /// A node that left no checkpoint is opened at the one before it.
    pub fn new(run: &Run, node: &str, subject: Subject, reason: impl Into<String>) -> Self {
        let mut suspect = Self::at(run, run.last(node).or(run.steps.last()), subject, reason);
        if run.last(node).is_none() {
            suspect.blame.node = node.to_owned();
        }
        suspect
    }

    pub fn at(
        run: &Run,
        step: Option<&Checkpoint>,
        subject: Subject,
        reason: impl Into<String>,
    ) -> Self {
        let (node, step) =
            step.map_or(("intent", START), |it| (&it.summary.node, &it.summary.step));
        let blame = Blame {
            node: node.to_owned(),
            run_id: run.reply.run_id,
            step: step.to_owned(),
            subject,
            gate: subject.gate(),
            words: String::new(),
            reason: reason.into(),
            expected: String::new(),
            actual: String::new(),
            certainty: Certainty::Inferred,
            fork_run_id: None,
            command: String::new(),
        };
        Self { blame, remedy: None, is_a_guess: false }
    }

    pub fn between(mut self, expected: impl ToString, actual: impl ToString) -> Self {
        (self.blame.expected, self.blame.actual) = (expected.to_string(), actual.to_string());
        self
    }

    pub fn about(mut self, words: &str) -> Self {
        self.blame.words = words.to_owned();
        self
    }

    pub fn so(mut self, certainty: Certainty) -> Self {
        self.blame.certainty = certainty;
        self
    }

    /// The fork goes on from `confirm` with the wanted parts in the ledger, and with no model.
    pub fn mended_by(self, wanted: &Wanted, run: &Run) -> Self {
        let patch = json!({
            "proposal": wanted.put_into(run.ledger()), "is_given": true,
            "halt": null, "clarification": null, "model": null,
        });
        Self { remedy: run.last("confirm").map(|it| (it.summary.step.clone(), patch)), ..self }
    }
}

impl Inquiry<'_> {
    pub fn describer(&self) -> Describer<'_> {
        Describer { project: &self.trial.project, language: Language::English }
    }

    /// Most likely first. `unmet` are the expectations that the run did not meet.
    pub async fn suspects(&self, by_rows: Outcome, unmet: Vec<Suspect>) -> Vec<Suspect> {
        let is_early = |it: &Suspect| {
            it.remedy.is_some() || matches!(it.blame.subject, Subject::Intent | Subject::Output)
        };
        let (early, late): (Vec<_>, Vec<_>) = unmet.into_iter().partition(is_early);
        let (case, run) = (self.trial.case, self.run);
        let mut all: Vec<_> = self.broken_thread().into_iter().collect();
        if !run.is_answered() && by_rows != Outcome::Right {
            // What a stopped run lacks follows from its stop, unless it went wrong before that.
            all.extend(early.into_iter().filter(|it| it.blame.subject == Subject::Output));
            all.extend(self.unfit_metric());
            all.push(self.stop_of(run));
            return all;
        }
        all.extend(early);
        match by_rows {
            Outcome::Right => {}
            Outcome::Wrong if case.must_decline() => all.push(self.undeclined()),
            Outcome::Wrong => all.extend(self.wrong_rows().await),
            _ => all.push(self.cut_off()),
        }
        all.extend(late);
        all
    }

    /// A suspect whose remedy changes no row is passed over, as is a guess that fails, while there is another.
    pub async fn settle(&self, suspects: Vec<Suspect>, by_rows: Outcome) -> Option<Blame> {
        let mut suspects = suspects.into_iter().peekable();
        while let Some(Suspect { mut blame, remedy, is_a_guess }) = suspects.next() {
            // Offline, a fork may lack its rows, which says nothing against the guess.
            let needs_proof = is_a_guess && self.trial.offline.is_none();
            let Some(fork) = self.fork(remedy).await else {
                if needs_proof && suspects.peek().is_some() {
                    continue;
                }
                return Some(blame);
            };
            blame.fork_run_id = fork.reply.run_id;
            let forked = Inquiry { run: &fork, ..*self };
            let is_met = forked.unmet().is_ok_and(|it| it.is_empty());
            let is_tested = fork.reply.status != Status::Failed;
            let is_idle = fork.is_answered() && fork.reply.data_hash == self.run.reply.data_hash;
            if is_met && verdict::by_rows(self.trial.case, &fork, self.references) == Outcome::Right
            {
                blame.certainty = Certainty::Confirmed;
            } else if (is_idle && by_rows == Outcome::Wrong
                || needs_proof
                || is_a_guess && is_tested)
                && suspects.peek().is_some()
            {
                continue;
            } else if is_tested {
                blame.reason += " A fork with the expected output was not right either.";
            }
            return Some(blame);
        }
        None
    }

    async fn fork(&self, remedy: Option<(String, Value)>) -> Option<Run> {
        let (step, patch) = remedy?;
        let run = self.trial.agent.run(&Caller::Owner, self.run.reply.run_id?).await.ok()?;
        let mut fork = finish(run.fork_with_output(&step, patch).await).await;
        self.trial.load_steps(&mut fork).await.ok()?;
        Some(fork)
    }
}
