//! llama.cpp with SmolLM2-135M-Instruct and all-MiniLM-L6-v2, as `.ci/services` starts them.

use askgraph_llm::{Allowance, FailureKind, Message, Models, ToolCall, Turn};
use serde_json::json;

use crate::support::{answered, ask, ask_within, models, question, with_tool};

fn served(variable: &str, settings: &str) -> Models {
    let url = std::env::var(variable).expect("run this through .ci/services");
    models(&url, &format!("timeout_seconds: 300, idle_seconds: 300, {settings}"))
}

fn chat(settings: &str) -> Models {
    served("ASKGRAPH_TEST_LLM_URL", settings)
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn text_comes_streamed_or_whole_and_is_counted() {
    for stream in [true, false] {
        let models = chat(&format!("stream: {stream}, extra: {{stop: ['.']}}"));
        let heard = ask(&models, &question("What is the capital of France?")).await;
        assert!(heard.turn().text.contains("Paris"));
        assert_eq!((heard.pieces.len() > 1, heard.log().estimated), (stream, false));
    }
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn limits_hold() {
    let story = question("Tell a long story about a fox.");
    let heard = ask_within(&chat(""), &story, Allowance { tokens: 32, cost: None }).await;
    heard.failure(FailureKind::OverBudget);
    assert_eq!(heard.log().output_tokens, 32 - story.estimate_tokens());
    let heard = ask(&chat(""), &question(&"word ".repeat(9000))).await;
    assert!(heard.failure(FailureKind::Rejected).contains("context size"));
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn tools_that_the_template_drops_are_called_through_the_prompt() {
    // A model this small calls a tool only after an example.
    let call =
        ToolCall { id: "a".into(), name: "weather".into(), arguments: json!({"city": "Rome"}) };
    let example = Turn { calls: vec![call], ..Turn::default() };
    let mut request = answered(with_tool("What is the weather in Rome?"), &example);
    request.messages.push(Message::User("What is the weather in Oslo?".into()));
    let heard = ask(&chat("max_tokens: 200"), &request).await;
    assert_eq!((heard.arguments(), heard.log().attempts), (json!([{"city": "Oslo"}]), 2));
}

#[tokio::test]
#[ignore = "needs llama.cpp"]
async fn texts_of_like_meaning_are_close_and_a_long_one_is_cut() {
    let texts =
        ["revenue from sales", "money earned by selling", "a cat asleep", &"word ".repeat(3000)];
    let models = served("ASKGRAPH_TEST_EMBEDDING_URL", "");
    let vectors = models.embedding().unwrap().embed(&texts.map(String::from)).await.unwrap();
    let closeness =
        |to: usize| vectors[0].iter().zip(&vectors[to]).map(|(a, b)| a * b).sum::<f32>();
    assert_eq!((vectors.len(), vectors[0].len()), (4, 384));
    assert!(closeness(1) > closeness(2) + 0.3);
}
