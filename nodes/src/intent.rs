//! Fixes today, admits the caller, and decides what kind of request this is.

use askgraph_policies::gates::fits_project;
use askgraph_runtime::{RunId, RuntimeError};
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::{Binding, Condition, Filter, Proposal, Test};
use askgraph_semantic::resolver::{Intent, Resolver, unsupported};
use askgraph_semantic::say;
use askgraph_state::{Clock, GraphState, LooseReading, Parent, Status, Update};
use jiff::Timestamp;

use crate::setting::{Context, Step, refuse};
use crate::{Env, World, guidance, reconciliation};

/// How many unanswered follow-ups may stand between a follow-up and its question.
const MOST_TURNS_BACK: u32 = 8;

/// A ledger, what it took on a model's word, and its answer.
type Earlier = (Proposal, Vec<LooseReading>, Parent);

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let scope = match env.scope(state) {
        Ok(scope) => scope,
        Err(issue) => return Ok(refuse("intent", vec![issue])),
    };
    let read_clock = |_| async {
        let zone = env.time_zone();
        let today = state.as_of.unwrap_or_else(|| zone.to_datetime(Timestamp::now()).date());
        Clock { today, timezone: zone.iana_name().map(str::to_owned) }
    };
    let clock = context.effect("clock", &state.as_of, read_clock).await?;
    if state.is_sql {
        return Ok(Update { clock: Some(clock), ..Update::noting("SQL that a person wrote") });
    }
    let guidance = guidance::look_up(clock.today, state, env, context).await?;
    if state.request.is_some() {
        let update = Update::noting("a structured request, which inherits nothing");
        return Ok(Update { clock: Some(clock), guidance, intent: Some(Intent::Query), ..update });
    }
    if guidance.rewriting.as_ref().is_some_and(|it| it.is_sql) {
        let update = Update::noting("a question for which SQL was approved");
        return Ok(Update { clock: Some(clock), guidance, ..update });
    }
    let question = guidance.rewriting.as_ref().map_or(&state.question, |it| &it.question);
    let usual = Resolver::new(&env.project, question, clock.today).with_memo(&env.memo).intent();
    let mut intent = reconciliation::or_intent(usual, question, clock.today, state, env, &scope);
    if let Intent::Catalogue { about } = &mut intent
        && !about.is_empty()
    {
        about.retain(|sense| scope.may_know(sense));
        if about.is_empty() {
            return Ok(refuse("intent", vec![scope.refusal("")]));
        }
    }
    let update = match &intent {
        Intent::Query if state.follows.is_some() => refuse("intent", vec![no_change(state)]),
        Intent::Query => Update::noting("a question of its own, which inherits nothing"),
        Intent::Fragment { refers_back } => fragment(*refers_back, state, env, context).await?,
        Intent::Catalogue { .. } => Update::noting("a question about the project itself"),
        Intent::Remember { .. } => Update::noting("something to remember"),
        Intent::Lineage(it) if it.name.is_none() => fragment(true, state, env, context).await?,
        Intent::Lineage(_) => Update::noting("a question about lineage"),
        Intent::Reconciliation => Update::noting("a question about whether things agree"),
        Intent::SmallTalk => refuse("intent", vec![introduction(state)]),
        Intent::Unsupported { feature, words } => {
            refuse("intent", vec![unsupported(*feature, words, state.language)])
        }
    };
    Ok(Update { clock: Some(clock), guidance, intent: Some(intent), ..update })
}

async fn fragment(refers_back: bool, state: &GraphState, env: &Env, context: &Context) -> Step {
    let scope = env.admitted(state)?;
    // The project or the role may have changed since, and what it now withholds is not journaled.
    let holds = |(it, ..): &Earlier| fits_project(it, &env.project) && scope.check(it).is_ok();
    let read_session = |world: std::sync::Arc<World>| async move {
        let earlier = last_question(&world, env, context.run_id(), state).await;
        earlier.map(|earlier| earlier.filter(holds)).map_err(|error| error.to_string())
    };
    // A part of a request refers to the rest of it, and not to the session.
    let earlier = match state.within {
        Some(_) => None,
        None => context.effect("session", &(), read_session).await??,
    };
    Ok(match earlier.filter(holds) {
        Some((earlier, readings, parent)) => Update {
            parent: Some(parent),
            earlier: Some(earlier),
            readings: Some(readings).filter(|readings| !readings.is_empty()),
            ..Update::noting("a follow-up, which changes the last question")
        },
        None if refers_back => {
            let message = say!(
                state.language,
                "This refers to an earlier question, but no answered one comes before it in this session. Ask it in full.",
                "这句话接着之前的问题，但这个会话里它前面没有已回答的问题。请完整地问一遍。"
            );
            refuse("intent", vec![Issue::new(Gate::Context, &state.question, message)])
        }
        None => Update::noting("it names no metric, and there is no earlier question to follow"),
    })
}

/// A question that went unanswered ends the search: a follow-up to it must not land on an older one.
async fn last_question(
    world: &World,
    env: &Env,
    this_run: RunId,
    asking: &GraphState,
) -> Result<Option<Earlier>, RuntimeError> {
    let runs = match asking.follows {
        Some(run) => Vec::from_iter(world.own_run(env, run).await?),
        None => world.runs_before(env, (this_run, asking), MOST_TURNS_BACK).await?,
    };
    for run in runs {
        let state: GraphState = world.store.state(run.id).await?;
        if state.explain_only
            || matches!(
                state.intent,
                Some(Intent::Catalogue { .. } | Intent::Remember { .. } | Intent::Lineage(_))
            )
        {
            continue;
        }
        if state.response.as_ref().is_some_and(|response| response.status == Status::Answered) {
            let parent = Parent { run: run.id, version: state.version() };
            // The rows that it picked, and the values that it names, were read under the rights of then.
            let is_open = world.clearance(env).allows(&world.store, run.id).await?;
            let ledger = match is_open {
                true => with_its_rows(&state, env),
                false => state.proposal.clone().filter(|it| !names_a_stored_value(it)),
            };
            return Ok(ledger.map(|ledger| (ledger, state.readings, parent)));
        }
        if !matches!(state.intent, Some(Intent::SmallTalk | Intent::Fragment { .. })) {
            break;
        }
    }
    Ok(None)
}

fn names_a_stored_value(proposal: &Proposal) -> bool {
    fn is_on_a_value(filter: &Filter) -> bool {
        match &filter.condition {
            Condition::Field(_, test) => matches!(test, Test::OneOf(_)),
            Condition::Any(filters) => filters.iter().any(is_on_a_value),
            Condition::Named(_) | Condition::Related(_) | Condition::Counted(_) => false,
        }
    }
    proposal.ledger.iter().any(|entry| match &entry.binding {
        Binding::Filter(filter) => is_on_a_value(filter),
        Binding::Share(share) => share.part.iter().any(is_on_a_value),
        _ => false,
    })
}

/// The ledger, with the rows that it picked where the caller may filter by them.
fn with_its_rows(state: &GraphState, env: &Env) -> Option<Proposal> {
    let (proposal, findings) = state.proposal.as_ref().zip(state.findings.as_ref())?;
    let pinned = Proposal { ledger: [&proposal.ledger[..], &findings.picked].concat() };
    let may_pin = fits_project(&pinned, &env.project)
        && env.scope(state).is_ok_and(|scope| scope.check(&pinned).is_ok());
    Some(if may_pin { pinned } else { proposal.clone() })
}

fn no_change(state: &GraphState) -> Issue {
    let message = say!(
        state.language,
        "This is a question of its own. Say how to change the result, as in “top 3” or “only East”.",
        "这是一个独立的问题。请说明怎样修改这个结果，例如“只看前三名”。"
    );
    Issue::new(Gate::Context, &state.question, message)
}

fn introduction(state: &GraphState) -> Issue {
    let message = say!(
        state.language,
        "I answer questions about this project's data. To see what it holds, ask “what can I ask?”.",
        "我可以回答关于这个项目的数据的问题。想知道有哪些内容，可以问“我可以问什么”。"
    );
    Issue::new(Gate::Intent, &state.question, message)
}
