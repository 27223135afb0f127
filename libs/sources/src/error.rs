//! Why a source gave no rows. It is plain data, so that a failure replays like a result.

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct SourceError {
    pub fault: Fault,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Address,
    /// The file is missing, is no database, or may not be read.
    Unreadable,
    /// Another program is writing. Trying again may help.
    Locked,
    Timeout,
    /// The database rejected the statement, most often because the project does not match it.
    Statement,
    /// A number has more digits than can be kept exactly.
    Overflow,
}

const REJECTED: &str = " rejected a query: ";
const ADVICE: &str = ". Run `askgraph check` to hold the project file against the database.";

impl SourceError {
    pub fn new(fault: Fault, message: String) -> Self {
        Self { fault, message }
    }

    /// Without the paths, hosts and logins that only an administrator is told of.
    pub fn for_a_user(self) -> Self {
        let message = match self.fault {
            Fault::Address | Fault::Unreadable => {
                "The data cannot be read just now. An administrator who asks the same is told why."
            }
            Fault::Locked => "Another program has locked the data. Try again shortly.",
            Fault::Timeout | Fault::Statement | Fault::Overflow => return self,
        };
        Self::new(self.fault, message.into())
    }

    pub fn overflow() -> Self {
        let message = "A sum overflows: it has more digits than can be computed exactly, which is 28 at most. Narrow the question, or scale the field down in its `expr`.";
        Self::new(Fault::Overflow, message.into())
    }

    pub fn timeout(source: &str, limit: Duration) -> Self {
        let message = format!(
            "The source `{source}` did not answer within {} s. Narrow the question, or raise `limits.timeout_seconds` in the project file.",
            limit.as_secs_f64()
        );
        Self::new(Fault::Timeout, message)
    }

    pub fn rejected(source: &str, cause: &str) -> Self {
        Self::new(Fault::Statement, format!("The source `{source}`{REJECTED}{cause}{ADVICE}"))
    }

    /// The database's own words for why it rejected a statement.
    pub fn rejection(&self) -> &str {
        let cause = self.message.split_once(REJECTED).and_then(|it| it.1.strip_suffix(ADVICE));
        cause.unwrap_or(&self.message)
    }

    pub fn unreadable(source: Option<&str>, path: &Path, cause: &dyn Display) -> Self {
        let path = path.display();
        let advice = source.map(|name| format!(" Check the source `{name}` in the project file."));
        let message =
            format!("The database {path} cannot be opened: {cause}.{}", advice.unwrap_or_default());
        Self::new(Fault::Unreadable, message)
    }
}
