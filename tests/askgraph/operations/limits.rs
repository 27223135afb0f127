use std::time::Duration;

use askgraph_llm::testing::{Scripted, ScriptedModel};
use reqwest::{Method, Response};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::{OWNER, Office, each, text};

const FOR_A_MODEL: &str = "takings by moonlight";

async fn ask(office: &Office, token: &str, path: &str, question: &str) -> Response {
    let request = office.request(token, Method::POST, &format!("/api/chat/{path}"));
    request.json(&json!({"question": question})).send().await.unwrap()
}

/// Gives the seconds to wait.
async fn expect_refusal(response: Response, words: &str) -> u64 {
    assert_eq!(response.status(), 429);
    let wait = response.headers()["retry-after"].to_str().unwrap().parse().unwrap();
    let body: Value = response.json().await.unwrap();
    assert!(
        body["error"] == "too_many_requests" && text(&body["answer"]).contains(words),
        "{body}"
    );
    wait
}

#[tokio::test]
async fn one_users_flood_and_large_body_hold_up_no_one_else() {
    let office = Office::open("limits: {user: {requests_per_second: 2, body_bytes: 200}}\n").await;
    let (ann, bob) = (&office.token("ann").await, &office.token("bob").await);
    let mut refused = 0;
    for _ in 0..150 {
        let response = office.request(ann, Method::GET, "/api/runs").send().await.unwrap();
        if response.status() != 200 {
            assert_eq!(expect_refusal(response, "2 requests a second").await, 1);
            refused += 1;
        }
    }
    assert!(refused > 100, "{refused}");
    let long = &format!("takings{}", " ".repeat(200));
    let too_large = ask(&office, bob, "query", long).await;
    assert_eq!(too_large.status(), 413);
    assert!(too_large.text().await.unwrap().contains("body_bytes"));
    assert_eq!(ask(&office, bob, "query", "takings").await.status(), 200);
    assert_eq!(ask(&office, OWNER, "query", long).await.status(), 200);
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert_eq!(office.status(ann, Method::GET, "/api/runs").await, 200);
    let noted = &office.get(OWNER, "/api/audit?action=refusal&limit=1000").await["entries"];
    assert_eq!(each(noted, "/detail/error")[..2], ["too_large", "too_many_requests"]);
    assert!((60..refused).contains(&each(noted, "/id").len()));
}

#[tokio::test]
async fn runs_and_streams_are_counted_until_they_end() {
    let model = ScriptedModel::start(|_| Scripted::stall()).await;
    let office = Office::with_model(&model, "limits: {user: {runs: 2, streams: 1}}\n").await;
    let (ann, bob) = (&office.token("ann").await, &office.token("bob").await);
    let mut first = ask(&office, ann, "query/stream", FOR_A_MODEL).await;
    first.chunk().await.unwrap();
    let rejoin = first.headers()["location"].to_str().unwrap().to_owned();
    expect_refusal(ask(&office, ann, "query/stream", FOR_A_MODEL).await, "1 streams").await;
    assert_eq!(office.get(ann, "/api/runs").await["runs"].as_array().unwrap().len(), 1);
    drop(first);
    let mut tries = 0;
    while ask(&office, ann, "query/stream", FOR_A_MODEL).await.status() != 200 {
        tries += 1;
        assert!(tries < 100, "the stream's place was never freed");
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    expect_refusal(ask(&office, ann, "query", "takings").await, "2 questions in progress").await;
    assert_eq!(office.ask(bob, "takings").await["status"], "answered");
    office.post(ann, &rejoin.replace("/stream", "/cancel"), json!({})).await;
    for _ in 0..5 {
        assert_eq!(office.ask(ann, "takings").await["status"], "answered");
    }
}

#[tokio::test]
async fn a_days_tokens_stay_spent_through_deletion_and_a_restart() {
    let model = ScriptedModel::start(|_| Scripted::text("I cannot say.")).await;
    let mut office = Office::with_model(&model, "limits: {user: {tokens_per_day: 1}}\n").await;
    let (ann, bob) = (&office.token("ann").await, &office.token("bob").await);
    let reply = office.ask(ann, FOR_A_MODEL).await;
    let calls = model.requests().len();
    let wait = expect_refusal(ask(&office, ann, "query", FOR_A_MODEL).await, "model tokens").await;
    assert!((1..=90_000).contains(&wait));
    let chat = format!("/api/chat/sessions/{}", text(&reply["session_id"]));
    assert_eq!(office.status(ann, Method::DELETE, &chat).await, 204);
    office.restart();
    expect_refusal(ask(&office, ann, "query", FOR_A_MODEL).await, "model tokens").await;
    assert_eq!(model.requests().len(), calls);
    assert_eq!(ask(&office, bob, "query", FOR_A_MODEL).await.status(), 200);
}

#[tokio::test]
async fn slow_headers_and_bodies_are_given_up_on() {
    let office = Office::open("").await;
    let port = office.server.get("/").build().unwrap().url().port().unwrap();
    let answer_to = async |sent: String| {
        let (mut socket, mut answer) =
            (TcpStream::connect(("127.0.0.1", port)).await.unwrap(), String::new());
        socket.write_all(sent.as_bytes()).await.unwrap();
        let read =
            tokio::time::timeout(Duration::from_secs(90), socket.read_to_string(&mut answer));
        read.await.unwrap().unwrap();
        answer
    };
    let head =
        format!("POST /api/chat/query HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {OWNER}\r\n");
    let (to_headers, to_body) =
        tokio::join!(answer_to(head.clone()), answer_to(head + "Content-Length: 90\r\n\r\n{"));
    assert!(to_headers.is_empty() || to_headers.starts_with("HTTP/1.1 408"), "{to_headers}");
    assert!(to_body.starts_with("HTTP/1.1 408"), "{to_body}");
}

#[tokio::test]
async fn the_limits_hold_for_mcp_and_the_langgraph_protocol() {
    let model = ScriptedModel::start(|_| Scripted::text("I cannot say.")).await;
    let limits = "limits: {user: {tokens_per_day: 1, body_bytes: 500}}\n";
    let office = Office::with_model(&model, limits).await;
    let ann = &office.token("ann").await;
    let call = async |tool: &str, arguments: Value| {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        let request = office.request(ann, Method::POST, "/mcp").json(&call);
        request.header("accept", "application/json, text/event-stream").send().await.unwrap()
    };
    let run = async |question: &str| {
        let run = json!({"assistant_id": "default", "input": {"messages": [{"role": "user", "content": question}]}});
        office.request(ann, Method::POST, "/runs/wait").json(&run).send().await.unwrap()
    };
    let long = &"x".repeat(600);
    assert_eq!(call("ask", json!({"question": long})).await.status(), 413);
    assert_eq!(run(long).await.status(), 413);
    call("ask", json!({"question": FOR_A_MODEL})).await;
    let refused = call("ask", json!({"question": FOR_A_MODEL})).await.text().await.unwrap();
    assert!(refused.contains("model tokens"), "{refused}");
    let refused = run(FOR_A_MODEL).await;
    assert!(refused.status() == 429 && refused.headers().contains_key("retry-after"));
    call("look_up_values", json!({"field": "visits.phone"})).await;
    let noted = &office.get(OWNER, "/api/audit?action=refusal&user=ann").await["entries"];
    let mut subjects = each(noted, "/subject");
    subjects.retain(|it| *it != FOR_A_MODEL);
    assert_eq!(
        subjects,
        ["MCP", "tokens_per_day", "tokens_per_day", "POST /runs/wait", "POST /mcp"]
    );
}
