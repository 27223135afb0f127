//! Writes a request in a server's dialect.

use askgraph_semantic::project::{ModelSettings, ToolStyle};
use serde_json::{Value, json};

use crate::dialect::{Dialect, Echo};
use crate::{Message, Request, Tool, ToolCall};

/// No `tool_choice` and no `response_format` is sent, since thinking models refuse them.
pub fn chat(request: &Request, settings: &ModelSettings, dialect: Dialect, cap: u64) -> Value {
    let messages: Value = request.messages.iter().map(|it| message(it, dialect)).collect();
    let mut body = json!({"model": settings.model, "messages": messages, "stream": dialect.stream});
    if !request.tools.is_empty() && dialect.tools != ToolStyle::Prompt {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if let Some(name) = dialect.cap {
        body[name] = cap.into();
    }
    if dialect.stream && dialect.stream_options {
        body["stream_options"] = json!({"include_usage": true});
    }
    if dialect.temperature {
        body["temperature"] = 0.into();
    }
    with_extra(body, settings)
}

pub fn with_extra(mut body: Value, settings: &ModelSettings) -> Value {
    if let Value::Object(parameters) = &mut body {
        parameters.extend(settings.extra.clone());
        parameters.retain(|_, value| !value.is_null());
    }
    body
}

fn message(message: &Message, dialect: Dialect) -> Value {
    match message {
        Message::System(text) => json!({"role": "system", "content": text}),
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Tool { call_id, content } => {
            json!({"role": "tool", "tool_call_id": call_id, "content": content})
        }
        Message::Assistant(turn) => {
            let mut message = json!({"role": "assistant", "content": turn.text});
            if !turn.calls.is_empty() {
                message["tool_calls"] = turn.calls.iter().map(call).collect();
            }
            match (dialect.reasoning, turn.reasoning.as_deref()) {
                (Echo::Never, _) | (Echo::WhereGiven, None) => {}
                (_, reasoning) => message["reasoning_content"] = reasoning.unwrap_or("").into(),
            }
            message
        }
    }
}

fn tool(tool: &Tool) -> Value {
    json!({"type": "function", "function": tool})
}

fn call(call: &ToolCall) -> Value {
    let function = json!({"name": call.name, "arguments": call.arguments.to_string()});
    json!({"id": call.id, "type": "function", "function": function})
}
