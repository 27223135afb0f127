//! What a step does to the state, and which way it leaves.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use smallvec::{SmallVec, smallvec};

use crate::panic::catch_panic;
use crate::state::State;

/// One change to a state whose updates are `U`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change<U> {
    /// An update for the reducer.
    Update(U),
    /// A JSON merge patch (RFC 7396), which sets fields without asking the reducer.
    Edit(Value),
}

/// The changes of one step, in order. Nearly every step has exactly one.
pub type Changes<U> = SmallVec<[Change<U>; 1]>;

impl<U> Change<U> {
    /// Makes the change, or says why it cannot be made.
    pub fn apply_to<S: State<Update = U>>(self, state: &mut S) -> Result<(), String> {
        match self {
            Self::Update(update) => {
                catch_panic(|| state.apply(update)).map_err(|panic| format!("the reducer {panic}"))
            }
            Self::Edit(patch) => {
                *state = catch_panic(|| patched(state, &patch)).flatten()?;
                Ok(())
            }
        }
    }
}

fn patched<S: State>(state: &S, patch: &Value) -> Result<S, String> {
    let mut json = serde_json::to_value(state).map_err(|error| error.to_string())?;
    json_patch::merge(&mut json, patch);
    // Serde skips fields that it does not know, so a misspelt edit would change nothing.
    let mut unknown = None;
    let state = serde_ignored::deserialize(json, |field| unknown = Some(field.to_string()))
        .map_err(|error| format!("the edit does not fit the state: {error}"))?;
    unknown.map_or(Ok(state), |field| Err(format!("the state has no field `{field}`")))
}

/// Which way a step leaves its node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exit {
    /// By the node's edges or its router.
    #[default]
    Onward,
    /// To one of the node's declared jump targets.
    Jump(Cow<'static, str>),
    /// By the node's error edge.
    Error,
}

/// The result of a finished step.
#[derive(Clone, Debug, PartialEq)]
pub struct Output<U> {
    /// What it does to the state.
    pub changes: Changes<U>,
    /// Which way it leaves. In a fan-out, the first item that does not go onward decides.
    pub exit: Exit,
}

impl<U> From<U> for Output<U> {
    fn from(update: U) -> Self {
        Self { changes: smallvec![Change::Update(update)], exit: Exit::Onward }
    }
}
