use askgraph_llm::testing::{Scripted, ScriptedModel};
use reqwest::Method;
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Executor};

use super::{OWNER, Office, each, text};
use crate::place::Place;

async fn entries(office: &Office, query: &str) -> Value {
    let page = office.get(OWNER, &format!("/api/{query}")).await;
    assert_eq!(page["complete"], true);
    page["entries"].clone()
}

#[tokio::test]
async fn questions_queries_exports_and_refusals_outlive_their_runs_and_a_crash() {
    let mut office = Office::open("").await;
    let ann = &office.token("ann").await;
    let ask = |question| {
        office.post(ann, "/api/chat/query", json!({"question": question, "session_id": "chat"}))
    };
    let run = &text(&ask("takings").await["run_id"]).to_owned();
    assert_eq!(ask("what is total cost").await["status"], "refused");
    for path in [
        format!("/api/runs/{run}/result.csv"),
        format!("/api/artifacts/{run}/download?format=xlsx"),
    ] {
        assert_eq!(office.status(ann, Method::GET, &path).await, 200);
    }
    assert_eq!(office.status(ann, Method::GET, "/api/audit").await, 403);
    assert_eq!(office.status(ann, Method::DELETE, "/api/chat/sessions/chat").await, 204);
    office.ask(ann, "tips").await;
    office.restart();

    let all = entries(&office, "audit?user=ann").await;
    let mut actions = each(&all, "/action");
    actions.reverse();
    assert_eq!(
        actions.join(" "),
        "question query question refusal export export refusal chat.delete question query"
    );
    assert_eq!(office.status(OWNER, Method::GET, &format!("/api/runs/{run}")).await, 404);
    let query = &entries(&office, &format!("dataset-query-logs?run_id={run}")).await[0];
    assert!(
        text(&query["detail"]["sql"]).contains("'Oldtown'") && query["detail"]["rows"] == 1,
        "{query}"
    );
    let refusals = entries(&office, "audit?action=refusal").await;
    assert_eq!(each(&refusals, "/subject"), ["GET /api/audit", "what is total cost"]);
    assert_eq!(refusals[1]["detail"]["gate"], "PERMISSION-001");
    assert_eq!(each(&entries(&office, "audit?action=token.").await, "/user"), ["owner"]);
    assert_eq!(each(&entries(&office, "audit?text=TIPS").await, "/action"), ["question"]);
    let (since, until) = (text(&all[5]["at"]), text(&all[3]["at"]));
    assert_eq!(
        each(&entries(&office, &format!("audit?since={since}&until={until}")).await, "/action"),
        ["export"; 2]
    );

    let (mut paged, mut before) = (Vec::new(), String::new());
    loop {
        let page = office.get(OWNER, &format!("/api/audit?user=ann&limit=3{before}")).await;
        paged.extend(page["entries"].as_array().unwrap().clone());
        let Some(next) = page["next_before"].as_str() else { break };
        before = format!("&before={next}");
    }
    assert_eq!(Value::from(paged), all);
}

#[tokio::test]
async fn each_stretch_of_a_run_is_entered_once_under_whoever_acted() {
    let office = Office::open("").await;
    let as_bob =
        |path: &str| office.request(OWNER, Method::POST, path).header("askgraph-view-as", "bob");
    let asked =
        super::succeed(as_bob("/api/chat/query").json(&json!({"question": "income"}))).await;
    let run = text(&asked["run_id"]);
    let own = &format!("audit?run_id={run}");
    assert_eq!(each(&entries(&office, own).await, "/detail/status"), ["needs_input"]);
    let option = json!({"option_id": asked["options"][0]["id"]});
    super::succeed(as_bob(&format!("/api/runs/{run}/resume")).json(&option)).await;
    let fork = office.post(OWNER, &format!("/api/runs/{run}/fork"), json!({"step": "plan"})).await;
    office.post(OWNER, "/api/runs/prune", json!({"older_than": "0s", "compact": true})).await;
    let all = entries(&office, own).await;
    assert_eq!(each(&all, "/action"), ["run.fork", "query", "question", "run.resume", "question"]);
    assert_eq!(each(&all, "/principal"), ["owner"; 5]);
    assert_eq!(each(&all, "/viewing_as")[1..], ["user:bob"; 4]);
    let forked = entries(&office, &format!("audit?run_id={}", text(&fork["run_id"]))).await;
    assert_eq!(each(&forked, "/action"), ["query", "question"]);
}

#[tokio::test]
async fn model_calls_are_listed_with_their_tokens() {
    let model = ScriptedModel::start(|_| Scripted::text("I cannot say.")).await;
    let office = Office::with_model(&model, "").await;
    office.ask(&office.token("ann").await, "takings by moonlight").await;
    let calls = entries(&office, "llm-logs?user=ann").await;
    assert_eq!(each(&calls, "/subject"), vec!["small"; model.requests().len()]);
    assert!(calls[0]["detail"]["tokens"].as_u64().unwrap() > 0, "{calls}");
}

#[tokio::test]
async fn more_runs_than_a_page_are_all_entered() {
    let office = Office::open("").await;
    for round in 1..=2 {
        for _ in 0..55 {
            let ask = || office.ask(OWNER, "hello");
            tokio::join!(ask(), ask(), ask(), ask());
        }
        let page = office
            .get_until("/api/audit?action=question&limit=1000", |it| it["complete"] == true)
            .await;
        assert_eq!(page["entries"].as_array().unwrap().len(), 220 * round);
    }
}

#[tokio::test]
async fn the_commands_trail_is_sealed_and_has_its_own_retention() {
    let place = Place::with_project().await;
    let run = |arguments: &[&str]| {
        let output =
            place.command(arguments).env("ASKGRAPH_RUNS_KEY", "a".repeat(64)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    run(&["ask", "takings in Oldtown"]);
    run(&["runs", "prune", "--older-than", "0s"]);
    let table = run(&["audit", "--since", "1h"]);
    assert!(table.contains("takings in Oldtown") && table.contains("run.prune"), "{table}");
    let file = std::fs::read(place.path("home/records.sqlite")).unwrap();
    assert!(!String::from_utf8_lossy(&file).contains("Oldtown"));
    run(&["ask", "takings"]);
    assert_eq!(run(&["audit", "prune", "--older-than", "1d"]), "Entries removed: 0.\n");
    assert_eq!(run(&["audit", "prune", "--older-than", "0s"]), "Entries removed: 5.\n");
    let left: Value = serde_json::from_str(&run(&["audit", "--jsonl"])).unwrap();
    assert_eq!((&left["action"], &left["detail"]["removed"]), (&json!("audit.prune"), &json!(5)));
}

#[tokio::test]
async fn the_project_does_not_change_without_an_entry() {
    let office = Office::open("").await;
    let (file, ann) = (office.place.path("askgraph.yaml"), "/api/users/ann");
    let read = || std::fs::read_to_string(&file).unwrap();
    office.patch(ann, json!({"attributes": {"town": "Midtown"}})).await;
    std::fs::write(&file, read() + "  eve: {admin: true}\n").unwrap();
    office.get_until("/api/audit?action=config.load", |it| it["entries"][0].is_object()).await;

    let promote = async || {
        let change = json!({"definition": {"attributes": {"town": "Uptown"}}});
        office.request(OWNER, Method::PATCH, ann).json(&change).send().await.unwrap().status()
    };
    let writable = file.metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(&file, read_only).unwrap();
    assert_eq!(promote().await, 409);
    std::fs::set_permissions(&file, writable).unwrap();
    let all = entries(&office, "audit?action=config.").await;
    assert_eq!(each(&all, "/user"), ["owner", "owner", "file", "owner"]);
    let actions = each(&all, "/action");
    assert_eq!(actions[0], format!("{}.failed", actions[1]));
    assert_eq!(all[2]["detail"]["from"], all[3]["detail"]["to"]);

    let records = SqliteConnectOptions::new().filename(office.place.path("home/records.sqlite"));
    let full =
        "CREATE TRIGGER no_room BEFORE INSERT ON audit BEGIN SELECT RAISE(FAIL, 'full'); END";
    records.connect().await.unwrap().execute(full).await.unwrap();
    assert_eq!(promote().await, 500);
    assert!(!read().contains("Uptown"));
    let secret =
        office.request(OWNER, Method::PUT, "/api/secrets/key").json(&json!({"value": "x"}));
    assert_eq!(secret.send().await.unwrap().status(), 500);
    assert_eq!(office.get(OWNER, "/api/secrets").await["secrets"], json!([]));
}
