//! Retries, timeouts, the breaker, cancellation and replies without end.

use std::time::{Duration, Instant};

use askgraph_llm::testing::{Scripted, ScriptedModel, StandIn, error_response};
use askgraph_llm::{FailureKind, Weight};
use axum::response::{Html, IntoResponse};
use futures_util::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{Notify, mpsc};

use crate::support::{PLENTY, ask, models, question};
use crate::wire::*;

#[tokio::test]
async fn only_what_may_pass_is_tried_again_and_only_twice() {
    let passing = [408, 409, 429, 500, 502, 503].map(|it| (it, FailureKind::Down, 3));
    let lasting = [400, 401, 402, 403, 404, 422].map(|it| (it, FailureKind::Rejected, 1));
    for (status, kind, attempts) in passing.into_iter().chain(lasting) {
        let model = ScriptedModel::start(move |_| Scripted::status(status)).await;
        let heard = ask(&models(&model.url(), ""), &question("Hi")).await;
        assert!(heard.failure(kind).contains(&status.to_string()));
        assert_eq!((model.requests().len(), heard.log().input_tokens), (attempts, 0));
    }
}

async fn limited_once(header: &'static str, value: String) -> StandIn {
    StandIn::start(move |received| match received.number {
        0 => ([(header, value.clone())], error_response(429, "Slow down")).into_response(),
        _ => says("Hello"),
    })
    .await
}

#[tokio::test]
async fn a_retry_comes_no_sooner_than_asked_and_backs_off_unasked() {
    for (header, value, milliseconds) in [
        ("retry-after-ms", "600", 600),
        ("retry-after", "0.6", 600),
        ("retry-after", "soon", 375),
        ("retry-after", "NaN", 375),
        ("x-other", "", 375),
    ] {
        let (server, start) = (limited_once(header, value.into()).await, Instant::now());
        let heard = ask(&models(&server.url(), ""), &question("Hi")).await;
        assert_eq!((heard.turn().text.as_str(), heard.log().attempts), ("Hello", 2));
        assert!(start.elapsed() >= Duration::from_millis(milliseconds));
    }
}

#[tokio::test]
async fn a_wait_past_the_deadline_ends_the_call_and_holds_for_the_next() {
    let date = (Timestamp::now() + SignedDuration::from_secs(100)).strftime("%a, %d %b %Y %T GMT");
    for value in ["100".into(), "1e300".into(), date.to_string()] {
        let server = limited_once("retry-after", value).await;
        let models = models(&server.url(), "timeout_seconds: 30");
        assert!(ask(&models, &question("Hi")).await.failure(FailureKind::Down).contains("429"));
        assert!(
            ask(&models, &question("Hi")).await.failure(FailureKind::Down).contains("Next try")
        );
        assert_eq!(server.received().len(), 1);
    }
}

#[tokio::test]
async fn after_the_wait_one_probe_closes_the_breaker() {
    let server = StandIn::start(|received| match received.number {
        0 => {
            let headers = [("retry-after", "1"), ("x-should-retry", "false")];
            (headers, error_response(503, "Loading")).into_response()
        }
        _ => says("Back"),
    })
    .await;
    let models = models(&server.url(), "");
    ask(&models, &question("Hi")).await.failure(FailureKind::Down);
    tokio::time::sleep(Duration::from_secs(1)).await;
    for _ in 0..2 {
        assert_eq!(ask(&models, &question("Hi")).await.turn().text, "Back");
    }
}

#[tokio::test]
async fn three_outages_open_the_breaker_and_refusals_do_not() {
    for (status, attempts) in [(503, [3, 3, 3, 0, 0]), (400, [1; 5])] {
        let model = ScriptedModel::start(move |_| Scripted::status(status)).await;
        let models = models(&model.url(), "");
        for expected in attempts {
            assert_eq!(ask(&models, &question("Hi")).await.log().attempts, expected);
        }
    }
}

#[tokio::test]
async fn a_server_that_hangs_up_at_once_is_down() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    for url in [url.clone(), url.replace("http", "https")] {
        let heard = ask(&models(&url, ""), &question("Hi")).await;
        assert!(heard.failure(FailureKind::Down).starts_with("The connection to the model failed"));
        assert_eq!(heard.log().attempts, 3);
    }
}

#[tokio::test]
async fn silence_ends_an_attempt() {
    let model = ScriptedModel::start(|_| Scripted::stall()).await;
    let heard = ask(&models(&model.url(), "idle_seconds: 0.05"), &question("Hi")).await;
    assert_eq!(heard.failure(FailureKind::Down), "The model was silent for 0.05 s.");
    assert_eq!(heard.log().attempts, 3);
}

#[tokio::test]
async fn half_a_reply_is_no_turn() {
    let server = provider(|_, _| raw_events(stream::iter([line(&content("Sales were 1"))]))).await;
    let heard = ask(&models(&server.url(), ""), &question("Hi")).await;
    assert!(heard.failure(FailureKind::Down).contains("broke off"));
    assert_eq!((heard.log().attempts, heard.log().estimated), (1, true));
}

#[tokio::test]
async fn a_web_page_in_place_of_an_api_is_named() {
    let server = provider(|_, _| Html("<h1>Sign in</h1>").into_response()).await;
    let heard = ask(&models(&server.url(), ""), &question("Hi")).await;
    assert!(heard.failure(FailureKind::Down).contains("`url`"));
}

#[tokio::test]
async fn a_reply_without_end_is_stopped() {
    for kind in ["text/event-stream", "application/json"] {
        let server = provider(move |_, _| raw(kind, stream::repeat(vec![b'x'; 1 << 18]))).await;
        let heard = ask(&models(&server.url(), ""), &question("Hi")).await;
        assert!(heard.failure(FailureKind::Down).contains("MiB"));
    }
}

#[tokio::test]
async fn dropping_a_call_closes_its_connection() {
    let (sender, mut connections) = mpsc::unbounded_channel();
    let server = provider(move |_, _| {
        let (open, mut pieces) = mpsc::channel(1);
        sender.send(open).unwrap();
        let rest = stream::poll_fn(move |context| pieces.poll_recv(context));
        raw_events(stream::iter([line(&content("Once"))]).chain(rest))
    })
    .await;
    let (models, request, has_text) = (models(&server.url(), ""), question("Hi"), Notify::new());
    let mut on_text = |_: &str| has_text.notify_one();
    tokio::select! {
        _ = models.get(Weight::Light).unwrap().complete(&request, PLENTY, &mut on_text) => panic!(),
        () = has_text.notified() => {}
    }
    connections.recv().await.unwrap().closed().await;
}
