//! The audit trail: who did what, and when.

use askgraph_policies::Caller;
use askgraph_store::{AuditTrail, NewEntry};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Agent;

pub(crate) const QUERY: &str = "query";

#[derive(Serialize, Deserialize)]
struct Body {
    subject: String,
    detail: Value,
}

impl Agent {
    /// Records what `caller` has done, such as `token.create`, and returns once that is on disk.
    /// Administrators read `subject` and `detail`, so neither may hold a secret.
    ///
    /// The deed is done by now, so a failure to record it is logged and not returned.
    pub async fn audit(&self, caller: &Caller, action: &str, subject: &str, detail: Value) {
        let entry = NewEntry {
            at: Timestamp::now(),
            origin: uuid::Uuid::new_v4().to_string(),
            principal: caller.actor().principal(),
            action: action.to_owned(),
            run: None,
            tokens: None,
            body: Body { subject: subject.to_owned(), detail },
        };
        if let Err(error) = self.trail().add(&[entry]).await {
            tracing::error!(action, %error, "An audit entry was lost.");
        }
    }

    fn trail(&self) -> AuditTrail {
        AuditTrail::new(self.database.clone())
    }
}
