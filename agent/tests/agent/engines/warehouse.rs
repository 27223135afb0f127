//! Doris and StarRocks, played by MariaDB behind a relay that refuses what they are reported to.

use std::sync::{Arc, Mutex};

use sqlx::ConnectOptions;
use sqlx::mysql::MySqlConnectOptions;

use super::Loaded;
use super::relay::Relay;
use crate::fixture::Fixture;
use crate::stores::Store;

const QUERY: u8 = 3;
const PREPARE: u8 = 0x16;
const UNKNOWN: [&str; 7] = [
    "AS UNSIGNED",
    " COLLATE ",
    " ESCAPE ",
    "max_statement_time",
    "max_execution_time",
    "TRANSACTION",
    "||",
];

fn as_a_warehouse(packet: &[u8], heard: &Mutex<Vec<String>>) -> Result<Vec<u8>, String> {
    let sql = String::from_utf8_lossy(&packet[1..]);
    heard.lock().unwrap().push(sql.to_string());
    match packet[0] {
        PREPARE => Err("Unsupported command(COM_STMT_PREPARE)".into()),
        QUERY if sql.starts_with("SET") && sql.contains('(') => {
            Err("Set statement only support constant expr".into())
        }
        QUERY if UNKNOWN.iter().any(|it| sql.contains(it)) => Err(format!("Syntax error in {sql}")),
        QUERY if sql.contains("information_schema.statistics") => Err("Unknown table".into()),
        QUERY => {
            Ok([&[QUERY], sql.replace("query_timeout", "max_statement_time").as_bytes()].concat())
        }
        _ => Ok(packet.to_vec()),
    }
}

#[tokio::test]
#[ignore = "needs the server that .ci/services starts"]
async fn doris_and_starrocks_get_only_what_they_accept() {
    let club = Loaded::club(Store::MariaDb).await;
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let relay = Relay::to(&club.address, Some(Arc::new(move |it| as_a_warehouse(it, &log)))).await;
    let address = format!("{}?sslmode=disabled", relay.address);
    let plainly = address.parse::<MySqlConnectOptions>().unwrap().connect().await;
    assert!(plainly.unwrap_err().to_string().contains("constant expr"));

    for scheme in ["doris", "starrocks"] {
        // They compare text by its bytes, which MariaDB does not, so no question here turns on that.
        let project =
            include_str!("club.yaml").replace("  - {from: members.town, to: towns.name}\n", "");
        let address = address.replace("mysql", scheme);
        let fixture = Fixture::new(&project.replace("ADDRESS", &address), "").await;
        let cases = [
            ("tips by member", "NULL 3.65; bob O'Neil 0.7; Ann Lee 0.3; Émile Zola NULL"),
            ("fees for back\\'up", "5"),
            ("how many visits where room contains \"%_\"", "1"),
            ("how many visits by week in January 2024", "2024-01-01 2; 2024-01-08 1"),
            ("numbered in February 2024", "2"),
            ("average level", "6"),
        ];
        fixture.check(&cases).await;
        assert!(askgraph_agent::draft_project(&address).await.unwrap().contains("table: Visits"));
    }
    let heard = heard.lock().unwrap();
    for setting in ["SET query_timeout = 60", "SET time_zone = 'Europe/Oslo'"] {
        assert!(heard.iter().any(|it| it == setting), "{setting}");
    }
}
