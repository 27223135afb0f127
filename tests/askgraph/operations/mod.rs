//! What a team needs of a server: the catalogue, evaluations, audit, limits and backups.

mod audit;
mod backup;
mod catalogue;
mod changes;
mod evaluation;
mod limits;
mod withheld;

use std::time::{Duration, Instant};

use askgraph_llm::testing::ScriptedModel;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::http::{Server, send};
use crate::place::Place;

const OWNER: &str = "the-owners-token";
const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits:
    time: day
    fields:
      day: {role: time}
      town: {names: [城镇], values: {Oldtown: [老城], Newtown: [新城]}}
      guest:
      phone:
      spend: {role: measure}
      cost: {role: measure}
  salaries: {fields: {grade: , pay: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend), names: [income, 营业额]}
  tips: {expr: takings / 10, names: [income]}
  total_cost: {expr: SUM(visits.cost)}
roles:
  clerk:
    datasets: [visits]
    rows: {visits: 'town = :town'}
    columns: {visits.phone: mask, visits.cost: hide}
users:
  ann: {role: clerk, attributes: {town: Oldtown}}
  bob: {role: clerk, attributes: {town: Newtown}}
";
const DATA: &str = "CREATE TABLE visits (day, town, guest, phone, spend, cost);
    CREATE TABLE salaries (grade, pay);
    INSERT INTO salaries VALUES ('Senior', 9000);
    INSERT INTO visits VALUES ('2024-03-01', 'Oldtown', 'Alder Finch', '5550101', 4000, 11),
                              ('2024-04-02', 'Oldtown', 'Birch', '5550102', 321, 12),
                              ('2024-03-05', 'Newtown', 'Cedar Finch', '5550103', 70, 13)";

struct Office {
    place: Place,
    server: Server,
}

impl Office {
    async fn open(more: &str) -> Self {
        Self::with_variables(more, &[]).await
    }

    async fn with_variables(more: &str, variables: &[(&str, &str)]) -> Self {
        let place = Place::with(&format!("{PROJECT}{more}"), DATA).await;
        Self { server: Server::with_variables(&place, Some(OWNER), variables), place }
    }

    async fn with_model(model: &ScriptedModel, more: &str) -> Self {
        let url = model.url();
        let agents = format!(
            "models:\n  m: {{url: '{url}', model: small}}\nagents:\n  default: {{heavy: m}}\n"
        );
        Self::open(&format!("{agents}{more}")).await
    }

    fn demo() -> Self {
        let place = Place::empty();
        Self { server: Server::start(&place, Some(OWNER)), place }
    }

    /// As after a crash.
    fn restart(&mut self) {
        self.server.stop();
        self.server = Server::start(&self.place, Some(OWNER));
    }

    async fn token(&self, user: &str) -> String {
        let made = self.post(OWNER, "/api/tokens", json!({"user": user})).await;
        made["token"].as_str().unwrap().to_owned()
    }

    fn request(&self, token: &str, method: Method, path: &str) -> RequestBuilder {
        self.server.anonymous(method, path).bearer_auth(token)
    }

    async fn status(&self, token: &str, method: Method, path: &str) -> u16 {
        self.request(token, method, path).send().await.unwrap().status().as_u16()
    }

    async fn get(&self, token: &str, path: &str) -> Value {
        succeed(self.request(token, Method::GET, path)).await
    }

    async fn post(&self, token: &str, path: &str, body: Value) -> Value {
        succeed(self.request(token, Method::POST, path).json(&body)).await
    }

    async fn ask(&self, token: &str, question: &str) -> Value {
        self.post(token, "/api/chat/query", json!({"question": question})).await
    }

    async fn get_until(&self, path: &str, is_ready: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            let found = self.get(OWNER, path).await;
            if is_ready(&found) {
                return found;
            }
            assert!(start.elapsed() < Duration::from_secs(120), "{found}");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

async fn succeed(request: RequestBuilder) -> Value {
    let (code, body) = send(request).await;
    assert!((200..300).contains(&code), "{code}: {body}");
    body
}

/// The text at this place in each item of the list.
fn each<'a>(list: &'a Value, pointer: &str) -> Vec<&'a str> {
    let text = |item: &'a Value| item.pointer(pointer).and_then(Value::as_str).unwrap_or("-");
    list.as_array().unwrap().iter().map(text).collect()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
