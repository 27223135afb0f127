//! Decides when a copy of the whole state is worth saving.

use serde::Serialize;

use crate::json::Json;

/// Reading an entry costs about as much as reading this many more bytes.
const ENTRY_COST: usize = 256;
/// Below this cost the log is quick to read anyway.
const MIN_LOG_COST: usize = 64 * 1024;
/// A snapshot must be this many times cheaper to read than the entries that it stands for. A state
/// that only grows is therefore never copied, and the file stays linear in the number of steps.
const MIN_SAVING: usize = 4;

#[derive(Default)]
pub(crate) struct SnapshotPolicy {
    /// The cost of reading the steps since the last snapshot.
    log_cost: usize,
    /// The state is measured again only at this cost, which keeps the measuring linear too.
    next_try: usize,
}

impl SnapshotPolicy {
    pub fn count_step(&mut self, update_bytes: usize) {
        self.log_cost += ENTRY_COST + update_bytes;
    }

    pub fn is_due(&self) -> bool {
        self.log_cost >= self.next_try.max(MIN_LOG_COST)
    }

    /// The state as JSON, if saving it now pays.
    pub fn take(&mut self, state: &impl Serialize) -> Option<Json> {
        // A state that cannot be encoded can still be rebuilt from its updates.
        let json = Json::encode("the state", state).ok();
        let json = json.filter(|json| json.bytes().len() * MIN_SAVING <= self.log_cost);
        match &json {
            Some(json) => *self = Self { log_cost: 0, next_try: json.bytes().len() * MIN_SAVING },
            None => self.next_try = self.log_cost * 2,
        }
        json
    }
}
