//! Keeps the passwords and keys that were typed into the file, when a change takes them out.
//!
//! Versions are stored without them, so a rollback would have nowhere else to find them.

use std::collections::HashSet;

use askgraph_sources::{Secrets, with_passwords_of, without_passwords};

use super::{Configuration, credentials};
use crate::AgentError;

pub const KEPT: &str = "A password or key that was typed into the file leaves it. It is kept as a secret whose name begins with `typed_`, for a rollback to bring back.";

impl Configuration<'_> {
    /// The lines of `before` with something secret that `after` no longer has.
    pub(super) fn dropped_secrets<'t>(&self, before: &'t str, after: &str) -> Vec<&'t str> {
        // There a change goes to the store, and the file stays as it was typed.
        if self.agent.projects.vault.is_shared {
            return Vec::new();
        }
        let staying: HashSet<_> = after.lines().collect();
        let is_lost = |line: &&str| {
            let masked = without_passwords(line);
            masked != *line && with_passwords_of(after, &masked) != *line
        };
        before.lines().filter(|line| !staying.contains(line)).filter(is_lost).collect()
    }

    pub(super) async fn keep_dropped(&self, lines: &[&str]) -> Result<(), AgentError> {
        if lines.is_empty() {
            return Ok(());
        }
        let (kept, mut secrets) = (self.kept_lines().await?, Secrets::new());
        for line in lines.iter().filter(|line| kept.iter().all(|it| it != *line)) {
            credentials::stored(&self.prefix(), line, &mut secrets)?;
        }
        for (name, line) in &secrets {
            self.agent.projects.vault.put(name, line).await?;
        }
        Ok(())
    }

    /// Newest first.
    pub(super) async fn kept_lines(&self) -> Result<Vec<String>, AgentError> {
        self.agent.projects.vault.values_under(&self.prefix()).await
    }

    /// Projects in one home share its secrets.
    fn prefix(&self) -> String {
        format!("typed_{}", &blake3::hash(self.open.learning.key().as_bytes()).to_hex()[..8])
    }
}
