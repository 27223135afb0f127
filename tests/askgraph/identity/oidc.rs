use std::collections::HashMap;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::{EncodingKey, Header};
use reqwest::{Method, Url};
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use super::issuer::{CLIENT_SECRET, Issuer, sign};
use super::{Key, Office, PROJECT, cookie, header, run_of, status};
use crate::http::{events, send};
use crate::place::Place;

async fn office_of(issuer: &str) -> Office {
    let settings = format!(
        "sign_in:
  oidc:
    issuer: {issuer}
    audience: askgraph-api
    client_id: askgraph-web
    admin: {{email: boss@example.com}}
    roles: {{manager: {{groups: [managers, board]}}, clerk: {{groups: clerks}}}}
    attributes: {{town: address.town}}"
    );
    Office::with_variables(&settings, &[("ASKGRAPH_OIDC_SECRET", CLIENT_SECRET)]).await
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

#[tokio::test]
async fn only_a_token_that_the_issuer_signed_for_this_server_is_taken() {
    let issuer = Issuer::start().await;
    let office = office_of(&issuer.url).await;
    let code = async |token: String| office.get(&Key::Token(token), "/api/me").await.0;
    assert_eq!(code(issuer.sign(json!({"aud": ["other", "askgraph-api"]}))).await, 200);
    for changes in [
        json!({"iss": "https://elsewhere.test"}),
        json!({"aud": "askgraph-web"}),
        json!({"exp": now() - 100}),
        json!({"nbf": now() + 100}),
        json!({"exp": null}),
        json!({"aud": null}),
        json!({"sub": null}),
        json!({"sub": ""}),
    ] {
        assert_eq!(code(issuer.sign(changes.clone())).await, 401, "{changes}");
    }
    let claims = issuer.claims(json!({}));
    let shared = EncodingKey::from_secret(&[9; 64]).unwrap();
    let unsigned = [json!({"alg": "none"}), claims.clone()];
    let unsigned = unsigned.map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string())).join(".") + ".";
    let by_secret = jsonwebtoken::encode(&Header::default(), &claims, &shared).unwrap();
    for forged in [sign(&claims, 0, 1), by_secret, unsigned] {
        assert_eq!(code(forged).await, 401);
    }
}

#[tokio::test]
async fn a_new_key_is_fetched_but_unknown_ones_do_not_flood_the_issuer() {
    let issuer = Issuer::start().await;
    let office = office_of(&issuer.url).await;
    let code = async |token: String| office.get(&Key::Token(token), "/api/me").await.0;
    assert_eq!(code(issuer.sign(json!({}))).await, 200);
    let old = issuer.sign(json!({"sub": "8"}));
    for unknown in 100..130 {
        assert_eq!(code(sign(&issuer.claims(json!({})), unknown, 1)).await, 401);
    }
    issuer.books().key = 1;
    for attempt in 0.. {
        if code(issuer.sign(json!({}))).await == 200 {
            break;
        }
        assert!(attempt < 100, "the new key is never fetched");
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    assert!(issuer.books().key_fetches < 5);
    assert_eq!(code(old).await, 401);

    let silent = office_of(&format!("{}/nothing-here", issuer.url)).await;
    assert_eq!(silent.get(&Key::Token(issuer.sign(json!({}))), "/api/me").await.0, 503);
    assert_eq!(silent.get(&Key::owner(), "/api/me").await.0, 200);
}

#[tokio::test]
async fn claims_give_the_role_and_no_subject_is_a_local_user() {
    let issuer = Issuer::start().await;
    let office = office_of(&issuer.url).await;
    let key = |changes| Key::Token(issuer.sign(changes));
    let me = async |changes| office.get(&key(changes), "/api/me").await;
    assert_eq!(me(json!({"groups": ["clerks", "board"]})).await.1["role"], "manager");
    assert_eq!(me(json!({"groups": "guests"})).await.0, 403);
    assert_eq!(me(json!({"email": "boss@example.com"})).await.1["admin"], false);
    assert_eq!(
        me(json!({"email": "boss@example.com", "email_verified": true})).await.1["admin"],
        true
    );
    for town in [json!(["Oldtown", "Newtown"]), json!(" "), json!({})] {
        let refused = office.ask(&key(json!({"address": {"town": town}})), "takings").await;
        assert_eq!(refused["status"], "refused");
    }
    assert_eq!(office.post(&key(json!({})), "/api/tokens", json!({})).await.0, 403);

    let runs = [
        office.ask(&office.token("ann"), "takings").await,
        office.ask(&Key::owner(), "takings").await,
    ];
    for subject in ["ann", "user:ann", "owner", "root"] {
        let namesake = key(json!({"sub": subject, "preferred_username": subject}));
        assert_eq!(office.ask(&namesake, "takings").await["rows"], json!([[4321]]));
        for run in &runs {
            assert_eq!(office.get(&namesake, &run_of(run)).await.0, 404, "{subject}");
        }
    }
    // The audit finds them by the name that it shows, where no user of the file has it.
    for (name, principal) in
        [("root", format!("oidc:{}#root", issuer.url)), ("ann", "user:ann".into())]
    {
        let found =
            office.get(&Key::owner(), &format!("/api/audit?action=question&user={name}")).await.1;
        let entries = found["entries"].as_array().unwrap();
        assert!(entries.len() == 1 && entries[0]["principal"] == principal, "{found}");
    }
}

#[tokio::test]
async fn a_run_keeps_the_claims_that_it_ran_with_and_closes_when_they_narrow() {
    let issuer = Issuer::start().await;
    let (mut office, owner) = (office_of(&issuer.url).await, Key::owner());
    let clerk = Key::Token(issuer.sign(json!({})));
    let (answered, cookie) = (office.ask(&clerk, "takings").await, office.sign_in(&clerk).await);
    let of = |reply: &Value, action: &str| format!("{}/{action}", run_of(reply));
    let mut waiting = Vec::new();
    for _ in 0..2 {
        waiting.push(office.post(&clerk, "/api/chat/query", json!({"question": "income"})).await.1);
    }
    let (pick, nothing) = (json!({"option_id": "1"}), json!({}));

    office.restart();
    let resumed = office.post(&owner, &of(&waiting[0], "resume"), pick.clone()).await.1;
    assert_eq!(resumed["rows"], json!([[4321]]));
    let manager = Key::Token(issuer.sign(json!({"groups": "managers", "iat": now() + 1})));
    assert_eq!(office.get(&manager, &run_of(&answered)).await.0, 200);

    let moved = Key::Token(issuer.sign(json!({"address": {"town": "Newtown"}, "iat": now() + 2})));
    for key in [&moved, &cookie] {
        assert_eq!(office.get(key, &run_of(&answered)).await.0, 403);
        assert!(!office.get(key, "/api/runs").await.1.to_string().contains("takings"));
    }
    assert_eq!(office.post(&owner, &of(&waiting[1], "resume"), pick).await.0, 403);
    assert_eq!(
        office.post(&owner, &of(&answered, "fork"), nothing.clone()).await.1["rows"],
        json!([[70]])
    );
    let replay = office.post(&owner, &of(&answered, "replay"), nothing.clone()).await.1;
    assert_eq!(
        (&replay["diverged_at"], &replay["data_hash"]),
        (&Value::Null, &answered["data_hash"])
    );

    let dismissed = Key::Token(issuer.sign(json!({"groups": [], "iat": now() + 3})));
    assert_eq!(office.get(&dismissed, "/api/me").await.0, 403);
    office.until_refused(&cookie).await;
    assert_eq!(office.post(&owner, &of(&answered, "fork"), nothing).await.0, 403);
}

#[tokio::test]
async fn a_follow_up_reuses_no_rows_that_other_claims_fetched() {
    let issuer = Issuer::start().await;
    let office = office_of(&issuer.url).await;
    let [clerk, manager] =
        ["clerks", "managers"].map(|it| Key::Token(issuer.sign(json!({"groups": it}))));
    for (first, then, rows) in [(&manager, &clerk, 1), (&clerk, &manager, 2)] {
        office.ask(first, "takings by town").await;
        let sorted = office.ask(then, "sort ascending").await;
        assert_eq!(sorted["rows"].as_array().unwrap().len(), rows, "{sorted}");
    }
}

#[tokio::test]
async fn a_run_that_a_crash_cut_off_goes_on_under_its_claims() {
    let issuer = Issuer::start().await;
    let mut office = office_of(&issuer.url).await;
    let clerk = Key::Token(issuer.sign(json!({})));
    let options = SqliteConnectOptions::new().filename(office.place.path("data.sqlite"));
    let mut lock = options.connect().await.unwrap();
    sqlx::raw_sql("BEGIN EXCLUSIVE").execute(&mut lock).await.unwrap();
    let request = office.request(&clerk, Method::POST, "/api/chat/query/stream");
    let mut stream = request.json(&json!({"question": "takings"})).send().await.unwrap();
    stream.chunk().await.unwrap();
    office.server.stop();
    lock.close().await.unwrap();
    assert_eq!(office.place.json(&["runs", "list"]).1["runs"][0]["status"], "interrupted");

    office.restart();
    let rejoined = events(office.request(&clerk, Method::GET, header(&stream, "location"))).await;
    assert_eq!(rejoined[rejoined.len() - 2]["rows"], json!([[4321]]));
}

#[tokio::test]
async fn a_browser_signs_in_at_the_issuer_once_for_each_code() {
    let issuer = Issuer::start().await;
    let office = office_of(&issuer.url).await;
    let methods = send(office.anonymous(Method::GET, "/api/signin")).await.1;
    let begin = async || {
        let sent =
            office.anonymous(Method::GET, methods["oidc"].as_str().unwrap()).send().await.unwrap();
        let address = Url::parse(header(&sent, "location")).unwrap();
        assert!(address.as_str().starts_with(&format!("{}/authorize?", issuer.url)));
        (cookie(&sent), address.query_pairs().into_owned().collect::<HashMap<_, _>>())
    };
    let back = |cookie: &str, code: &str, state: &str| {
        let request =
            office.anonymous(Method::GET, "/signin/oidc/callback").header("cookie", cookie);
        request.header("sec-fetch-site", "cross-site").query(&[
            ("code", code),
            ("state", state),
            ("iss", ""),
        ])
    };
    let ((held, asked), (others, others_asked)) = (begin().await, begin().await);
    assert_eq!(asked["redirect_uri"], "http://ask.test/signin/oidc/callback");
    let (state, good) = (&asked["state"], || issuer.authorize(&asked, json!({})));
    for (case, request) in [
        ("no cookie", back("", &good(), state)),
        ("another browser", back(&others, &good(), state)),
        ("a stolen code", back(&others, &good(), &others_asked["state"])),
        ("another nonce", back(&held, &issuer.authorize(&asked, json!({"nonce": "x"})), state)),
        ("another client", back(&held, &issuer.authorize(&asked, json!({"aud": "x"})), state)),
    ] {
        assert_eq!(status(request).await, 401, "{case}");
    }
    // A token of unknown age, from before a demotion, outranks the sign-in neither now nor later.
    let undated = |life| {
        Key::Token(issuer.sign(json!({"groups": "managers", "iat": null, "exp": now() + life})))
    };
    assert_eq!(office.get(&undated(3000), "/api/me").await.0, 200);
    let code = good();
    let signed_in = back(&held, &code, state).send().await.unwrap();
    assert_eq!(header(&signed_in, "location"), "/");
    assert_eq!(office.get(&undated(4000), "/api/me").await.0, 200);
    assert_eq!(
        office.ask(&Key::Cookie(cookie(&signed_in)), "takings").await["rows"],
        json!([[4321]])
    );
    assert_eq!(status(back(&held, &code, state)).await, 401);
}

#[test]
fn a_setting_that_would_let_the_wrong_people_in_is_a_mistake() {
    let place = Place::empty();
    let oidc =
        |rest| format!("sign_in: {{oidc: {{issuer: 'https://id.test', audience: a, {rest}}}}}");
    for (more, cause) in [
        (oidc("admin: {}"), "everyone would be an administrator"),
        (oidc("roles: {manager: {}}"), "goes to `everyone`"),
        (oidc("roles: {clerk: everyone}"), "needs the attribute `town`"),
        (oidc("roles: {manger: everyone}"), "manager"),
        (oidc("").replace("https", "http"), "https address"),
        (oidc("").replace("https://", "http://localhost:80@"), "https address"),
        (oidc("").replace("audience: a, ", ""), "`audience`"),
        ("sign_in: {origins: ['*']}".into(), "not an origin"),
        ("  eve: {role: manager, admin: true}".into(), "takes no `role`"),
        ("  eve: {admin: false}".into(), "needs a `role`"),
    ] {
        std::fs::write(place.path("askgraph.yaml"), format!("{PROJECT}{more}")).unwrap();
        let (code, _, error) = place.run(&["token", "list"]);
        assert!(code == 1 && error.contains(cause), "{more}: {error}");
    }
}
