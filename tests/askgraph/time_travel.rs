//! Stored runs through the command and HTTP.

use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::http::{Server, events, send};
use crate::place::Place;

fn id(reply: &Value) -> String {
    reply["run_id"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn the_command_forks_compares_and_exports_to_a_machine_with_no_project() {
    let place = Place::with_project().await;
    let (_, first) = place.json(&["ask", "takings last month", "--today", "2024-04-10"]);
    let (code, second) =
        place.json(&["runs", "fork", "last", "--edit", r#"{"as_of": "2024-05-10"}"#]);
    assert_eq!((code, &first["rows"], &second["rows"]), (0, &json!([[1204.5]]), &json!([[7]])));

    let (first, shown) = (id(&first), place.run(&["runs", "show", "last"]).1);
    assert!(shown.contains(&format!("forked from {first}@start")), "{shown}");
    let diff = place.run(&["runs", "diff", &first, "last"]).1;
    assert!(
        diff.starts_with(
            "intent\n  /update/clock/today\n    - \"2024-04-10\"\n    + \"2024-05-10\""
        ),
        "{diff}"
    );
    assert!(diff.lines().any(|line| line.contains("+ …") && line.contains("2024-04-01")), "{diff}");
    let (_, diff) = place.json(&["runs", "diff", "last@confirm", "last@plan"]);
    assert_eq!(
        (&diff["differences"][0]["at"], &diff["steps"]),
        (&json!("/contract"), &Value::Null)
    );
    assert_eq!(place.json(&["runs", "state", "last@start"]).1["as_of"], "2024-05-10");
    assert!(place.run(&["runs", "step", "last"]).2.contains("needs a terminal"));

    let elsewhere = Place::empty();
    let file = elsewhere.path("run.json");
    let export = || place.run(&["runs", "export", "last", "-o", file.to_str().unwrap()]).0;
    assert_eq!([export(), export()], [0, 1]);
    drop(place);
    let (code, replay) = elsewhere.json(&["runs", "replay", "run.json"]);
    assert_eq!((code, &replay["data_hash"]), (0, &second["data_hash"]));
    assert_eq!(
        elsewhere.json(&["runs", "state", "run.json@analyst"]).1["table"]["rows"],
        second["rows"]
    );
    assert!(elsewhere.run(&["runs", "fork", "run.json"]).2.contains("cannot go on"));
    assert_eq!(elsewhere.json(&["runs", "list"]).1["runs"], json!([]));
}

#[tokio::test]
async fn the_command_lists_outcomes_cancels_compacts_and_prunes() {
    let place = Place::with_project().await;
    for question in ["takings", "loyal takings", "income", "income"] {
        place.run(&["ask", question]);
    }
    assert_eq!(place.json(&["runs", "cancel", "last"]).1["status"], "cancelled");
    assert!(place.run(&["runs", "resume", "last", "--option", "1"]).2.contains("it is cancelled"));
    let list = place.run(&["runs", "list"]).1;
    let statuses: Vec<_> =
        list.lines().skip(1).filter_map(|line| line.split_whitespace().nth(3)).collect();
    assert_eq!(statuses, ["cancelled", "needs_input", "refused", "answered"]);

    let prune = |more: &[&str]| place.json(&[&["runs", "prune"], more].concat()).1;
    assert_eq!(prune(&[])["status"], "failed");
    assert_eq!(prune(&["--older-than", "0m"])["status"], "failed");
    assert_eq!(prune(&["--older-than", "30d"])["removed"], 0);
    assert_eq!(prune(&["--older-than", "0s", "--dry-run"])["removed"], 3);
    assert_eq!(prune(&["--older-than", "0s", "--compact"])["compacted"], 3);
    let oldest = place.json(&["runs", "list"]).1["runs"][3]["id"].as_str().unwrap().to_owned();
    assert_eq!(place.json(&["runs", "show", &oldest]).1["reply"]["rows"], json!([[1211.5]]));
    assert!(place.run(&["runs", "replay", &oldest]).2.contains("compacted"));
    assert_eq!(place.json(&["runs", "delete", &oldest]).0, 0);
    assert_eq!(prune(&["--older-than", "0s"])["removed"], 2);
    assert_eq!(place.json(&["runs", "resume", "last", "--option", "1"]).0, 0);
}

#[tokio::test]
async fn a_key_encrypts_the_runs() {
    let place = Place::with_project().await;
    let with_key = |key: String, arguments: &[&str]| {
        place.command(arguments).env("ASKGRAPH_RUNS_KEY", key).output().unwrap().status.code()
    };
    assert_eq!(with_key("a".repeat(64), &["ask", "takings in Oldtown"]), Some(0));
    let file = std::fs::read(place.path("home/runs.sqlite")).unwrap();
    assert!(!file.windows(7).any(|bytes| bytes == b"Oldtown" || bytes == b"takings"));
    for (key, code) in [("a".repeat(64), 0), ("b".repeat(64), 1), ("password".into(), 1)] {
        assert_eq!(with_key(key, &["runs", "replay", "last"]), Some(code));
    }
    assert!(place.run(&["runs", "list"]).2.contains("ASKGRAPH_RUNS_KEY"));
}

#[tokio::test]
async fn a_stream_is_rejoined_after_any_event_even_across_a_pause() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let asked = events(server.post("/api/chat/query/stream", json!({"question": "income"}))).await;
    let run = format!("/api/runs/{}", id(&asked[0]));
    assert_eq!(events(server.get(&format!("{run}/stream"))).await, asked);
    let resumed =
        events(server.post(&format!("{run}/resume/stream"), json!({"option_id": "1"}))).await;
    let after = |event: &Value| server.get(&format!("{run}/stream?after={}", event["seq"]));
    assert_eq!(events(after(asked.last().unwrap())).await, resumed);

    let all = events(server.get(&format!("{run}/stream"))).await;
    assert_eq!(all[asked.len() - 2]["type"], "run_stopped");
    for heard in 1..all.len() {
        assert_eq!(events(after(&all[heard - 1])).await, all[heard..]);
    }
    let reconnect = |id: String| {
        after(&all[0]).header("accept", "text/event-stream").header("last-event-id", id).send()
    };
    let text =
        reconnect(all[all.len() - 3]["seq"].to_string()).await.unwrap().text().await.unwrap();
    assert!(text.starts_with("event: final\n"), "{text}");
    assert_eq!(reconnect(all[all.len() - 1]["seq"].to_string()).await.unwrap().status(), 204);
    assert_eq!(reconnect("soon".into()).await.unwrap().status(), 400);
}

#[tokio::test]
async fn http_forks_compares_exports_and_prunes() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let (_, first) = send(server.post("/api/chat/query", json!({"question": "takings"}))).await;
    let run = format!("/api/runs/{}", id(&first));
    let fork = |body| send(server.post(&format!("{run}/fork"), body));
    let (_, second) = fork(json!({"edit": {"question": "takings in Oldtown"}})).await;
    assert_eq!(second["rows"], json!([[1204.5]]));
    assert_eq!(fork(json!({"step": "analyst", "edit": {"table": null}})).await.0, 400);
    assert_eq!(fork(json!({"step": "nowhere"})).await.0, 404);
    let streamed =
        events(server.post(&format!("{run}/fork/stream"), json!({"step": "present"}))).await;
    assert_eq!((streamed.len(), &streamed[2]["rows"]), (4, &first["rows"]));

    let (_, diff) =
        send(server.get(&format!("{run}/diff?other={}&step=start&other_step=start", id(&second))))
            .await;
    assert_eq!(
        diff,
        json!({"differences": [{"at": "/question", "left": "takings", "right": "takings in Oldtown"}]})
    );
    let file = server.get(&format!("{run}/export")).send().await.unwrap().bytes().await.unwrap();
    assert_eq!(send(server.post(&format!("{run}/cancel"), json!({}))).await.0, 409);
    assert_eq!(
        send(server.post("/api/runs/prune", json!({"older_than": "0s"}))).await.1["removed"],
        3
    );
    assert_eq!(send(server.get(&run)).await.0, 404);
    let (_, replay) = send(server.post("/api/runs/replay", json!({})).body(file)).await;
    assert_eq!((&replay["diverged_at"], &replay["data_hash"]), (&Value::Null, &first["data_hash"]));
    assert_eq!(send(server.post("/api/runs/replay", json!({}))).await.0, 400);
}

/// Leaves a run waiting for the database, and returns its address with the lock that holds it up.
async fn stuck_run(place: &Place, server: &Server) -> (String, SqliteConnection) {
    let mut lock =
        SqliteConnectOptions::new().filename(place.path("data.sqlite")).connect().await.unwrap();
    sqlx::raw_sql("BEGIN EXCLUSIVE").execute(&mut lock).await.unwrap();
    let mut response =
        server.post("/api/chat/query/stream", json!({"question": "takings"})).send().await.unwrap();
    response.chunk().await.unwrap();
    (response.headers()["location"].to_str().unwrap().to_owned(), lock)
}

#[tokio::test]
async fn a_restarted_server_finishes_the_run_that_was_cut_off() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let (stream, lock) = stuck_run(&place, &server).await;
    drop(server);
    lock.close().await.unwrap();
    assert_eq!(place.json(&["runs", "list"]).1["runs"][0]["status"], "interrupted");

    let server = Server::start(&place, Some("secret"));
    let events = events(server.get(&stream)).await;
    assert!(events.iter().any(|event| event["type"] == "run_resumed"));
    assert_eq!(events[events.len() - 2]["rows"], json!([[1211.5]]));
}

#[tokio::test]
async fn the_command_cancels_a_run_that_a_server_is_running() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let (stream, _lock) = stuck_run(&place, &server).await;
    assert_eq!(place.json(&["runs", "cancel", "last"]).1["status"], "cancelled");
    let events = events(server.get(&stream)).await;
    assert_eq!(events[events.len() - 2]["answer"], "The run was cancelled.");
}
