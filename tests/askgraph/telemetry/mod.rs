//! Traces, metrics and logs, as a collector and an operator get them.

pub mod collector;
mod export;
mod real;
mod stored;

use askgraph_llm::Message;
use askgraph_llm::testing::{Scripted, ScriptedModel};
use serde_json::{Value, json};

use crate::place::Place;

pub const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
pub const CALLER: &str = "00f067aa0ba902b7";
/// The grammar declines it, so it goes to the model.
const DEEP: &str = "dig into the zebracorn takings";
const KEY: &str = "sk-zebracorn";

/// Its analysis expert asks two governed questions at once.
async fn analyst() -> ScriptedModel {
    ScriptedModel::start(|request| {
        let ask = |question| ("ask", json!({"question": question}));
        if request.tools.iter().any(|tool| tool.name == "route") {
            Scripted::call("route", json!({"tasks": [{"expert": "analysis", "words": DEEP}]}))
        } else if matches!(request.messages.last(), Some(Message::Tool { .. })) {
            Scripted::call("finish", json!({"status": "DONE"}))
        } else {
            Scripted::calls(vec![ask("takings by town"), ask("takings in Oldtown")])
        }
    })
    .await
}

fn model_variables(url: &str) -> [(&str, &str); 3] {
    [("ASKGRAPH_LLM_URL", url), ("ASKGRAPH_LLM_MODEL", "tiny"), ("ASKGRAPH_LLM_KEY", KEY)]
}

/// Standard output and standard error.
fn run(place: &Place, variables: &[(&str, &str)], arguments: &[&str]) -> (String, String) {
    let output = place.command(arguments).envs(variables.iter().copied()).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each span's name after those of its ancestors, found by their ids.
fn ancestries(spans: &[Value]) -> Vec<String> {
    let parent = |span: &&Value| spans.iter().find(|it| it["span_id"] == span["parent_span_id"]);
    let ancestry = |span| {
        let line = std::iter::successors(Some(span), parent);
        let mut names: Vec<_> = line.map(|it| it["name"].as_str().unwrap()).collect();
        names.reverse();
        names.join(" > ")
    };
    spans.iter().map(ancestry).collect()
}

/// Holds the spans of [`DEEP`] to the shape of its run.
fn check_parents(spans: &[Value]) {
    let all = ancestries(spans);
    let count =
        |tail: &str| all.iter().filter(|it| **it == format!("invoke_agent default{tail}")).count();
    assert!(all.iter().all(|it| it.starts_with("invoke_agent default")), "{all:#?}");
    assert_eq!(count(""), 1);
    assert_eq!(count(" > dispatch > attempt dispatch > chat tiny"), 1, "{all:#?}");
    assert_eq!(count(" > analysis > think > attempt think > chat tiny"), 2, "{all:#?}");
    assert_eq!(count(" > analysis > ask"), 2, "{all:#?}");
    assert_eq!(count(" > analysis > ask > execute > attempt execute > SELECT db"), 2, "{all:#?}");
    let step = |span: &Value| span["attributes"]["askgraph.step"].as_str().map(str::to_owned);
    for span in spans {
        let parent = spans.iter().find(|it| it["span_id"] == span["parent_span_id"]);
        if let (Some(own), Some(outer)) = (step(span), parent.and_then(step)) {
            assert_eq!(own.rsplit_once('/').unwrap().0, outer);
        }
    }
}
