//! The wiring.
//!
//! ```text
//! intent → skill_audit → resolve → discovery → confirm → plan → validate ⇉ execute ×N ⇉ analyst → result_validation → present → respond
//!                           ↑                     │        ↑       │            │                        │
//!                           └──── clarify (gate) ─┘        └── reflect ←────────┴────────────────────────┘
//!
//! intent → guard → approve (gate, where the role asks for it) → run → present → respond
//! ```

use askgraph_runtime::{BuildError, END, START, Workflow};
use askgraph_semantic::resolver::Intent;
use askgraph_state::GraphState;

use crate::clarify::MOST_CLARIFICATIONS;
use crate::reflect::MOST_RETRIES;
use crate::{
    Env, World, analyst, approve, catalogue, clarify, confirm, discovery, execute, explain,
    explore, guard, intent, plan, present, reflect, resolve, respond, result_validation,
    skill_audit, validate,
};

pub type QuestionWorkflow = Workflow<GraphState, Env, World>;

pub fn workflow() -> Result<QuestionWorkflow, BuildError> {
    Workflow::builder()
        .reading("intent", intent::run)
        .reading("skill_audit", skill_audit::run)
        .pure("resolve", resolve::run)
        .reading("discovery", discovery::run)
        .pure("confirm", confirm::run)
        .gate("clarify", clarify::prompt, clarify::accept)
        .pure("plan", plan::run)
        .pure("validate", validate::run)
        .reading_fan_out("execute", execute::queries, execute::run)
        .pure("analyst", analyst::run)
        .pure("result_validation", result_validation::run)
        .reading("reflect", reflect::run)
        .pure("catalogue", catalogue::run)
        .reading("explain", explain::run)
        .pure("guard", guard::run)
        .gate("approve", approve::prompt, approve::accept)
        .reading("run", explore::run)
        .pure("present", present::run)
        .pure("respond", respond::run)
        .edge(START, "intent")
        .route("intent", ["skill_audit", "catalogue", "guard", "respond"], after_intent)
        .route("guard", ["run", "approve", "respond"], after_guard)
        .route("approve", ["run", "respond"], unless_halted("run", "respond"))
        .route("run", ["present", "respond"], unless_halted("present", "respond"))
        .edge("catalogue", "respond")
        .route("skill_audit", ["resolve", "respond"], unless_halted("resolve", "respond"))
        .edge("resolve", "discovery")
        .route("discovery", ["confirm", "respond"], unless_halted("confirm", "respond"))
        .route("confirm", ["plan", "clarify", "respond"], after_confirm)
        .retry("clarify", "resolve", MOST_CLARIFICATIONS)
        .edge("plan", "validate")
        .route("validate", ["execute", "explain", "reflect"], after_validate)
        .edge("explain", "respond")
        .route("execute", ["analyst", "reflect"], unless_halted("analyst", "reflect"))
        .edge("analyst", "result_validation")
        .route("result_validation", ["present", "reflect"], unless_halted("present", "reflect"))
        .route("reflect", ["plan", "respond"], after_reflect)
        .retry_or("reflect", "plan", MOST_RETRIES, "respond")
        .edge("present", "respond")
        .edge("respond", END)
        .build()
}

fn unless_halted(
    next: &'static str,
    otherwise: &'static str,
) -> impl Fn(&GraphState, &Env) -> &'static str {
    move |state, _| if state.halt.is_none() { next } else { otherwise }
}

fn after_intent(state: &GraphState, _: &Env) -> &'static str {
    match (&state.halt, &state.intent) {
        (Some(_), _) => "respond",
        (None, _) if state.is_sql => "guard",
        (None, Some(Intent::Catalogue { .. })) => "catalogue",
        (None, _) => "skill_audit",
    }
}

fn after_guard(state: &GraphState, _: &Env) -> &'static str {
    match &state.held[..] {
        _ if state.halt.is_some() || state.presentation.is_some() => "respond",
        [] => "run",
        _ => "approve",
    }
}

fn after_validate(state: &GraphState, _: &Env) -> &'static str {
    match (&state.halt, state.explain_only) {
        (Some(_), _) => "reflect",
        (None, true) => "explain",
        (None, false) => "execute",
    }
}

fn after_confirm(state: &GraphState, _: &Env) -> &'static str {
    match (&state.halt, &state.clarification) {
        (Some(_), _) => "respond",
        (None, Some(_)) => "clarify",
        (None, None) => "plan",
    }
}

fn after_reflect(state: &GraphState, _: &Env) -> &'static str {
    if state.halt.as_ref().is_some_and(|halt| halt.retrying) { "plan" } else { "respond" }
}
