//! Tools for servers that have none: described in the prompt, and called by JSON in the text.

use serde_json::{Value, json};

use crate::fault::Fault;
use crate::reply::Draft;
use crate::text::{CALL_MARKS, first_of};
use crate::{Message, Request, Tool, Turn};

/// The same conversation in plain messages. The roles alternate, as some templates demand.
pub fn in_prompt(request: &Request) -> Request {
    let mut messages: Vec<Message> = Vec::new();
    for message in &request.messages {
        let plain = match message {
            Message::Assistant(turn) => {
                let calls = turn.calls.iter().map(|it| written(&it.name, &it.arguments));
                let lines: Vec<_> = [turn.text.clone()].into_iter().chain(calls).collect();
                Message::Assistant(Turn { text: lines.join("\n").trim().into(), ..Turn::default() })
            }
            Message::Tool { call_id, content } => {
                let call = request.calls().find(|call| call.id == *call_id);
                let name = call.map_or("the tool", |call| &call.name);
                Message::User(format!("Result of {name}:\n{content}"))
            }
            other => other.clone(),
        };
        match (messages.last_mut(), plain) {
            (Some(Message::User(last)), Message::User(text)) => *last += &format!("\n\n{text}"),
            (_, plain) => messages.push(plain),
        }
    }
    match messages.first_mut() {
        _ if request.tools.is_empty() => {}
        Some(Message::System(text)) => *text += &format!("\n\n{}", manual(&request.tools)),
        _ => messages.insert(0, Message::System(manual(&request.tools))),
    }
    Request { messages, tools: Vec::new() }
}

fn manual(tools: &[Tool]) -> String {
    let entry = |Tool { name, description, parameters }: &Tool| {
        format!("- {name}: {description}\n  Schema of its arguments: {parameters}\n")
    };
    format!(
        "You have these tools:\n{}To call one, reply with nothing but this JSON, one line a call:\n\
        {{\"name\": \"TOOL\", \"arguments\": {{...}}}}\nIts result comes in the next message.",
        tools.iter().map(entry).collect::<String>()
    )
}

fn written(name: &str, arguments: &Value) -> String {
    format!("{{\"name\": {}, \"arguments\": {arguments}}}", json!(name))
}

/// The calls that are written in a text, and the text before them.
pub fn read<'a>(text: &'a str, tools: &[Tool]) -> Result<(&'a str, Vec<Draft>), Fault> {
    let (mut calls, mut from, mut first_call) = (Vec::new(), 0, None);
    while let Some(start) = text[from..].find('{').map(|at| from + at) {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) => {
                if let Some(call) = call_in(&value, tools) {
                    first_call.get_or_insert((from, start));
                    calls.push(call);
                }
                from = start + values.byte_offset();
            }
            _ if starts_as_call(&text[start + 1..]) => return Err(unreadable()),
            _ => from = start + 1,
        }
    }
    if text.matches("<tool_call>").count() > calls.len() {
        return Err(unreadable());
    }
    let end = first_call.map_or(text.len(), |(from, start)| {
        first_of(&text[from..], &CALL_MARKS).map_or(start, |(at, _)| from + at)
    });
    Ok((&text[..end], calls))
}

fn call_in(value: &Value, tools: &[Tool]) -> Option<Draft> {
    let call = value.get("function").filter(|it| it.is_object()).unwrap_or(value);
    let name = ["name", "tool"].into_iter().find_map(|key| call[key].as_str());
    let arguments = ["arguments", "parameters"].into_iter().find_map(|key| call.get(key));
    match (name, arguments, tools) {
        (Some(name), Some(arguments), _) => Some(Draft::new(name, arguments)),
        // Offered one tool, small models write just its arguments.
        (_, _, [only]) => {
            let fits = only.required().all(|key| value.get(key).is_some());
            (fits && only.required().next().is_some()).then(|| Draft::new(&only.name, value))
        }
        _ => None,
    }
}

fn starts_as_call(after_brace: &str) -> bool {
    let key = after_brace.trim_start().split(['"', '\'']).take(2).collect::<Vec<_>>();
    matches!(key[..], ["", "name" | "tool" | "function" | "arguments"])
}

fn unreadable() -> Fault {
    Fault::malformed("The tool call is not complete, valid JSON. Write it again.")
}
