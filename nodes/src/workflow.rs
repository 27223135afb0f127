//! The wiring.
//!
//! ```text
//! intent → skill_audit → resolve → discovery → confirm → plan → validate ⇉ execute ×N ⇉ analyst → result_validation → present → respond
//!                           ↑                     │        ↑       │            │                        │
//!                           └──── clarify (gate) ─┘        └── reflect ←────────┴────────────────────────┘
//!
//! validate → reuse → analyst (a follow-up that its snapshot answers) | execute
//!
//! result_validation → view → respond (a summary or a pivot)
//!
//! result_validation → attribution (search ⇉ fetch ×N, in rounds) → respond
//!
//! intent → reconciliation (read → prepare ⇉ compare ×N → report) → respond
//!
//! intent → bind → plan (a structured request)
//!
//! intent → guard → approve (gate, where the role asks for it) → run → present → respond
//!
//! where the grammar declines, and there is a model:
//!
//! dispatch → brief → propose → plan → validate → consent (gate) → execute → … → present → narrate → respond
//!    │                ↑  │               │
//!    │                └──┼── reflect ←───┘
//!    ├───────────────────┴→ query | analysis | operations | fallback → narrate → respond
//!    └⇉ part ×N → combine → respond
//! ```

use askgraph_prompts::experts::Expert;
use askgraph_runtime::{BuildError, END, START, Workflow, WorkflowBuilder};
use askgraph_semantic::resolver::Intent;
use askgraph_state::GraphState;

use crate::clarify::MOST_CLARIFICATIONS;
use crate::model::{brief, consent, dispatch, experts, may_help, narrate, parts, propose};
use crate::reflect::MOST_RETRIES;
use crate::{
    Env, World, analyst, approve, attribution, bind, catalogue, clarify, confirm, discovery,
    execute, explain, explore, guard, intent, lineage, plan, present, reconciliation, reflect,
    remember, resolve, respond, result_validation, reuse, skill_audit, validate, view,
};

pub type QuestionWorkflow = Workflow<GraphState, Env, World>;
type Wiring = WorkflowBuilder<GraphState, Env, World>;

/// The workflow holds itself twice over: without a model for an expert's `ask` tool, and with one
/// for each part of a request that has several.
pub fn workflow() -> Result<QuestionWorkflow, BuildError> {
    let analyses = &[attribution::workflow()?, reconciliation::workflow()?];
    let governed = governed(analyses, false).build()?;
    let subagent = experts::workflow(None, None)?;
    let experts = [
        (Expert::Query, &experts::workflow(None, Some(&subagent))?),
        (Expert::Analysis, &experts::workflow(Some(&governed), Some(&subagent))?),
        (Expert::Operations, &subagent),
        (Expert::Fallback, &subagent),
    ];
    let part = with_model(analyses, &experts, None).build()?;
    with_model(analyses, &experts, Some(&part)).build()
}

fn governed([why, reconciling]: &[QuestionWorkflow; 2], has_model: bool) -> Wiring {
    let to = |always: &[&'static str], with_model: &[&'static str]| {
        [always, if has_model { with_model } else { &[] }].concat()
    };
    Workflow::builder()
        .reading("intent", intent::run)
        .reading("skill_audit", skill_audit::run)
        .pure("resolve", resolve::run)
        .reading("discovery", discovery::run)
        .pure("confirm", confirm::run)
        .gate("clarify", clarify::prompt, clarify::accept)
        .reading("bind", bind::run)
        .pure("plan", plan::run)
        .pure("validate", validate::run)
        .reading("reuse", reuse::run)
        .reading_fan_out("execute", execute::queries, execute::run)
        .pure("analyst", analyst::run)
        .pure("result_validation", result_validation::run)
        .reading("reflect", reflect::run)
        .subgraph("attribution", why)
        .subgraph("reconciliation", reconciling)
        .gate("pick", clarify::prompt, clarify::accept)
        .pure("catalogue", catalogue::run)
        .node("remember", remember::run)
        .reading("lineage", lineage::run)
        .reading("explain", explain::run)
        .pure("guard", guard::run)
        .gate("approve", approve::prompt, approve::accept)
        .reading("run", explore::run)
        .pure("present", present::run)
        .pure("view", view::run)
        .pure("respond", respond::run)
        .edge(START, "intent")
        .route(
            "intent",
            to(
                &[
                    "skill_audit",
                    "catalogue",
                    "remember",
                    "lineage",
                    "reconciliation",
                    "guard",
                    "bind",
                    "respond",
                ],
                &["dispatch"],
            ),
            after_intent,
        )
        .route("guard", ["run", "approve", "respond"], after_guard)
        .route("approve", ["run", "respond"], unless_halted("run", "respond"))
        .route("run", ["present", "respond"], unless_halted("present", "respond"))
        .edge("catalogue", "respond")
        .edge("remember", "respond")
        .edge("lineage", "respond")
        .route("reconciliation", to(&["pick", "respond"], &["dispatch"]), after_reconciliation)
        .retry("pick", "reconciliation", MOST_CLARIFICATIONS)
        .route("skill_audit", to(&["resolve", "respond"], &["dispatch"]), after_skill_audit)
        .edge("resolve", "discovery")
        .route("discovery", ["confirm", "respond"], unless_halted("confirm", "respond"))
        .route("confirm", to(&["plan", "clarify", "respond"], &["dispatch"]), after_confirm)
        .retry("clarify", "resolve", MOST_CLARIFICATIONS)
        .route("bind", ["plan", "respond"], unless_halted("plan", "respond"))
        .edge("plan", "validate")
        .route(
            "validate",
            to(&["execute", "reuse", "explain", "reflect"], &["consent"]),
            after_validate,
        )
        .edge("explain", "respond")
        .route("reuse", ["analyst", "execute", "reflect"], after_reuse)
        .edge("view", "respond")
        .route("execute", ["analyst", "reflect"], unless_halted("analyst", "reflect"))
        .edge("analyst", "result_validation")
        .route(
            "result_validation",
            ["present", "view", "attribution", "reflect"],
            after_result_validation,
        )
        .edge("attribution", "respond")
        .route("reflect", to(&["plan", "respond"], &["propose", "query"]), after_reflect)
        .retry_or("reflect", "plan", MOST_RETRIES, "respond")
        .route("present", to(&["respond"], &["narrate"]), after_an_answer)
        .edge("respond", END)
}

fn with_model(
    analyses: &[QuestionWorkflow; 2],
    experts: &[(Expert, &QuestionWorkflow)],
    part: Option<&QuestionWorkflow>,
) -> Wiring {
    let mut wiring = governed(analyses, true)
        .node("dispatch", dispatch::run)
        .reading("brief", brief::run)
        .node("propose", propose::run)
        .gate("consent", clarify::prompt, consent::accept)
        .node("narrate", narrate::run)
        .route("brief", ["propose", "respond"], unless_halted("propose", "respond"))
        .route("propose", ["plan", "query", "reflect"], after_propose)
        .retry_or("reflect", "propose", MOST_RETRIES, "respond")
        .route("consent", ["execute", "respond"], unless_halted("execute", "respond"))
        .edge("narrate", "respond");
    let mut errands = vec!["brief", "respond"];
    for (expert, workflow) in experts {
        let approval = Some("approve").filter(|_| expert.reads_data());
        let onward = ["narrate", "respond"].into_iter().chain(approval);
        wiring =
            wiring.subgraph(expert.name(), workflow).route(expert.name(), onward, after_an_answer);
        errands.push(expert.name());
    }
    if let Some(part) = part {
        wiring = (wiring.subgraph_fan_out("part", part, parts::each, parts::leave))
            .pure("combine", parts::combine)
            .chain(["part", "combine", "respond"]);
        errands.push("part");
    }
    wiring.route("dispatch", errands, after_dispatch)
}

fn unless_halted(
    next: &'static str,
    otherwise: &'static str,
) -> impl Fn(&GraphState, &Env) -> &'static str {
    move |state, _| if state.halt.is_none() { next } else { otherwise }
}

fn declined(state: &GraphState, env: &Env) -> &'static str {
    if may_help(state, env) { "dispatch" } else { "respond" }
}

fn after_intent(state: &GraphState, env: &Env) -> &'static str {
    match (&state.halt, &state.intent) {
        (Some(_), _) => declined(state, env),
        (None, _) if state.is_sql => "guard",
        (None, _) if state.request.is_some() => "bind",
        (None, Some(Intent::Catalogue { .. })) => "catalogue",
        (None, Some(Intent::Remember { .. })) => "remember",
        (None, Some(Intent::Lineage(_))) => "lineage",
        (None, Some(Intent::Reconciliation)) => "reconciliation",
        (None, _) => "skill_audit",
    }
}

fn after_reconciliation(state: &GraphState, env: &Env) -> &'static str {
    if state.clarification.is_some() { "pick" } else { declined(state, env) }
}

fn after_skill_audit(state: &GraphState, env: &Env) -> &'static str {
    if state.halt.is_some() { declined(state, env) } else { "resolve" }
}

fn after_guard(state: &GraphState, _: &Env) -> &'static str {
    match &state.held[..] {
        _ if state.halt.is_some() || state.presentation.is_some() => "respond",
        [] => "run",
        _ => "approve",
    }
}

fn after_confirm(state: &GraphState, env: &Env) -> &'static str {
    match (&state.halt, &state.clarification) {
        (Some(_), _) => declined(state, env),
        (None, Some(_)) => "clarify",
        (None, None) => "plan",
    }
}

fn after_validate(state: &GraphState, _: &Env) -> &'static str {
    match (&state.halt, state.explain_only, &state.clarification) {
        (Some(_), ..) => "reflect",
        (None, true, _) => "explain",
        (None, false, Some(_)) => "consent",
        (None, false, None)
            if state.parent.is_some() && state.contract.iter().all(|it| it.why.is_none()) =>
        {
            "reuse"
        }
        (None, false, None) => "execute",
    }
}

fn after_reuse(state: &GraphState, _: &Env) -> &'static str {
    match (&state.halt, state.reused()) {
        (Some(_), _) => "reflect",
        (None, Some(_)) => "analyst",
        (None, None) => "execute",
    }
}

fn after_result_validation(state: &GraphState, _: &Env) -> &'static str {
    match (&state.halt, state.contract.iter().any(|contract| contract.why.is_some())) {
        (Some(_), _) => "reflect",
        (None, true) => "attribution",
        (None, false) if state.contract.iter().any(|it| it.view.is_some()) => "view",
        (None, false) => "present",
    }
}

fn after_reflect(state: &GraphState, _: &Env) -> &'static str {
    match &state.halt {
        Some(halt) if halt.retrying => "plan",
        Some(_) => "respond",
        None => expert(state).unwrap_or("propose"),
    }
}

fn after_dispatch(state: &GraphState, _: &Env) -> &'static str {
    match state.model.iter().any(|model| model.errands.len() > 1) {
        _ if state.halt.is_some() => "respond",
        true => "part",
        false => expert(state).unwrap_or("brief"),
    }
}

fn after_propose(state: &GraphState, _: &Env) -> &'static str {
    if state.halt.is_some() { "reflect" } else { expert(state).unwrap_or("plan") }
}

fn after_an_answer(state: &GraphState, env: &Env) -> &'static str {
    match narrate::is_wanted(state, env) {
        _ if state.halt.is_none() && !state.held.is_empty() => "approve",
        true => "narrate",
        false => "respond",
    }
}

fn expert(state: &GraphState) -> Option<&'static str> {
    Some(state.model.as_ref()?.expert?.name())
}
