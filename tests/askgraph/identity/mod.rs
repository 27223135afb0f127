//! Who gets in, and what they reach.

mod browser;
mod former;
mod issuer;
mod oidc;
mod refusals;
mod rights;
mod tokens;
mod walk;

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::http::{Server, send};
use crate::place::Place;
use crate::waiting::eventually;

const OWNER: &str = "the-owners-token";
/// A cookie's name depends on the host, and each start of a server has another port.
const HOST: &str = "ask.test";
const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits: {time: day, fields: {day: {role: time}, town: , guest: , spend: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend), names: [income]}
  visit_count: {expr: COUNT(visits.day), names: [income]}
roles:
  clerk: {rows: {visits: 'town = :town'}, explore: true}
  manager: {explore: true}
users:
  ann: {role: clerk, attributes: {town: Oldtown}}
  bob: {role: clerk, attributes: {town: Newtown}}
  owner: {role: clerk, attributes: {town: Newtown}}
  李娜: {role: clerk, attributes: {town: Newtown}}
  root: {admin: true}
";
const DATA: &str = "CREATE TABLE visits (day, town, guest, spend);
    INSERT INTO visits VALUES ('2024-03-01', 'Oldtown', 'Alder', 4000), ('2024-04-02', 'Oldtown', 'Birch', 321),
                              ('2024-03-05', 'Newtown', 'Cedar', 70)";

struct Office {
    place: Place,
    server: Server,
}

/// How a request says who sends it.
#[derive(Clone)]
enum Key {
    Token(String),
    Cookie(String),
}

impl Office {
    async fn open(more: &str) -> Self {
        Self::with_variables(more, &[]).await
    }

    async fn with_variables(more: &str, variables: &[(&str, &str)]) -> Self {
        let place = Place::with(&format!("{PROJECT}{more}"), DATA).await;
        Self { server: Server::with_variables(&place, Some(OWNER), variables), place }
    }

    /// An edit that holds from the next request on.
    fn change(&mut self, from: &str, to: &str) {
        self.edit(from, to);
        self.restart();
    }

    fn edit(&self, from: &str, to: &str) {
        let file = self.place.path("askgraph.yaml");
        let text = std::fs::read_to_string(&file).unwrap();
        assert!(text.contains(from), "{from}");
        std::fs::write(file, text.replacen(from, to, 1)).unwrap();
    }

    fn restart(&mut self) {
        self.server = Server::start(&self.place, Some(OWNER));
    }

    fn token(&self, user: &str) -> Key {
        let (code, token, error) = self.place.run(&["token", "create", user]);
        assert_eq!(code, 0, "{error}");
        Key::Token(token.trim().to_owned())
    }

    fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.server.anonymous(method, path).header("host", HOST)
    }

    fn request(&self, key: &Key, method: Method, path: &str) -> RequestBuilder {
        match (key, self.anonymous(method, path)) {
            (Key::Token(token), request) => request.bearer_auth(token),
            (Key::Cookie(cookie), request) => {
                request.header("cookie", cookie).header("x-askgraph-request", "1")
            }
        }
    }

    async fn get(&self, key: &Key, path: &str) -> (u16, Value) {
        send(self.request(key, Method::GET, path)).await
    }

    async fn post(&self, key: &Key, path: &str, body: Value) -> (u16, Value) {
        send(self.request(key, Method::POST, path).json(&body)).await
    }

    async fn ask(&self, key: &Key, question: &str) -> Value {
        let body = json!({"question": question, "session_id": "chat", "today": "2024-04-10"});
        let (code, reply) = self.post(key, "/api/chat/query", body).await;
        assert_eq!(code, 200, "{reply}");
        reply
    }

    async fn sign_in(&self, key: &Key) -> Key {
        let request = self.anonymous(Method::POST, "/api/signin");
        Key::Cookie(cookie(&request.json(&json!({"token": key.text()})).send().await.unwrap()))
    }

    /// Another process's revocation takes up to a second to be seen.
    async fn until_refused(&self, key: &Key) {
        eventually("the refusal", async || self.get(key, "/api/me").await.0 == 401).await;
    }
}

impl Key {
    fn owner() -> Self {
        Self::Token(OWNER.into())
    }

    fn text(&self) -> &str {
        let (Self::Token(text) | Self::Cookie(text)) = self;
        text
    }
}

fn cookie(response: &Response) -> String {
    header(response, "set-cookie").split(';').next().unwrap().to_owned()
}

fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    response.headers().get(name).map_or("", |it| it.to_str().unwrap())
}

fn run_of(reply: &Value) -> String {
    format!("/api/runs/{}", reply["run_id"].as_str().unwrap())
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}
