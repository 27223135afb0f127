//! Has the heavy model propose a ledger. Nothing in it is trusted until `validate` has seen it.

use askgraph_llm::{Message, Request, Weight};
use askgraph_prompts::experts::Expert;
use askgraph_prompts::ledger::{Draft, Ledger, Setting};
use askgraph_prompts::planner::{self, Planned};
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{FieldId, Sense};
use askgraph_semantic::say;
use askgraph_state::{Consulted, GraphState, Halt, Update};

use super::{changing, consultation, give_up, turn};
use crate::reflect::MOST_RETRIES;
use crate::setting::{Context, Step, counted, given, refuse, source_failed};
use crate::{Env, spellings};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let messages = consultation(state)?.conversation.clone();
    let request = Request { messages, tools: planner::tools() };
    let spoken = turn::take((Weight::Heavy, &request), None, state, env, context).await?;
    if let Some(end) = spoken.fatal(state, "propose") {
        return Ok(end);
    }
    let planned = spoken.turn.as_ref().map_err(ToString::to_string).and_then(planner::read);
    let mut update = match planned {
        Ok(Planned::Ledger(draft)) => bind(&draft, state, env, context).await?,
        Ok(Planned::Explore) => {
            changing("a ledger cannot express it", [Consulted::HandedTo(Expert::Query)])
        }
        Err(message) => refuse("propose", vec![Issue::new(Gate::ModelReply, "", message)]),
    };
    let said = spoken.turn.clone().unwrap_or_default();
    update.model.push(Consulted::Said(Message::Assistant(said)));
    Ok(spoken.booked(update))
}

async fn bind(draft: &Draft, state: &GraphState, env: &Env, context: &Context) -> Step {
    let (project, scope) = (&*env.project, env.admitted(state)?);
    let wanted = &draft.values(project);
    let is_forbidden = |field: &FieldId| {
        !scope.may_know(&Sense::Field(field.clone()))
            || !scope.may_use(field) && wanted.iter().any(|(tested, _)| tested == field)
    };
    if draft.fields(project).iter().any(is_forbidden) {
        return Ok(refuse("propose", vec![scope.refusal("")]));
    }
    let stored = match spellings::look_up(wanted, state, env, context).await? {
        Ok(stored) => stored,
        Err(error) => return Ok(source_failed("propose", Gate::Execution, error)),
    };
    let mut found = given(&state.discovered, "discovered")?.clone();
    let setting = Setting {
        project,
        question: &state.question,
        resolver: &env.resolver(state)?,
        found: &found,
        earlier: state.earlier.as_ref(),
        stored: &stored,
    };
    let Ledger { proposal, left_out } = match draft.read(&setting) {
        Ok(ledger) => ledger,
        Err(issues) => return Ok(refuse("propose", issues)),
    };
    found.hits.extend(spellings::hits(stored));
    let note = format!("a ledger of {}", counted(proposal.ledger.len(), "entry", "entries"));
    Ok(Update {
        proposal: Some(proposal),
        discovered: Some(found),
        ..changing(note, [Consulted::Proposed(left_out)])
    })
}

/// What reflection makes of a model's ledger that was refused before any query ran.
pub fn reconsider(halt: &Halt, state: &GraphState) -> Option<Update> {
    let model = state.model.as_ref().filter(|it| it.expert.is_none() && it.declined.is_some())?;
    let is_final = |issue: &Issue| !issue.gate.may_be_mended();
    if halt.fault.is_some() || !state.results.is_empty() || halt.issues.iter().any(is_final) {
        return None;
    }
    let attempts = model.conversation.iter().filter(|it| matches!(it, Message::Assistant(_)));
    if attempts.count() <= MOST_RETRIES as usize {
        let objections = planner::objections(model.conversation.last(), &halt.issues);
        let note = format!("{} back to the planner", counted(halt.issues.len(), "issue", "issues"));
        return Some(changing(note, [Consulted::Objected(objections)]));
    }
    let message = say!(
        state.language,
        "A language model tried too, but no reading that it proposed passed the gates.",
        "语言模型也试过了，但它给出的理解都没有通过校验。"
    );
    Some(give_up(state, &halt.node, vec![Issue::new(halt.issues.first()?.gate, "", message)]))
}
