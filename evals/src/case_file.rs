//! Reads cases, one JSON object a line, and reports every mistake with its line.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use askgraph_agent::Status;
use askgraph_nodes::{QuestionWorkflow, workflow};
use askgraph_prompts::experts::Expert;
use askgraph_state::Update;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::files::read_text;
use crate::run::INTENTS;
use crate::{Case, EvalError, Expected};

const KEYS: &str = "id question project data db source sql also rows like ordered before today as \
                    agent tags intent expected note archived";
const MOST_MISTAKES: usize = 20;
static WORKFLOW: LazyLock<Option<QuestionWorkflow>> = LazyLock::new(|| workflow().ok());

#[derive(Clone, Debug, Default)]
pub struct CaseSet {
    pub cases: Vec<Case>,
    /// About keys that are passed over, and ids that were changed to keep them apart.
    pub warnings: Vec<String>,
    ids: HashMap<String, usize>,
    other_keys: Vec<String>,
}

impl CaseSet {
    pub fn read(paths: &[PathBuf]) -> Result<Self, EvalError> {
        let mut set = Self::default();
        for path in paths {
            let whole = std::path::absolute(path).map_err(|it| EvalError::unreadable(path, it))?;
            let (name, folder) = (path.to_string_lossy(), whole.parent().unwrap_or(&whole));
            set.add(&name, &read_text(path)?, folder)?;
        }
        Ok(set)
    }

    /// Adds the cases of one file, whose paths are relative to `folder`.
    pub fn add(&mut self, name: &str, text: &str, folder: &Path) -> Result<(), EvalError> {
        let (mut mistakes, mut repeats, mut unchecked) = (Vec::new(), Vec::new(), Vec::new());
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let entries = entries(&text).map_err(|error| {
            EvalError::Mistakes(vec![format!(
                "{name}:{}: {}.",
                error.line(),
                without_place(&error)
            )])
        })?;
        for (number, line) in entries {
            // Files that were joined have a mark in the middle too.
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() {
                continue;
            }
            let place = format!("{name}:{number}");
            match self.parse(line, &place) {
                Err(mistake) => mistakes.push(format!("{place}: {mistake}")),
                Ok(mut case) => {
                    if case.id.is_empty() {
                        // Without the folder, so that it is the same however the path is typed.
                        let file = Path::new(name).file_name().unwrap_or_default();
                        case.id = format!("{}:{number}", file.display());
                    }
                    if is_only_scored(&case) {
                        unchecked.push(place.clone());
                    }
                    let uses = self.ids.entry(case.id.clone()).or_default();
                    *uses += 1;
                    if *uses > 1 {
                        case.id = format!("{}#{uses}", case.id);
                        repeats.push((place, case.id.clone()));
                    }
                    self.cases.push(Case { folder: folder.to_owned(), ..case });
                }
            }
        }
        self.warnings.extend(repeats.first().map(|(place, id)| {
            let count = repeats.len();
            format!("{place}: the id is taken, so this case is `{id}`. Ids that repeat: {count}.")
        }));
        self.warnings.extend(unchecked.first().map(|place| {
            format!(
                "{place}: any answer is right, since `conclusion` and `main_factor_fuzzy` only serve \
                 the judge and the scores. Cases like it: {}.",
                unchecked.len()
            )
        }));
        if mistakes.len() > MOST_MISTAKES {
            let more = mistakes.split_off(MOST_MISTAKES).len();
            mistakes.push(format!("and {more} more"));
        }
        if mistakes.is_empty() { Ok(()) } else { Err(EvalError::Mistakes(mistakes)) }
    }

    fn parse(&mut self, line: &str, place: &str) -> Result<Case, String> {
        let object: Map<String, Value> = serde_json::from_str(line).map_err(|error| {
            let (cause, column) = (without_place(&error), error.column());
            format!("a line must hold one JSON object: {cause} at column {column}.")
        })?;
        // Other tools keep their own keys in the same files, so only a slip of the hand is a mistake.
        for key in object.keys().filter(|key| !KEYS.split(' ').any(|known| known == *key)) {
            let lower = key.trim().to_lowercase();
            let is_near = |known: &&str| {
                strsim::damerau_levenshtein(known, &lower) <= usize::from(known.len() > 2)
            };
            if let Some(meant) = KEYS.split(' ').find(is_near) {
                return Err(format!("unknown key `{key}`. Did you mean `{meant}`?"));
            } else if serde_json::from_value::<Expected>(serde_json::json!({key: object[key]}))
                .is_ok()
            {
                return Err(format!("`{key}` belongs inside `expected`."));
            } else if !self.other_keys.contains(key) {
                self.warnings.push(format!("{place}: the key `{key}` is passed over."));
                self.other_keys.push(key.clone());
            }
        }
        let case = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(line))
            .map_err(|error| format!("`{}`: {}.", error.path(), without_place(error.inner())))?;
        check(&case).map(|()| case)
    }
}

/// The lines, or the items of a file that is one JSON array, each with its line's number.
pub(crate) fn entries(text: &str) -> serde_json::Result<Vec<(usize, &str)>> {
    if !text.trim_start().starts_with('[') {
        return Ok((1..).zip(text.lines()).collect());
    }
    let (mut line, mut counted) = (1, 0);
    let items = serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter().map(|item| {
        let start = item.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        (line, item.get())
    });
    Ok(items.collect())
}

fn without_place(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned()
}

fn is_only_scored(case: &Case) -> bool {
    let rest =
        Expected { conclusion: None, main_factor_fuzzy: Vec::new(), ..case.expected.clone() };
    case.sql.is_none()
        && !case.has_reference()
        && case.intent.is_none()
        && rest == Expected::default()
}

fn tools() -> Vec<String> {
    let experts = Expert::ALL.into_iter().flat_map(|it| it.tools()).copied();
    let planner = askgraph_prompts::planner::tools().into_iter().map(|it| it.name);
    let mut all: Vec<_> =
        experts.chain(["finish", "route"]).map(String::from).chain(planner).collect();
    all.sort();
    all.dedup();
    all
}

/// An update passes over a key that it does not know, and none of its own takes a fraction.
fn is_in_updates(key: &str) -> bool {
    serde_json::from_value::<Update>(serde_json::json!({key: 0.5})).is_err()
}

fn check(case: &Case) -> Result<(), String> {
    let references = [case.reference_sql().is_some(), case.rows.is_some(), case.like.is_some()];
    let rows = case.rows.as_deref().unwrap_or_default();
    let expected = &case.expected;
    let mut phrases = (expected.conclusion_must_contain.iter())
        .chain(&expected.conclusion_must_not_contain)
        .chain(&expected.main_factor_fuzzy);
    let rules = [
        (phrases.any(|it| it.trim().is_empty()), "a phrase in `expected` is empty."),
        (case.question.trim().is_empty(), "it has no `question`."),
        (case.project.is_some() && case.data.is_some(), "give `project` or `data`, not both."),
        (references.iter().filter(|it| **it).count() > 1, "give one of `sql`, `rows` and `like`."),
        (case.has_reference() && case.must_decline(), "it has a reference, yet must be declined."),
        (
            rows.iter().any(|it| it.is_empty() || it.len() != rows[0].len()),
            "`rows` differ in length.",
        ),
        (
            matches!(case.expected.status, Some(Status::Failed | Status::Explained)),
            "`expected.status` is answered, needs_input or refused.",
        ),
        (
            case.sql.is_none()
                && !case.has_reference()
                && case.intent.is_none()
                && case.expected == Expected::default(),
            "it expects nothing. Give `sql`, which is null if it must be declined, or `expected`.",
        ),
    ];
    if let Some((_, mistake)) = rules.into_iter().find(|(is_broken, _)| *is_broken) {
        return Err(mistake.to_owned());
    }
    let Expected { must_run, must_not_run, outputs, .. } = &case.expected;
    let mut nodes = must_run.iter().chain(must_not_run).chain(outputs.keys());
    if let Some(node) = nodes.find(|it| !WORKFLOW.iter().any(|all| all.has_node(it))) {
        return Err(format!("`{node}` is no node. `askgraph graph` has their names."));
    } else if !outputs.values().all(Value::is_object) {
        return Err("each of `expected.outputs` must be an object.".into());
    }
    let mut keys = outputs.values().flat_map(Value::as_object).flat_map(Map::keys);
    let mut named = expected.must_call_tools.iter().chain(&expected.must_not_call_tools);
    if let Some(key) = keys.find(|it| !is_in_updates(it)) {
        return Err(format!(
            "no node's update has `{key}`. `askgraph runs show RUN@STEP` prints one."
        ));
    } else if let Some(tool) = named.find(|it| !tools().contains(it)) {
        return Err(format!("`{tool}` is no tool. Use one of {}.", tools().join(", ")));
    }
    match case.intent.as_deref().filter(|it| !INTENTS.contains(it)) {
        Some(intent) => Err(format!("`{intent}` is no intent. Use one of {}.", INTENTS.join(", "))),
        None => Ok(()),
    }
}
