//! The built-in checks of time, grain and source, before any word is bound.

use askgraph_semantic::issue::Gate;
use askgraph_semantic::resolver::{TimeWords, trend_grain};
use askgraph_semantic::time::Grain;
use askgraph_state::{Check, GraphState, Update};

use crate::Env;
use crate::setting::{Context, Step, refuse, source_failed};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let resolver = env.resolver(state)?;
    let time = resolver.time_words();
    if !time.issues.is_empty() {
        return Ok(refuse("skill_audit", time.issues));
    }
    let sources = resolver.sources();
    let open_all = |world: std::sync::Arc<crate::World>| {
        let opened = sources.iter().try_for_each(|name| world.sources.open(name).map(drop));
        std::future::ready(opened)
    };
    if let Err(error) = context.effect("source", &sources, open_all).await? {
        return Ok(source_failed("skill_audit", Gate::Source, error));
    }
    let source = match sources.join(", ") {
        names if names.is_empty() => "none is named yet".to_owned(),
        names => format!("{names} is there"),
    };
    let checks = [("time", period(&time)), ("grain", grain(&time)), ("source", source)];
    let note: Vec<_> = checks.iter().map(|(name, finding)| format!("{name}: {finding}")).collect();
    let checks = checks.map(|(name, finding)| Check { name: name.into(), finding }).into();
    Ok(Update { checks, ..Update::noting(note.join("; ")) })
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
