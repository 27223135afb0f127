use std::time::Duration;

use reqwest::Method;
use serde_json::json;

use super::{Key, Office, status};
use crate::http::send;

#[tokio::test]
async fn a_token_stands_for_its_user_and_no_header_does() {
    let office = Office::open("").await;
    let ann = office.token("ann");
    assert_eq!(office.ask(&ann, "takings").await["rows"], json!([[4321]]));
    let me = |name, value| office.anonymous(Method::GET, "/api/me").header(name, value);
    let profile = send(me("x-api-key", ann.text())).await.1;
    assert_eq!((&profile["name"], &profile["role"]), (&json!("ann"), &json!("clerk")));
    for name in ["x-user", "x-forwarded-user", "remote-user", "askgraph-view-as", "x-api-key"] {
        assert_eq!(status(me(name, "root")).await, 401, "{name}");
    }
    let forged = format!("{}{}", &ann.text()[..17], "0".repeat(64));
    for token in [&forged, &ann.text()[..16], "agt_", "a.b.c"] {
        assert_eq!(office.get(&Key::Token(token.into()), "/api/me").await.0, 401, "{token}");
    }

    // A user may be called `owner`, and is not the owner.
    let namesake = office.get(&office.token("owner"), "/api/me").await.1;
    assert_eq!((&namesake["principal"], &namesake["admin"]), (&json!("user:owner"), &json!(false)));
    assert_eq!(office.place.run(&["token", "create", "nobody"]).0, 1);

    let listed = office.place.json(&["token", "list"]).1;
    assert!(listed["tokens"][1]["last_used_at"].is_string());
    let secret = &ann.text()[17..];
    assert!(!listed.to_string().contains(secret));
    for file in office.place.path("home").read_dir().unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(secret));
    }
}

#[tokio::test]
async fn users_manage_their_own_tokens_and_administrators_anyones() {
    let office = Office::open("").await;
    let [ann, bob, root] = ["ann", "bob", "root"].map(|user| office.token(user));
    let create = async |key, body| office.post(key, "/api/tokens", body).await;
    assert_eq!(create(&ann, json!({"user": "root"})).await.0, 403);
    assert_eq!(create(&ann, json!({"user": "nobody"})).await.0, 403);
    for bad in ["0s", "soon", "9999999d"] {
        assert_eq!(create(&ann, json!({"expires_in": bad})).await.0, 400, "{bad}");
    }
    assert_eq!(create(&root, json!({})).await.1["principal"], "user:root");
    let made = create(&root, json!({"user": "ann", "name": "laptop", "expires_in": "1h"})).await.1;
    let laptop = Key::Token(made["token"].as_str().unwrap().into());

    let by_cookie = office.sign_in(&laptop).await;
    for parent in [&laptop, &by_cookie] {
        assert_eq!(create(parent, json!({})).await.1["expires_at"], made["expires_at"]);
    }
    let count =
        async |key| office.get(key, "/api/tokens").await.1["tokens"].as_array().unwrap().len();
    assert_eq!((count(&ann).await, count(&bob).await, count(&root).await), (4, 1, 7));

    let path = format!("/api/tokens/{}", made["id"].as_str().unwrap());
    assert_eq!(status(office.request(&bob, Method::DELETE, &path)).await, 404);
    assert_eq!(office.get(&laptop, "/api/me").await.0, 200);
    assert_eq!(status(office.request(&ann, Method::DELETE, &path)).await, 200);
    assert_eq!(office.get(&laptop, "/api/me").await.0, 401);
    assert_eq!(office.get(&by_cookie, "/api/me").await.0, 401);

    let brief = create(&bob, json!({"expires_in": "1s"})).await.1;
    office.until_refused(&Key::Token(brief["token"].as_str().unwrap().into())).await;
}

#[tokio::test]
async fn the_command_revokes_a_token_with_its_cookie_and_its_stream() {
    // A model that never answers keeps the run, and so its stream, open.
    let model = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", model.local_addr().unwrap());
    let variables = [("ASKGRAPH_LLM_URL", &*url), ("ASKGRAPH_LLM_MODEL", "silent")];
    let office = Office::with_variables("", &variables).await;
    let (ann, bob) = (office.token("ann"), office.token("bob"));
    let cookie = office.sign_in(&ann).await;
    let stream = async |key| {
        let request = office.request(key, Method::POST, "/api/chat/query/stream");
        request.json(&json!({"question": "takings of the zorbly kind"})).send().await.unwrap()
    };
    let (anns, bobs) = (stream(&ann).await, stream(&bob).await);

    assert_eq!(office.place.run(&["token", "revoke", ann.text()]).0, 0);
    office.until_refused(&ann).await;
    office.until_refused(&cookie).await;
    let ended = tokio::time::timeout(Duration::from_secs(20), anns.text()).await;
    assert!(ended.unwrap().is_err());
    assert!(tokio::time::timeout(Duration::from_millis(1200), bobs.text()).await.is_err());
    assert_eq!(office.place.run(&["token", "revoke", ann.text()]).0, 1);
}

#[tokio::test]
async fn a_token_is_for_one_project_and_ends_with_its_user() {
    let office = Office::open("").await;
    let (ann, other) = (office.token("ann"), office.place.path("other.yaml"));
    std::fs::copy(office.place.path("askgraph.yaml"), other).unwrap();
    let foreign = office.place.json(&["token", "create", "root", "--project", "other.yaml"]).1;
    let foreign = Key::Token(foreign["token"].as_str().unwrap().into());
    assert_eq!(office.get(&foreign, "/api/me").await.0, 401);

    // Chats and runs are filed by name, so the other project's ann would open this one's.
    let namesake = ["token", "create", "ann", "--project", "other.yaml"];
    let (code, _, error) = office.place.run(&namesake);
    assert!(code == 1 && error.contains("its own ASKGRAPH_HOME"), "{error}");
    assert_eq!(office.place.run(&[&namesake[..], &["--former", "keep"]].concat()).0, 0);

    let cookie = office.sign_in(&ann).await;
    office.edit("  ann:", "  anna:");
    office.until_refused(&ann).await;
    assert_eq!(office.get(&cookie, "/api/runs").await.0, 401);
}

#[cfg(unix)]
#[tokio::test]
async fn a_home_with_wide_modes_is_made_private() {
    use std::os::unix::fs::PermissionsExt;
    let place = crate::place::Place::with_project().await;
    let widen = |name| std::fs::set_permissions(place.path(name), <_>::from_mode(0o755)).unwrap();
    assert_eq!(place.run(&["ask", "takings"]).0, 0);
    std::fs::write(place.path("home/notes.txt"), "not askgraph's").unwrap();
    ["home", "home/runs.sqlite", "home/notes.txt"].into_iter().for_each(widen);
    assert_eq!(place.run(&["token", "create", "--owner"]).0, 0);
    let is_private = |name| place.path(name).metadata().unwrap().permissions().mode() & 0o077 == 0;
    let names = ["home", "home/runs.sqlite", "home/records.sqlite", "home/notes.txt"];
    assert_eq!(names.map(is_private), [true, true, true, false]);
}
