use reqwest::Method;
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection, query_scalar};

use super::{Cluster, Process, route_of};
use crate::http::send;

/// Leaves something of each kind in a home with SQLite, and moves it. Gives a waiting run, and ann's token.
async fn use_and_move(cluster: &Cluster, uploads: bool) -> (String, Value) {
    cluster.add_to_project("roles: {clerk: {}}\nusers: {ann: {role: clerk}}\n");
    let at_home = |arguments: &[&str]| {
        let mut command = cluster.command(arguments);
        command.env("ASKGRAPH_HOME", cluster.place.path("home"));
        command
    };
    let alone = |arguments: &[&str]| {
        let mut command = at_home(arguments);
        command.env_remove("ASKGRAPH_STORE").env_remove("ASKGRAPH_TEMPORAL");
        command
    };
    let case = r#"{"id": "a", "question": "takings", "sql": "SELECT SUM(spend) FROM visits"}"#;
    std::fs::write(cluster.place.path("cases.jsonl"), case).unwrap();
    assert!(alone(&["eval", "cases.jsonl"]).output().unwrap().status.success());

    let mut server = cluster.start(alone(&["serve", "--listen", "127.0.0.1:0"]));
    let answered = route_of(&server.ask("takings in Oldtown", "kept").await);
    server
        .post(
            &format!("{answered}/feedback"),
            json!({"correction": "Leave out staff", "kind": "note"}),
        )
        .await;
    server.post("/api/memory/notes", json!({"text": "I like tables"})).await;
    server.post("/api/chat/sessions", json!({"title": "Plans"})).await;
    server.post("/api/eval/sets", json!({"name": "set"})).await;
    send(server.request(Method::PUT, "/api/secrets/key").json(&json!({"value": "sesame"}))).await;
    if uploads {
        let upload = server.request(Method::POST, "/api/uploads?session_id=files&name=halls.csv");
        assert_eq!(send(upload.body("hall,seats\nEast,40\nWest,2\n")).await.0, 201);
        assert_eq!(server.ask("total seats in halls", "files").await["rows"], json!([[42]]));
    }
    let token = server.post("/api/tokens", json!({"user": "ann"})).await;
    let waiting = route_of(&server.ask("income", "waiting").await);

    let refused = at_home(&["move"]).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("Stop every process"), "{refused:?}");
    server.signal("TERM");
    server.exit_code().await;
    let moved = at_home(&["move"]).output().unwrap();
    assert!(moved.status.success(), "{moved:?}");
    assert_no_table_is_left_out(cluster).await;
    std::fs::remove_dir_all(cluster.place.path("home")).unwrap();
    (waiting, token)
}

/// It takes the files and tables from the home itself, so a new one that is not moved fails here.
async fn assert_no_table_is_left_out(cluster: &Cluster) {
    let (url, schema) = cluster.store.split_once("?schema=").unwrap();
    let (mut postgres, mut filled) = (PgConnection::connect(url).await.unwrap(), 0);
    for entry in cluster.place.path("home").read_dir().unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        let Some(part) = name.strip_suffix(".sqlite") else {
            let is_made_again = ["facts", "copies", "vectors", "uploads"].contains(&&*name);
            assert!(
                is_made_again || name.contains(".sqlite-") || name.ends_with(".lock"),
                "{name} is not moved"
            );
            continue;
        };
        let schema = format!("{schema}_{part}").replace("_runs", "");
        let mut file = SqliteConnectOptions::new().filename(entry.path()).connect().await.unwrap();
        let tables =
            query_scalar::<_, String>("SELECT name FROM sqlite_schema WHERE type = 'table'");
        for table in tables.fetch_all(&mut file).await.unwrap() {
            let count = |table: &str| AssertSqlSafe(format!("SELECT count(*) FROM {table}"));
            let here: i64 = query_scalar(count(&table)).fetch_one(&mut file).await.unwrap();
            let there = query_scalar::<_, i64>(count(&format!("{schema}.{table}")));
            let there = there.fetch_one(&mut postgres).await.unwrap();
            assert!(here == there || table.starts_with("upload"), "{table}: {here} and {there}");
            filled += usize::from(here > 0);
        }
        file.close().await.unwrap();
    }
    assert!(filled >= 15, "only {filled} tables had rows");
}

async fn assert_it_goes_on(server: &Process, waiting: &str, token: &Value) {
    assert_eq!(server.ask("and last month?", "kept").await["rows"], json!([[1204.5]]));
    let resumed = server.post(&format!("{waiting}/resume"), json!({"option_id": "1"})).await;
    assert_eq!(resumed["rows"], json!([[1211.5]]));
    let me = server.request_as(token["token"].as_str().unwrap(), Method::GET, "/api/me");
    assert_eq!(send(me).await.1["name"], "ann");
    assert_eq!(server.get("/api/secrets").await["secrets"][0]["is_readable"], true);
    for (route, kept) in [
        ("/api/memory", "I like tables"),
        ("/api/chat/sessions", "Plans"),
        ("/api/review", "Leave out staff"),
        ("/api/audit", "secret.set"),
    ] {
        assert!(server.get(route).await.to_string().contains(kept), "{route}");
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn a_home_moves_whole() {
    let cluster = Cluster::new().await;
    let (waiting, token) = use_and_move(&cluster, true).await;
    let (server, _worker) = (cluster.server(), cluster.worker(&[]));
    assert_it_goes_on(&server, &waiting, &token).await;
    assert_eq!(server.ask("total seats in halls for East", "files").await["rows"], json!([[40]]));
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL and Temporal"]
async fn an_encrypted_home_stays_encrypted() {
    let mut cluster = Cluster::new().await;
    cluster.variables.push(("ASKGRAPH_RUNS_KEY", "5a".repeat(32)));
    let (waiting, token) = use_and_move(&cluster, false).await;
    let keyless =
        cluster.command(&["runs", "list"]).env_remove("ASKGRAPH_RUNS_KEY").output().unwrap();
    assert!(String::from_utf8_lossy(&keyless.stderr).contains("encrypted"));
    let (server, _worker) = (cluster.server(), cluster.worker(&[]));
    assert_it_goes_on(&server, &waiting, &token).await;
}
