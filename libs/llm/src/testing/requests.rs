//! Reads the body of a chat request, and refuses what OpenAI refuses.

use serde::Deserialize;
use serde_json::Value;

use crate::{Message, Request, Tool, ToolCall, Turn};

pub fn read_request(body: &Value) -> Result<Request, String> {
    text(body, "model")?;
    if let Some(name) = ["messages", "tools"].into_iter().find(|it| is_empty_list(&body[it])) {
        return Err(format!("Invalid '{name}': empty array."));
    }
    if body.get("stream_options").is_some() && body["stream"] != true {
        return Err("'stream_options' is only allowed when 'stream' is enabled.".into());
    }
    let messages: Vec<_> = list(&body["messages"]).map(message).collect::<Result<_, _>>()?;
    check_calls_are_answered(&messages)?;
    Ok(Request { messages, tools: list(&body["tools"]).map(tool).collect::<Result<_, _>>()? })
}

fn check_calls_are_answered(messages: &[Message]) -> Result<(), String> {
    let mut open: Vec<&String> = Vec::new();
    for message in messages {
        match message {
            Message::Tool { call_id, .. } if open.contains(&call_id) => {
                open.retain(|id| *id != call_id);
            }
            Message::Tool { call_id, .. } => {
                return Err(format!("The 'tool' message '{call_id}' responds to no open call."));
            }
            _ if !open.is_empty() => break,
            Message::Assistant(turn) => open.extend(turn.calls.iter().map(|call| &call.id)),
            _ => {}
        }
    }
    open.first().map_or(Ok(()), |id| Err(format!("The call '{id}' has no response message.")))
}

fn message(message: &Value) -> Result<Message, String> {
    let content = text(message, "content")?;
    Ok(match text(message, "role")?.as_str() {
        "system" => Message::System(content),
        "user" => Message::User(content),
        "tool" => Message::Tool { call_id: text(message, "tool_call_id")?, content },
        "assistant" if !is_empty_list(&message["tool_calls"]) => Message::Assistant(Turn {
            text: content,
            reasoning: text(message, "reasoning_content").ok(),
            calls: list(&message["tool_calls"]).map(call).collect::<Result<_, _>>()?,
        }),
        role => return Err(format!("Invalid message with role '{role}'.")),
    })
}

fn call(call: &Value) -> Result<ToolCall, String> {
    let arguments = serde_json::from_str(&text(&call["function"], "arguments")?);
    Ok(ToolCall {
        id: text(call, "id")?,
        name: text(&call["function"], "name")?,
        arguments: arguments.map_err(|error| format!("Invalid 'arguments': {error}"))?,
    })
}

fn tool(tool: &Value) -> Result<Tool, String> {
    let tool = Tool::deserialize(&tool["function"]).map_err(|error| error.to_string())?;
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '_' || it == '-';
    if !(1..=64).contains(&tool.name.len()) || !tool.name.chars().all(is_allowed) {
        return Err(format!("The name '{}' does not match '^[a-zA-Z0-9_-]{{1,64}}$'.", tool.name));
    }
    if tool.parameters["type"] != "object" {
        return Err(format!("The schema of '{}' must be of 'type: \"object\"'.", tool.name));
    }
    Ok(tool)
}

fn text(object: &Value, key: &str) -> Result<String, String> {
    object[key].as_str().map(str::to_owned).ok_or(format!("Missing required parameter: '{key}'."))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn is_empty_list(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
}
