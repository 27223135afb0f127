//! Lets a caller answer some of a run's effects in the world's place.

use std::sync::Arc;

use askgraph_graph::{Fault, State};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::effects::Outside;
use crate::json;
use crate::launch::Launch;

/// Given an effect's kind and request, its result or why it fails. `None` leaves it to the world.
pub type StandIn = Arc<dyn Fn(&str, &Value) -> Option<Result<Value, String>> + Send + Sync>;

impl<S: State, E, W> Launch<S, E, W> {
    /// Offers each effect to `stand_in` first. What it answers is journaled like any result.
    ///
    /// Unlike a replay this is a new run, which may take other steps than any recorded one did.
    pub fn stand_in(mut self, stand_in: StandIn) -> Self {
        if let Outside::World(world) | Outside::Behind(_, world) = self.outside {
            self.outside = Outside::Behind(stand_in, world);
        }
        self
    }
}

pub(crate) fn answer<T: DeserializeOwned>(
    stand_in: &StandIn,
    kind: &str,
    request: &(impl Serialize + ?Sized),
) -> Result<Option<T>, Fault> {
    let read = |result: Result<Value, String>| {
        serde_json::from_value(result?)
            .map_err(|error| format!("the given result of `{kind}` does not fit: {error}"))
    };
    let result = stand_in(kind, &json::to_value("an effect's request", request)?);
    result.map(read).transpose().map_err(|message| Fault::new(Fault::PERMANENT, message))
}
