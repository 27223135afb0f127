use std::io::Write;
use std::time::Duration;

use serde_json::json;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Executor};

use super::load::read;
use super::slow_model::SLOW_QUESTION;
use super::{PROJECT, Shop, asking, reply_in};
use crate::http::send;
use crate::waiting::eventually;

#[tokio::test(flavor = "multi_thread")]
async fn a_silent_stream_has_heartbeats_that_add_no_event() {
    let shop = Shop::with_a_model().await;
    let mut lines = shop.stream("chat", SLOW_QUESTION).await;
    let rejoin = shop.server.get(lines.headers()["location"].to_str().unwrap());
    while lines.chunk().await.unwrap().unwrap() != " " {}
    let mut sent = rejoin.header("accept", "text/event-stream").send().await.unwrap();
    while sent.chunk().await.unwrap().unwrap() != ":\n\n" {}

    let mut text = lines.chunk().await.unwrap().unwrap().to_vec();
    shop.let_the_model_answer();
    text.extend(lines.bytes().await.unwrap());
    let text = String::from_utf8(text).unwrap();
    assert!(text.starts_with(' ') && text.ends_with("}\n"));
    assert!(text.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok()));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reader_who_leaves_after_every_event_misses_and_repeats_none() {
    let mut shop = Shop::with_a_model().await;
    let first = shop.stream("chat", SLOW_QUESTION).await;
    let address = first.headers()["location"].to_str().unwrap().to_owned();
    let mut events = read(first, 1).await;
    while events[events.len() - 1]["type"] != "stream_done" {
        if events.len() == 2 {
            shop.crash_and_restart();
            shop.let_the_model_answer();
        }
        let last = events[events.len() - 1]["seq"].to_string();
        let rejoined = shop.server.get(&address).header("last-event-id", last).send().await;
        events.extend(read(rejoined.unwrap(), 1).await);
    }
    assert_eq!(events, read(shop.server.get(&address).send().await.unwrap(), usize::MAX).await);
    assert_eq!(events[events.len() - 2]["status"], "answered");
    assert!(events.iter().any(|it| it["type"] == "run_resumed"));
}

#[tokio::test(flavor = "multi_thread")]
async fn cancelling_closes_the_model_call_and_tells_whoever_waits() {
    let shop = Shop::with_a_model().await;
    let waiting =
        tokio::spawn(send(shop.server.post("/api/chat/query", asking("chat", SLOW_QUESTION))));
    shop.until_model_calls(1).await;
    let run = shop.get("/api/chat/sessions/chat").await["last_run_id"].clone();
    let cancel =
        shop.server.post(&format!("/api/runs/{}/cancel", run.as_str().unwrap()), json!({}));
    assert_eq!(send(cancel).await.1["status"], "cancelled");
    shop.until_model_calls(0).await;
    let (code, reply) = waiting.await.unwrap();
    assert_eq!((code, &reply["error"]), (409, &json!("cancelled")));
}

#[tokio::test]
async fn cancelling_stops_the_query_in_the_database() {
    let endless = "datasets:
  ticks:
    sql: WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT spend AS beat FROM c CROSS JOIN visits
    fields: {beat: {role: measure}}";
    let shop = Shop::new(&PROJECT.replace("datasets:", endless), None).await;
    // A writer cannot have the file to itself while a query reads it.
    let is_being_read = async || {
        let file = SqliteConnectOptions::new().filename(shop.place.path("data.sqlite"));
        let mut writer = file.busy_timeout(Duration::from_millis(300)).connect().await.unwrap();
        writer.execute("BEGIN EXCLUSIVE; ROLLBACK").await.is_err()
    };
    let run = shop.ask_and_leave("chat", "average beat").await;
    eventually("a reader", &is_being_read).await;
    assert_eq!(send(shop.server.post(&format!("{run}/cancel"), json!({}))).await.0, 200);
    eventually("the reader to leave", async || !is_being_read().await).await;
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_stopping_server_finishes_its_streams_and_the_runs_that_nobody_follows() {
    let mut shop = Shop::with_a_model().await;
    let stream = shop.stream("followed", SLOW_QUESTION).await;
    let left = shop.ask_and_leave("left", SLOW_QUESTION).await;
    shop.until_model_calls(2).await;
    shop.server.terminate();
    eventually("the end of listening", async || {
        shop.server.get("/api/health").send().await.is_err()
    })
    .await;
    shop.let_the_model_answer();
    assert_eq!(reply_in(stream).await["status"], "answered");
    assert!(shop.server.process.wait().unwrap().success());
    let run = shop.place.json(&["runs", "show", left.rsplit('/').next().unwrap()]).1;
    assert_eq!(run["status"], "finished", "{run}");
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn stalled_clients_and_models_cannot_hold_the_server_up_and_no_run_is_lost() {
    let mut shop = Shop::with_a_model().await;
    let mut stalled = std::net::TcpStream::connect(&shop.server.url["http://".len()..]).unwrap();
    let head = "POST /api/chat/query HTTP/1.1\r\nAuthorization: Bearer secret\r\nContent-Length: 99\r\n\r\n{";
    stalled.write_all(head.as_bytes()).unwrap();
    let unread = shop.stream("chat", SLOW_QUESTION).await;
    shop.ask_and_leave("chat", "takings in Oldtown").await;
    let last = shop.ask_and_leave("chat", "and in April?").await;
    shop.server.terminate();
    assert!(shop.server.process.wait().unwrap().success());

    shop.server = shop.another_server();
    shop.let_the_model_answer();
    assert_eq!(shop.reply_of(&last).await["rows"], json!([[300]]));
    let address = unread.headers()["location"].to_str().unwrap();
    assert_eq!(shop.reply_of(address.trim_end_matches("/stream")).await["status"], "answered");
}
