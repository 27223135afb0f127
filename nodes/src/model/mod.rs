//! The steps that consult a language model. A run comes here only after the grammar has declined.

pub mod brief;
pub mod consent;
pub mod dispatch;
pub mod experts;
mod history;
pub mod narrate;
pub mod parts;
pub mod propose;
mod turn;

use askgraph_runtime::NodeError;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::resolver::{Cue, CueKind, Discovered, Feature};
use askgraph_state::{Consultation, Consulted, GraphState, Halt, Update, Within};

use crate::Env;
use crate::setting::given;

/// Whether the run stopped on something that a model may be able to read or express.
pub fn may_help(state: &GraphState, env: &Env) -> bool {
    use Gate::{Calculation, Context, Grammar, Groups, Intent, Joins, KnownWords, Time};
    let (Some(halt), Some(model)) = (&state.halt, &state.model) else { return false };
    if model.declined.is_some() || halt.fault.is_some() || !state.results.is_empty() {
        return false;
    }
    let cues = cues(state, env).unwrap_or_default();
    let features: Vec<_> = (cues.iter())
        .filter_map(|cue| if let CueKind::Beyond(feature) = cue.kind { feature } else { None })
        .collect();
    let is_open = |issue: &Issue| match issue.gate {
        KnownWords | Grammar | Calculation | Groups | Joins | Context => true,
        // A date that cannot be, a write or small talk is no better with a model.
        Intent | Time => {
            !features.is_empty()
                && !features.iter().any(|it| matches!(it, Feature::Write | Feature::Forecast))
        }
        _ => false,
    };
    halt.issues.iter().all(is_open)
}

fn cues(state: &GraphState, env: &Env) -> Result<Vec<Cue>, NodeError> {
    let nothing = Discovered::default();
    Ok(env.resolver(state)?.cues(state.discovered.as_ref().unwrap_or(&nothing), &[]))
}

fn consultation(state: &GraphState) -> Result<&Consultation, NodeError> {
    given(&state.model, "model")
}

fn changing(note: impl Into<String>, model: impl IntoIterator<Item = Consulted>) -> Update {
    Update { model: model.into_iter().collect(), ..Update::noting(note) }
}

/// The grammar's refusal stands, followed by why the model did no better.
pub fn give_up(state: &GraphState, node: &str, issues: Vec<Issue>) -> Update {
    let reasons: Vec<_> = issues.iter().map(|it| format!("{}: {}", it.gate, it.message)).collect();
    let declined = state.model.as_ref().and_then(|it| it.declined.as_ref()).or(state.halt.as_ref());
    // With no model to be had, the run is the one that it would have been without.
    let is_down = issues.iter().all(|issue| issue.gate == Gate::ModelDown);
    let node = declined.filter(|_| is_down).map_or(node, |halt| &halt.node).to_owned();
    let issues = declined.iter().flat_map(|halt| halt.issues.clone()).chain(issues).collect();
    let halt = Halt { node, issues, fault: None, retrying: false };
    changing(reasons.join(" "), [Consulted::GaveUp(halt)])
}

/// The start of a workflow that answers `question` on behalf of this one.
fn nested(state: &GraphState, question: &str, call: Option<&str>) -> GraphState {
    let request = state.within.as_ref().map_or(&state.question, |it| &it.request).clone();
    GraphState {
        within: Some(Within { request, call: call.map(str::to_owned) }),
        language: state.language,
        branch: state.branch.clone(),
        explain_only: state.explain_only,
        ..GraphState::new(question, state.clock.as_ref().map(|clock| clock.today))
    }
}
