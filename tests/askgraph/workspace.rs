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
    assert_eq!(place.run(&["artifacts", "export", id, "-o", "out.csv"]).0, 0);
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
