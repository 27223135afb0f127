use reqwest::Method;
use serde_json::json;

use super::{HOST, Key, OWNER, Office, header, status};
use crate::http::{Server, send};

#[tokio::test]
async fn a_session_outlives_the_server_and_ends_at_sign_out() {
    let mut office = Office::open("").await;
    let methods = send(office.anonymous(Method::GET, "/api/signin")).await.1;
    assert_eq!(methods, json!({"token": true, "oidc": null}));
    let (ann, owner) =
        (office.sign_in(&office.token("ann")).await, office.sign_in(&Key::owner()).await);

    office.restart();
    let csv = format!("{}/result.csv", super::run_of(&office.ask(&ann, "takings").await));
    let csv = office.request(&ann, Method::GET, &csv).send().await.unwrap();
    assert_eq!(header(&csv, "cache-control"), "no-store");
    assert!(csv.text().await.unwrap().contains("4321"));
    assert_eq!(office.get(&owner, "/api/me").await.1["admin"], true);
    let as_a_token = Key::Token(owner.text().split_once('=').unwrap().1.into());
    assert_eq!(office.get(&as_a_token, "/api/me").await.0, 401);

    office.server = Server::start(&office.place, Some("another"));
    assert_eq!(office.get(&owner, "/api/me").await.0, 401);
    assert_eq!(office.get(&ann, "/api/me").await.0, 200);
    let signed_out = office.request(&ann, Method::POST, "/api/signout").send().await.unwrap();
    assert!(header(&signed_out, "set-cookie").starts_with("askgraph_session=; Max-Age=0"));
    assert_eq!(office.get(&ann, "/api/me").await.0, 401);
}

#[tokio::test]
async fn the_cookie_is_secure_behind_https_and_expires() {
    let office = Office::open("sign_in: {session_hours: 1}").await;
    let link = || office.anonymous(Method::GET, &format!("/signin?token={OWNER}"));
    let plain = link().send().await.unwrap();
    assert_eq!((plain.status().as_u16(), header(&plain, "location")), (303, "/"));
    let cookie = header(&plain, "set-cookie");
    assert!(
        cookie.contains("Max-Age=35") && cookie.ends_with("HttpOnly; SameSite=Strict"),
        "{cookie}"
    );
    let proxied = link().header("x-forwarded-proto", "https").send().await.unwrap();
    let cookie = header(&proxied, "set-cookie");
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("; Secure"), "{cookie}");
    assert_eq!(status(link().header("sec-fetch-site", "cross-site")).await, 403);
}

#[tokio::test]
async fn no_other_page_can_use_the_cookie() {
    let office = Office::open("sign_in: {origins: ['https://Chat.test:443/']}").await;
    let ann = office.sign_in(&office.token("ann")).await;
    let (own, next_door) = (format!("http://{HOST}"), format!("http://{HOST}:81"));
    for (name, value, code) in [
        ("sec-fetch-site", "same-origin", 200),
        ("origin", &own, 200),
        ("sec-fetch-site", "same-site", 403),
        ("sec-fetch-site", "cross-site", 403),
        ("origin", &next_door, 403),
        ("origin", "https://chat.test", 403),
        ("origin", "null", 403),
    ] {
        for (method, path) in [(Method::GET, "/api/runs"), (Method::POST, "/api/tokens")] {
            let request = office.request(&ann, method, path).header(name, value);
            assert_eq!(status(request).await, code, "{name}: {value}");
        }
    }
    for path in ["/api/tokens", "/api/signout"] {
        let as_a_form = office.anonymous(Method::POST, path).header("cookie", ann.text());
        assert_eq!(status(as_a_form).await, 403);
    }

    for (origin, allowed) in [("https://chat.test", "https://chat.test"), ("https://evil.test", "")]
    {
        let preflight =
            office.anonymous(Method::OPTIONS, "/api/chat/query").header("origin", origin);
        let reply = preflight.header("access-control-request-method", "POST").send().await.unwrap();
        assert_eq!(header(&reply, "access-control-allow-origin"), allowed);
        assert_eq!(header(&reply, "access-control-allow-credentials"), "");
    }
}
