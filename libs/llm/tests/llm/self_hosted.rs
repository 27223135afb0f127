//! vLLM, Ollama and llama.cpp, as their issue trackers describe them.

use std::collections::HashSet;

use askgraph_llm::testing::{Scripted, StandIn, error_response, event_stream};
use askgraph_llm::{FailureKind, Message, Request};
use axum::Json;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::support::{answered, ask, models, question, with_tool};
use crate::wire::*;

#[tokio::test]
async fn a_call_that_was_cut_off_is_never_handed_on() {
    for (arguments, reason, tokens) in [
        // vLLM hides the cut.
        (r#"{"city": "Os"#, "tool_calls", 7),
        ("{}", "tool_calls", 7),
        (r#"{"city": "Os"}"#, "tool_calls", 64),
        // llama.cpp reports it.
        (r#"{"city": "Os"}"#, "length", 7),
        ("", "length", 7),
        ("[1]", "tool_calls", 7),
    ] {
        let server =
            sending(vec![weather_call(arguments), finish(reason), usage(30, tokens)]).await;
        let heard = ask(&models(&server.url(), "max_tokens: 64"), &with_tool("Oslo?")).await;
        heard.failure(FailureKind::Malformed);
        assert_eq!((heard.log().attempts, heard.log().output_tokens), (1, tokens));
    }
}

#[tokio::test]
async fn vllm_leaking_half_a_call_into_the_text_shows_none_of_it() {
    for text in ["<tool_call>\n{\"name\": \"weather\", \"argu", "<tool_call>\n<function=weather>"] {
        let server = provider(move |_, _| Json(whole(text, "stop")).into_response()).await;
        let models = models(&server.url(), "stream: false, tools: native");
        let heard = ask(&models, &with_tool("Oslo?")).await;
        heard.failure(FailureKind::Malformed);
        assert!(heard.pieces.is_empty());
    }
}

#[tokio::test]
async fn calls_without_an_id_or_an_index_are_told_apart() {
    let call = |city| json!({"function": {"name": "weather", "arguments": {"city": city}}});
    for marks in [json!({}), json!({"index": 0}), json!({"id": "call_0"})] {
        let marked = |mut call: Value| {
            call.as_object_mut().unwrap().extend(marks.as_object().unwrap().clone());
            call_delta(call)
        };
        let server =
            sending(vec![marked(call("Oslo")), marked(call("Rome")), finish("stop")]).await;
        let (models, mut request) = (models(&server.url(), ""), with_tool("Both?"));
        let mut ids = HashSet::new();
        for _ in 0..2 {
            let heard = ask(&models, &request).await;
            assert_eq!(heard.arguments(), json!([{"city": "Oslo"}, {"city": "Rome"}]));
            ids.extend(heard.turn().calls.iter().map(|call| call.id.clone()));
            request = answered(request, heard.turn());
        }
        assert!(ids.len() == 4 && !ids.contains(""));
    }
}

#[tokio::test]
async fn vllm_failing_after_200_is_tried_again_only_while_nothing_was_shown() {
    let error = json!({"error": {"message": "EngineCore encountered an issue", "code": 500}});
    for first in [weather_call("{\"ci"), content("It is")] {
        let events = [first.clone(), error.clone()];
        let server = StandIn::start(move |received| match received.number {
            0 => event_stream(events.clone()),
            _ => says("Fine"),
        })
        .await;
        let heard = ask(&models(&server.url(), "tools: native"), &with_tool("Oslo?")).await;
        if first == content("It is") {
            assert!(heard.failure(FailureKind::Down).contains("EngineCore"));
            assert_eq!((heard.pieces.concat().as_str(), heard.log().attempts), ("It is", 1));
        } else {
            assert_eq!((heard.turn().text.as_str(), heard.turn().calls.len()), ("Fine", 0));
        }
    }
}

#[tokio::test]
async fn vllm_switches_thinking_by_template_arguments() {
    let server = provider(|body, _| {
        let thinks = body["chat_template_kwargs"]["enable_thinking"] != false;
        let thought = thinks.then(|| delta(json!({"reasoning": "Hm."})));
        event_stream(thought.into_iter().chain([content("Yes")]))
    })
    .await;
    let switched_off = "extra: {chat_template_kwargs: {enable_thinking: false}}";
    for (settings, reasoning) in [("", Some("Hm.")), (switched_off, None)] {
        let heard = ask(&models(&server.url(), settings), &question("Hi")).await;
        assert_eq!(heard.turn().reasoning.as_deref(), reasoning);
    }
}

#[tokio::test]
async fn vllm_gets_no_limit_that_its_context_has_no_room_for() {
    let server = provider(|body, _| match body["max_tokens"].as_u64() {
        Some(4000..) => error_response(
            400,
            "This model's maximum context length is 4096 tokens. However, you requested 8192 \
            output tokens and your prompt contains at least 9 input tokens",
        ),
        _ => says("Yes"),
    })
    .await;
    for (settings, attempts) in [("", 2), ("context_tokens: 4000", 1)] {
        let heard = ask(&models(&server.url(), settings), &question("Hi")).await;
        assert_eq!((heard.turn().text.as_str(), heard.log().attempts), ("Yes", attempts));
    }
}

/// Drops the earliest messages that do not fit 4,096 tokens, whatever the request says.
async fn ollama() -> StandIn {
    provider(|_, mut request| {
        while request.estimate_tokens() > 4096 {
            request.messages.remove(0);
        }
        match request.messages.is_empty() {
            true => error_response(500, "no user query found in messages"),
            false => event_stream([content("Sure"), usage(request.estimate_tokens(), 1)]),
        }
    })
    .await
}

#[tokio::test]
async fn ollama_dropping_messages_is_found_out() {
    let server = ollama().await;
    for sentence in ["Sales rose by a tenth in the north. ", "华北地区的销售额上升了一成。"]
    {
        let pages = |count| Request {
            messages: vec![Message::User(sentence.repeat(100)); count],
            tools: Vec::new(),
        };
        let unaware = models(&server.url(), "extra: {num_ctx: 32768}");
        assert_eq!(ask(&unaware, &pages(2)).await.turn().text, "Sure");
        let heard = ask(&unaware, &pages(9)).await;
        assert!(heard.failure(FailureKind::Rejected).contains("OLLAMA_CONTEXT_LENGTH"));

        let heard = ask(&models(&server.url(), "context_tokens: 4096"), &pages(9)).await;
        assert!(heard.failure(FailureKind::Rejected).contains("`context_tokens` is 4096"));
        assert_eq!(heard.log().attempts, 0);
    }
    let heard = ask(&models(&server.url(), ""), &question(&"word ".repeat(9000))).await;
    assert!(heard.failure(FailureKind::Down).contains("no user query"));
}

/// A model that knows only the tools in its prompt, behind a template without a tool role.
fn plain_model(body: &Value, request: Request, ignorant: &str) -> Response {
    let text = match &request.messages[..] {
        [Message::System(manual), Message::User(_)] if manual.contains("- weather: ") => {
            "```json\n{\"name\": \"weather\", \"arguments\": {\"city\": \"Oslo\"}}\n```"
        }
        [_, _, Message::Assistant(turn), Message::User(result)]
            if turn.text.contains("Oslo") && result == "Result of weather:\nRain" =>
        {
            "It rains."
        }
        _ => ignorant,
    };
    let mut body = body.clone();
    body["tools"] = Value::Null;
    Scripted::text(text).respond_to(&body)
}

async fn check_tools_work(server: &StandIn, settings: &str, attempts: u32) {
    let (models, request) = (models(&server.url(), settings), with_tool("Oslo?"));
    let heard = ask(&models, &request).await;
    assert_eq!((heard.arguments(), heard.log().attempts), (json!([{"city": "Oslo"}]), attempts));
    assert_eq!(heard.turn().text, "");
    let heard = ask(&models, &answered(request, heard.turn())).await;
    assert_eq!((heard.turn().text.as_str(), heard.log().attempts), ("It rains.", 1));
}

#[tokio::test]
async fn llama_cpp_dropping_the_tools_is_found_out() {
    for length in [1, 5000] {
        let server = provider(move |body, request| {
            let is_probe = body["max_tokens"] == 16;
            let ignorant = "I cannot know. ".repeat(if is_probe { 1 } else { length });
            ([("server", "llama.cpp")], plain_model(body, request, &ignorant)).into_response()
        })
        .await;
        check_tools_work(&server, "", 2).await;
        check_tools_work(&server, "tools: prompt", 1).await;
    }
}

#[tokio::test]
async fn llama_cpp_that_passes_tools_on_keeps_them_after_a_long_answer() {
    let server = provider(|body, _| {
        let text = "Well. ".repeat(if body["max_tokens"] == 16 { 1 } else { 100 });
        ([("server", "llama.cpp")], Scripted::text(&text).respond_to(body)).into_response()
    })
    .await;
    assert_eq!(ask(&models(&server.url(), ""), &with_tool("Hi")).await.turn().text.len(), 599);
    assert!(server.received().iter().all(|it| it.body["tools"].is_array()));
}

#[tokio::test]
async fn a_server_that_refuses_tools_gets_them_in_the_prompt() {
    for (status, complaint) in [
        (
            400,
            "\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set",
        ),
        (400, "registry.ollama.ai/library/small:latest does not support tools"),
        (500, "Unsupported param: tools"),
        (500, "tools param requires --jinja flag"),
    ] {
        let server = provider(move |body, request| match body.get("tools") {
            Some(_) => error_response(status, complaint),
            None => plain_model(body, request, "I cannot know."),
        })
        .await;
        check_tools_work(&server, "", 2).await;
    }
}
