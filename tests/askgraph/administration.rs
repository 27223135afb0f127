//! Changing the project and its secrets, over HTTP and with the command.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use askgraph_llm::testing::{Scripted, StandIn, error_response};
use reqwest::Method;
use serde_json::{Value, json};

use crate::http::{Server, send};
use crate::place::Place;
use crate::waiting::eventually;

const PASSWORD: &str = "hush p@ss/$w:rd#%41";

/// Speaks as much of PostgreSQL's protocol as it takes to be told a password.
struct Doorman {
    port: u16,
    told: Arc<Mutex<String>>,
}

impl Doorman {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, told) = (listener.local_addr().unwrap().port(), Arc::<Mutex<String>>::default());
        let log = told.clone();
        let message = |stream: &mut TcpStream, kind: usize| {
            let mut head = vec![0; kind + 4];
            stream.read_exact(&mut head).unwrap();
            let mut body =
                vec![0; u32::from_be_bytes(head[kind..].try_into().unwrap()) as usize - 4];
            stream.read_exact(&mut body).unwrap();
            body
        };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                message(&mut stream, 0);
                stream.write_all(b"R\0\0\0\x08\0\0\0\x03").unwrap();
                *log.lock().unwrap() =
                    String::from_utf8(message(&mut stream, 1)).unwrap().replace('\0', "");
                stream.write_all(b"E\0\0\0\x21SFATAL\0C28P01\0Mnot admitted\0\0").unwrap();
            }
        });
        Self { port, told }
    }

    fn address(&self, user: &str) -> String {
        format!("postgres://{user}@127.0.0.1:{}/shop?sslmode=disable", self.port)
    }

    async fn hears(&self, server: &Server, source: &str) -> String {
        let (_, tested) =
            send(server.post(&format!("/api/data-sources/{source}/test"), json!({}))).await;
        assert_eq!(tested["ok"], false, "{tested}");
        assert!(!tested.to_string().contains("hush"));
        std::mem::take(&mut self.told.lock().unwrap())
    }
}

async fn call(server: &Server, method: Method, path: &str, body: Value) -> (u16, Value) {
    send(server.request(method, path).json(&body)).await
}

async fn done(server: &Server, method: Method, path: &str, body: Value) -> Value {
    let (code, reply) = call(server, method, path, body).await;
    assert_eq!(code, 200, "{path}: {reply}");
    reply
}

async fn read(server: &Server, path: &str) -> Value {
    let (code, reply) = send(server.get(path)).await;
    assert_eq!(code, 200, "{path}: {reply}");
    reply
}

fn holds(path: &Path, text: &str) -> bool {
    match path.read_dir() {
        Ok(mut entries) => entries.any(|it| holds(&it.unwrap().path(), text)),
        Err(_) => std::fs::read(path)
            .unwrap_or_default()
            .windows(text.len())
            .any(|it| it == text.as_bytes()),
    }
}

fn set_secret(place: &Place, name: &str, value: &str) {
    let mut command =
        place.command(&["secret", "set", name]).stdin(Stdio::piped()).spawn().unwrap();
    writeln!(command.stdin.take().unwrap(), "{value}").unwrap();
    assert!(command.wait().unwrap().success());
}

#[tokio::test]
async fn a_new_user_connects_a_source_and_asks_about_it_after_a_restart() {
    let place = Place::with_project().await;
    std::fs::remove_file(place.path("askgraph.yaml")).unwrap();
    let server = Server::start(&place, Some("t"));
    let definition = json!({"address": "data.sqlite"});
    let tested = done(
        &server,
        Method::POST,
        "/api/data-sources/mine/test",
        json!({"definition": definition}),
    )
    .await;
    assert_eq!(tested["message"], "It answers, and has 1 table.");
    done(
        &server,
        Method::POST,
        "/api/data-sources",
        json!({"id": "mine", "definition": definition}),
    )
    .await;
    assert_eq!(read(&server, "/api/data-sources/mine/tables").await["tables"][0]["name"], "visits");
    assert_eq!(
        read(&server, "/api/data-sources/mine/columns?table=visits").await["columns"][2]["name"],
        "spend"
    );
    assert_eq!(send(server.get("/api/data-sources/mine/columns?table=vists")).await.0, 400);
    let draft =
        done(&server, Method::POST, "/api/data-sources/mine/draft", json!({"tables": ["visits"]}))
            .await;
    done(
        &server,
        Method::POST,
        "/api/data-sources/mine/publish",
        json!({"definitions": draft["definitions"]}),
    )
    .await;
    let metric = json!({"id": "peak", "definition": {"expr": "MAX(visits.spend)"}});
    let tried = done(&server, Method::POST, "/api/indicators?dry_run=true", metric.clone()).await;
    assert_eq!(tried["preview"]["rows"], json!([[1200]]));
    let version = done(&server, Method::POST, "/api/indicators", metric).await["version"].clone();
    drop(server);
    let (_, answer, aside) = place.run(&["ask", "peak"]);
    assert!(
        answer.contains("1,200") && aside.contains("which began as the demo"),
        "{answer}{aside}"
    );

    let server = Server::start(&place, Some("t"));
    let reply = done(&server, Method::POST, "/api/chat/query", json!({"question": "peak"})).await;
    assert_eq!(reply["rows"], json!([[1200]]));
    let run = read(&server, &format!("/api/runs/{}", reply["run_id"].as_str().unwrap())).await;
    assert_eq!(run["project_version"], version);
    assert_eq!(done(&server, Method::POST, "/api/indicators/sync", json!({})).await["ok"], true);
}

#[tokio::test]
async fn the_server_follows_the_file_and_reports_an_edit_that_does_not_load() {
    let place = Place::with_project().await;
    let mut server = Server::start(&place, Some("t"));
    let file = read(&server, "/api/project/file").await;
    let (text, version) = (file["text"].as_str().unwrap(), file["version"].as_str().unwrap());
    let put = |text: String| {
        server.request(Method::PUT, "/api/project/file").json(&json!({"text": text}))
    };
    assert_eq!(send(put(format!("{text}# mine\n"))).await.0, 428);
    std::fs::write(place.path("askgraph.yaml"), text.replace("/ 10", "/ 5")).unwrap();
    let (code, refusal) =
        send(put(format!("{text}# mine\n")).header("If-Match", format!("\"{version}\""))).await;
    assert_eq!((code, &refusal["error"]), (412, &json!("stale_version")));

    std::fs::write(place.path("askgraph.yaml"), text.replace("metrics:", "metrix:")).unwrap();
    eventually("the complaint", async || {
        read(&server, "/api/health").await["checks"]["project_file"] == false
    })
    .await;
    assert!(read(&server, "/api/project").await["problem"].as_str().unwrap().contains("line 4"));
    // Two rounds of the server's own look at the file.
    tokio::time::sleep(Duration::from_millis(1_200)).await;
    let reply = done(&server, Method::POST, "/api/chat/query", json!({"question": "tips"})).await;
    assert_eq!(reply["rows"], json!([[242.3]]));
    done(
        &server,
        Method::POST,
        &format!("/api/project/versions/{version}/rollback?overwrite=true"),
        json!({}),
    )
    .await;
    let page = read(&server, "/api/project/versions?limit=2").await;
    assert_eq!((&page["versions"][0]["by"], &page["next_before"]), (&json!("owner"), &json!(2)));
    assert_eq!(server.stop().matches("keeps serving").count(), 1);
}

#[tokio::test]
async fn agents_users_and_roles_are_managed_and_a_user_sees_only_their_own_agents() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("t"));
    let prompt = "Say ${HOME}: yes\nusers:\n  mallory: {admin: true}\n";
    for (path, id, definition) in [
        (
            "roles",
            "local",
            json!({"rows": {"visits": "town = :town"}, "columns": {"visits.day": "mask"}}),
        ),
        ("users", "ann", json!({"role": "local", "attributes": {"town": "Oldtown"}})),
        ("themes", "tipping", json!({"metrics": ["tips"], "roles": ["local"]})),
    ] {
        done(
            &server,
            Method::POST,
            &format!("/api/{path}"),
            json!({"id": id, "definition": definition}),
        )
        .await;
        assert_eq!(read(&server, &format!("/api/{path}/{id}")).await["definition"], definition);
    }
    done(&server, Method::PATCH, "/api/themes/default", json!({"definition": {"users": []}})).await;
    done(&server, Method::PUT, "/api/themes/tipping/prompt", json!({"prompt": prompt})).await;
    assert_eq!(read(&server, "/api/themes/tipping/prompt").await["prompt"], prompt);
    assert_eq!(read(&server, "/api/users").await["users"].as_array().unwrap().len(), 1);
    let rights = read(&server, "/api/users/ann/permissions").await;
    assert_eq!(
        json!([rights["agents"], rights["metrics"], rights["masked"]]),
        json!([["tipping"], ["tips"], ["visits.day"]])
    );

    let as_ann = async |path: &str| send(server.get(path).header("Askgraph-View-As", "ann")).await;
    let card = json!({"id": "tipping", "title": "tipping", "description": null, "is_default": true, "has_a_model": false});
    assert_eq!(as_ann("/api/themes").await.1, json!({"themes": [card]}));
    assert_eq!(as_ann("/api/themes/tipping/prompt").await.0, 403);
    assert!(!as_ann("/api/indicators").await.1.to_string().contains("\"id\":\"takings\""));
    assert_eq!(call(&server, Method::DELETE, "/api/roles/local", json!({})).await.0, 400);
    assert_eq!(call(&server, Method::DELETE, "/api/roles/absent", json!({})).await.0, 404);
    assert_eq!(
        call(&server, Method::POST, "/api/roles", json!({"id": "local", "definition": {}})).await.0,
        409
    );
}

#[tokio::test]
async fn a_password_is_stored_encrypted_and_reaches_only_its_database() {
    let (place, doorman) = (Place::with_project().await, Doorman::start());
    let mut server = Server::start(&place, Some("t"));
    let new =
        json!({"id": "pg", "definition": {"address": doorman.address("me"), "password": PASSWORD}});
    done(&server, Method::POST, "/api/data-sources?dry_run=true", new.clone()).await;
    assert_eq!(read(&server, "/api/secrets").await["secrets"], json!([]));
    let mut shown = done(&server, Method::POST, "/api/data-sources", new).await.to_string();
    assert_eq!(doorman.hears(&server, "pg").await, PASSWORD);

    let before = read(&server, "/api/secrets").await["secrets"][0].clone();
    let name = before["name"].as_str().unwrap();
    assert_ne!(
        done(&server, Method::POST, "/api/secrets/rotate-key", json!({})).await["key_id"],
        before["key_id"]
    );
    assert_eq!(doorman.hears(&server, "pg").await, PASSWORD);
    shown +=
        &done(&server, Method::PUT, &format!("/api/secrets/{name}"), json!({"value": "hush2"}))
            .await
            .to_string();
    assert_eq!(doorman.hears(&server, "pg").await, "hush2");
    set_secret(&place, name, "hush3");
    assert_eq!(doorman.hears(&server, "pg").await, "hush3");
    assert_eq!(
        call(&server, Method::DELETE, &format!("/api/secrets/{name}"), json!({})).await.0,
        409
    );

    done(&server, Method::POST, "/api/chat/query", json!({"question": "takings"})).await;
    for path in ["secrets", "data-sources", "project/file", "project/versions"] {
        shown += &read(&server, &format!("/api/{path}")).await.to_string();
    }
    shown += &server.stop();
    assert!(!shown.contains("hush") && !holds(&place.path(""), "hush"), "{shown}");
}

#[tokio::test]
async fn a_password_in_the_file_is_masked_survives_a_save_and_follows_no_other_login() {
    let (place, doorman) = (Place::with_project().await, Doorman::start());
    let text = format!(
        "sources:\n  pg: {}  # by hand\ndatasets:\n  t: {{fields: {{a: }}}}\n",
        doorman.address("me:hush")
    );
    std::fs::write(place.path("askgraph.yaml"), &text).unwrap();
    let server = Server::start(&place, Some("t"));
    let save = async |old: &str, new: &str| {
        let file = read(&server, "/api/project/file").await;
        let text = file["text"].as_str().unwrap();
        assert!(!text.contains("hush"));
        let request = server
            .request(Method::PUT, "/api/project/file")
            .json(&json!({"text": text.replace(old, new)}));
        let (code, reply) =
            send(request.header("If-Match", file["version"].as_str().unwrap())).await;
        assert!(!reply.to_string().contains("hush"), "{reply}");
        code
    };
    let on_disk = || std::fs::read_to_string(place.path("askgraph.yaml")).unwrap();
    assert_eq!(save("by hand", "still").await, 200);
    let shown = read(&server, "/api/data-sources/pg").await["definition"].clone();
    assert_eq!(
        done(&server, Method::PUT, "/api/data-sources/pg", json!({"definition": shown})).await["changed"],
        false
    );
    assert_eq!(on_disk(), text.replace("by hand", "still"));
    assert_eq!(save("me:", "you:").await, 400);
    assert!(!holds(&place.path("home"), "hush"));
    assert_eq!(save("xxxxx", "hush%402").await, 200);
    assert!(on_disk().contains("me:${secret:source_pg_") && on_disk().contains("# still"));
    assert_eq!(doorman.hears(&server, "pg").await, "hush@2");
}

#[tokio::test]
async fn an_address_can_show_neither_a_secret_nor_the_environment_nor_the_home() {
    let place = Place::with_project().await;
    let server = Server::with_variables(&place, Some("t"), &[("PRIVATE", "hush")]);
    done(&server, Method::PUT, "/api/secrets/one", json!({"value": "hush"})).await;
    for address in [
        "sqlite:${secret:one}",
        "sqlite:${PRIVATE}",
        "$PRIVATE.csv",
        "home/secrets.key",
        "sqlite:home/runs.sqlite",
    ] {
        let (code, reply) = call(
            &server,
            Method::POST,
            "/api/data-sources/x/test",
            json!({"definition": {"address": address}}),
        )
        .await;
        assert!(code == 400 && !reply.to_string().contains("hush"), "{address}: {reply}");
    }
}

#[tokio::test]
async fn a_models_key_is_stored_sent_and_never_repeated() {
    let provider =
        StandIn::start(|request| match request.headers["authorization"].to_str().unwrap() {
            "Bearer sk-hush-right" => Scripted::text("OK").respond_to(&request.body),
            other => error_response(401, &format!("Bad key: {other}")),
        })
        .await;
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("t"));
    let model = |key: &str| json!({"url": provider.url(), "model": "m", "key": key});
    let wrong = done(
        &server,
        Method::POST,
        "/api/models/a/test",
        json!({"definition": model("sk-hush-wrong")}),
    )
    .await;
    assert!(wrong["ok"] == false && !wrong.to_string().contains("hush"), "{wrong}");
    for id in ["a", "b"] {
        done(
            &server,
            Method::POST,
            "/api/models",
            json!({"id": id, "definition": model("sk-hush-right")}),
        )
        .await;
        assert_eq!(
            done(&server, Method::POST, &format!("/api/models/{id}/test"), json!({})).await["ok"],
            true
        );
    }
    assert_eq!(read(&server, "/api/themes/default").await["definition"], json!({"light": "a"}));
    assert!(!holds(&place.path(""), "hush"));
}

#[tokio::test]
async fn the_key_moves_to_the_environment_and_a_missing_one_is_named() {
    let (place, doorman) = (Place::empty(), Doorman::start());
    let text = format!(
        "sources:\n  pg: {}\ndatasets:\n  t: {{fields: {{a: }}}}\n",
        doorman.address("me:${secret:db}")
    );
    std::fs::write(place.path("askgraph.yaml"), text).unwrap();
    assert!(place.run(&["check"]).2.contains("`askgraph secret set db`"));
    set_secret(&place, "db", PASSWORD);
    let [first, second] = ["1", "2"].map(|digit| digit.repeat(64));
    for keys in [first.clone(), format!("{second},{first}")] {
        let rotated =
            place.command(&["secret", "rotate-key"]).env("ASKGRAPH_SECRETS_KEY", keys).output();
        assert!(rotated.unwrap().status.success());
    }
    assert!(!place.path("home/secrets.key").exists());
    assert!(place.run(&["check"]).2.contains("neither in ASKGRAPH_SECRETS_KEY nor in the home"));
    assert_eq!(place.json(&["secret", "list"]).1["secrets"][0]["is_readable"], false);
    let server = Server::with_variables(&place, Some("t"), &[("ASKGRAPH_SECRETS_KEY", &second)]);
    assert_eq!(doorman.hears(&server, "pg").await, PASSWORD);
}

#[tokio::test]
async fn a_rollback_brings_back_the_passwords_and_keys_that_were_typed_into_the_file() {
    let (place, doorman) = (Place::with_project().await, Doorman::start());
    let server = Server::start(&place, Some("t"));
    let on_disk = || std::fs::read_to_string(place.path("askgraph.yaml")).unwrap();
    let version = async || read(&server, "/api/project").await["version"].clone();
    let roll_back = async |version: &Value| {
        let path = format!("/api/project/versions/{}/rollback", version.as_str().unwrap());
        done(&server, Method::POST, &path, json!({})).await
    };
    let (plain, first) = (on_disk(), version().await);
    let comments = format!(
        "# standby: {}\n# key: sk-hush-one\n# key: [id], api_key = \"hush4567\"\n",
        doorman.address("other:hush2")
    );
    let source = format!("{{pg: '{}', db:", doorman.address("me:hush1"));
    let typed = plain.replace("{db:", &source).replace("{time:", "{source: db, time:") + &comments;
    std::fs::write(place.path("askgraph.yaml"), &typed).unwrap();
    let second = version().await;

    let file = read(&server, "/api/project/file").await;
    assert!(file["text"].as_str().unwrap().ends_with("# key: [id], api_key = \"xxxxx\"\n"));
    let same =
        server.request(Method::PUT, "/api/project/file").json(&json!({"text": file["text"]}));
    assert_eq!(send(same.header("If-Match", second.as_str().unwrap())).await.1["changed"], false);
    done(&server, Method::POST, "/api/chat/query", json!({"question": "takings"})).await;

    let back = roll_back(&first).await;
    assert!(back["notes"][0].as_str().unwrap().contains("`typed_"), "{back}");
    assert!(on_disk() == plain && !holds(&place.path(""), "hush"));
    let forth = roll_back(&second).await;
    assert!(on_disk().ends_with(&comments), "{}", on_disk());
    assert_eq!(doorman.hears(&server, "pg").await, "hush1");
    assert!(
        !format!("{file}{back}{forth}").contains("hush") && !holds(&place.path("home"), "hush")
    );

    // What an editor takes out was never stored.
    std::fs::write(place.path("askgraph.yaml"), format!("{plain}# old token: hush7890\n")).unwrap();
    let third = version().await;
    std::fs::write(place.path("askgraph.yaml"), &plain).unwrap();
    let lost = roll_back(&third).await;
    assert!(lost["notes"][0].as_str().unwrap().starts_with("Line 7 has `xxxxx`"), "{lost}");
}

#[tokio::test]
async fn a_null_takes_a_password_out_and_a_new_address_says_that_it_has_none() {
    let (place, doorman) = (Place::with_project().await, Doorman::start());
    let server = Server::start(&place, Some("t"));
    let patch = async |definition: Value| {
        let body = json!({"definition": definition});
        done(&server, Method::PATCH, "/api/data-sources/pg", body).await
    };
    let new = json!({"id": "pg", "definition": {"address": doorman.address("me")}});
    done(&server, Method::POST, "/api/data-sources", new).await;
    for address in [doorman.address("me"), doorman.address("me").replace("me@", "")] {
        patch(json!({"address": address, "password": PASSWORD})).await;
        assert_eq!(patch(json!({"password": null})).await["changed"], true);
        assert_eq!(read(&server, "/api/data-sources/pg").await["definition"]["address"], address);
    }
    patch(json!({"password": PASSWORD})).await;
    let moved = patch(json!({"address": doorman.address("you")})).await;
    assert!(moved["notes"][0].as_str().unwrap().contains("no password"), "{moved}");
}

#[tokio::test]
async fn a_mistake_in_a_request_names_its_place() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let metric = |definition| json!({"id": "top", "definition": definition});
    for (body, expected) in [
        (metric(json!({"expr": "MAX(visits.spend)", "range": 3})), "(in `metrics.top.range`)"),
        (metric(json!({"expr": "1", "balance": "maybe"})), "`false` (in `metrics.top.balance`)"),
        (metric(json!({"expr": "MAX(visits.cost)"})), "(in `metrics.top"),
        (json!({"id": 3, "definition": {}}), "(in `id`)"),
    ] {
        let (code, reply) = call(&server, Method::POST, "/api/indicators", body).await;
        assert!(code == 400 && reply["answer"].as_str().unwrap().contains(expected), "{reply}");
    }
    for path in ["/api/catalogue/search?text=", "/api/knowledge/search?text="] {
        let (code, reply) = send(server.request(Method::GET, path)).await;
        assert!(code == 400 && reply["answer"].as_str().unwrap().contains("search for"), "{reply}");
    }

    let project = std::fs::read_to_string(place.path("askgraph.yaml")).unwrap();
    std::fs::write(place.path("askgraph.yaml"), project + "metrics: {}\n").unwrap();
    assert!(place.run(&["check"]).2.contains("line 7: `metrics` is written twice"));
}
