//! Homes that releases wrote, by `tests/homes/record`, must go on working as they are.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};

use crate::http::{Server, send};
use crate::place::Place;

/// A home names its project by the full path, so each is opened where it was written.
const PLACE: &str = "askgraph-kept-home";

#[tokio::test]
async fn a_home_of_an_earlier_release_opens_and_its_chats_go_on() {
    let turn = File::create(format!("/tmp/{PLACE}.lock")).unwrap();
    turn.lock().unwrap();
    let place = copy_of("0.1.0");
    runs_are_listed_and_replay(&place);
    records_are_read(&place);
    the_server_knows_tokens_versions_and_feedback(&place).await;
    chats_go_on(&place);
}

fn copy_of(release: &str) -> Place {
    // A test that was killed has left its copy.
    let _ = std::fs::remove_dir_all(format!("/tmp/{PLACE}"));
    let folder = tempfile::Builder::new().prefix(PLACE).rand_bytes(0).tempdir_in("/tmp").unwrap();
    let kept = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/homes").join(release).join(".");
    assert!(Command::new("cp").arg("-R").arg(kept).arg(folder.path()).status().unwrap().success());
    Place(folder)
}

#[track_caller]
fn done(place: &Place, arguments: &[&str]) -> Value {
    let (code, reply) = place.json(arguments);
    assert_eq!(code, 0, "{arguments:?}: {reply}");
    reply
}

fn each<'a>(items: &'a Value, key: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|it| it[key].as_str().unwrap_or_default()).collect()
}

fn runs_are_listed_and_replay(place: &Place) {
    let runs = &done(place, &["runs", "list"])["runs"];
    let verdicts = each(runs, "verdict");
    assert_eq!(verdicts, ["answered", "needs_input", "refused", "answered", "answered"]);
    let replays: Value =
        each(runs, "id").into_iter().map(|id| done(place, &["runs", "replay", id])).collect();
    assert_eq!(each(&replays, "diverged_at"), [""; 5]);
    assert_eq!(replays[3]["data_hash"], "ca891620f8f729a299d4a039d95ffdf4");
    assert_eq!(done(place, &["artifacts", "list"])["artifacts"].as_array().unwrap().len(), 3);
}

fn records_are_read(place: &Place) {
    let memory = done(place, &["memory", "show", "--as", "keeper"]);
    assert_eq!(each(&memory["notes"], "text"), ["The year closes in December"]);
    let secret = &done(place, &["secret", "list"])["secrets"][0];
    assert_eq!((&secret["name"], &secret["is_readable"]), (&json!("warehouse"), &json!(true)));
    let uploads = done(place, &["uploads", "list", "--session", "upload"]);
    assert_eq!(each(&uploads["uploads"], "file_name"), ["stalls.csv"]);
    let audit = done(place, &["audit"]);
    let actions = each(&audit["entries"], "action");
    for action in ["config.metric.add", "query", "refusal", "review.approved", "token.create"] {
        assert!(actions.contains(&action), "{actions:?}");
    }
}

async fn the_server_knows_tokens_versions_and_feedback(place: &Place) {
    let server = Server::start(place, Some("owner"));
    let token = std::fs::read_to_string(place.path("token.txt")).unwrap();
    let ask = server.anonymous(Method::POST, "/api/chat/query").bearer_auth(token.trim());
    // The word is known through an approved correction, and the token's user sees one town.
    let reply = send(ask.json(&json!({"question": "turnover in 2024"}))).await.1;
    assert_eq!(reply["rows"], json!([[1207]]), "{reply}");

    let versions = &send(server.get("/api/project/versions")).await.1["versions"];
    assert_eq!(each(versions, "action"), ["config.metric.add", "config.load"]);
    let first = format!("/api/project/versions/{}", each(versions, "version")[1]);
    let text = send(server.get(&first)).await.1["text"].to_string();
    assert!(text.contains("takings") && !text.contains("largest"), "{text}");

    let chat = send(server.get("/api/chat/sessions/chat/messages")).await.1;
    assert_eq!(each(&chat["messages"], "thumb"), ["", "up"]);
    assert_eq!(chat["messages"][0]["reply"]["rows"], json!([["Oldtown", 1200], ["Newport", 30]]));
}

fn chats_go_on(place: &Place) {
    let waiting = done(place, &["runs", "list", "--status", "paused"]);
    let resume = ["runs", "resume", each(&waiting["runs"], "id")[0], "--option", "2"];
    assert_eq!(done(place, &resume)["rows"][0][0].as_f64(), Some(123.0));
    let ask = |question, chat| done(place, &["ask", question, "--session", chat])["rows"].take();
    assert_eq!(ask("only Newport", "chat"), json!([["Newport", 50]]));
    if cfg!(feature = "files") {
        assert_eq!(ask("split that by food", "upload"), json!([["Fish", 12], ["Fruit", 8]]));
    }
}
