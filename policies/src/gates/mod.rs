//! The gates between a proposal and its queries. They report every problem at once.

mod calculation;
mod cause;
mod coverage;
mod grounding;
mod groups;
mod names;
mod provenance;
mod time;
mod view;

use std::ops::Range;

use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::Proposal;
use askgraph_semantic::resolver::{Decision, Discovered, Resolver};

pub use grounding::Trust;
pub use names::fits_project;

/// A proposal, and the facts that the platform holds it against.
pub struct Case<'a> {
    pub question: &'a str,
    pub resolver: &'a Resolver<'a>,
    pub describer: Describer<'a>,
    pub proposal: &'a Proposal,
    pub contract: &'a Contract,
    pub found: &'a Discovered,
    pub earlier: Option<&'a Proposal>,
    pub decisions: &'a [Decision],
}

/// The words at fault, and the message.
type Problem = (String, String);

type Check = fn(&Case) -> Vec<Problem>;

const REGISTRY: [(Gate, Check); 6] = [
    (Gate::Names, names::check),
    (Gate::Coverage, coverage::check),
    (Gate::Provenance, provenance::check),
    (Gate::Time, time::check),
    (Gate::Groups, groups::check),
    (Gate::Calculation, calculation::check),
];

/// The gates that the case passed, or its issues.
pub fn check(case: &Case) -> Result<Vec<Gate>, Vec<Issue>> {
    let issues = issues(case, |_| true);
    if issues.is_empty() { Ok(REGISTRY.map(|(gate, _)| gate).into()) } else { Err(issues) }
}

/// A structured request meets the same gates but coverage. It has no sentence, and each of its
/// clauses has an entry.
pub fn check_requested(case: &Case) -> Result<Vec<Gate>, Vec<Issue>> {
    let applies = |gate| gate != Gate::Coverage;
    let passed = REGISTRY.into_iter().map(|(gate, _)| gate).filter(|gate| applies(*gate));
    let issues = issues(case, applies);
    if issues.is_empty() { Ok(passed.collect()) } else { Err(issues) }
}

/// A model's ledger meets the same gates, and a stricter one in place of coverage: it is not enough
/// that an entry quotes a word. `left_out` is what the model says has no bearing on the answer.
pub fn check_proposed<'a>(
    case: &'a Case<'a>,
    left_out: &[Range<usize>],
) -> Result<Trust<'a>, Vec<Issue>> {
    let issues = issues(case, |gate| gate != Gate::Coverage);
    if issues.iter().any(|issue| issue.gate == Gate::Names) {
        return Err(issues);
    }
    match grounding::check(case, left_out) {
        Ok(trust) if issues.is_empty() => Ok(trust),
        grounded => Err([grounded.err().unwrap_or_default(), issues].concat()),
    }
}

fn issues(case: &Case, applies: impl Fn(Gate) -> bool) -> Vec<Issue> {
    let mut issues = Vec::new();
    for (gate, check) in REGISTRY.into_iter().filter(|(gate, _)| applies(*gate)) {
        issues.extend(
            check(case).into_iter().map(|(words, message)| Issue::new(gate, words, message)),
        );
        // The other gates look names up, so they need them to exist.
        if gate == Gate::Names && !issues.is_empty() {
            break;
        }
    }
    issues
}
