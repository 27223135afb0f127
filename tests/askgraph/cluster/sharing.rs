//! What is done through one server holds on the other, and on the workers.

use std::time::Duration;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use super::{Cluster, Process, SLOW_QUESTION, eventually, route_of};
use crate::http::send;

const PEOPLE: &str = "roles: {clerk: {}}\nusers: {ann: {role: clerk}}\n";

async fn text(server: &Process) -> String {
    server.get("/api/project/file").await["text"].as_str().unwrap().to_owned()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn uploads_tokens_keys_lessons_audit_and_evaluations_are_shared() {
    let cluster = Cluster::new().await;
    cluster.add_to_project(PEOPLE);
    let (one, other, _worker) = (cluster.server(), cluster.server(), cluster.worker(&[]));

    let upload = one.request(Method::POST, "/api/uploads?session_id=chat&name=halls.csv");
    let upload = send(upload.body("hall,seats\nEast,40\nWest,2\n")).await.1;
    assert_eq!(other.ask("total seats in halls", "chat").await["rows"], json!([[42]]));
    let removal = format!("/api/uploads/{}?session_id=chat", upload["id"].as_str().unwrap());
    assert_eq!(other.request(Method::DELETE, &removal).send().await.unwrap().status(), 204);
    assert_eq!(one.ask("total seats in halls", "chat").await["status"], "refused");

    let token = one.post("/api/tokens", json!({"user": "ann"})).await;
    let ask = async |server: &Process| {
        let request =
            server.request_as(token["token"].as_str().unwrap(), Method::POST, "/api/chat/query");
        send(request.header("idempotency-key", "once").json(&json!({"question": "takings"}))).await
    };
    let replies = join_all([&one, &other, &one, &other].map(ask)).await;
    assert!(replies.iter().all(|it| *it == replies[0]), "{replies:?}");
    assert_eq!(replies[0].1["rows"], json!([[1211.5]]));
    let revoke =
        other.request(Method::DELETE, &format!("/api/tokens/{}", token["id"].as_str().unwrap()));
    assert!(revoke.send().await.unwrap().status().is_success());
    eventually("the revocation", async || ask(&one).await.0 == 401).await;

    let feedback = format!("{}/feedback", route_of(&replies[0].1));
    let proposed =
        one.post(&feedback, json!({"correction": "takings in Oldtown", "kind": "question"})).await;
    let approve = format!("/api/review/{}/approve", proposed["proposed"][0]["id"]);
    assert_eq!(other.post(&approve, json!({})).await["status"], "approved", "{proposed}");
    let found = one.get("/api/knowledge/search?text=takings").await;
    assert_eq!(found["examples"].as_array().map(Vec::len), Some(1), "{found}");

    let cases = json!([{"id": "a", "question": "takings", "sql": "SELECT SUM(spend) FROM visits"}]);
    let set = one.post("/api/eval/sets", json!({"name": "set", "cases": cases})).await;
    let set = set["id"].as_str().or(set["set"]["id"].as_str()).unwrap();
    let report = other.post(&format!("/api/eval/sets/{set}/run"), json!({})).await;
    let report = format!("/api/eval/reports/{}", report["id"].as_str().unwrap());
    eventually("the report", async || one.get(&report).await["status"] != "running").await;
    let report = one.get(&report).await.to_string();
    let run = &report.split_once("\"run_id\":\"").expect(&report).1[..36];
    // The lesson narrows the question.
    assert_eq!(one.get(&format!("/api/runs/{run}")).await["reply"]["rows"], json!([[1204.5]]));

    let trail = other.get("/api/audit").await.to_string();
    assert!(trail.contains("token.create") && trail.contains("total seats in halls"), "{trail}");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn an_edit_through_one_server_reaches_all_and_no_file_undoes_it() {
    let cluster = Cluster::new().await;
    let (one, other, _worker) = (cluster.server(), cluster.server(), cluster.worker(&[]));
    assert_eq!(other.ask("takings", "a").await["status"], "answered");
    cluster.add_to_project("  peak: {expr: MAX(visits.spend)}\n");
    eventually("the file's change", async || text(&one).await.contains("peak")).await;
    assert_eq!(one.ask("peak", "b").await["rows"], json!([[1200]]));

    let secret =
        one.request(Method::PUT, "/api/secrets/model_key").json(&json!({"value": "sesame"}));
    assert_eq!(send(secret).await.0, 200);
    let model =
        format!("{{url: '{}', model: m, key: '${{secret:model_key}}'}}", cluster.model.url());
    let edited = text(&one).await.replace("MAX(", "MIN(")
        + &format!("models: {{m: {model}}}\nagents: {{default: {{heavy: m}}}}\n");
    let version = one.get("/api/project").await["version"].clone();
    let save = async |server: &Process, text: &str| {
        let request = server.request(Method::PUT, "/api/project/file");
        send(request.header("if-match", version.as_str().unwrap()).json(&json!({"text": text})))
            .await
    };
    let saved = save(&one, &edited).await;
    assert_eq!(saved.0, 200, "{saved:?}");
    assert_eq!(one.ask("peak", "c").await["rows"], json!([[4.5]]));
    assert_eq!(save(&other, &(edited.clone() + "# late\n")).await.0, 412);
    assert_eq!(other.ask(SLOW_QUESTION, "d").await["status"], "answered");
    assert_eq!(cluster.model.received().pop().unwrap().headers["authorization"], "Bearer sesame");

    cluster.add_to_project("  floor: {expr: MIN(visits.spend)}\n");
    let late = cluster.server();
    assert_eq!(text(&late).await, edited);
    assert!(late.get("/api/project").await["problem"].is_string());
    assert_eq!(cluster.json(&["ask", "peak"])["rows"], json!([[4.5]]));

    // Once a file says what serves, it leads again.
    std::fs::write(cluster.place.path("askgraph.yaml"), &edited).unwrap();
    eventually("agreement", async || late.get("/api/project").await["problem"].is_null()).await;
    cluster.add_to_project("# led\n");
    eventually("the file's lead", async || text(&other).await.ends_with("# led\n")).await;
    let versions = other.get("/api/project/versions").await;
    assert!(versions["versions"].as_array().unwrap().iter().any(|it| it["by"] == "owner"));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn limits_hold_across_servers() {
    let cluster = Cluster::new().await;
    cluster.add_to_project(PEOPLE);
    cluster.add_to_project("limits: {user: {runs: 3, streams: 2, requests_per_second: 20}}\n");
    let servers = [cluster.server(), cluster.server()];
    let token = cluster.json(&["token", "create", "ann"]);
    let request = |server: usize, method, path: &str| {
        servers[server % 2].request_as(token["token"].as_str().unwrap(), method, path)
    };
    let ask =
        |server, path| request(server, Method::POST, path).json(&json!({"question": "takings"}));
    let refusal = |reply: (u16, Value)| format!("{} {}", reply.0, reply.1["answer"]);

    // With no worker, the runs and their streams stay open.
    let streams = join_all([0, 1].map(|server| ask(server, "/api/chat/query/stream").send())).await;
    let stream = streams[0].as_ref().unwrap().headers()["location"].to_str().unwrap().to_owned();
    eventually("the limit on streams", async || {
        request(0, Method::GET, &stream).send().await.unwrap().status() == 429
    })
    .await;
    ask(0, "/api/chat/query").timeout(Duration::from_secs(2)).send().await.unwrap_err();
    let refused = refusal(send(ask(1, "/api/chat/query")).await);
    assert!(refused.starts_with("429") && refused.contains("3 questions"), "{refused}");
    let _worker = cluster.worker(&[]);
    eventually("a free place", async || send(ask(1, "/api/chat/query")).await.0 == 200).await;

    let (began, mut admitted) = (std::time::Instant::now(), 0.0);
    for turn in 0..500 {
        let status = request(turn, Method::GET, "/api/me").send().await.unwrap().status();
        admitted += f64::from(u8::from(status == 200));
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    // Each server by itself would admit this many, after a second's worth at once.
    let alone = 20.0 * (began.elapsed().as_secs_f64() + 1.0);
    assert!(admitted < 1.4 * alone && admitted > 0.6 * alone, "{admitted} against {alone}");
}
