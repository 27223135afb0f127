//! Holds the ledger and the contract against the gates and the caller's rights.

use askgraph_policies::gates::{self, Case};
use askgraph_state::{GraphState, Update};

use crate::Env;
use crate::guidance::breaches;
use crate::model::consent;
use crate::setting::{Step, given, refuse};

pub fn run(state: &GraphState, env: &Env) -> Step {
    if state.halt.is_some() {
        return Ok(Update::noting("there is no plan to check"));
    }
    let case = Case {
        question: &state.question,
        resolver: &env.resolver(state)?,
        describer: env.describer(state),
        proposal: given(&state.proposal, "proposal")?,
        contract: given(&state.contract, "contract")?,
        found: given(&state.discovered, "discovered")?,
        earlier: state.earlier.as_ref(),
        decisions: &state.decisions,
    };
    let checked = env.scope(state).map_err(|issue| vec![issue]).and_then(|scope| {
        // The gates' messages describe what the words were bound to, so rights come first.
        if gates::fits_project(case.proposal, &env.project) {
            scope.check(case.proposal)?;
        }
        let passed = match state.model.as_ref().and_then(|model| model.proposed.as_ref()) {
            _ if state.is_given => {
                Update::noting("the ledger is given; passed the caller's rights")
            }
            Some(it) => consent::weigh(&gates::check_proposed(&case, &it.left_out)?, state, env),
            None => {
                let check =
                    if state.request.is_some() { gates::check_requested } else { gates::check };
                let codes: Vec<_> = check(&case)?.iter().map(ToString::to_string).collect();
                Update::noting(format!("passed {} and the caller's rights", codes.join(", ")))
            }
        };
        state.plan.iter().try_for_each(|plan| scope.check_plan(plan)).map_err(|it| vec![it])?;
        let (unmet, _) = breaches(state, |check| check.audit(case.contract, case.describer));
        if unmet.is_empty() { Ok(passed) } else { Err(unmet) }
    });
    Ok(checked.unwrap_or_else(|issues| refuse("validate", issues)))
}
