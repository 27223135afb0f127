//! MCP over HTTP, as plain JSON-RPC.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Team, Visitor};
use crate::http::send;

async fn call(visitor: &Visitor, tool: &str, arguments: Value) -> (u16, Value) {
    let params = json!({"name": tool, "arguments": arguments});
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let request = visitor.request(Method::POST, "/mcp").json(&message);
    let (status, body) =
        send(request.header("accept", "application/json, text/event-stream")).await;
    (status, body["result"].clone())
}

#[tokio::test]
async fn each_call_is_made_as_whoever_signed_it() {
    let team = Team::start().await;
    let stranger = Visitor { token: "guess".into(), ..team.owner.clone() };
    assert_eq!(call(&stranger, "list_metrics", json!({})).await.0, 401);
    let ask = async |who| {
        call(who, "ask", json!({"question": "takings"})).await.1["structuredContent"].clone()
    };
    let (owners, users) = (ask(&team.owner).await, ask(&team.user).await);
    assert_eq!((&owners["rows"], &users["rows"]), (&json!([[1237]]), &json!([[1230]])));
    let (_, taken) = call(&team.user, "get_run", json!({"run_id": owners["run_id"]})).await;
    assert!(taken["isError"] == true && !taken.to_string().contains("1237"), "{taken}");
}

#[tokio::test]
async fn a_long_result_is_paged_and_says_so() {
    let team = Team::start().await;
    let many = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 248)
        INSERT INTO visits SELECT '2024-05-01', 'Town ' || i, i FROM n";
    team.place.execute(many).await;
    let contract = json!({"metrics": ["takings"], "groups": ["town"]});
    let first = &call(&team.owner, "run_contract", json!({"contract": contract})).await.1["structuredContent"];
    let rest = json!({"run_id": first["run_id"], "offset": 200});
    let rest = &call(&team.owner, "get_run", rest).await.1["structuredContent"];
    let rows = |page: &Value| page["rows"].as_array().unwrap().len();
    assert_eq!((rows(first), rows(rest), &first["row_count"]), (200, 50, &json!(250)));
}

#[tokio::test]
async fn the_command_refuses_an_unknown_user_before_it_serves() {
    let team = Team::start().await;
    let (code, printed, said) = team.place.run(&["mcp", "--as", "nobody"]);
    assert!(code == 1 && printed.is_empty() && said.contains("nobody"), "{said}");
}
