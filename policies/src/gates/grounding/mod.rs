//! Holds a model's ledger against what the platform itself sees in the question.
//!
//! It looks both ways: every part of an entry must stand in the entry's words, and every cue of the
//! question must shape the contract. So a model can only say what unknown words mean.

mod honour;
mod relations;
mod support;
mod uses;

use std::ops::Range;

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::{Entry, Origin};
use askgraph_semantic::resolver::{Cue, CueKind};
use askgraph_semantic::say;

use super::Case;
use support::Leap;

/// What a sound ledger takes on the model's word.
#[derive(Debug, Default)]
pub struct Trust<'a> {
    /// The entries whose words the platform does not know to mean that. The answer marks them.
    pub loose: Vec<&'a Entry>,
    /// Those among them that a person must agree to first.
    pub doubtful: Vec<&'a Entry>,
    /// The words that the answer would go without, which a person must agree to as well.
    pub left_out: Vec<&'a str>,
}

struct Ground<'a> {
    case: &'a Case<'a>,
    cues: Vec<Cue>,
}

pub(super) fn check<'a>(
    case: &'a Case<'a>,
    left_out: &[Range<usize>],
) -> Result<Trust<'a>, Vec<Issue>> {
    let spans = case.proposal.ledger.iter().flat_map(|entry| &entry.spans);
    let quoted: Vec<_> = spans.chain(left_out).cloned().collect();
    let ground = Ground { case, cues: case.resolver.cues(case.found, &quoted) };
    let language = case.describer.language;
    let (mut trust, mut issues) = (Trust::default(), Vec::new());
    let mut explained = Vec::new();
    for entry in ground.entries().filter(|entry| entry.origin == Origin::Question) {
        let words = &entry.words;
        match ground.leap(entry) {
            Some(Leap { gaps, doubtful }) => {
                let is_free = |cue: &&Cue| cue.kind == CueKind::Unknown && !cue.lies_in(left_out);
                let unknown: Vec<_> = ground.within(entry).filter(is_free).collect();
                let phrases = unknown.chunk_by(|last, next| ground.adjoin(last, next));
                // Unknown words that an entry has no need of would only be swallowed by it.
                if phrases.count() <= gaps && !ground.is_redundant(entry) {
                    explained.extend(unknown.iter().map(|cue| cue.span.clone()));
                }
                trust.loose.extend((gaps > 0 || doubtful).then_some(entry));
                trust.doubtful.extend(doubtful.then_some(entry));
            }
            None => {
                let (_, meaning) = case.describer.binding(&entry.binding);
                let message = say!(
                    language,
                    "The words “{words}” do not say “{meaning}”.",
                    "“{words}”并没有“{meaning}”的意思。"
                );
                issues.push(Issue::new(Gate::Grounding, words, message));
            }
        }
    }
    for (at, cue) in ground.cues.iter().enumerate() {
        let words = ground.words(cue);
        if cue.lies_in(&explained) || ground.is_honoured(at) {
        } else if cue.lies_in(left_out) && !cue.is_condition() {
            trust.left_out.push(words);
        } else {
            let message = say!(
                language,
                "The answer would leave out “{words}”, or turn it into something else.",
                "回答会漏掉“{words}”，或改变它的意思。"
            );
            issues.push(Issue::new(Gate::Coverage, words, message));
        }
    }
    if issues.is_empty() { Ok(trust) } else { Err(issues) }
}

impl<'a> Ground<'a> {
    fn entries(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.case.proposal.ledger.iter()
    }

    fn within<'s>(&'s self, entry: &'s Entry) -> impl Iterator<Item = &'s Cue> {
        self.cues.iter().filter(|cue| entry.origin == Origin::Question && cue.lies_in(&entry.spans))
    }

    fn words(&self, cue: &Cue) -> &'a str {
        &self.case.question[cue.span.clone()]
    }

    fn adjoin(&self, first: &Cue, second: &Cue) -> bool {
        self.case.question[first.span.end..second.span.start].trim().is_empty()
    }

    /// Whether the contract would say the same without it.
    fn is_redundant(&self, entry: &Entry) -> bool {
        let same = |other: &&Entry| !std::ptr::eq(*other, entry) && other.binding == entry.binding;
        let own = uses::senses(&entry.binding);
        let is_named_elsewhere = uses::is_plain_name(&entry.binding)
            && (self.cues.iter())
                .any(|cue| !cue.lies_in(&entry.spans) && own.iter().any(|it| cue.names(it)));
        is_named_elsewhere || self.entries().any(|other| same(&other))
    }
}
