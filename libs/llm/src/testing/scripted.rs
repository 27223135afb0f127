//! A model whose every turn a test decides.

use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};

use askgraph_semantic::text::{TokenKind, tokenize};
use axum::Json;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Received, StandIn, error_response, event_stream, read_request};
use crate::chat::PROBE_TOOL;
use crate::{Request, estimate_tokens};

const PIECE_CHARACTERS: usize = 4;
const DIMENSIONS: usize = 256;

#[derive(Clone, Debug)]
pub struct Scripted(Act);

#[derive(Clone, Debug)]
enum Act {
    Turn { text: String, calls: Vec<(String, Value)> },
    Status(u16),
    Stall,
}

impl Scripted {
    pub fn text(text: &str) -> Self {
        Self(Act::Turn { text: text.into(), calls: Vec::new() })
    }

    /// Arguments that are a string are sent as they are, so they can be broken JSON.
    pub fn call(name: &str, arguments: Value) -> Self {
        Self::calls(vec![(name, arguments)])
    }

    pub fn calls(calls: Vec<(&str, Value)>) -> Self {
        let calls = calls.into_iter().map(|(name, arguments)| (name.into(), arguments)).collect();
        Self(Act::Turn { text: String::new(), calls })
    }

    /// An error that asks to be retried at once, where its status allows a retry.
    pub fn status(status: u16) -> Self {
        Self(Act::Status(status))
    }

    /// Accepts the request and never says a word.
    pub fn stall() -> Self {
        Self(Act::Stall)
    }

    /// The response to the body of a chat request.
    pub fn respond_to(self, body: &Value) -> Response {
        match self.0 {
            Act::Status(status) => {
                let error = error_response(status, "The script says so.");
                ([("retry-after-ms", "1")], error).into_response()
            }
            Act::Stall => {
                let silence = futures_util::stream::pending::<Result<String, Infallible>>();
                Body::from_stream(silence).into_response()
            }
            Act::Turn { text, calls } => turn(body, &text, &calls),
        }
    }
}

pub struct ScriptedModel(StandIn);

impl ScriptedModel {
    /// The script sees each well-formed chat request, except the client's test for tool support.
    pub async fn start(mut script: impl FnMut(&Request) -> Scripted + Send + 'static) -> Self {
        let answer = move |Received { path, body, .. }: &Received| match path.as_str() {
            "/v1/embeddings" => embeddings(&body["input"]),
            "/v1/chat/completions" => match read_request(body) {
                Ok(request) if is_probe(&request) => Scripted::text("Yes.").respond_to(body),
                Ok(request) => script(&request).respond_to(body),
                Err(complaint) => error_response(400, &complaint),
            },
            _ => error_response(404, "No such route."),
        };
        Self(StandIn::start(answer).await)
    }

    pub fn url(&self) -> String {
        self.0.url()
    }

    /// The requests that the script saw.
    pub fn requests(&self) -> Vec<Request> {
        let requests = self.0.received().into_iter().filter_map(|it| read_request(&it.body).ok());
        requests.filter(|request| !is_probe(request)).collect()
    }

    /// Everything that was sent, to any route.
    pub fn bodies(&self) -> Vec<String> {
        self.0.received().iter().map(|it| it.body.to_string()).collect()
    }
}

fn is_probe(request: &Request) -> bool {
    request.tools.iter().any(|tool| tool.name == PROBE_TOOL)
}

fn turn(body: &Value, text: &str, calls: &[(String, Value)]) -> Response {
    let request = read_request(body).unwrap_or_default();
    let written = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
    let call = |index: usize, arguments: String| {
        let id = format!("call_{}_{index}", request.messages.len());
        let function = json!({"name": calls[index].0, "arguments": arguments});
        json!({"index": index, "id": id, "type": "function", "function": function})
    };
    let arguments: Vec<String> = calls.iter().map(|(_, arguments)| written(arguments)).collect();
    let output = estimate_tokens(text) + estimate_tokens(&arguments.concat());
    let usage = json!({"prompt_tokens": request.estimate_tokens(), "completion_tokens": output});
    let reason = if calls.is_empty() { "stop" } else { "tool_calls" };
    if body["stream"] != true {
        let calls: Vec<_> =
            arguments.into_iter().enumerate().map(|(at, it)| call(at, it)).collect();
        let message = json!({"role": "assistant", "content": text, "tool_calls": calls});
        let choice = json!({"message": message, "finish_reason": reason});
        return Json(json!({"choices": [choice], "usage": usage})).into_response();
    }
    let mut deltas: Vec<_> = pieces(text).into_iter().map(|it| json!({"content": it})).collect();
    for (index, arguments) in arguments.iter().enumerate() {
        let more = |it| json!({"tool_calls": [{"index": index, "function": {"arguments": it}}]});
        deltas.push(json!({"tool_calls": [call(index, String::new())]}));
        deltas.extend(pieces(arguments).into_iter().map(more));
    }
    let events = deltas.into_iter().map(|delta| json!({"choices": [{"delta": delta}]}));
    event_stream(events.chain([
        json!({"choices": [{"delta": {}, "finish_reason": reason}]}),
        json!({"choices": [], "usage": usage}),
    ]))
}

fn pieces(text: &str) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(PIECE_CHARACTERS).map(String::from_iter).collect()
}

fn embeddings(input: &Value) -> Response {
    let texts = input.as_array().into_iter().flatten().filter_map(Value::as_str);
    let entry = |(index, text)| json!({"index": index, "embedding": vector(text)});
    Json(json!({"data": texts.enumerate().map(entry).collect::<Value>()})).into_response()
}

/// Of length one. Texts that share words are close.
fn vector(text: &str) -> Vec<f32> {
    let mut counts = vec![0f32; DIMENSIONS];
    for token in tokenize(text).into_iter().filter(|token| token.kind != TokenKind::Symbol) {
        let mut hasher = DefaultHasher::new();
        token.text.hash(&mut hasher);
        counts[hasher.finish() as usize % DIMENSIONS] += 1.0;
    }
    let length = counts.iter().map(|count| count * count).sum::<f32>().sqrt().max(1.0);
    counts.into_iter().map(|count| count / length).collect()
}
