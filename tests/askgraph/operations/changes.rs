//! What users and administrators are told once the project no longer fits its data.

use reqwest::Method;
use serde_json::{Value, json};

use super::{OWNER, Office, each, succeed, text};
use crate::http::send;

impl Office {
    pub(super) async fn patch(&self, path: &str, definition: Value) -> Value {
        succeed(self.request(OWNER, Method::PATCH, path).json(&json!({"definition": definition})))
            .await
    }

    async fn try_post(&self, token: &str, path: &str, body: Value) -> (u16, Value) {
        send(self.request(token, Method::POST, path).json(&body)).await
    }
}

#[tokio::test]
async fn a_missing_column_is_noted_at_the_edit_and_stops_only_what_needs_it() {
    let office = Office::open("").await;
    for path in ["/api/business-datasets/visits?dry_run=true", "/api/business-datasets/visits"] {
        let notes = office.patch(path, json!({"fields": {"fax": {}}})).await["notes"].clone();
        assert!(text(&notes[0]).contains("`visits.fax`") && notes[1].is_null(), "{notes}");
    }
    assert_eq!(office.ask(OWNER, "takings for Birch").await["rows"], json!([[321]]));
    // The word might have been in that column.
    let unknown =
        office.try_post(OWNER, "/api/chat/query", json!({"question": "takings for xyzzy"})).await;
    assert_eq!((unknown.0, text(&unknown.1["error"])), (500, "statement_rejected"));
    let bad =
        office.try_post(OWNER, "/api/chat/sql", json!({"sql": "SELECT fax FROM visits"})).await;
    assert_eq!((bad.0, text(&bad.1["error"])), (400, "bad_sql"), "{}", bad.1);

    let new = json!({"id": "ghosts", "definition": {"fields": {"name": {}}}});
    let added = office.post(OWNER, "/api/business-datasets", new).await;
    assert!(text(&added["notes"][0]).contains("`ghosts`"), "{added}");
    let sound = office.patch("/api/business-datasets/salaries", json!({"names": ["wages"]})).await;
    assert_eq!(sound["notes"], json!([]));
}

#[tokio::test]
async fn a_missing_database_is_unavailable_and_only_an_administrator_learns_its_path() {
    let office = Office::open("").await;
    let ann = office.token("ann").await;
    let moved =
        office.patch("/api/data-sources/db", json!({"address": "sqlite:gone.sqlite"})).await;
    assert!(text(&moved["notes"][0]).contains("gone.sqlite"), "{moved}");
    for token in [OWNER, ann.as_str()] {
        let get = async |path: &str| send(office.request(token, Method::GET, path)).await;
        let asked = office.try_post(token, "/api/chat/query", json!({"question": "takings"})).await;
        let steps = get(&format!("/api/runs/{}/checkpoints", text(&asked.1["run_id"]))).await.1;
        assert_eq!(steps.to_string().contains("gone.sqlite"), token == OWNER, "{steps}");
        for (code, reply) in [
            asked,
            office
                .try_post(
                    token,
                    "/api/chat/contract",
                    json!({"contract": {"metrics": ["takings"]}}),
                )
                .await,
            get("/api/values?field=visits.guest").await,
            get("/api/business-datasets/visits/sample").await,
        ] {
            assert_eq!((code, text(&reply["error"])), (503, "source_unavailable"), "{reply}");
            assert_eq!(reply.to_string().contains("gone.sqlite"), token == OWNER, "{reply}");
        }
    }
}

#[tokio::test]
async fn an_entry_that_is_still_named_says_by_what() {
    let office = Office::open("agents:\n  default: {users: [bob]}\n").await;
    for (path, naming) in [
        ("/api/users/bob", "named by the agent `default`"),
        ("/api/roles/clerk", "named by the user `ann` and the user `bob`"),
    ] {
        let (code, refusal) = send(office.request(OWNER, Method::DELETE, path)).await;
        assert!(code == 400 && text(&refusal["answer"]).contains(naming), "{refusal}");
    }
}

#[tokio::test]
async fn the_catalogue_has_what_any_agent_covers_and_for_an_administrator_everything() {
    let office = Office::open(
        "agents:\n  default: {datasets: [visits]}\n  pay: {datasets: [salaries], users: [bob]}\n",
    )
    .await;
    office.patch("/api/roles/clerk", json!({"datasets": null})).await;
    let (ann, bob) = (office.token("ann").await, office.token("bob").await);
    let listed = async |token: &str, query: &str| {
        each(&office.get(token, &format!("/api/business-datasets{query}")).await["datasets"], "/id")
            .join(" ")
    };
    assert_eq!(listed(&ann, "").await, "visits");
    assert_eq!(listed(&bob, "").await, "visits salaries");
    assert_eq!(listed(&bob, "?agent=default").await, "visits");
    let sample = "/api/business-datasets/salaries/sample";
    assert_eq!(office.status(&ann, Method::GET, sample).await, 404);
    assert_eq!(office.status(OWNER, Method::DELETE, "/api/themes/pay").await, 200);
    assert_eq!(office.get(OWNER, sample).await["rows"], json!([["Senior", 9000]]));
}
