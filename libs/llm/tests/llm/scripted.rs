use askgraph_llm::testing::{Scripted, ScriptedModel};
use askgraph_llm::{Completion, FailureKind, Message, Weight};
use serde_json::json;

use crate::support::{PLENTY, answered, ask, models, question, with_tool};

#[tokio::test]
async fn a_conversation_with_tools_arrives_as_it_was_written() {
    for settings in ["stream: true", "stream: false"] {
        let model = ScriptedModel::start(|request| match request.messages.len() {
            1 => Scripted::calls(vec![
                ("weather", json!({"city": "Oslo"})),
                ("weather", json!({"city": "上海"})),
            ]),
            _ => Scripted::text("It rains in Oslo 和上海。"),
        })
        .await;
        let (models, first) = (models(&model.url(), settings), with_tool("Weather?"));
        let heard = ask(&models, &first).await;
        assert_eq!(heard.arguments(), json!([{"city": "Oslo"}, {"city": "上海"}]));
        let second = answered(first.clone(), heard.turn());
        let heard = ask(&models, &second).await;
        assert_eq!(heard.turn().text, "It rains in Oslo 和上海。");
        assert_eq!(heard.pieces.len() > 1, settings == "stream: true");
        assert_eq!((heard.log().attempts, heard.log().estimated), (1, false));
        assert_eq!(model.requests(), [first, second]);
    }
}

#[tokio::test]
async fn the_test_for_tool_support_is_kept_from_the_script() {
    let model = ScriptedModel::start(|_| Scripted::text("No need.")).await;
    let heard = ask(&models(&model.url(), ""), &with_tool("Hello")).await;
    assert_eq!(heard.turn().text, "No need.");
    assert_eq!((model.requests().len(), model.bodies().len()), (1, 2));
}

#[tokio::test]
async fn an_unanswered_call_is_refused() {
    let model = ScriptedModel::start(|_| Scripted::call("weather", json!({"city": "Oslo"}))).await;
    let (models, mut request) = (models(&model.url(), ""), with_tool("Weather?"));
    let turn = ask(&models, &request).await.turn().clone();
    request.messages.extend([Message::Assistant(turn), Message::User("Well?".into())]);
    assert!(ask(&models, &request).await.failure(FailureKind::Rejected).contains("no response"));
}

#[tokio::test]
async fn calls_can_be_spawned_and_journalled() {
    let model = ScriptedModel::start(|_| Scripted::text("Hello")).await;
    let models = models(&model.url(), "price: {input: 0.2, output: 0.8}");
    let task = tokio::spawn(async move {
        let vectors = models.embedding().unwrap().embed(&["a b".into(), "B a".into()]).await;
        let client = models.get(Weight::Heavy).unwrap();
        (client.complete(&question("Hi"), PLENTY, &mut |_| {}).await, vectors.unwrap())
    });
    let (completion, vectors) = task.await.unwrap();
    let stored = serde_json::to_string(&completion).unwrap();
    assert_eq!(serde_json::from_str::<Completion>(&stored).unwrap(), completion);
    assert_eq!(vectors[0], vectors[1]);
}
