//! OpenAI, DeepSeek and Qwen, as their documentation and their users' reports describe them.

use std::time::Duration;

use askgraph_llm::testing::{Scripted, StandIn, error_response, event_stream};
use askgraph_llm::{FailureKind, Message, ToolCall, Turn};
use axum::Json;
use axum::response::IntoResponse;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use crate::support::{KEY, answered, ask, models, question, with_tool};
use crate::wire::*;

const OSLO: &str = r#"{"city": "Oslo"}"#;

#[tokio::test]
async fn openai_reasoning_models_get_max_completion_tokens_and_no_temperature() {
    let server = provider(|body, _| match (body.get("max_tokens"), body.get("temperature")) {
        (Some(_), _) => error_response(
            400,
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use \
            'max_completion_tokens' instead.",
        ),
        (_, Some(_)) => error_response(
            400,
            "Unsupported value: 'temperature' does not support 0 with this model. Only the \
            default (1) value is supported.",
        ),
        _ => says("Hello"),
    })
    .await;
    let models = models(&server.url(), "max_tokens: 500");
    for attempts in [3, 1] {
        let heard = ask(&models, &question("Hi")).await;
        assert_eq!((heard.turn().text.as_str(), heard.log().attempts), ("Hello", attempts));
    }
    let last = server.received().pop().unwrap();
    assert_eq!(last.body["max_completion_tokens"], 500);
    assert_eq!(last.headers["authorization"], format!("Bearer {KEY}"));
}

#[tokio::test]
async fn openai_without_credit_is_not_asked_again() {
    let error =
        json!({"error": {"message": "You exceeded your quota", "code": "insufficient_quota"}});
    let status = axum::http::StatusCode::TOO_MANY_REQUESTS;
    let server = provider(move |_, _| (status, Json(error.clone())).into_response()).await;
    let heard = ask(&models(&server.url(), ""), &question("Hi")).await;
    assert!(heard.failure(FailureKind::Rejected).contains("exceeded your quota"));
    assert_eq!(heard.log().attempts, 1);
}

#[tokio::test]
async fn a_filtered_reply_is_no_turn() {
    let server = sending(vec![content("Well"), finish("content_filter")]).await;
    ask(&models(&server.url(), ""), &question("Hi")).await.failure(FailureKind::Rejected);
}

/// Thinks `thought`, which takes 100 tokens, then calls a tool or answers its result.
async fn deepseek(thought: &'static str) -> StandIn {
    provider(move |body, request| {
        let thinks = body["thinking"]["type"] != "disabled";
        let forgets = |message: &Message| {
            matches!(message, Message::Assistant(it) if !it.calls.is_empty() && it.reasoning.is_none())
        };
        if body["response_format"]["type"] == "json_schema" {
            return error_response(400, "This response_format type is unavailable now");
        } else if body["response_format"]["type"] == "json_object"
            && !body["messages"].to_string().contains("json")
        {
            return error_response(400, "Prompt must contain the word 'json'");
        } else if thinks && body.get("tool_choice").is_some_and(|it| it != "auto" && it != "none") {
            return error_response(400, "Thinking mode does not support this tool_choice");
        } else if thinks && request.messages.iter().any(forgets) {
            let complaint =
                "The reasoning_content in the thinking mode must be passed back to the API.";
            return error_response(400, complaint);
        }
        let thinking = thinks.then(|| delta(json!({"content": null, "reasoning_content": thought})));
        let rest = match request.messages.last() {
            _ if thinks && body["max_tokens"].as_u64() < Some(100) => vec![finish("length")],
            Some(Message::Tool { .. }) => vec![content("Rain."), finish("stop")],
            _ => vec![weather_call(OSLO), finish("tool_calls")],
        };
        event_stream(thinking.into_iter().chain(rest))
    })
    .await
}

#[tokio::test]
async fn deepseek_gets_its_reasoning_back_even_when_it_was_empty() {
    for thought in ["I need the weather.", ""] {
        let server = deepseek(thought).await;
        let (models, request) = (models(&server.url(), ""), with_tool("Oslo?"));
        let stored = serde_json::to_string(ask(&models, &request).await.turn()).unwrap();
        let turn: Turn = serde_json::from_str(&stored).unwrap();
        assert_eq!(turn.reasoning.as_deref(), Some(thought));
        let heard = ask(&models, &answered(request, &turn)).await;
        assert_eq!((heard.turn().text.as_str(), heard.log().attempts), ("Rain.", 1));
        assert_eq!(server.received()[1].body["messages"][1]["reasoning_content"], thought);
    }
}

#[tokio::test]
async fn a_conversation_can_move_between_a_model_that_thinks_and_one_that_does_not() {
    let call = ToolCall { id: "a".into(), name: "weather".into(), arguments: json!({"city": "O"}) };
    let mut turn = Turn { calls: vec![call], ..Turn::default() };
    let thinker = deepseek("Hm.").await;
    let heard = ask(&models(&thinker.url(), ""), &answered(with_tool("Oslo?"), &turn)).await;
    assert_eq!(heard.turn().text, "Rain.");

    let strict = provider(|body, _| match body["messages"][1].get("reasoning_content") {
        Some(_) => error_response(400, "property 'reasoning_content' is unsupported"),
        None => says("Rain."),
    })
    .await;
    turn.reasoning = Some("Hm.".into());
    let heard = ask(&models(&strict.url(), ""), &answered(with_tool("Oslo?"), &turn)).await;
    assert_eq!(heard.turn().text, "Rain.");
}

#[tokio::test]
async fn deepseek_thinking_can_use_up_a_small_limit_unless_it_is_switched_off() {
    let server = deepseek("Let me see").await;
    let heard = ask(&models(&server.url(), "max_tokens: 50"), &with_tool("Oslo?")).await;
    assert!(heard.failure(FailureKind::Malformed).contains("cut off"));
    let settings = "max_tokens: 50, extra: {thinking: {type: disabled}}";
    let heard = ask(&models(&server.url(), settings), &with_tool("Oslo?")).await;
    assert_eq!((heard.arguments(), &heard.turn().reasoning), (json!([{"city": "Oslo"}]), &None));
}

/// Sends `count` signs of life, one each 10 ms, before its reply.
async fn busy_deepseek(count: usize) -> StandIn {
    provider(move |body, _| {
        let (kind, sign, reply) = match body["stream"] == true {
            true => {
                let reply = [line(&content("Late")), line(&finish("stop"))].concat();
                ("text/event-stream", ": keep-alive\n\n", reply)
            }
            false => ("application/json", "\n", whole("Late", "stop").to_string().into()),
        };
        let signs = stream::repeat(sign).take(count).then(|sign| async move {
            tokio::time::sleep(Duration::from_millis(10)).await;
            sign.into()
        });
        raw(kind, signs.chain(stream::iter([reply])))
    })
    .await
}

#[tokio::test]
async fn deepseek_keeps_a_call_alive_but_not_past_its_deadline() {
    for stream in ["stream: true", "stream: false"] {
        let server = busy_deepseek(5).await;
        assert_eq!(ask(&models(&server.url(), stream), &question("Hi")).await.turn().text, "Late");
        let server = busy_deepseek(usize::MAX).await;
        let models = models(&server.url(), &format!("{stream}, timeout_seconds: 0.2"));
        let heard = ask(&models, &question("Hi")).await;
        assert_eq!(heard.failure(FailureKind::Down), "The model did not finish in 0.2 s.");
    }
}

#[tokio::test]
async fn qwen_streams_unless_thinking_is_switched_off() {
    let server = provider(|body, _| {
        let thinks = body["enable_thinking"] != false;
        if thinks && body["stream"] != true {
            error_response(
                400,
                "parameter.enable_thinking must be set to false for non-streaming calls",
            )
        } else if thinks && body.get("tool_choice").is_some_and(|it| it != "auto") {
            error_response(
                400,
                "tool_choice does not support being set to required in thinking mode",
            )
        } else {
            Scripted::call("weather", json!({"city": "杭州"})).respond_to(body)
        }
    })
    .await;
    for (settings, attempts) in
        [("", 1), ("stream: false", 2), ("stream: false, extra: {enable_thinking: false}", 1)]
    {
        let heard = ask(&models(&server.url(), settings), &with_tool("杭州?")).await;
        assert_eq!(
            (heard.arguments(), heard.log().attempts),
            (json!([{"city": "杭州"}]), attempts)
        );
    }
}

#[tokio::test]
async fn qwen_goes_on_with_a_call_whatever_it_repeats_of_the_id_and_the_name() {
    for (id, name) in
        [("", Value::Null), ("a", Value::Null), ("", "".into()), ("a", "weather".into())]
    {
        let more = |arguments: &str| {
            call_delta(
                json!({"index": 0, "id": id, "function": {"name": name, "arguments": arguments}}),
            )
        };
        let events = [more("\"Oslo\""), more("}"), more(""), finish("tool_calls"), usage(31, 9)];
        let server = sending([&[weather_call("{\"city\": ")], &events[..]].concat()).await;
        let heard = ask(&models(&server.url(), ""), &with_tool("Oslo?")).await;
        let call =
            ToolCall { id: "a".into(), name: "weather".into(), arguments: json!({"city": "Oslo"}) };
        assert_eq!(heard.turn().calls, [call]);
        // The event with the usage has no choice.
        let log = heard.log();
        assert_eq!((log.input_tokens, log.output_tokens, log.estimated), (31, 9, false));
    }
}

#[tokio::test]
async fn the_pieces_of_parallel_calls_may_interleave() {
    let piece = |index: u8, function| call_delta(json!({"index": index, "function": function}));
    let server = sending(vec![
        piece(0, json!({"name": "weather", "arguments": "{\"city\":"})),
        piece(1, json!({"name": "weather", "arguments": "{\"city\":"})),
        piece(0, json!({"arguments": "\"Oslo\"}"})),
        piece(1, json!({"arguments": "\"Rome\"}"})),
    ])
    .await;
    let heard = ask(&models(&server.url(), ""), &with_tool("Both?")).await;
    assert_eq!(heard.arguments(), json!([{"city": "Oslo"}, {"city": "Rome"}]));
}
