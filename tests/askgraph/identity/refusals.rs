//! What is turned away before any route sees it.

use reqwest::Method;
use serde_json::json;

use super::{Key, Office, status};

#[tokio::test]
async fn a_refusal_at_sign_in_is_audited_under_whoever_was_refused() {
    let office = Office::open("").await;
    let ann = office.token("ann");
    let cookie = office.sign_in(&ann).await;
    let with_cookie = |path| office.anonymous(Method::POST, path).header("cookie", cookie.text());
    for request in [
        office.request(&ann, Method::GET, "/api/me").header("askgraph-view-as", "bob"),
        office.request(&cookie, Method::GET, "/api/runs").header("sec-fetch-site", "cross-site"),
        with_cookie("/api/chat/query"),
        with_cookie("/api/signout"),
    ] {
        assert_eq!(status(request).await, 403);
    }
    let audit = office.get(&Key::owner(), "/api/audit?user=ann&action=refusal").await.1;
    let subjects: Vec<_> =
        audit["entries"].as_array().unwrap().iter().map(|it| &it["subject"]).collect();
    assert_eq!(
        json!(subjects),
        json!(["POST /api/signout", "POST /api/chat/query", "GET /api/runs", "GET /api/me"])
    );
}
