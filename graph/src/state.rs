//! The state that a graph works on.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A run's state, with the reducer that is the only way to change it.
///
/// The state is cloned when parallel branches part, never once per step.
pub trait State: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What a node returns, and what its checkpoint holds.
    type Update: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Folds one update into the state.
    ///
    /// Stored states are rebuilt by calling this again, so it must depend on its arguments alone.
    fn apply(&mut self, update: Self::Update);
}
