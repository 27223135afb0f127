//! Gathers what the planner or an expert needs to know, and opens its conversation.

use std::sync::Arc;

use askgraph_knowledge::Recalled;
use askgraph_llm::Message;
use askgraph_policies::Scope;
use askgraph_prompts::experts::{CONDUCT, Expert};
use askgraph_prompts::schema::Excerpt;
use askgraph_prompts::{planner, section, seen};
use askgraph_runtime::NodeError;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{FieldId, Sense};
use askgraph_semantic::resolver::{Cue, CueKind};
use askgraph_semantic::say;
use askgraph_semantic::table::Value;
use askgraph_state::{Briefing, Consulted, GraphState};

use super::experts::{offered, workbench};
use super::{changing, consultation, cues, give_up, history};
use crate::discovery::Lookups;
use crate::recall::recall;
use crate::setting::{Context, Step, given, refuse};
use crate::{Env, World};

/// A field with no more values than this has them listed, so that "drinks" can be mapped to one.
const MOST_LISTED_VALUES: usize = 12;
const MOST_LISTED_FIELDS: usize = 40;

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let (model, scope, cues) = (consultation(state)?, env.admitted(state)?, cues(state, env)?);
    let is_withheld = |cue: &&Cue| match &cue.kind {
        CueKind::Name(senses) => !senses.iter().any(|sense| scope.may_know(sense)),
        _ => false,
    };
    let reads_data = model.expert.is_none_or(Expert::reads_data);
    if let Some(cue) = cues.iter().find(is_withheld).filter(|_| reads_data) {
        return Ok(refuse("brief", vec![scope.refusal(&state.question[cue.span.clone()])]));
    }
    if let Some(issue) = obstacle(state, env) {
        return Ok(give_up(state, "brief", vec![issue]));
    }
    let mut remark = String::new();
    let briefing = match &model.briefing {
        Some(briefing) => briefing.clone(),
        None => {
            let python = workbench(state, env, context).await?.and_then(|python| {
                python.map_err(|why| remark = format!(". Python is off. {why}")).ok()
            });
            Arc::new(Briefing { python, ..briefing(&cues, &scope, state, env, context).await? })
        }
    };
    let role = match (&model.subagent, model.expert) {
        (Some(subagent), _) => format!("{}\n{CONDUCT}", subagent.prompt),
        (None, Some(expert)) => format!("{}{CONDUCT}", expert.instructions()),
        (None, None) => planner::INSTRUCTIONS.to_owned(),
    };
    let tools = offered(state, env);
    let helpers = briefing.subagents.iter().map(|it| format!("{}: {}", it.name, it.description));
    let helpers = section("Subagents", helpers.filter(|_| tools.contains(&"delegate")));
    let sql =
        section("SQL", sql_rules(&briefing, &scope, env).filter(|_| tools.contains(&"run_sql")));
    let python = section("Python", briefing.python.iter().flat_map(|it| it.rules.clone()));
    let own = section("This agent", env.agent.prompt.clone());
    let system = format!("{role}{own}{sql}{python}{helpers}\n## Context\n{}", briefing.context);
    let note =
        format!("a prompt of about {} tokens{remark}", askgraph_llm::estimate_tokens(&system));
    let opening = vec![Message::System(system), Message::User(state.question.clone())];
    let briefed = model.briefing.is_none().then_some(Consulted::Briefed(briefing));
    Ok(changing(note, briefed.into_iter().chain([Consulted::Opened(opening)])))
}

/// Why this expert could do nothing, which is known before a token is spent.
fn obstacle(state: &GraphState, env: &Env) -> Option<Issue> {
    let (model, language) = (state.model.as_ref()?, state.language);
    let lacks_sql = model.expert? == Expert::Query
        && model.subagent.is_none()
        && !offered(state, env).contains(&"run_sql");
    let (gate, message) = match (state.explain_only, lacks_sql, &state.within) {
        (true, ..) => (
            Gate::Calculation,
            say!(
                language,
                "It has no contract to explain: a model would have to work on the data.",
                "这个问题没有可供解释的契约：需要模型实际查询数据。"
            ),
        ),
        (_, true, Some(_)) if env.scope(state).is_ok_and(|scope| scope.may_explore()) => (
            Gate::Permission,
            say!(
                language,
                "It needs exploratory SQL, which must be approved. Ask it on its own.",
                "这个问题需要探索性SQL，须经审批。请单独提问。"
            ),
        ),
        (_, true, _) => (
            Gate::Permission,
            say!(
                language,
                "It would need exploratory SQL, which your role is not granted.",
                "这个问题需要探索性SQL，而你的角色没有这项权限。"
            ),
        ),
        _ => return None,
    };
    Some(Issue::new(gate, "", message))
}

fn sql_rules(briefing: &Briefing, scope: &Scope, env: &Env) -> impl Iterator<Item = String> {
    let hints = briefing
        .sources
        .iter()
        .map(|source| askgraph_sql::guard::dialect_hint(&env.project, source).to_owned());
    let once = "A person must approve your query, so write the final one at once. You will not see its rows.";
    let rules: Vec<_> = hints.chain(scope.needs_approval().then(|| once.to_owned())).collect();
    rules.into_iter()
}

async fn briefing(
    cues: &[Cue],
    scope: &Scope<'_>,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Briefing, NodeError> {
    let history = history::of(state, env, context).await?;
    // A follow-up is about the tables of the question before it.
    let topic = format!("{} {}", state.question, history.last().map_or("", String::as_str));
    let recalled = recall(&topic, state, env, context).await?;
    let named = cues.iter().flat_map(|cue| match &cue.kind {
        CueKind::Name(senses) if senses.len() <= 3 => senses.clone(),
        CueKind::Value(hits) => {
            hits.iter().take(3).map(|it| Sense::Field(it.field.clone())).collect()
        }
        _ => Vec::new(),
    });
    let excerpt =
        Excerpt::of(&named.chain(relevant(&recalled)).collect::<Vec<_>>(), &env.project, scope);
    let reads_data = consultation(state)?.expert.is_none_or(Expert::reads_data);
    let listed = match env.agent.send_rows && reads_data {
        true => few_values(&excerpt, state, env, context).await?,
        false => Vec::new(),
    };
    let (describer, today) = (env.describer(state), given(&state.clock, "clock")?.today);
    let earlier =
        state.earlier.iter().flat_map(|it| seen::earlier(it, describer, env.agent.send_rows));
    let Recalled { passages, examples, rules, memory, skills, subagents, .. } = recalled;
    let context = [
        format!("Today is {today}, a {:?}.\n", today.weekday()),
        if reads_data { excerpt.text(describer, &listed) } else { String::new() },
        section("Skills", skills.iter().map(|it| format!("{}: {}", it.title, it.text))),
        section("Rules", rules),
        section("Documents", passages.iter().map(|it| format!("{}: {}", it.title, it.text))),
        section("Examples", examples.iter().map(|it| format!("{} → {}", it.question, it.solution))),
        section("About this user", memory),
        section("Earlier in this session", history),
        section("The ledger that this follow-up inherits", earlier),
        section("The whole request", state.within.iter().map(|it| it.request.clone())),
        section("Settled by the platform", seen::facts(&state.question, cues, scope)),
    ];
    let mut sources: Vec<_> = excerpt.datasets().map(|id| env.project[id].source.clone()).collect();
    sources.sort();
    sources.dedup();
    Ok(Briefing { context: context.concat(), sources, subagents, python: None })
}

/// Each kind's best first, so that no kind crowds the others out.
pub fn relevant(recalled: &Recalled) -> impl Iterator<Item = Sense> {
    let metrics = recalled.metrics.iter().cloned().map(Sense::Metric);
    (metrics.clone().take(1))
        .chain(recalled.datasets.iter().cloned().map(Sense::Dataset))
        .chain(metrics.skip(1))
        .chain(recalled.filters.iter().cloned().map(Sense::Filter))
        .chain(recalled.fields.iter().cloned().map(Sense::Field))
}

async fn few_values(
    excerpt: &Excerpt<'_>,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Vec<(FieldId, Vec<Value>)>, NodeError> {
    // A label names single things, often people, who are none of a provider's business.
    let scope = env.admitted(state)?;
    let kinds = excerpt.dimensions().filter(|id| !env.project.is_label(id) && scope.may_list(id));
    let fields = &kinds.take(MOST_LISTED_FIELDS).cloned().collect::<Vec<_>>();
    let request = (fields, scope.row_rules());
    let list = |world: Arc<World>| async move {
        // They only help. A source that is down fails the query that needs it.
        let Ok(lookups) = Lookups::new(&world, env, scope, fields) else { return Vec::new() };
        let listed = fields.iter().map(|field| async {
            let index = lookups.index(field).await.ok()?;
            let is_few = index.is_whole() && index.among() <= MOST_LISTED_VALUES;
            is_few.then(|| (field.clone(), index.values().cloned().collect()))
        });
        futures_util::future::join_all(listed).await.into_iter().flatten().collect()
    };
    Ok(context.effect("values", &request, list).await?)
}
