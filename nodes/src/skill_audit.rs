//! The built-in checks of time, grain and source, and those of the agent's skills.

use askgraph_runtime::NodeError;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::resolver::{Discovered, TimeWords, trend_grain};
use askgraph_semantic::time::Grain;
use askgraph_state::{Check, GraphState, Update};

use crate::Env;
use crate::guidance::breaches;
use crate::setting::{Context, Step, counted, refuse, source_failed};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let resolver = env.resolver(state)?;
    let time = resolver.time_words();
    if !time.issues.is_empty() {
        return Ok(refuse("skill_audit", time.issues));
    }
    let unmet = unmet_demands(state, env)?;
    if !unmet.is_empty() {
        return Ok(refuse("skill_audit", unmet));
    }
    let sources = resolver.sources();
    let open_all = |world: std::sync::Arc<crate::World>| {
        let opened = sources.iter().try_for_each(|name| world.sources.open(name).map(drop));
        std::future::ready(opened)
    };
    if let Err(error) = context.effect("source", &sources, env.reading(open_all)).await? {
        return Ok(source_failed("skill_audit", Gate::Source, error));
    }
    let source = match sources.join(", ") {
        names if names.is_empty() => "none is named yet".to_owned(),
        names => format!("{names} is there"),
    };
    let mut checks = vec![("time", period(&time)), ("grain", grain(&time)), ("source", source)];
    for own in state.guidance.checks.chunk_by(|left, right| left.skill == right.skill) {
        checks.push((
            "skill",
            format!("{}, with {}", own[0].skill, counted(own.len(), "check", "checks")),
        ));
    }
    let note: Vec<_> = checks.iter().map(|(name, finding)| format!("{name}: {finding}")).collect();
    let checks =
        checks.into_iter().map(|(name, finding)| Check { name: name.into(), finding }).collect();
    Ok(Update { checks, ..Update::noting(note.join("; ")) })
}

/// Where the question's meaning depends on the data or on a choice, `validate` finds these.
fn unmet_demands(state: &GraphState, env: &Env) -> Result<Vec<Issue>, NodeError> {
    if !state.guidance.checks.iter().any(|it| it.refuses && it.demand.is_about_the_question()) {
        return Ok(Vec::new());
    }
    let (resolver, scope) = (env.resolver(state)?, env.admitted(state)?);
    let proposal =
        resolver.read().lookups.is_empty().then(|| resolver.propose(&Discovered::default()));
    let Some(proposal) = proposal.and_then(Result::ok).filter(|it| scope.check(it).is_ok()) else {
        return Ok(Vec::new());
    };
    let contract = Contract::compile(&proposal);
    Ok(breaches(state, |check| check.audit(&contract, env.describer(state))).0)
}

fn period(time: &TimeWords) -> String {
    let periods = time.periods.iter().map(|window| {
        let cut = if window.unfinished { ", unfinished and so ending yesterday" } else { "" };
        format!("{}{cut}", window.describe(false))
    });
    periods
        .reduce(|all, next| format!("{all}, {next}"))
        .unwrap_or_else(|| "no period is named".into())
}

fn grain(time: &TimeWords) -> String {
    let name = |grain: Grain| {
        let kind = grain.fiscal().map_or("", |_| "fiscal ");
        format!("{kind}{:?}", grain.length()).to_lowercase()
    };
    match time.grains.first() {
        Some(grain) => name(*grain),
        None if time.asks_for_trend => {
            format!("a trend with none named, so {}", name(trend_grain(time.periods.first())))
        }
        None => "none is named".into(),
    }
}
