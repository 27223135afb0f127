use serde_json::json;

use crate::http::{Server, events, send};
use crate::place::Place;

const TOTAL: &str = "-- all of it\nSELECT sum(spend) AS total FROM visits";

#[tokio::test]
async fn the_command_runs_a_select_and_refuses_a_write() {
    let place = Place::with_project().await;
    let (code, reply) = place.json(&["sql", TOTAL]);
    assert_eq!(
        (code, &reply["rows"], &reply["exploratory"]),
        (0, &json!([[1211.5]]), &json!(true))
    );
    assert_eq!(place.run(&["sql", TOTAL, "--csv"]).1, "\u{feff}\"total\"\r\n1211.5\r\n");
    assert!(place.run(&["sql", TOTAL, "--sql"]).1.contains("LIMIT 10001;"));
    assert_eq!(place.run(&["sql", "DELETE FROM visits"]).0, 4);
}

#[tokio::test]
async fn the_server_streams_sql_and_lets_the_owner_approve_it() {
    let place = Place::with_project().await;
    let project = std::fs::read_to_string(place.path("askgraph.yaml")).unwrap()
        + "roles: {new: {explore: approve, rows: {visits: 'spend < 5'}}}\nusers: {guest: {role: new}}\n";
    std::fs::write(place.path("askgraph.yaml"), project).unwrap();
    let server = Server::start(&place, Some("secret"));
    let (status, reply) = send(server.post("/api/chat/sql", json!({"sql": TOTAL}))).await;
    assert_eq!((status, &reply["logical_sql"]), (200, &json!([TOTAL])));
    let events = events(server.post("/api/chat/sql/stream", json!({"sql": TOTAL}))).await;
    let nodes: Vec<_> = events.iter().filter_map(|event| event["node"].as_str()).collect();
    assert_eq!(nodes, ["intent", "guard", "run", "present", "respond"]);

    let (code, waiting) = place.json(&["sql", TOTAL, "--as", "guest"]);
    let run = waiting["run_id"].as_str().unwrap();
    assert_eq!(code, 3);
    let (code, _, error) =
        place.run(&["runs", "resume", run, "--option", "approve", "--as", "guest"]);
    assert!(code == 1 && error.contains("administrator"), "{error}");
    let approve = server.post(&format!("/api/runs/{run}/resume"), json!({"option_id": "approve"}));
    assert_eq!(send(approve).await.1["rows"], json!([[4.5]]));
}
