use askgraph_llm::testing::{Scripted, ScriptedModel};
use reqwest::Method;
use serde_json::{Value, json};

use super::{OWNER, Office, each, succeed, text};
use crate::http::send;

async fn create(office: &Office, cases: Value) -> String {
    let made = office.post(OWNER, "/api/eval/sets", json!({"name": "Till", "cases": cases})).await;
    format!("/api/eval/sets/{}", text(&made["id"]))
}

async fn run(office: &Office, set: &str, options: Value) -> Value {
    let begun = office.post(OWNER, &format!("{set}/run"), options).await;
    let path = format!("/api/eval/reports/{}", text(&begun["id"]));
    office.get_until(&path, |report| report["status"] != "running").await
}

#[tokio::test]
async fn a_failure_leads_to_its_step_and_a_fix_shows_in_the_comparison() {
    let mut office = Office::open("").await;
    let april = "SELECT SUM(spend) FROM visits WHERE day >= '2024-04-01' AND day < '2024-05-01'";
    let cases = json!([
        {"id": "all", "question": "takings", "rows": [[4391]]},
        {"id": "a/month", "question": "takings in March 2024", "sql": april},
    ]);
    let set = &create(&office, cases).await;
    let first = run(&office, set, json!({})).await;
    assert_eq!(
        (&first["status"], &first["done"], &first["bad"]),
        (&json!("finished"), &json!(2), &json!(1))
    );
    let failure = &first["failures"][0];
    assert_eq!((&failure["id"], &failure["node"]), (&json!("a/month"), &json!("confirm")));

    office.restart();
    let (id, step) = (text(&failure["run_id"]), text(&failure["step"]));
    assert_eq!(
        office.get(OWNER, &format!("/api/runs/{id}")).await["title"],
        "takings in March 2024"
    );
    let state = office.get(OWNER, &format!("/api/runs/{id}/checkpoints/{step}")).await;
    assert_eq!(state["proposal"][1]["words"], "March 2024", "{state}");
    let mended = json!({"question": "takings in April 2024", "sql": april});
    succeed(office.request(OWNER, Method::PUT, &format!("{set}/cases/a%2Fmonth")).json(&mended))
        .await;
    let second = run(&office, set, json!({})).await;
    let ids = [text(&second["id"]), text(&first["id"])];
    let compared =
        office.get(OWNER, &format!("/api/eval/reports/{}/compare?with={}", ids[0], ids[1])).await;
    assert_eq!(
        (each(&compared["better"], "/id"), &compared["worse"]),
        (vec!["a/month"], &json!([]))
    );
    let page = office.get(OWNER, "/api/eval/reports?limit=1").await;
    let next = office
        .get(OWNER, &format!("/api/eval/reports?before={}", text(&page["next_before"])))
        .await;
    assert_eq!([each(&page["reports"], "/id"), each(&next["reports"], "/id")].concat(), ids);
    assert_eq!(office.get(OWNER, "/api/runs").await["runs"], json!([]));
}

#[tokio::test]
async fn cases_are_imported_exported_edited_and_drawn_from_feedback() {
    let office = Office::open("").await;
    let set = &create(&office, json!([])).await;
    let import = |lines: &str| {
        send(office.request(OWNER, Method::POST, &format!("{set}/import")).body(lines.to_owned()))
    };
    let lines = "{\"id\":\"exact\",\"question\":\"takings\",\"rows\":[[9007199254740993]]}\n";
    assert_eq!(import(lines).await.1["case_count"], 1);
    assert_eq!(import(lines).await.1["case_count"], 1);
    let exported =
        office.request(OWNER, Method::GET, &format!("{set}/export")).send().await.unwrap();
    assert_eq!(exported.text().await.unwrap(), lines);
    for key in ["project", "data", "db"] {
        let case = json!({"question": "takings", "sql": "SELECT 1", key: "data.sqlite"});
        let add = office.request(OWNER, Method::POST, &format!("{set}/cases")).json(&case);
        for (code, refusal) in [import(&case.to_string()).await, send(add).await] {
            assert!(code == 400 && text(&refusal["answer"]).contains("names no file"), "{refusal}");
        }
    }
    let (code, refusal) = import("\n{\"questoin\": \"takings\"}").await;
    assert!(code == 400 && text(&refusal["answer"]).contains("line 2: unknown key"), "{refusal}");

    let path = &format!("{set}/cases");
    let add =
        |id: &str| office.post(OWNER, path, json!({"id": id, "question": "tips", "sql": null}));
    tokio::join!(add("a"), add("b"), add("c"), add("d"));
    assert_eq!(office.status(OWNER, Method::DELETE, &format!("{set}/cases/exact")).await, 204);
    assert_eq!(office.status(OWNER, Method::DELETE, &format!("{set}/cases/exact")).await, 404);
    let ann = &office.token("ann").await;
    let reply = office.ask(ann, "takings").await;
    office
        .post(
            ann,
            &format!("/api/runs/{}/feedback", text(&reply["run_id"])),
            json!({"thumb": "down"}),
        )
        .await;
    for added in [1, 0] {
        let changed = office.post(OWNER, &format!("{set}/from-feedback"), json!({})).await;
        assert_eq!(
            (changed["case_ids"].as_array().unwrap().len(), &changed["case_count"]),
            (added, &json!(5))
        );
    }
    assert_eq!(office.get(OWNER, set).await["cases"][4]["as"], "ann");
    assert_eq!(office.status(ann, Method::GET, set).await, 403);
    assert_eq!(office.status(OWNER, Method::DELETE, set).await, 204);
    assert_eq!(office.get(OWNER, "/api/eval/sets").await["sets"], json!([]));
}

#[tokio::test]
async fn a_cancelled_report_keeps_the_cases_that_had_ended() {
    let model = ScriptedModel::start(|_| Scripted::stall()).await;
    let office = Office::with_model(&model, "").await;
    let case = |question| json!({"question": question, "rows": [[4391]]});
    let set =
        create(&office, json!([case("takings"), case("takings by moonlight"), case("takings")]))
            .await;
    let begun = office.post(OWNER, &format!("{set}/run"), json!({"jobs": 1})).await;
    let report = &format!("/api/eval/reports/{}", text(&begun["id"]));
    office.get_until(report, |it| it["done"] == 1).await;
    let stopped = office.post(OWNER, &format!("{report}/cancel"), json!({})).await;
    assert_eq!((&stopped["status"], &stopped["total"]), (&json!("cancelled"), &json!(3)));
    assert_eq!(each(&office.get(OWNER, report).await["report"]["cases"], "/outcome"), ["right"]);
}

#[tokio::test]
async fn the_demo_comes_with_its_golden_set() {
    let office = Office::demo();
    assert_eq!(each(&office.get(OWNER, "/api/eval/sets").await["sets"], "/id"), ["golden"]);
    let report =
        run(&office, "/api/eval/sets/golden", json!({"ids": ["total-01", "total-02"]})).await;
    assert_eq!(report["summary"]["right"], 2, "{report}");
}
