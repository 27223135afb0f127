//! Compares two states, or two runs step by step.

use std::collections::{BTreeSet, HashMap};

use askgraph_graph::{State, StepPath};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::RuntimeError;
use crate::json;
use crate::records::StepRecord;
use crate::run_id::RunId;
use crate::store::Store;

/// One place at which two values differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The place, as a JSON pointer such as `/rows/0/1`.
    pub at: String,
    /// The left value, unless there is none at this place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left: Option<Value>,
    /// The right value, unless there is none at this place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub right: Option<Value>,
}

/// A step that two runs did not take alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepDifference {
    /// The step.
    pub path: StepPath,
    /// Whether the left run took it.
    pub in_left: bool,
    /// Whether the right run took it.
    pub in_right: bool,
    /// If both did, how it differs under `/update`, `/exit` and `/edits`.
    pub differences: Vec<Difference>,
}

/// Where two values differ, as JSON. Lists are compared by position.
///
/// ```
/// use serde_json::json;
///
/// let found = askgraph_runtime::diff(&json!({"a": [1, 2]}), &json!({"a": [1, 3]}))?;
/// assert_eq!((found[0].at.as_str(), &found[0].right), ("/a/1", &Some(json!(3))));
/// # Ok::<(), askgraph_runtime::RuntimeError>(())
/// ```
pub fn diff<T: Serialize>(left: &T, right: &T) -> Result<Vec<Difference>, RuntimeError> {
    Ok(differences(&json::to_value("the state", left)?, &json::to_value("the state", right)?))
}

/// The steps in which two runs differ, matched by path: in the left run's order, then those that
/// only the right one took. Timing and effects are left out.
pub fn diff_steps(left: &[StepRecord], right: &[StepRecord]) -> Vec<StepDifference> {
    let content =
        |step: &StepRecord| json!({"update": step.update, "exit": step.exit, "edits": step.edits});
    let mut unmatched: HashMap<_, _> = right.iter().map(|step| (&step.path, step)).collect();
    let mut found = Vec::new();
    for step in left {
        let other = unmatched.remove(&step.path);
        let differences = other.map(|other| differences(&content(step), &content(other)));
        if !differences.as_ref().is_some_and(Vec::is_empty) {
            let (path, differences) = (step.path.clone(), differences.unwrap_or_default());
            found.push(StepDifference {
                path,
                in_left: true,
                in_right: other.is_some(),
                differences,
            });
        }
    }
    found.extend(right.iter().filter(|step| unmatched.contains_key(&step.path)).map(|step| {
        StepDifference {
            path: step.path.clone(),
            in_left: false,
            in_right: true,
            differences: Vec::new(),
        }
    }));
    found
}

impl Store {
    /// The [`diff`] of the states after two steps, of one run or of two.
    pub async fn diff_states<S: State>(
        &self,
        (left_run, left_step): (RunId, &StepPath),
        (right_run, right_step): (RunId, &StepPath),
    ) -> Result<Vec<Difference>, RuntimeError> {
        let left: S = self.state_after(left_run, left_step).await?;
        diff(&left, &self.state_after(right_run, right_step).await?)
    }

    /// The [`diff_steps`] of two runs.
    pub async fn diff_runs(
        &self,
        left: RunId,
        right: RunId,
    ) -> Result<Vec<StepDifference>, RuntimeError> {
        Ok(diff_steps(&self.steps(left).await?, &self.steps(right).await?))
    }
}

fn differences(left: &Value, right: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    compare("", Some(left), Some(right), &mut found);
    found
}

fn compare(at: &str, left: Option<&Value>, right: Option<&Value>, found: &mut Vec<Difference>) {
    match (left, right) {
        _ if left == right => {}
        (Some(Value::Object(left)), Some(Value::Object(right))) => {
            for key in left.keys().chain(right.keys()).collect::<BTreeSet<_>>() {
                let at = format!("{at}/{}", key.replace('~', "~0").replace('/', "~1"));
                compare(&at, left.get(key), right.get(key), found);
            }
        }
        (Some(Value::Array(left)), Some(Value::Array(right))) => {
            for index in 0..left.len().max(right.len()) {
                compare(&format!("{at}/{index}"), left.get(index), right.get(index), found);
            }
        }
        _ => {
            found.push(Difference { at: at.to_owned(), left: left.cloned(), right: right.cloned() })
        }
    }
}
