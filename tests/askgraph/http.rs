use std::io::{BufRead, BufReader};
use std::process::Child;

use reqwest::{Client, Method, RequestBuilder, redirect};
use serde_json::{Value, json};

use crate::place::Place;

pub struct Server {
    pub process: Child,
    pub url: String,
    token: String,
    client: Client,
}

impl Server {
    /// With no token given, it takes the one that the server prints.
    pub fn start(place: &Place, token: Option<&str>) -> Self {
        Self::with_variables(place, token, &[])
    }

    pub fn with_variables(place: &Place, token: Option<&str>, variables: &[(&str, &str)]) -> Self {
        Self::with_arguments(place, token, variables, &[])
    }

    pub fn with_arguments(
        place: &Place,
        token: Option<&str>,
        variables: &[(&str, &str)],
        arguments: &[&str],
    ) -> Self {
        let mut command =
            place.command(&[&["serve", "--listen", "127.0.0.1:0"], arguments].concat());
        command.envs(variables.iter().copied());
        let mut process =
            command.envs(token.map(|token| ("ASKGRAPH_TOKEN", token))).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut last_word =
            || lines.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();
        let url = last_word();
        let token = token.map_or_else(last_word, str::to_owned);
        // reqwest wants one even for plain HTTP. Another test may have installed it.
        #[allow(deprecated, reason = "the product uses ring too")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client =
            Client::builder().no_proxy().redirect(redirect::Policy::none()).build().unwrap();
        Self { process, url, token, client }
    }

    /// Returns what it wrote to standard error.
    pub fn stop(&mut self) -> String {
        self.process.kill().unwrap();
        std::io::read_to_string(self.process.stderr.take().unwrap()).unwrap()
    }

    #[cfg(unix)]
    pub fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.process.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.anonymous(method, path).bearer_auth(&self.token)
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str, body: Value) -> RequestBuilder {
        self.request(Method::POST, path).json(&body)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

pub async fn send(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

pub async fn events(request: RequestBuilder) -> Vec<Value> {
    let text = request.send().await.unwrap().text().await.unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test]
async fn the_stream_names_each_node_and_the_run_replays_without_its_database() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let events =
        events(server.post("/api/chat/query/stream", json!({"question": "takings in Oldtown"})))
            .await;
    let names: Vec<_> =
        events.iter().map(|it| it["node"].as_str().or(it["type"].as_str()).unwrap()).collect();
    assert_eq!(
        names.join(" "),
        "run_started intent skill_audit resolve discovery confirm plan validate execute analyst \
         result_validation present respond final stream_done"
    );
    assert!(
        events
            .windows(2)
            .all(|pair| pair[0]["seq"].as_u64().unwrap() < pair[1]["seq"].as_u64().unwrap())
    );
    let reply = &events[events.len() - 2];
    assert_eq!((&reply["status"], &reply["rows"]), (&json!("answered"), &json!([[1204.5]])));

    std::fs::remove_file(place.path("data.sqlite")).unwrap();
    let run = format!("/api/runs/{}", reply["run_id"].as_str().unwrap());
    let (code, replay) = send(server.post(&format!("{run}/replay"), json!({}))).await;
    assert_eq!(
        (code, &replay["diverged_at"], &replay["data_hash"]),
        (200, &Value::Null, &reply["data_hash"])
    );
    assert_eq!(send(server.get(&run)).await.1["reply"]["rows"], reply["rows"]);
    assert_eq!(
        send(server.get(&format!("{run}/checkpoints"))).await.1["checkpoints"][0]["seq"],
        events[1]["seq"]
    );
    assert_eq!(
        send(server.get(&format!("{run}/checkpoints/execute[0]"))).await.1["results"][0]["rows"],
        json!([[{"decimal": "1204.5"}]])
    );
    let (code, failed) = send(server.post("/api/chat/query", json!({"question": "takings"}))).await;
    assert_eq!((code, &failed["status"]), (503, &json!("failed")));
}

#[tokio::test]
async fn server_sent_events_carry_the_same_objects() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let request = server.post("/api/chat/query/stream", json!({"question": "takings"}));
    let response = request.header("accept", "text/event-stream").send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "text/event-stream");
    let text = response.text().await.unwrap();
    let events: Vec<_> = text.trim().split("\n\n").collect();
    assert_eq!(events.len(), 15);
    for event in events {
        let (head, data) = event.split_once("data: ").unwrap();
        let data: Value = serde_json::from_str(data).unwrap();
        assert_eq!(
            head,
            format!("event: {}\nid: {}\n", data["type"].as_str().unwrap(), data["seq"])
        );
    }
}

#[tokio::test]
async fn a_clarification_outlives_the_server_and_a_session_carries_on() {
    let place = Place::with_project().await;
    let ask =
        |question: &str| json!({"question": question, "session_id": "chat", "today": "2024-04-10"});
    let (code, asked) =
        send(Server::start(&place, Some("a")).post("/api/chat/query", ask("income"))).await;
    assert_eq!((code, &asked["options"][0]["recommended"]), (200, &json!(true)));

    let server = Server::start(&place, Some("b"));
    let resume = format!("/api/runs/{}/resume", asked["run_id"].as_str().unwrap());
    assert_eq!(send(server.post(&resume, json!({"option_id": "9"}))).await.0, 400);
    let events = events(server.post(&format!("{resume}/stream"), json!({"option_id": "1"}))).await;
    assert_eq!(
        (&events[1]["node"], &events[events.len() - 2]["rows"]),
        (&json!("clarify"), &json!([[1211.5]]))
    );
    assert_eq!(send(server.post(&resume, json!({"option_id": "1"}))).await.0, 409);
    assert_eq!(
        send(server.post("/api/chat/query", ask("and last month?"))).await.1["rows"],
        json!([[1204.5]])
    );

    let page = send(server.get("/api/runs?session_id=chat&limit=1")).await.1;
    let next =
        send(server.get(&format!("/api/runs?before={}", page["next_before"].as_str().unwrap())))
            .await
            .1;
    assert_eq!((&next["runs"][0]["id"], &next["next_before"]), (&asked["run_id"], &Value::Null));
}

#[tokio::test]
async fn the_printed_link_signs_a_browser_in() {
    let place = Place::with_project().await;
    let server = Server::start(&place, None);
    assert_eq!(send(server.anonymous(Method::GET, "/api/health")).await.1["status"], "ok");
    for (method, path) in [
        (Method::POST, "/api/chat/query"),
        (Method::POST, "/api/chat/query/stream"),
        (Method::GET, "/api/runs"),
        (Method::GET, "/api/runs/x/checkpoints"),
        (Method::POST, "/api/runs/x/resume"),
        (Method::GET, "/signin?token=guess"),
    ] {
        assert_eq!(send(server.anonymous(method.clone(), path)).await.0, 401, "{path}");
        assert_eq!(
            send(server.anonymous(method, path).bearer_auth("guess")).await.0,
            401,
            "{path}"
        );
    }
    let signed_in = server
        .anonymous(Method::GET, &format!("/signin?token={}", server.token))
        .send()
        .await
        .unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    assert!(!cookie.contains(&server.token));
    assert_eq!(
        send(server.anonymous(Method::GET, "/api/runs").header("cookie", cookie)).await.0,
        200
    );
    assert_eq!(
        send(server.anonymous(Method::POST, "/api/chat/query").header("cookie", cookie)).await.0,
        403
    );
}

#[tokio::test]
async fn bad_requests_get_a_status_code_and_a_cause() {
    let place = Place::with_project().await;
    let server = Server::start(&place, Some("secret"));
    let query = |body| server.post("/api/chat/query", body);
    for (request, code, cause) in [
        (query(json!({})).body("{\"question\": "), 400, "EOF while parsing"),
        (query(json!({"question": 5})), 400, "expected a string"),
        (query(json!({"question": "takings", "sesion_id": "x"})), 400, "unknown field `sesion_id`"),
        (query(json!({"question": "takings", "today": "soon"})), 400, "JSON"),
        (query(json!({"question": " "})), 400, "empty"),
        (query(json!({"question": "x".repeat(3_000)})), 413, "the limit is 2000"),
        (query(json!({"question": "x".repeat(1_100_000)})), 413, "body_bytes"),
        (server.get("/api/runs/01900000-0000-7000-8000-000000000000"), 404, "there is no run"),
        (server.get("/api/runs/nonsense/checkpoints"), 404, "not a run id"),
        (server.get("/api/runs?limit=many"), 400, "limit"),
        (server.get("/api/runs?session_id=a%00"), 400, "%00"),
        (server.get("/api/nothing"), 404, "no such route"),
        (server.get("/api/chat/query"), 405, "another method"),
    ] {
        let (found, reply) = send(request).await;
        assert_eq!((found, &reply["status"]), (code, &json!("failed")), "{reply}");
        assert!(reply["answer"].as_str().unwrap().contains(cause), "{reply}");
    }
}
