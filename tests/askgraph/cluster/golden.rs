use futures_util::{StreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Cluster, Process, route_of};
use crate::http::send;
use crate::place::Place;

const CASES: &str = include_str!("../../../evals/golden/demo.jsonl");

async fn answer(server: &Process, case: &Value) -> Value {
    let mut reply = Value::Null;
    for question in case["before"].as_array().into_iter().flatten().chain([&case["question"]]) {
        let body = json!({"question": question, "session_id": case["id"], "today": case["today"]});
        let request = server.request(Method::POST, "/api/chat/query").json(&body);
        let viewing = |it: reqwest::RequestBuilder, user| it.header("askgraph-view-as", user);
        reply = send(case["as"].as_str().into_iter().fold(request, viewing)).await.1;
    }
    reply
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn the_golden_set_has_the_same_data_hashes_as_on_one_machine() {
    let mut cluster = Cluster::at(Place::empty(), 1).await;
    // The demo lies in the home, so that has the same path everywhere.
    cluster.variables.retain(|(name, _)| !name.starts_with("ASKGRAPH_LLM"));
    cluster.variables.push(("ASKGRAPH_HOME", cluster.place.path("home").display().to_string()));
    let demo = cluster.json(&["explain", "GMV", "--today", "2025-06-18"]);
    let folder =
        cluster.place.path("home/demo").read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(folder.to_string_lossy().contains("2025-06-18"), "{demo}");
    let project = folder.join("askgraph.yaml").display().to_string();
    let serve = || cluster.command(&["serve", "--listen", "127.0.0.1:0", "--project", &project]);

    let mut alone = serve();
    alone.env_remove("ASKGRAPH_STORE").env_remove("ASKGRAPH_TEMPORAL");
    let (alone, servers) = (cluster.start(alone), [cluster.start(serve()), cluster.start(serve())]);
    let _workers = [cluster.worker(&[]), cluster.worker(&[])];

    let compare = async |(place, line): (usize, &str)| {
        let case: Value = serde_json::from_str(line).unwrap();
        let (here, there) = (answer(&alone, &case).await, answer(&servers[place % 2], &case).await);
        for key in ["status", "data_hash", "fingerprint", "rows", "sql"] {
            assert_eq!(here[key], there[key], "{key} of {}: {there}", case["id"]);
        }
        if place % 10 == 0 {
            let replay = format!("{}/replay", route_of(&there));
            assert_eq!(servers[1].post(&replay, json!({})).await["data_hash"], here["data_hash"]);
        }
        usize::from(here["data_hash"].is_string())
    };
    // Outside an evaluation a note outlives its case, so those about notes are asked in order.
    let (on_notes, others): (Vec<_>, Vec<_>) = (CASES.lines().enumerate())
        .partition(|(_, line)| line.contains("remember") || line.contains("memory"));
    let hashed = stream::iter(others).map(&compare).buffer_unordered(4);
    let hashed = hashed.chain(stream::iter(on_notes).then(&compare));
    let hashed: usize = hashed.collect::<Vec<_>>().await.iter().sum();
    println!("{hashed} of {} cases have a data hash", CASES.lines().count());
    assert!(hashed > 100);
}
