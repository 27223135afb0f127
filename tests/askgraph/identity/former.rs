//! A removed user's name, in other hands or in the same.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Key, Office, run_of, status};
use crate::http::send;

const ANN: &str = "  ann: {role: clerk, attributes: {town: Oldtown}}\n";

impl Office {
    async fn token_for_ann(&self, former: Option<&str>) -> Result<Key, Value> {
        let body = json!({"user": "ann", "former": former});
        match self.post(&Key::owner(), "/api/tokens", body).await {
            (200..300, made) => Ok(Key::Token(made["token"].as_str().unwrap().into())),
            (code, refusal) => Err(json!([code, refusal["error"]])),
        }
    }

    async fn remove_ann(&self) {
        let (code, removed) =
            send(self.request(&Key::owner(), Method::DELETE, "/api/users/ann")).await;
        assert_eq!(code, 200, "{removed}");
    }

    async fn chat_count(&self, key: &Key) -> usize {
        self.get(key, "/api/chat/sessions").await.1["sessions"].as_array().unwrap().len()
    }
}

#[tokio::test]
async fn a_namesake_gets_nothing_of_a_removed_user_and_the_audit_stays() {
    let office = Office::open("").await;
    let (owner, ann, bob) = (Key::owner(), office.token("ann"), office.token("bob"));
    let cookie = office.sign_in(&ann).await;
    let run = run_of(&office.ask(&ann, "takings").await);
    office.ask(&bob, "takings").await;
    for (path, body) in [
        ("/api/memory/notes", json!({"text": "I like herons"})),
        ("/api/chat/sessions", json!({"title": "herons"})),
        ("/threads", json!({"metadata": {"about": "herons"}})),
    ] {
        assert!(office.post(&ann, path, body).await.0 < 300, "{path}");
    }
    let uploads = "/api/uploads?session_id=unasked";
    if cfg!(feature = "files") {
        let upload = office.request(&ann, Method::POST, &format!("{uploads}&name=herons.csv"));
        assert!(status(upload.body("pond,birds\nNorth,3\n")).await < 300);
    }

    office.remove_ann().await;
    let again = json!({"id": "ann", "definition": {"role": "manager"}});
    let added = office.post(&owner, "/api/users", again).await.1;
    assert!(added["notes"][0].as_str().unwrap().contains("`former`"), "{added}");
    assert_eq!(office.token_for_ann(None).await.err(), Some(json!([409, "name_in_doubt"])));
    assert_eq!(office.place.run(&["token", "create", "ann"]).0, 1);

    let namesake = office.token_for_ann(Some("erase")).await.ok().unwrap();
    for key in [&ann, &cookie] {
        assert_eq!(office.get(key, "/api/me").await.0, 401);
    }
    assert_eq!((office.chat_count(&namesake).await, office.chat_count(&bob).await), (0, 1));
    assert_eq!(office.get(&namesake, &run).await.0, 404);
    assert_eq!(office.post(&namesake, "/threads/search", json!({})).await.1, json!([]));
    for path in ["/api/memory", "/api/memory/history", uploads] {
        let (code, found) = office.get(&namesake, path).await;
        assert!(code == 200 && !found.to_string().contains("herons"), "{path}: {found}");
    }
    let asked = office.get(&owner, "/api/audit?user=ann&action=question").await.1;
    assert_eq!(asked["entries"][0]["subject"], "takings");

    // The name is now the newcomer's, and is not erased again.
    office.ask(&namesake, "takings").await;
    let second = office.token_for_ann(Some("erase")).await.ok().unwrap();
    assert_eq!(office.chat_count(&second).await, 1);
}

#[tokio::test]
async fn a_user_who_comes_back_by_a_rollback_keeps_their_chats_and_not_their_tokens() {
    let office = Office::open("").await;
    let (owner, ann) = (Key::owner(), office.token("ann"));
    office.ask(&ann, "takings").await;
    let version = office.get(&owner, "/api/project").await.1["version"].clone();
    office.remove_ann().await;
    let rollback = format!("/api/project/versions/{}/rollback", version.as_str().unwrap());
    assert_eq!(office.post(&owner, &rollback, json!({})).await.0, 200);
    let back = office.token_for_ann(Some("keep")).await.ok().unwrap();
    assert_eq!(office.chat_count(&back).await, 1);
    assert_eq!(office.get(&ann, "/api/me").await.0, 401);
}

#[tokio::test]
async fn a_removal_in_the_file_closes_the_name_until_it_is_kept() {
    let mut office = Office::open("").await;
    let ann = office.token("ann");
    office.ask(&ann, "takings").await;
    office.edit(ANN, "");
    office.get(&Key::owner(), "/api/project").await;
    office.change("users:\n", &format!("users:\n{ANN}"));
    assert_eq!(office.get(&ann, "/api/me").await.0, 401);
    assert_eq!(office.place.run(&["token", "create", "ann", "--former", "keep"]).0, 0);
    assert_eq!(office.chat_count(&ann).await, 1);
}
