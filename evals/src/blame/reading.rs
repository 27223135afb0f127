//! Who is at fault where the contract is not what the question meant.

use askgraph_agent::{Origin, Taught};
use askgraph_semantic::phrase_key::loose_key;
use askgraph_semantic::project::Sense;
use askgraph_semantic::proposal::{
    Binding, Condition, Entry, Filter, Measure, Ranking, Test, Threshold,
};

use super::{Certainty, Inquiry, Subject, Suspect};
use crate::run::Run;
use crate::wanted::{Wanted, bindings, describe, subject_of};

impl Inquiry<'_> {
    /// From the case's `contract`, or from the run of its `like`.
    pub fn wanted(&self) -> Result<Option<Wanted>, String> {
        let (project, actual) = (&self.trial.project, self.run.state.contract.as_ref());
        let given = self.trial.case.expected.contract.as_ref();
        let like = || self.references.first()?.run.as_ref()?.state.contract.as_ref();
        Ok(given
            .map(|it| it.read(project, actual))
            .transpose()?
            .or_else(|| like().map(Wanted::all_of)))
    }

    /// The first part of the contract that is not as wanted.
    pub fn against(&self, wanted: &Wanted) -> Option<Suspect> {
        let contract = self.run.state.contract.clone().unwrap_or_default();
        wanted.0.iter().find_map(|(subject, expected)| {
            let actual = bindings(&contract, *subject);
            let surplus = actual.iter().position(|it| !expected.contains(it));
            if surplus.is_none() && expected.iter().all(|it| actual.contains(it)) {
                return None;
            }
            let mut entries = self.entries(*subject);
            let entry = surplus.and_then(|at| {
                entries.clone().find(|it| it.binding == actual[at]).or_else(|| entries.next())
            });
            let reason = "The contract is not the expected one.";
            let [expected, actual] = [expected, &actual].map(|it| describe(it, self.describer()));
            let suspect = self.misread(*subject, entry, reason).between(expected, actual);
            Some(suspect.so(Certainty::Observed).mended_by(wanted, self.run))
        })
    }

    pub(super) fn entries(&self, subject: Subject) -> impl Iterator<Item = &Entry> + Clone {
        self.run.ledger().iter().filter(move |it| subject_of(&it.binding) == Some(subject))
    }

    /// Blames whoever put this entry into the ledger, or with none, whoever left one out.
    pub(super) fn misread(&self, subject: Subject, entry: Option<&Entry>, reason: &str) -> Suspect {
        self.misread_since(subject, entry, reason, subject == Subject::Metrics)
    }

    /// What a follow-up inherits and should have, it has as the earlier question was read.
    pub(super) fn misread_since(
        &self,
        subject: Subject,
        entry: Option<&Entry>,
        reason: &str,
        is_kept: bool,
    ) -> Suspect {
        let state = &self.run.state;
        let inherited = entry.filter(|it| it.origin == Origin::Earlier && is_kept);
        let source = inherited.and_then(|entry| {
            let is_source =
                |it: &&Entry| it.origin == Origin::Question && it.binding == entry.binding;
            self.before
                .iter()
                .rev()
                .find_map(|run| Some((run, run.ledger().iter().find(is_source)?)))
        });
        let (run, entry) = source.map_or((self.run, entry), |(run, entry)| (run, Some(entry)));
        let is_adrift = entry.is_none() && !self.before.is_empty() && state.earlier.is_none();
        let node = match entry {
            _ if run.is_read_by_a_model() => "propose",
            _ if is_adrift || is_taught(run, entry) => "intent",
            Some(entry) if is_by_name(run, entry, subject) => "resolve",
            _ => "confirm",
        };
        Suspect::new(run, node, subject, reason).about(entry.map_or("", |it| &it.words))
    }
}

/// Whether a lesson or a note put the words there.
pub fn is_taught(run: &Run, entry: Option<&Entry>) -> bool {
    run.state.guidance.rewriting.iter().flat_map(|it| &it.taught).any(|taught| match taught {
        Taught::Synonym { meant, .. } => entry.is_some_and(|it| meant.contains(&it.words)),
        Taught::Example { .. } => true,
    })
}

/// Whether the project file gave the words this one meaning, so that `confirm` had no choice.
fn is_by_name(run: &Run, entry: &Entry, subject: Subject) -> bool {
    let words = loose_key(&entry.words);
    let candidates = run.state.reading.iter().flat_map(|it| &it.candidates);
    let mut own = candidates.filter(|it| words.contains(&loose_key(&it.words))).peekable();
    match &entry.binding {
        Binding::Measure(Measure::Metric(_))
        | Binding::Threshold(Threshold { measure: Measure::Metric(_), .. })
        | Binding::Ranking(Ranking { measure: Measure::Metric(_), .. })
            if subject == Subject::Metrics =>
        {
            own.all(|it| it.senses.iter().filter(|it| matches!(it, Sense::Metric(_))).count() <= 1)
        }
        Binding::Filter(Filter { condition: Condition::Field(_, Test::OneOf(values)), .. }) => {
            values.iter().any(|it| !words.contains(&loose_key(&it.to_string())))
        }
        Binding::Measure(_)
        | Binding::Group(_)
        | Binding::TimeField(_)
        | Binding::Filter(Filter { condition: Condition::Named(_), .. }) => {
            own.peek().is_some() && own.all(|it| it.senses.len() == 1)
        }
        _ => false,
    }
}
