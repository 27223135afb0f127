use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::slow_model::SLOW_QUESTION;
use super::{Shop, asking, load, run_of};
use crate::http::{Server, send};

fn keyed(server: &Server, key: &str, path: &str, body: Value) -> RequestBuilder {
    server.post(path, body).header("idempotency-key", key)
}

#[tokio::test(flavor = "multi_thread")]
async fn retries_at_once_and_on_two_servers_share_one_run() {
    let shop = Shop::open().await;
    let servers = [&shop.server, &shop.another_server()];
    for key in ["a", "b", "c", "d"] {
        let ask =
            |server| send(keyed(server, key, "/api/chat/query", json!({"question": "takings"})));
        let replies =
            servers.repeat(4).into_iter().map(ask).collect::<JoinSet<_>>().join_all().await;
        assert_eq!(replies[0].1["rows"], json!([[4370]]), "{replies:?}");
        assert!(replies.iter().all(|it| *it == replies[0]), "{replies:?}");
    }
    assert_eq!(shop.run_count().await, 4);
}

#[tokio::test]
async fn a_key_is_its_users_own_and_is_for_one_request() {
    let shop = Shop::open().await;
    let ask = |key, question| keyed(&shop.server, key, "/api/chat/query", asking("chat", question));
    assert_eq!(send(ask("key", " ")).await.0, 400);
    let reply = send(ask("key", "takings")).await.1;
    let (code, other) = send(ask("key", "tips")).await;
    assert_eq!((code, &other["error"]), (409, &json!("idempotency_key_reused")));
    let reordered = r#"{"today": "2024-05-10",  "session_id": "chat", "question": "takings"}"#;
    assert_eq!(send(ask("key", "").body(reordered)).await.1, reply);
    assert_eq!(send(ask(&"k".repeat(256), "tips")).await.0, 400);

    let hers = shop.as_ann()(Method::POST, "/api/chat/query").header("idempotency-key", "key");
    let hers = send(hers.json(&asking("chat", "takings"))).await.1;
    assert!(hers["status"] == "answered" && hers["run_id"] != reply["run_id"], "{hers}");
}

#[tokio::test]
async fn an_answer_a_typed_answer_and_a_fork_can_each_be_sent_twice() {
    let shop = Shop::open().await;
    let run = run_of(&shop.ask("picked", "income").await);
    shop.ask("typed", "income").await;
    for (path, body) in [
        (format!("{run}/resume"), json!({"option_id": "2"})),
        ("/api/chat/query".to_owned(), asking("typed", "2")),
        (format!("{run}/fork"), json!({"step": "clarify"})),
    ] {
        let first = send(keyed(&shop.server, &path, &path, body.clone())).await;
        assert_eq!(first.1["rows"], json!([[437]]), "{path}: {first:?}");
        assert_eq!(send(keyed(&shop.server, &path, &path, body)).await, first);
    }
    assert_eq!(shop.run_count().await, 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_retry_after_a_crash_gets_the_run_that_the_crash_cut_off() {
    let mut shop = Shop::with_a_model().await;
    let ask = |server: &Server, path| keyed(server, "key", path, asking("chat", SLOW_QUESTION));
    let stream = ask(&shop.server, "/api/chat/query/stream").send().await.unwrap();
    let started = load::read(stream, 1).await.remove(0);
    shop.crash_and_restart();
    shop.let_the_model_answer();
    let reply = send(ask(&shop.server, "/api/chat/query")).await.1;
    assert_eq!((&reply["run_id"], &reply["status"]), (&started["run_id"], &json!("answered")));
    assert_eq!(shop.run_count().await, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_in_whose_step_the_server_keeps_dying_is_left_for_a_person() {
    let mut shop = Shop::with_a_model().await;
    let run = shop.ask_and_leave("chat", SLOW_QUESTION).await;
    shop.until_model_calls(1).await;
    for expected in ["running", "running", "running", "interrupted"] {
        shop.crash_and_restart();
        assert_eq!(shop.get(&run).await["status"], expected);
    }
    shop.let_the_model_answer();
    let (code, reply) = send(shop.server.post(&format!("{run}/resume"), json!({}))).await;
    assert_eq!((code, &reply["status"]), (200, &json!("answered")), "{reply}");
}
