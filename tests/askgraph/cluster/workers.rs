//! What goes to workers, in which order, and what Temporal is told of it.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::{Value, json};

use super::{Cluster, Process, SLOW_QUESTION, eventually, route_of};
use crate::http::send;
use crate::telemetry::collector::Collector;
use crate::telemetry::{CALLER, TRACE};

const CHAT: &str = "merger with Quuxcorp";

fn payloads(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|it| payloads(it, found)),
        Value::Object(fields) if fields.contains_key("metadata") => {
            let data = BASE64_STANDARD.decode(value["data"].as_str().unwrap_or_default()).unwrap();
            found.push(String::from_utf8(data).unwrap());
        }
        Value::Object(fields) => fields.values().for_each(|it| payloads(it, found)),
        _ => {}
    }
}

fn chat_workflows(cluster: &Cluster, worker: &Process) -> Vec<Value> {
    let query = format!("TaskQueue='{}' AND WorkflowType='chat'", worker.name);
    let listed = cluster.temporal(&["workflow", "list", "--query", &query]);
    listed.as_array().cloned().unwrap_or_default()
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn every_kind_of_run_goes_to_a_worker_and_temporal_sees_only_ids() {
    let cluster = Cluster::new().await;
    let (one, other) = (cluster.server(), cluster.server());
    let first = one.submit("income in Oldtown", CHAT).await;
    assert_eq!(other.get(&format!("{first}/checkpoints")).await["checkpoints"], json!([]));
    let worker = cluster.worker(&["--metrics", "127.0.0.1:0"]);
    assert_eq!(other.reply(&first).await["status"], "needs_input");

    let resume = format!("{first}/resume");
    let wrong = other.request(Method::POST, &resume).json(&json!({"option_id": "9"}));
    assert_eq!(send(wrong).await.0, 400);
    assert_eq!(other.post(&resume, json!({"option_id": "1"})).await["rows"], json!([[1204.5]]));
    assert_eq!(one.ask("and this month?", CHAT).await["status"], "answered");
    let sql = json!({"sql": "SELECT SUM(spend) FROM visits", "session_id": CHAT});
    let contract = json!({"contract": {"metrics": ["takings"]}, "session_id": CHAT});
    let fork = json!({"edit": {"question": "takings"}, "session_id": CHAT});
    for (route, body) in
        [("/api/chat/sql", sql), ("/api/chat/contract", contract), (&format!("{first}/fork"), fork)]
    {
        let reply = one.post(route, body).await;
        assert_eq!(reply["rows"], json!([[1211.5]]), "{reply}");
        let replay = other.post(&format!("{}/replay", route_of(&reply)), json!({})).await;
        assert_eq!(replay["data_hash"], reply["data_hash"]);
    }
    let superseded = route_of(&one.ask("income", CHAT).await);
    let last = other.ask("takings last month", CHAT).await;
    assert_eq!(
        (&last["rows"], &one.get(&superseded).await["status"]),
        (&json!([[1204.5]]), &json!("cancelled"))
    );

    let logs = cluster.logs();
    let metrics = logs.split_whitespace().find(|it| it.ends_with("/metrics")).unwrap();
    let metrics = cluster.client.get(metrics).send().await.unwrap().text().await.unwrap();
    assert!(metrics.contains("\"answered\""), "{metrics}");

    let runs = one.get("/api/runs").await;
    let mut unseen =
        Vec::from_iter(runs["runs"].as_array().unwrap().iter().map(|it| it["id"].to_string()));
    let ids = unseen.clone();
    let is_seen = async || {
        for listed in chat_workflows(&cluster, &worker) {
            let [id, run] =
                ["workflowId", "runId"].map(|it| listed["execution"][it].as_str().unwrap());
            let (history, mut found) =
                (cluster.temporal(&["workflow", "show", "-w", id, "-r", run]), Vec::new());
            let text = format!("{listed}{history}");
            assert!(
                !["Quuxcorp", "Oldtown", "takings", "1204.5"].iter().any(|it| text.contains(it)),
                "{text}"
            );
            payloads(&history, &mut found);
            for payload in &found {
                assert!(
                    ["", "null", "[]"].contains(&&**payload) || ids.contains(payload),
                    "{payload}"
                );
            }
            unseen.retain(|id| !found.contains(id));
        }
        unseen.is_empty()
    };
    eventually("every run's id in a history", is_seen).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn a_long_chat_is_taken_in_order_and_continues_as_new() {
    let cluster = Cluster::new().await;
    let (servers, mut runs) = ([cluster.server(), cluster.server()], Vec::new());
    for turn in 0..40 {
        let question =
            ["takings in Oldtown", "and last month?", "takings", "and this month?"][turn % 4];
        runs.push(servers[turn % 2].submit(question, "chat").await);
    }
    let workers = [cluster.worker(&[]), cluster.worker(&[])];
    for (turn, run) in runs.iter().enumerate() {
        let expected = [json!(1204.5), json!(1204.5), json!(1211.5), json!(7)];
        assert_eq!(servers[0].reply(run).await["rows"][0][0], expected[turn % 4], "turn {turn}");
    }
    let continued = |it: &Value| it["status"] == "WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW";
    eventually("a new history", async || {
        chat_workflows(&cluster, &workers[0]).iter().any(continued)
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn runs_are_cancelled_anywhere_and_a_stopping_worker_passes_its_own_on() {
    let cluster = Cluster::new().await;
    cluster.slow_down(Duration::from_secs(60));
    let (server, mut worker) = (cluster.server(), cluster.worker(&["--grace", "1"]));
    let at_the_model = async || {
        let (calls, run) =
            (cluster.model.received().len(), server.submit(SLOW_QUESTION, "chat").await);
        cluster.model_is_asked(calls).await;
        run
    };
    let cancel = async |run: &str| {
        assert_eq!(server.post(&format!("{run}/cancel"), json!({})).await["status"], "cancelled");
    };
    let (running, waiting) = (at_the_model().await, server.submit("takings", "chat").await);
    cancel(&waiting).await;
    cancel(&running).await;
    let frozen = at_the_model().await;
    worker.signal("STOP");
    cancel(&frozen).await;
    worker.signal("CONT");

    let passed_on = at_the_model().await;
    cluster.slow_down(Duration::ZERO);
    worker.signal("TERM");
    assert_eq!(worker.exit_code().await, Some(0));
    assert_eq!(server.get(&passed_on).await["status"], "running");
    let _next = cluster.worker(&[]);
    assert_eq!(server.reply(&passed_on).await["rows"], json!([[1211.5]]));
    assert_eq!(server.get(&format!("{waiting}/checkpoints")).await["checkpoints"], json!([]));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn schedules_find_the_runs_that_temporal_lost_and_prune_old_ones() {
    let cluster = Cluster::new().await;
    let (server, mut worker) = (cluster.server(), cluster.worker(&["--grace", "0"]));
    worker.signal("TERM");
    worker.exit_code().await;
    let (lost, ahead) =
        (server.submit("takings", "one").await, server.submit("takings in Oldtown", "other").await);
    eventually("two workflows", async || chat_workflows(&cluster, &worker).len() == 2).await;
    for listed in chat_workflows(&cluster, &worker) {
        cluster.temporal(&[
            "workflow",
            "terminate",
            "-w",
            listed["execution"]["workflowId"].as_str().unwrap(),
        ]);
    }
    let worker = cluster.worker(&["--keep-runs", "1s"]);
    // The next question in a chat brings the one before it along.
    assert_eq!(server.ask("and last month?", "other").await["rows"], json!([[1204.5]]));
    assert_eq!(server.get(&ahead).await["status"], "finished");

    let trigger = async |job: &str| {
        cluster.temporal(&[
            "schedule",
            "trigger",
            "--schedule-id",
            &format!("{}-{job}", worker.name),
        ]);
        tokio::time::sleep(Duration::from_secs(1)).await;
    };
    eventually("the sweep", async || {
        trigger("sweep").await;
        server.get(&lost).await["status"] == "finished"
    })
    .await;
    eventually("the pruning", async || {
        trigger("prune").await;
        server.get("/api/runs").await["runs"] == json!([])
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn a_waiting_run_keeps_its_definitions_and_one_that_cannot_be_run_fails() {
    let cluster = Cluster::new().await;
    let server = cluster.server();
    let edit = async |old: &str, new: &str| {
        let file = cluster.place.path("askgraph.yaml");
        std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace(old, new)).unwrap();
        let is_served = async || server.get("/api/project/file").await.to_string().contains(new);
        eventually("the edit", is_served).await;
    };
    let lost = server.submit("takings", "chat").await;
    std::fs::rename(cluster.place.path("data.sqlite"), cluster.place.path("moved.sqlite")).unwrap();
    edit("data.sqlite", "moved.sqlite").await;
    let kept = server.submit("takings", "chat").await;
    edit("SUM(visits.spend)", "MAX(visits.spend)").await;

    let _worker = cluster.worker(&[]);
    let reply = server.reply(&lost).await;
    assert!(reply["status"] == "failed" && reply["answer"].to_string().contains("`db`"), "{reply}");
    assert_eq!(server.reply(&kept).await["rows"], json!([[1211.5]]));
    assert_eq!(server.ask("takings", "chat").await["rows"], json!([[1200]]));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn a_worker_continues_the_callers_trace_and_a_fork_has_its_own() {
    let (cluster, mut collector) = (Cluster::new().await, Collector::start(false).await);
    let mut worker = cluster.command(&["worker"]);
    worker.envs(collector.variables());
    let (server, _worker) = (cluster.server(), cluster.start(worker));
    let ask = server.request(Method::POST, "/api/chat/query").json(&json!({"question": "takings"}));
    let reply = send(ask.header("traceparent", format!("00-{TRACE}-{CALLER}-01"))).await.1;
    let root = &collector.next().await.spans[0];
    assert_eq!((&root["traceId"], &root["parentSpanId"]), (&json!(TRACE), &json!(CALLER)));
    server.post(&format!("{}/fork", route_of(&reply)), json!({})).await;
    assert_ne!(collector.next().await.spans[0]["traceId"], TRACE);
}

#[tokio::test]
#[ignore = "needs PostgreSQL and Temporal"]
async fn a_missing_setting_is_named() {
    let cluster = Cluster::new().await;
    for missing in ["ASKGRAPH_STORE", "ASKGRAPH_TEMPORAL"] {
        let output = cluster.command(&["worker"]).env_remove(missing).output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(missing)
        );
    }
}
