//! The parts of a provider's replies.

use std::convert::Infallible;

use askgraph_llm::Request;
use askgraph_llm::testing::{StandIn, error_response, event_stream, read_request};
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};
use serde_json::{Value, json};

/// A server that makes OpenAI's checks before its own.
pub async fn provider(answer: impl Fn(&Value, Request) -> Response + Send + 'static) -> StandIn {
    StandIn::start(move |received| match read_request(&received.body) {
        Ok(request) => answer(&received.body, request),
        Err(complaint) => error_response(400, &complaint),
    })
    .await
}

/// A server that streams the same events to every request.
pub async fn sending(events: Vec<Value>) -> StandIn {
    provider(move |_, _| event_stream(events.clone())).await
}

pub fn delta(delta: Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]})
}

pub fn content(text: &str) -> Value {
    delta(json!({"content": text}))
}

pub fn call_delta(call: Value) -> Value {
    delta(json!({"tool_calls": [call]}))
}

pub fn weather_call(arguments: &str) -> Value {
    call_delta(
        json!({"index": 0, "id": "a", "function": {"name": "weather", "arguments": arguments}}),
    )
}

pub fn finish(reason: &str) -> Value {
    json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
}

pub fn usage(input: u64, output: u64) -> Value {
    json!({"choices": [], "usage": {"prompt_tokens": input, "completion_tokens": output}})
}

pub fn says(text: &str) -> Response {
    event_stream([content(text), finish("stop")])
}

pub fn whole(text: &str, reason: &str) -> Value {
    json!({"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}]})
}

pub fn line(event: &Value) -> Vec<u8> {
    format!("data: {event}\n\n").into()
}

pub fn raw(kind: &'static str, pieces: impl Stream<Item = Vec<u8>> + Send + 'static) -> Response {
    ([("content-type", kind)], Body::from_stream(pieces.map(Ok::<_, Infallible>))).into_response()
}

pub fn raw_events(pieces: impl Stream<Item = Vec<u8>> + Send + 'static) -> Response {
    raw("text/event-stream; charset=utf-8", pieces)
}
