use reqwest::Method;
use serde_json::{Value, json};

use super::{Key, Office, run_of, status};
use crate::http::send;

const CLERK: &str = "clerk: {rows: {visits: 'town = :town'}, explore: true}";
const LISTS: [&str; 4] = ["/api/runs", "/api/artifacts", "/api/memory/episodes", "/api/rules"];

#[tokio::test]
async fn an_administrator_has_their_own_chats_and_alone_may_edit_a_fork() {
    let mut office = Office::open("").await;
    let (ann, root) = (office.token("ann"), office.token("root"));
    let (anns, roots) = (office.ask(&ann, "takings").await, office.ask(&root, "visit count").await);
    assert_eq!(roots["rows"], json!([[3]]));
    // All three use one name for their chat.
    assert_eq!(office.ask(&ann, "and last month?").await["rows"], json!([[4000]]));
    assert_eq!(office.ask(&root, "and last month?").await["rows"], json!([[2]]));
    assert_eq!(office.ask(&Key::owner(), "and last month?").await["status"], "refused");
    let pruning = json!({"keep_per_session": 2});
    assert_eq!(office.post(&root, "/api/runs/prune", pruning).await.1["removed"], 0);

    let (fork, edit) =
        (format!("{}/fork", run_of(&anns)), json!({"edit": {"question": "visit count"}}));
    assert_eq!(office.post(&ann, &fork, edit.clone()).await.0, 403);
    assert_eq!(office.post(&root, &fork, edit).await.1["rows"], json!([[2]]));

    office.change("{admin: true}", "{role: clerk, attributes: {town: Newtown}}");
    assert_eq!(office.get(&root, &run_of(&roots)).await.0, 403);
    assert_eq!(office.get(&root, &run_of(&anns)).await.0, 404);
    let again = office.post(&Key::owner(), &format!("{}/fork", run_of(&roots)), json!({})).await.1;
    assert_eq!(again["rows"], json!([[1]]));
}

#[tokio::test]
async fn viewing_as_a_user_has_their_rights_and_leaves_them_no_trace() {
    let office = Office::open("").await;
    let (ann, root) = (office.token("ann"), office.token("root"));
    let viewing = |key, user: &str, method, path: &str| {
        office.request(key, method, path).header("askgraph-view-as", user)
    };
    let as_ann = |method, path: &str| viewing(&root, "ann", method, path);
    let roots = office.ask(&root, "takings").await;
    let question = json!({"question": "takings", "session_id": "chat"});
    let seen = send(as_ann(Method::POST, "/api/chat/query").json(&question)).await.1;
    assert_eq!(seen["rows"], json!([[4321]]));
    let note = json!({"text": "remember this"});
    assert_eq!(status(as_ann(Method::POST, "/api/memory/notes").json(&note)).await, 200);

    let me = send(as_ann(Method::GET, "/api/me")).await.1;
    assert_eq!(
        [&me["name"], &me["viewed_by"], &me["admin"]],
        [&json!("ann"), &json!("root"), &json!(false)]
    );
    assert_eq!(status(as_ann(Method::GET, &run_of(&seen))).await, 200);
    assert_eq!(status(as_ann(Method::GET, &run_of(&roots))).await, 404);
    assert_eq!(status(as_ann(Method::GET, "/api/review")).await, 403);
    assert_eq!(status(as_ann(Method::POST, "/api/tokens")).await, 403);
    assert_eq!(office.get(&ann, "/api/runs").await.1["runs"], json!([]));
    for key in [&ann, &root] {
        assert_eq!(office.get(key, "/api/memory").await.1["notes"], json!([]));
    }
    let replay = office.post(&root, &format!("{}/replay", run_of(&seen)), json!({})).await.1;
    assert_eq!((&replay["diverged_at"], &replay["data_hash"]), (&Value::Null, &seen["data_hash"]));

    assert_eq!(status(viewing(&ann, "bob", Method::GET, "/api/me")).await, 403);
    assert_eq!(status(viewing(&root, "nobody", Method::GET, "/api/me")).await, 400);
    let encoded = viewing(&root, "%E6%9D%8E%E5%A8%9C", Method::GET, "/api/me");
    assert_eq!(send(encoded).await.1["name"], "李娜");
}

#[tokio::test]
async fn a_right_taken_away_closes_older_results_and_one_that_is_given_does_not() {
    let mut office = Office::open("").await;
    let ann = office.token("ann");
    let reply = office.ask(&ann, "takings by guest").await;
    let run = run_of(&reply);
    let correction = json!({"correction": "Leave out the staff", "kind": "note"});
    assert_eq!(office.post(&ann, &format!("{run}/feedback"), correction).await.0, 200);
    office.post(&ann, "/api/memory/notes", json!({"text": "Sort by visits.guest"})).await;
    let artifacts = office.get(&ann, "/api/artifacts").await.1;
    let artifact = format!("/api/artifacts/{}", artifacts["artifacts"][0]["id"].as_str().unwrap());
    let parts = [
        "",
        "/stream",
        "/result.csv",
        "/checkpoints",
        "/checkpoints/plan",
        "/steps",
        "/steps/plan",
        "/trace.jsonl",
    ];
    let paths = parts.map(|part| format!("{run}{part}"));
    let paths = [&paths[..], &[format!("{artifact}/export?format=csv"), artifact]].concat();

    let mut written = CLERK.to_owned();
    let with = |more: &str| CLERK.replace("explore", &format!("{more}, explore"));
    for (role, is_open) in [
        (with("columns: {visits.guest: hide}"), false),
        ("clerk: {explore: true}".into(), true),
        (with("metrics: [visit_count]"), false),
        (with("metrics: [visit_count, takings], datasets: [visits]"), true),
        (CLERK.replace(":town", ":town AND spend > 500"), false),
        (CLERK.replace("town = :town", "1 = 1"), true),
        (CLERK.replace("true", "false"), true),
    ] {
        office.change(&written, &role);
        for path in &paths {
            let code = status(office.request(&ann, Method::GET, path)).await;
            assert_eq!(code, if is_open { 200 } else { 403 }, "{role}: {path}");
        }
        for list in LISTS {
            let (code, listed) = office.get(&ann, list).await;
            assert_eq!(
                (code, listed.to_string().contains("by guest")),
                (200, is_open),
                "{role}: {list}"
            );
        }
        let memory = office.get(&ann, "/api/memory/history").await.1.to_string();
        assert_eq!(memory.contains("visits.guest"), !role.contains("hide"), "{role}");
        written = role;
    }

    office.change(&written, CLERK);
    office.change("{town: Oldtown}", "{town: Oldtown, floor: '2'}");
    assert_eq!(office.get(&ann, &run).await.0, 200);
    office.change("{town: Oldtown,", "{town: Newtown,");
    assert_eq!(office.get(&ann, &run).await.0, 403);
    assert_eq!(office.post(&ann, &format!("{run}/fork"), json!({})).await.0, 403);
}

#[tokio::test]
async fn a_lost_right_leaves_open_the_answers_that_did_not_need_it() {
    let mut office = Office::open("").await;
    let ann = office.token("ann");
    let mut runs = Vec::new();
    for question in [
        "visit count",
        "takings by town",
        "top 1",
        "takings for Birch",
        "takings by guest",
        // Its rows are summed from those of the one before.
        "in total",
        "total spend",
        "takings for Birh",
    ] {
        runs.push((question, run_of(&office.ask(&ann, question).await)));
    }
    let sql = json!({"sql": "SELECT COUNT(*) FROM visits"});
    runs.push(("sql", run_of(&office.post(&ann, "/api/chat/sql", sql).await.1)));

    let mut written = CLERK.to_owned();
    let with = |more: &str| CLERK.replace("explore", &format!("{more}, explore"));
    for (role, expected) in [
        (with("columns: {visits.guest: mask}"), "visit count, takings by town, top 1, total spend"),
        (with("columns: {visits.spend: hide}"), "visit count"),
        (with("metrics: [visit_count]"), "visit count"),
        (CLERK.replace(":town", ":town AND spend > 500"), ""),
    ] {
        office.change(&written, &role);
        let mut open = Vec::new();
        for (question, run) in &runs {
            if office.get(&ann, run).await.0 == 200 {
                open.push(*question);
            }
        }
        assert_eq!(open.join(", "), expected, "{role}");
        // From a later step it would go on with the rights of then.
        let fork =
            office.post(&ann, &format!("{}/fork", runs[0].1), json!({"step": "intent"})).await;
        assert!([403, 409].contains(&fork.0), "{role}: {}", fork.1);
        written = role;
    }
}

#[tokio::test]
async fn no_role_opens_the_runs_that_its_user_made_as_an_administrator() {
    let mut office = Office::open("").await;
    let root = office.token("root");
    let run = run_of(&office.ask(&root, "takings").await);
    office.change("{admin: true}", "{role: manager}");
    assert_eq!(office.get(&root, &run).await.0, 403);
}
