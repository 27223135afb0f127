use askgraph_agent::Status;

use super::project;
use crate::fixture::{Fixture, rows};

/// The model is far too small to be right. This shows that the protocol works and the gates hold.
#[tokio::test]
#[ignore = "needs a llama.cpp server; .ci/services starts one"]
async fn a_real_model_is_consulted_and_causes_no_wrong_governed_answer() {
    let url = std::env::var("ASKGRAPH_TEST_LLM_URL").unwrap();
    let project = project(&url, "max_tokens: 96, extra: {temperature: 0}", "budget: {turns: 3}");
    let shop = Fixture::new(&project, include_str!("../shop.sql")).await;
    let before = std::fs::read(shop.path("data.sqlite")).unwrap();
    for (question, right) in [("takings in Coast", "50"), ("median postage", "2.5")] {
        let reply = shop.ask(question).await;
        let calls = &reply.model_calls;
        assert!(
            calls.len() > 1 && calls.iter().all(|it| it.input_tokens > 0 && it.outcome != "down"),
            "{calls:?}"
        );
        assert_ne!(reply.status, Status::Failed, "{}", reply.answer);
        if reply.status == Status::Answered && !reply.exploratory {
            assert_eq!(rows(&reply), right);
        }
        assert_eq!(shop.stored(&reply).await.replay().await.unwrap().diverged_at, None);
    }
    assert_eq!(std::fs::read(shop.path("data.sqlite")).unwrap(), before);
}
