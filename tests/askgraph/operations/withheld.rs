//! Values that must not show by a side door, and refusals that name the right cause.

use reqwest::Method;
use serde_json::json;

use super::{OWNER, Office, each, text};
use crate::http::send;

#[tokio::test]
async fn the_values_of_a_withheld_metric_are_neither_listed_nor_suggested() {
    let office = Office::open("agents:\n  default: {datasets: [visits]}\n").await;
    let ann = office.token("ann").await;
    let spends = "/api/values?field=visits.spend";
    assert_eq!(office.get(&ann, spends).await["total"], 2);
    office.patch("/api/roles/clerk", json!({"metrics": ["total_cost"]})).await;
    assert_eq!(office.status(&ann, Method::GET, spends).await, 403);
    let refusal = office.ask(&ann, "takings").await;
    assert!(text(&refusal["answer"]).starts_with("Your role may not use"), "{refusal}");

    office.patch("/api/themes/default", json!({"metrics": ["total_cost"]})).await;
    assert_eq!(office.status(OWNER, Method::GET, &format!("{spends}&agent=default")).await, 403);
    let refusal = office.ask(OWNER, "takings").await;
    assert!(text(&refusal["answer"]).starts_with("This agent does not offer"), "{refusal}");
    let filters = json!([{"name": "visits.spend", "values": ["3210"]}]);
    let body = json!({"contract": {"metrics": ["total_cost"], "filters": filters}});
    let (code, reply) =
        send(office.request(OWNER, Method::POST, "/api/chat/contract").json(&body)).await;
    assert!(code == 200 && !text(&reply["answer"]).replace("3210", "").contains("321"), "{reply}");
}

#[tokio::test]
async fn a_field_is_known_by_its_own_name_unless_it_is_hidden() {
    let office = Office::open("").await;
    let ann = office.token("ann").await;
    assert_eq!(
        each(&office.get(&ann, "/api/values?field=town").await["values"], "/value"),
        ["Oldtown"]
    );
    assert_eq!(office.status(&ann, Method::GET, "/api/values?field=cost").await, 404);
    office
        .patch("/api/business-datasets/salaries", json!({"fields": {"town": {"expr": "grade"}}}))
        .await;
    let (code, reply) = send(office.request(OWNER, Method::GET, "/api/values?field=town")).await;
    assert!(code == 400 && text(&reply["answer"]).contains("`salaries.town`"), "{reply}");
}

#[tokio::test]
async fn a_follow_up_takes_no_stored_value_from_a_closed_run() {
    let office = Office::open("").await;
    let ann = office.token("ann").await;
    let ask = async |session: &str, question: &str| {
        office
            .post(&ann, "/api/chat/query", json!({"question": question, "session_id": session}))
            .await
    };
    assert_eq!(ask("named", "takings for Birch").await["rows"], json!([[321]]));
    assert_eq!(ask("plain", "takings").await["rows"], json!([[4321]]));
    office.patch("/api/users/ann", json!({"attributes": {"town": "Newtown"}})).await;
    let named = ask("named", "by month").await;
    assert!(named["status"] != "answered" && !named.to_string().contains("Birch"), "{named}");
    assert_eq!(ask("plain", "by month").await["rows"][0][1], 70);
}
