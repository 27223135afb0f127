use askgraph_llm::FailureKind;
use askgraph_llm::testing::{StandIn, error_response, event_stream};
use axum::response::{IntoResponse, Redirect};
use serde_json::json;

use crate::support::{KEY, ask, models, question};
use crate::wire::*;

#[tokio::test]
async fn a_key_that_the_provider_echoes_is_taken_out() {
    for echo in [
        format!("Bad header \"Bearer {KEY}\"."),
        format!("Unknown key {}...", &KEY[..14]),
        "Incorrect API key provided: sk-te***********WXYZ.".into(),
        format!("{} {KEY}", "x".repeat(450)),
    ] {
        let server = StandIn::start(move |received| match received.number {
            1 => event_stream([content("So"), json!({"error": {"code": echo}})]),
            _ => error_response(401, &echo),
        })
        .await;
        let models = models(&server.url(), "");
        let refused = ask(&models, &question("Hi")).await.failure(FailureKind::Rejected).to_owned();
        let broken = ask(&models, &question("Hi")).await.failure(FailureKind::Down).to_owned();
        let embedded = models.embedding().unwrap().embed(&["a".into()]).await;
        assert!(refused.contains("[key]"));
        let all = format!("{refused} {broken} {embedded:?} {models:?}");
        assert!(!all.contains("sk-te") && !all.contains("WXYZ"), "{all}");
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = sending(vec![content("Thanks")]).await;
    let target = format!("{}/chat/completions", elsewhere.url());
    let server = provider(move |_, _| Redirect::temporary(&target).into_response()).await;
    let heard = ask(&models(&server.url(), ""), &question("Hi")).await;
    assert!(heard.failure(FailureKind::Rejected).contains("redirects are not followed"));
    assert!(elsewhere.received().is_empty());
}
