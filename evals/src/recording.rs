//! What an evaluation took from sources and models, so that it can be made again without them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use askgraph_runtime::{EffectRecord, StandIn};
use askgraph_semantic::table::{Row, digest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::EvalError;
use crate::files::{read_json, replace_file};

/// These read only the project's own files and the home folder, so today's state of them counts.
const LOCAL: [&str; 5] = ["guidance", "session", "remember", "snapshot", "artifact"];
/// How the message of a step that lacked a recorded result ends.
pub(crate) const LACKING: &str = "Evaluate it with its sources, and record again.";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recording {
    /// By the case's id.
    pub(crate) tapes: BTreeMap<String, Arc<Tape>>,
    /// The projects that were drafted from bare databases, by their hash.
    pub(crate) drafts: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tape {
    pub effects: Vec<Exchange>,
    /// By their SQL.
    pub references: BTreeMap<String, Vec<Row>>,
    pub draft: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Exchange {
    kind: String,
    request: Value,
    response: Value,
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self, EvalError> {
        read_json(path, "a recording that `eval --record` wrote")
    }

    pub fn write(&self, path: &Path) -> Result<(), EvalError> {
        replace_file(path, &serde_json::to_vec(self).map_err(|it| EvalError::unwritable(path, it))?)
    }

    pub(crate) fn add(&mut self, id: &str, mut tape: Tape) {
        if let Some(text) = tape.draft.take() {
            let hash = digest(&text);
            tape.draft = Some(hash.clone());
            self.drafts.insert(hash, text);
        }
        self.tapes.insert(id.to_owned(), Arc::new(tape));
    }
}

impl Tape {
    pub fn note(&mut self, effects: impl Iterator<Item = EffectRecord>) {
        let kept = effects.filter(|it| !it.failed && !LOCAL.contains(&it.kind.as_str()));
        self.effects.extend(kept.map(|EffectRecord { kind, request, response, .. }| Exchange {
            kind,
            request,
            response,
        }));
    }

    pub fn stand_in(self: Arc<Self>) -> StandIn {
        Arc::new(move |kind, request| match (kind, self.answer(kind, request)) {
            _ if LOCAL.contains(&kind) => None,
            (_, Some(response)) => Some(Ok(response)),
            ("clock" | "time_zone", None) => None,
            // It only asks whether the sources are there.
            ("source", None) => Some(Ok(serde_json::json!({"Ok": null}))),
            (_, None) => Some(Err(format!("{} {LACKING}", lack(kind, request)))),
        })
    }

    fn answer(&self, kind: &str, request: &Value) -> Option<Value> {
        let mut own = self.effects.iter().filter(|it| it.kind == kind);
        let same = own.clone().find(|it| it.request == *request).map(|it| it.response.clone());
        same.or_else(|| own.find_map(|it| it.narrowed_to(request)))
    }
}

impl Exchange {
    /// A search for a question's values in some fields also answers one in fewer of them.
    fn narrowed_to(&self, request: &Value) -> Option<Value> {
        let (then, now) = (self.request[1].as_array()?, request[1].as_array()?);
        let is_same_search = self.kind == "values"
            && request[0].is_string()
            && [0, 2].into_iter().all(|at| self.request[at] == request[at])
            && now.iter().all(|field| then.contains(field));
        let mut response = is_same_search.then(|| self.response.clone())?;
        if let Some(Value::Array(hits)) = response.pointer_mut("/Ok/hits") {
            hits.retain(|hit| now.contains(&hit["field"]));
        }
        Some(response)
    }
}

fn lack(kind: &str, request: &Value) -> String {
    match (kind, request[1].as_str()) {
        ("query", Some(sql)) => {
            format!("The query has changed, and has no recorded rows: {}.", sql.replace('\n', " "))
        }
        ("values", _) => {
            "The search for stored values has changed, and has no recorded result.".into()
        }
        ("model", _) => "The prompt has changed, and has no recorded reply.".into(),
        _ => format!("The query has changed, and the source's `{kind}` for it was not recorded."),
    }
}
