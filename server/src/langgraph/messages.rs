//! Questions and replies as LangChain's messages.

use askgraph_agent::{AgentError, Caller, ContractRequest, Question, Reply};
use askgraph_protocol::{Error, Message, Place};
use askgraph_runtime::RuntimeError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::past::Past;
use super::{Result, refusal};
use crate::Server;

/// One of the two.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChatInput {
    /// One new message from the user, as `{"type": "human", "content": "…"}`.
    messages: Option<Value>,
    contract: Option<ContractRequest>,
}

#[derive(Serialize)]
struct Said<'a> {
    r#type: &'static str,
    id: String,
    content: &'a str,
    additional_kwargs: Beside<'a>,
    response_metadata: Map<String, Value>,
}

#[derive(Serialize)]
struct Beside<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<&'a Reply>,
}

impl ChatInput {
    pub fn question(input: Value) -> Result<Question> {
        let input = serde_json::from_value(input)
            .map_err(|cause| Error::invalid(format!("The input cannot be read: {cause}.")))?;
        match input {
            Self { messages: Some(messages), contract: None } => {
                Ok(Question { text: text_of(&messages)?, ..Question::default() })
            }
            Self { messages: None, contract: Some(it) } => Question::stating(it).map_err(refusal),
            _ => Err(Error::invalid("The input is `messages`, or else a `contract`.")),
        }
    }
}

/// Whatever else a client sent would be left out of the answer, so it is refused.
fn text_of(messages: &Value) -> Result<String> {
    let message = match messages.as_array().map(Vec::as_slice) {
        Some([message]) => message,
        Some(_) => {
            return Err(Error::invalid("Send one new message. The thread has the earlier ones."));
        }
        None => messages,
    };
    let (role, content) = match message {
        Value::String(_) => (Some("human"), message),
        Value::Array(pair) if pair.len() == 2 => (pair[0].as_str(), &pair[1]),
        _ => (message["role"].as_str().or(message["type"].as_str()), &message["content"]),
    };
    if !matches!(role, Some("human" | "user")) {
        return Err(Error::invalid("The message must be the user's: of the type `human`."));
    }
    let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    let texts = blocks
        .iter()
        .map(|block| block.as_str().or(block["text"].as_str().filter(|_| block["type"] == "text")));
    let texts: Option<Vec<_>> = texts.collect();
    let not_text = || Error::unsupported("messages that are not text; send files to /api/uploads");
    Ok(texts.ok_or_else(not_text)?.join("\n"))
}

/// An option's id, alone or as `{"option_id": …}`.
pub fn option_id(answer: Option<&Value>) -> Result<String> {
    match answer.map(|answer| answer.get("option_id").unwrap_or(answer)) {
        Some(Value::String(id)) => Ok(id.clone()),
        Some(Value::Number(id)) => Ok(id.to_string()),
        _ => Err(Error::invalid("Resume with the `id` of one of the interrupt's options.")),
    }
}

pub fn as_edit(edit: Map<String, Value>) -> Result<Map<String, Value>> {
    match edit.contains_key("messages") {
        true => Err(Error::invalid(
            "Messages are read off the runs, and cannot be edited. Send a new message with the \
             `checkpoint` before the old one.",
        )),
        false => Ok(edit),
    }
}

/// A gate's prompt is a clarification, or the statements that wait for approval.
pub fn interrupt(prompt: &Value) -> Value {
    if let Some(held) = prompt.as_array() {
        let sql: Vec<_> = held.iter().map(|statement| &statement["logical"]).collect();
        let question = "This SQL runs once an administrator approves it.";
        return json!({"type": "approval", "question": question, "sql": sql, "options": []});
    }
    let options = prompt["options"].as_array().into_iter().flatten().map(|option| {
        json!({"id": option["id"], "label": option["label"], "recommended": option["recommended"] == true})
    });
    let options: Vec<_> = options.collect();
    json!({"type": "clarification", "question": prompt["issue"]["message"], "options": options})
}

/// The messages that a checkpoint adds to its thread.
pub async fn at(
    (server, past): (&Server, &Past),
    caller: &Caller,
    place: Place<'_>,
    is_gate: bool,
) -> Result<Vec<Message>> {
    let agent = &server.agent;
    let footing = agent.footing(&server.project, caller).await.map_err(refusal)?;
    if let Some(messages) = past.get(place, &footing) {
        return Ok(messages);
    }
    let own_id = |who: &str| format!("{}-{}-{who}", place.run, place.step);
    let human = |content: &str, id: Option<&str>| {
        let id = id.map_or_else(
            || own_id(if place.opens_turn { "question" } else { "choice" }),
            Into::into,
        );
        said("human", id, content, None)
    };
    let ai = |reply: &Reply| said("ai", own_id("reply"), &reply.markdown(), Some(reply));
    let run = match agent.run(caller, place.run).await {
        // One run that is closed does not take the thread with it.
        Err(
            error @ (AgentError::RightsChanged(_)
            | AgentError::Runtime(RuntimeError::RunNotFound(_))),
        ) => {
            return place.is_end.then(|| ai(&error.into())).into_iter().collect();
        }
        opened => opened.map_err(refusal)?,
    };
    let mut messages = Vec::new();
    if place.opens_turn {
        messages.push(human(run.question(), place.message_id)?);
    } else if is_gate
        && !place.is_repeat
        && let Some(label) = run.choice(place.step).await.map_err(refusal)?
    {
        messages.push(human(&label, place.message_id)?);
    }
    if let Some(ending) = place.ending {
        let step = Some(place.step).filter(|_| !place.is_end);
        messages.push(ai(&run.reply_at(ending, step).await.map_err(refusal)?)?);
    }
    past.keep((&run, place), footing, &messages).await;
    Ok(messages)
}

fn said(who: &'static str, id: String, content: &str, reply: Option<&Reply>) -> Result<Message> {
    let (additional_kwargs, response_metadata) = (Beside { reply }, Map::new());
    Message::new(&Said { r#type: who, id, content, additional_kwargs, response_metadata })
}
