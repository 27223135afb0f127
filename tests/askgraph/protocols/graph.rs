//! The example's graph, as a library user serves it.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Visitor, frames, saying, transcript, with};

fn resuming(answer: Value) -> Value {
    json!({"assistant_id": "desk", "command": {"resume": answer}})
}

/// A draft that takes a minute.
fn slow() -> Value {
    saying("desk", &"word ".repeat(3_000))
}

#[tokio::test]
async fn nobody_gets_in_without_the_token_and_an_input_sets_only_what_it_may() {
    let desk = Visitor::of_the_example().await;
    for token in ["", "secre"] {
        let stranger = Visitor { token: token.into(), ..desk.clone() };
        assert_eq!(stranger.get("/ok").await.0, 401);
        assert_eq!(stranger.post("/runs/wait", saying("desk", "hi")).await.0, 401);
    }
    let sly = json!({"assistant_id": "desk", "input": {"messages": [], "approved": true}});
    assert_eq!(desk.post("/runs/wait", sly).await.0, 422);
}

#[tokio::test]
async fn what_is_not_supported_is_refused_by_name() {
    let desk = Visitor::of_the_example().await;
    let (thread, hi) = (desk.thread().await, || saying("desk", "hi"));
    let cases = [
        (with(hi(), "webhook", json!("/hook")), 422, "webhook"),
        (with(hi(), "after_seconds", json!(5)), 422, "after_seconds"),
        (with(hi(), "stream_mode", json!(["events"])), 422, "events"),
        (with(hi(), "on_completion", json!("delete")), 422, "on_completion"),
        (with(hi(), "colour", json!(1)), 422, "colour"),
        (with(hi(), "context", json!({"model": "x"})), 422, "model"),
        (with(hi(), "interrupt_before", json!(["nowhere"])), 422, "nowhere"),
        (with(hi(), "checkpoint_id", json!("yesterday")), 404, "yesterday"),
        (json!({"assistant_id": "desk", "command": {"goto": "publish"}}), 422, "goto"),
        (json!({"assistant_id": "desk"}), 422, "input"),
        (resuming(json!(true)), 409, "not waiting"),
        (saying("dusk", "hi"), 404, "desk"),
    ];
    for (body, code, words) in cases {
        let (status, error) = desk.post(&format!("{thread}/runs/wait"), body).await;
        assert!(
            status == code && error["detail"].as_str().unwrap().contains(words),
            "{status} {error}"
        );
    }
    assert_eq!(desk.post("/runs/crons", json!({})).await.0, 404);
    assert_eq!(desk.history(&thread).await.len(), 0);
}

#[tokio::test]
async fn a_stream_rejoins_after_any_event_with_no_gap_or_repeat() {
    let desk = Visitor::of_the_example().await;
    let thread = desk.thread().await;
    let modes = json!(["values", "updates", "messages", "messages-tuple", "custom", "debug"]);
    let body = with(saying("desk", "two words"), "stream_mode", modes);
    let live =
        frames(desk.request(Method::POST, &format!("{thread}/runs/stream")).json(&body)).await;
    // What the run does later is no part of this stream.
    desk.wait(&thread, resuming(json!(true))).await;
    let path = format!("{thread}/runs/{}/stream", live[0].2["run_id"].as_str().unwrap());
    assert!(live.len() > 10 && live.last().unwrap().2["__interrupt__"].is_array());
    for (at, (_, id, _)) in live.iter().enumerate() {
        let rest = frames(desk.request(Method::GET, &path).header("last-event-id", id)).await;
        assert_eq!(rest, live[at + 1..], "after {id}");
    }
}

#[tokio::test]
async fn an_answer_is_taken_once_and_another_one_branches() {
    let desk = Visitor::of_the_example().await;
    let (thread, wait) = (desk.thread().await, "/runs/wait");
    let asked = desk.wait(&thread, saying("desk", "hi")).await;
    let pause = desk.get(&format!("{thread}/state")).await.1["checkpoint"].clone();
    let id = asked["__interrupt__"][0]["id"].as_str().unwrap();
    let wait = &format!("{thread}{wait}");
    assert_eq!(desk.post(wait, resuming(json!({"0".repeat(32): true}))).await.0, 409);
    assert_eq!(desk.post(wait, resuming(json!("perhaps"))).await.0, 422);
    let published = desk.wait(&thread, resuming(json!({id: true}))).await;
    assert_eq!(transcript(&published), ["hi", "HI", "Published: HI"]);
    assert_eq!(desk.post(wait, resuming(json!(false))).await.0, 409);
    let dropped = desk.wait(&thread, with(resuming(json!(false)), "checkpoint", pause)).await;
    assert_eq!(transcript(&dropped), ["hi", "HI", "Dropped: HI"]);
    let history = desk.history(&thread).await;
    assert!(history.iter().any(|state| state["values"] == published));
}

#[tokio::test]
async fn each_multitask_strategy_deals_with_a_busy_thread() {
    let desk = Visitor::of_the_example().await;
    let next = |strategy: &str| with(saying("desk", "next"), "multitask_strategy", json!(strategy));
    let status = async |run: &str| desk.get(run).await.1["status"].clone();

    let thread = desk.thread().await;
    let first = desk.start(&thread, slow()).await;
    assert_eq!(desk.get(&thread).await.1["status"], "busy");
    assert_eq!(desk.post(&format!("{thread}/runs"), next("reject")).await.0, 409);
    let withdrawn = desk.start(&thread, saying("desk", "never")).await;
    let queued = desk.start(&thread, next("enqueue")).await;
    assert_eq!(status(&queued).await, "pending");
    for run in [&withdrawn, &first] {
        let cancelled = desk.request(Method::POST, &format!("{run}/cancel")).send().await.unwrap();
        assert_eq!((cancelled.status().as_u16(), status(run).await), (204, json!("interrupted")));
    }
    assert_eq!(transcript(&desk.get(&format!("{queued}/join")).await.1)[1..], ["next", "NEXT"]);

    for (strategy, messages, first_is) in [("interrupt", 3, 200), ("rollback", 2, 404)] {
        let thread = desk.thread().await;
        let first = desk.start(&thread, slow()).await;
        assert_eq!(transcript(&desk.wait(&thread, next(strategy)).await).len(), messages);
        assert_eq!(desk.get(&first).await.0, first_is);
    }
}

#[tokio::test]
async fn a_client_that_goes_away_cancels_its_run_only_if_it_said_so() {
    let desk = Visitor::of_the_example().await;
    let mut runs = Vec::new();
    for then in ["continue", "cancel"] {
        let path = format!("{}/runs/stream", desk.thread().await);
        let body = with(slow(), "on_disconnect", json!(then));
        let response = desk.request(Method::POST, &path).json(&body).send().await.unwrap();
        runs.push(response.headers()["content-location"].to_str().unwrap().to_owned());
    }
    desk.get(&format!("{}/join", runs[1])).await;
    assert_eq!(desk.get(&runs[1]).await.1["status"], "interrupted");
    assert_eq!(desk.get(&runs[0]).await.1["status"], "running");
}

#[tokio::test]
async fn a_failed_step_is_an_error_in_the_stream_the_values_and_the_state() {
    let desk = Visitor::of_the_example().await;
    let (thread, body) =
        (desk.thread().await, json!({"assistant_id": "desk", "input": {"messages": []}}));
    let streamed =
        frames(desk.request(Method::POST, &format!("{thread}/runs/stream")).json(&body)).await;
    let (event, _, error) = streamed.last().unwrap();
    assert!(event == "error" && error["message"].as_str().unwrap().contains("no text"));
    assert_eq!(desk.get(&thread).await.1["status"], "error");
    assert_eq!(desk.get(&format!("{thread}/state")).await.1["tasks"][0]["name"], "draft");
    assert_eq!(&desk.wait(&thread, json!({"assistant_id": "desk"})).await["__error__"], error);
}
