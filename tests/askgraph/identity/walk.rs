//! Walks every route in the OpenAPI document. `routes.txt` says whom each is for.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use super::{Key, Office};
use crate::http::send;

/// What only Ann's rows, or her question about them, can bring into a reply.
const FROM_HER_RUNS: [&str; 3] = ["Alder", "Birch", "takings for each guest"];
/// The words that she typed into notes, titles and files all hold this.
const FROM_HER_HAND: &str = "zq";
const HER_LISTS: [&str; 7] = [
    "/api/runs",
    "/api/chat/sessions",
    "/api/artifacts",
    "/api/uploads?session_id=chat",
    "/api/memory",
    "/api/memory/episodes",
    "/api/tokens",
];

struct Line {
    kind: String,
    method: Method,
    path: String,
    body: String,
}

/// An office where Ann has one of everything.
struct Walk {
    office: Office,
    ann: Key,
    ids: Vec<(&'static str, String)>,
}

fn lines() -> Vec<Line> {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/askgraph/identity/routes.txt");
    let text = std::fs::read_to_string(file).unwrap();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let line = |line: &str| {
        let mut words = line.split_whitespace().map(str::to_owned);
        let [kind, method, path] = [(); 3].map(|()| words.next().unwrap());
        Line {
            kind,
            method: method.parse().unwrap(),
            path,
            body: Vec::from_iter(words).join(" ").replace("\\n", "\n"),
        }
    };
    lines.map(line).collect()
}

/// The same for a route as the document writes it, and as a line does.
fn shape(method: &Method, path: &str) -> String {
    let parts = path.split('?').next().unwrap().split('/');
    let parts = parts.map(|part| if part.starts_with(['{', '$']) { "1" } else { part });
    format!("{method} {}", Vec::from_iter(parts).join("/"))
}

impl Walk {
    async fn new() -> Self {
        let office = Office::open("").await;
        let ann = office.token("ann");
        let post = async |path: &str, body| {
            let (code, reply) = office.post(&ann, path, body).await;
            assert!(code < 300, "{path}: {reply}");
            reply
        };
        let run = office.ask(&ann, "takings for each guest").await["run_id"].clone();
        let waiting = post("/api/chat/query", json!({"question": "income"})).await;
        let correction = json!({"run_id": run, "correction": "zqrule", "kind": "note"});
        post("/api/feedback", correction).await;
        post("/api/chat/sessions", json!({"id": "empty", "title": "zqtitle"})).await;
        let note = post("/api/memory/notes", json!({"text": "zqnote"})).await;
        let token = post("/api/tokens", json!({"name": "zqtoken"})).await;
        let upload = office.request(&ann, Method::POST, "/api/uploads?session_id=chat&name=zq.csv");
        let upload = send(upload.body("zqcolumn\nzqcell\n")).await.1;
        let get = async |path| office.get(&ann, path).await.1;
        let ids = [
            ("$run", run),
            ("$waiting", waiting["run_id"].clone()),
            ("$chat", json!("chat")),
            ("$empty", json!("empty")),
            ("$step", json!("plan")),
            ("$metric", json!("takings")),
            ("$dataset", json!("visits")),
            ("$agent", json!("default")),
            ("$note", note["notes"][0]["id"].clone()),
            ("$token", token["id"].clone()),
            ("$upload", upload["id"].clone()),
            ("$artifact", get("/api/artifacts").await["artifacts"][0]["id"].clone()),
            ("$rule", get("/api/rules").await["rules"][0]["id"].clone()),
            (
                "$checkpoint",
                get("/threads/chat/state").await["checkpoint"]["checkpoint_id"].clone(),
            ),
        ];
        let ids = ids.map(|(name, id)| (name, id.as_str().map_or(id.to_string(), str::to_owned)));
        Self { office, ann, ids: ids.into() }
    }

    /// The status, and the reply less the ids that it only repeats.
    async fn call(&self, key: Option<&Key>, line: &Line) -> (u16, String) {
        let filled = |text: &str| {
            self.ids.iter().fold(text.to_owned(), |text, (name, id)| text.replace(name, id))
        };
        let (method, path) = (line.method.clone(), filled(&line.path));
        let request = match key {
            Some(key) => self.office.request(key, method, &path),
            None => self.office.anonymous(method, &path),
        };
        let request = request.header("content-type", "application/json");
        let request = request.header("accept", "application/json, text/event-stream");
        let reply = request.body(filled(&line.body)).send().await.unwrap();
        let (code, text) = (reply.status().as_u16(), reply.text().await.unwrap());
        let (run, asked) = (&self.ids[0].1, path + &filled(&line.body));
        (code, if asked.contains(run) { text.replace(run, "") } else { text })
    }

    fn leak(&self, reply: &str) -> Option<&str> {
        let mut marks = FROM_HER_RUNS.into_iter().chain([FROM_HER_HAND, &self.ids[0].1]);
        marks.find(|mark| reply.contains(mark))
    }

    async fn her_things(&self) -> Vec<(u16, Value)> {
        let mut things = Vec::new();
        for list in HER_LISTS {
            things.push(self.office.get(&self.ann, list).await);
        }
        things
    }

    /// The document's routes that are marked as for administrators, and the others' shapes.
    async fn documented(&self) -> (Vec<Line>, BTreeSet<String>) {
        let document = send(self.office.anonymous(Method::GET, "/api/openapi.json")).await.1;
        let (mut marked, mut others) = (Vec::new(), BTreeSet::new());
        for (path, item) in document["paths"].as_object().unwrap() {
            for (method, operation) in item.as_object().unwrap() {
                let method: Method = method.to_uppercase().parse().unwrap();
                let shape = shape(&method, path);
                if operation["x-administrators-only"] == true {
                    let path = shape.split_once(' ').unwrap().1.to_owned();
                    marked.push(Line { kind: "admin".into(), method, path, body: String::new() });
                } else {
                    others.insert(shape);
                }
            }
        }
        (marked, others)
    }
}

#[tokio::test]
async fn no_route_is_open_to_nobody_or_gives_one_user_what_is_anothers() {
    let walk = Walk::new().await;
    let (mut lines, (marked, documented)) = (lines(), walk.documented().await);
    let listed = BTreeSet::from_iter(lines.iter().map(|it| shape(&it.method, &it.path)));
    let mut faults = Vec::from_iter(
        (documented.difference(&listed).map(|it| format!("{it} needs a line in routes.txt")))
            .chain(listed.difference(&documented).map(|it| format!("{it} needs no line"))),
    );
    lines.extend(marked);
    let mut expect = |who: &str, line: &Line, (code, reply): &(u16, String), holds: bool| {
        let (Line { kind, method, path, .. }, reply) = (line, reply.chars().take(300));
        let fault = format!("{kind} {method} {path} as {who}: {code} {}", String::from_iter(reply));
        faults.extend((!holds).then_some(fault));
    };

    let (before, bob) = (walk.her_things().await, walk.office.token("bob"));
    let guess = Key::Token("a-guess".into());
    for line in &lines {
        for key in [None, Some(&guess)] {
            let reply = walk.call(key, line).await;
            let is_right = if line.kind == "public" { reply.0 < 500 } else { reply.0 == 401 };
            expect("nobody", line, &reply, is_right && walk.leak(&reply.1).is_none());
        }
    }
    // Bob's own questions will give him a chat of the same name, so he tries her ids first.
    let (hers, others): (Vec<_>, Vec<_>) = lines.iter().partition(|line| line.kind == "hers");
    for line in hers.into_iter().chain(others) {
        let reply = walk.call(Some(&bob), line).await;
        let is_right = match &*line.kind {
            "public" => reply.0 < 500,
            "own" => reply.0 < 300,
            "hers" | "missing" => reply.0 == 404,
            "admin" => reply.0 == 403,
            other => panic!("routes.txt has no kind `{other}`"),
        };
        expect("Bob", line, &reply, is_right && walk.leak(&reply.1).is_none());
    }
    assert_eq!(walk.her_things().await, before);

    // A 404 proves nothing unless the same request finds the thing for its owner.
    for line in lines.iter().filter(|line| line.kind == "hers") {
        let reply = walk.call(Some(&walk.ann), line).await;
        expect("Ann", line, &reply, reply.0 < 300 || reply.0 == 409);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[tokio::test]
async fn no_route_shows_a_user_what_they_have_lost_the_right_to() {
    let mut walk = Walk::new().await;
    walk.office.change("{town: Oldtown}", "{town: Newtown}");
    let mut faults = Vec::new();
    for line in lines() {
        let (code, reply) = walk.call(Some(&walk.ann), &line).await;
        let leak = FROM_HER_RUNS.into_iter().find(|mark| reply.contains(mark));
        if leak.is_some() || code >= 500 {
            faults.push(format!("{} {}: {code} {leak:?}", line.method, line.path));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
