use serde_json::json;

use crate::http::{Server, send};
use crate::place::Place;

#[tokio::test]
async fn a_result_is_listed_and_exported_alike_by_command_and_http() {
    let place = Place::with_project().await;
    let (_, reply) = place.json(&["ask", "takings by month", "--session", "chat"]);
    let id = reply["run_id"].as_str().unwrap();
    let (_, list) = place.json(&["artifacts", "list", "--session", "chat"]);
    assert_eq!(list["artifacts"][0]["id"], id);
    assert_eq!(place.run(&["artifacts", "export", "last", "-o", "out.csv"]).0, 0);
    let (code, _, complaint) = place.run(&["artifacts", "export", id, "-o", "out.csv"]);
    assert!(code == 1 && complaint.contains("exists"), "{complaint}");

    let server = Server::start(&place, None);
    assert_eq!(send(server.get("/api/artifacts?session_id=chat")).await, (200, list));
    let (_, shown) = send(server.get(&format!("/api/artifacts/{id}"))).await;
    assert_eq!(shown["rows"], json!([["2024-03", 1204.5], ["2024-04", 7]]));
    let export = |format: &str| server.get(&format!("/api/artifacts/{id}/export?format={format}"));
    let csv = export("csv").send().await.unwrap().bytes().await.unwrap();
    assert_eq!(csv, std::fs::read(place.path("out.csv")).unwrap());
    assert!(export("xlsx").send().await.unwrap().bytes().await.unwrap().starts_with(b"PK"));
    assert_eq!(send(export("doc")).await.0, 400);
    assert_eq!(send(server.get(&format!("/api/artifacts/{id}.1"))).await.0, 404);
}

#[cfg(feature = "files")]
#[tokio::test]
async fn an_exported_workbook_is_uploaded_and_asked_about() {
    let place = Place::with_project().await;
    let (_, reply) = place.json(&["ask", "takings by day"]);
    place.run(&["artifacts", "export", reply["run_id"].as_str().unwrap(), "-o", "old.xlsx"]);
    assert_eq!(place.run(&["uploads", "add", "old.xlsx", "--session", "chat"]).0, 0);
    let (_, total) = place.json(&["ask", "total takings in old result", "--session", "chat"]);
    assert_eq!(total["rows"], json!([[1211.5]]), "{total}");

    let server = Server::start(&place, None);
    let rows = "town,seats\n".to_owned() + &"Oldtown,2\n".repeat(10_000);
    let route = "/api/uploads?session_id=chat&name=halls.csv";
    let (code, upload) = send(server.request(reqwest::Method::POST, route).body(rows)).await;
    assert_eq!((code, &upload["datasets"][0]["name"]), (201, &json!("halls")));
    let question = json!({"question": "total seats by town", "session_id": "chat"});
    let (_, seats) = send(server.post("/api/chat/query", question)).await;
    assert_eq!(seats["rows"], json!([["Oldtown", 20_000]]), "{seats}");
    let route = format!("/api/uploads/{}?session_id=chat", upload["id"].as_str().unwrap());
    let removed = server.request(reqwest::Method::DELETE, &route).send().await.unwrap();
    assert_eq!(removed.status(), 204);
    let (_, left) = send(server.get("/api/uploads?session_id=chat")).await;
    assert_eq!(left["uploads"].as_array().unwrap().len(), 1);
}
