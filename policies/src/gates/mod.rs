//! The gates between a proposal and its queries. They report every problem at once.

mod calculation;
mod coverage;
mod groups;
mod names;
mod provenance;
mod time;

use askgraph_semantic::contract::Contract;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::Proposal;
use askgraph_semantic::resolver::{Decision, Discovered, Resolver};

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
    let mut issues = Vec::new();
    for (gate, check) in REGISTRY {
        issues.extend(
            check(case).into_iter().map(|(words, message)| Issue::new(gate, words, message)),
        );
        // The other gates look names up, so they need them to exist.
        if gate == Gate::Names && !issues.is_empty() {
            break;
        }
    }
    if issues.is_empty() { Ok(REGISTRY.map(|(gate, _)| gate).into()) } else { Err(issues) }
}
