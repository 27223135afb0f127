use reqwest::Method;
use serde_json::{Value, json};

use super::{Shop, each, run_of};
use crate::http::send;

#[tokio::test]
async fn a_transform_works_on_the_named_artifact_and_not_on_the_chats_last() {
    let shop = Shop::open().await;
    let towns = shop.ask("chat", "takings by town").await;
    shop.ask("chat", "tips in April").await;
    let path = format!("/api/artifacts/{}/transform", towns["run_id"].as_str().unwrap());
    let transform = |instruction| shop.server.post(&path, json!({"instruction": instruction}));
    let top = send(transform("top 1")).await.1;
    assert_eq!(top["rows"], json!([["Oldtown", 4300]]), "{top}");

    let newest = &shop.get("/api/workspaces/chat/artifacts").await["artifacts"][0];
    assert_eq!(
        (&newest["version"], &newest["parents"], &newest["operation"]),
        (&json!(2), &json!([towns["run_id"]]), &json!("snapshot"))
    );
    let download =
        shop.server.get(&format!("/api/artifacts/{}/download", newest["id"].as_str().unwrap()));
    assert!(
        download
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
            .replace('"', "")
            .contains("Oldtown,4300")
    );
    assert_eq!(send(transform("tips by town")).await.1["status"], "refused");
    let ann = shop.as_ann();
    assert_eq!(send(ann(Method::POST, &path).json(&json!({"instruction": "top 1"}))).await.0, 404);
    assert_eq!(send(ann(Method::GET, "/api/workspaces/chat/artifacts")).await.0, 404);
    assert_eq!(each(&shop.get("/api/workspaces").await["workspaces"], "id"), json!(["chat"]));
}

#[tokio::test]
async fn a_query_plan_holds_the_evidence_or_the_gate_that_stopped_the_question() {
    let shop = Shop::open().await;
    let plan_of =
        async |reply: &Value| shop.get(&run_of(reply).replace("runs", "query-plans")).await;
    let reply = shop.ask("chat", "takings in Oldtown").await;
    let plan = plan_of(&reply).await;
    assert_eq!(each(&plan["ledger"], "words"), json!(["takings", "Oldtown"]));
    assert_eq!(
        (&plan["sql"], &plan["evidence"]["data_hash"]),
        (&reply["sql"], &reply["data_hash"])
    );
    assert_eq!(each(&plan["gates"], "passed"), json!(vec![true; 6]));
    assert!(plan["contract"].is_object());

    let plan = plan_of(&shop.ask("chat", "takings by zebra").await).await;
    let last = plan["gates"].as_array().unwrap().last().unwrap();
    assert_eq!((&last["passed"], &plan["sql"]), (&json!(false), &json!([])), "{plan}");
    assert!(plan["issues"][0]["words"].as_str().unwrap().contains("zebra"), "{plan}");
    assert!(shop.get("/api/knowledge-gaps").await["gaps"].to_string().contains("zebra"));
    let feedback =
        shop.server.post("/api/feedback", json!({"run_id": reply["run_id"], "thumb": "up"}));
    assert_eq!(send(feedback).await.1["thumb"], "up");
}

#[tokio::test]
async fn checkpoints_come_in_pages_from_the_latest_back() {
    let shop = Shop::open().await;
    let path = format!("{}/checkpoints", run_of(&shop.ask("chat", "takings").await));
    let (all, last) = (shop.get(&path).await, shop.get(&format!("{path}?limit=2")).await);
    assert_eq!(each(&last["checkpoints"], "node"), json!(["present", "respond"]));
    let rest = shop.get(&format!("{path}?before={}", last["next_before"])).await;
    let list = |page: &Value| page["checkpoints"].as_array().unwrap().clone();
    assert_eq!(
        ([list(&rest), list(&last)].concat(), &rest["next_before"]),
        (list(&all), &Value::Null)
    );
}
