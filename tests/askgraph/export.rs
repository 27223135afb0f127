use serde_json::json;

use crate::http::{Server, send};
use crate::place::Place;

const WIDE: &str = "-12345678901234567.89";
const CSV: &str = "\u{feff}\"town\",\"takings\"\r\n\"老城, \"\"east\"\"\",0.3\r\n\
    \"'-2+3\",-5\r\n\"'=cmd|' /C calc'!A0\",-12345678901234567.89\r\n";

async fn place() -> Place {
    let place = Place::with_project().await;
    let rows = "DELETE FROM visits; INSERT INTO visits (town, spend) VALUES
        ('老城, \"east\"', 0.1), ('老城, \"east\"', '0.2'), ('-2+3', -5),
        ('=cmd|'' /C calc''!A0', '-12345678901234567.89')";
    place.execute(rows).await;
    place
}

#[tokio::test]
async fn the_command_prints_a_table_or_nothing() {
    let place = place().await;
    let (code, stdout, stderr) = place.run(&["ask", "takings by town", "--csv"]);
    assert_eq!((code, stdout.as_str()), (0, CSV));
    assert!(stderr.starts_with("Takings by town"), "{stderr}");
    assert!(place.run(&["runs", "show", "last", "--json"]).1.contains(&format!(",{WIDE}]")));
    assert!(place.run(&["ask", "takings by town", "--json"]).1.contains(&format!(",{WIDE}]")));
    let (code, stdout, stderr) = place.run(&["ask", "net takings", "--csv"]);
    assert_eq!((code, stdout.as_str()), (4, ""));
    assert!(stderr.contains("“net”"), "{stderr}");
}

#[tokio::test]
async fn the_server_keeps_every_digit_in_json_and_csv() {
    let place = place().await;
    let server = Server::start(&place, None);
    let question = json!({"question": "takings by town"});
    for route in ["/api/chat/query", "/api/chat/query/stream"] {
        let text = server.post(route, question.clone()).send().await.unwrap().text().await.unwrap();
        assert!(text.contains(&format!(",{WIDE}]")), "{text}");
    }
    for (question, code) in [(question, 200), (json!({"question": "net takings"}), 409)] {
        let (_, reply) = send(server.post("/api/chat/query", question)).await;
        let route = format!("/api/runs/{}/result.csv", reply["run_id"].as_str().unwrap());
        let response = server.get(&route).send().await.unwrap();
        assert_eq!(response.status(), code);
        assert_eq!(response.bytes().await.unwrap() == CSV, code == 200);
    }
}
