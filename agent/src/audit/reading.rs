//! Reads the trail, and removes its old entries.

use std::time::{Duration, Instant};

use askgraph_policies::Caller;
use askgraph_store::{Entry, EntryFilter};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Body;
use super::settling::Pace;
use crate::runs::owner_only;
use crate::{Age, Agent, AgentError};

const USUAL_PAGE: u32 = 50;
const LARGEST_PAGE: u32 = 1_000;
/// Text is sealed, so a search for it opens entries. One page opens this many at most.
const MOST_SEARCHED: u32 = 20_000;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuditFilter {
    /// An entry's `user` or `principal`.
    pub user: Option<String>,
    /// With a dot at its end, every action that begins so.
    pub action: Option<String>,
    pub run_id: Option<String>,
    /// A part of the subject or the detail, in any letter case.
    pub text: Option<String>,
    /// A time such as `2025-06-18T00:00:00Z`. It is included.
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    /// It is not included.
    #[schemars(with = "Option<String>")]
    pub until: Option<Timestamp>,
    /// The `next_before` of the page before.
    pub before: Option<String>,
    /// 50 by default, and at most 1,000.
    pub limit: Option<u32>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AuditEntry {
    pub id: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// Who acted, by the name that they then had.
    pub user: String,
    pub principal: String,
    /// The principal whose rights an administrator had taken on.
    pub viewing_as: Option<String>,
    pub action: String,
    pub subject: String,
    /// The run may have been removed since.
    pub run_id: Option<String>,
    pub detail: Value,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AuditPage {
    /// Newest first.
    pub entries: Vec<AuditEntry>,
    /// Where there may be more, the `before` that gives them. A search may give it with no entries.
    pub next_before: Option<String>,
    /// False while some runs' entries are still being copied. Ask again for those.
    pub complete: bool,
}

impl Agent {
    /// It first brings the trail up to date, for no longer than `patience`.
    pub async fn audit_entries(
        &self,
        reader: &Caller,
        filter: &AuditFilter,
        patience: Option<Duration>,
    ) -> Result<AuditPage, AgentError> {
        owner_only(reader, "read the audit trail")?;
        let pace = patience.map_or(Pace::Full, |it| Pace::Until(Instant::now() + it));
        // A walk through the pages has settled before its first.
        let complete = filter.before.is_some() || self.settle_all(pace).await?;
        let principal = match &filter.user {
            Some(user) => self.principal_in_trail(user).await?,
            None => None,
        };
        let name = filter.user.as_ref().filter(|_| principal.is_none());
        let limit = filter.limit.unwrap_or(USUAL_PAGE).clamp(1, LARGEST_PAGE);
        let text = filter.text.as_ref().filter(|it| !it.is_empty()).map(|it| it.to_lowercase());
        let is_a_search = text.is_some() || name.is_some();
        let (batch, mut searched) = (if is_a_search { LARGEST_PAGE } else { limit }, 0);
        let mut page =
            AuditPage { entries: Vec::new(), next_before: filter.before.clone(), complete };
        while searched < MOST_SEARCHED {
            let wanted = EntryFilter {
                principal: principal.as_deref(),
                action: filter.action.as_deref(),
                run: filter.run_id.as_deref(),
                since: filter.since,
                until: filter.until,
                before: page.next_before.as_deref(),
            };
            let found = self.trail().entries::<Body>(wanted, batch).await?;
            let is_last = found.len() < batch as usize;
            for entry in found.into_iter().map(AuditEntry::from) {
                page.next_before = Some(entry.id.clone());
                let is_wanted = name.is_none_or(|it| *it == entry.user)
                    && text.as_ref().is_none_or(|it| entry.holds(it));
                page.entries.extend(is_wanted.then_some(entry));
                if page.entries.len() == limit as usize {
                    return Ok(page);
                }
            }
            if is_last {
                return Ok(AuditPage { next_before: None, ..page });
            }
            searched += batch;
        }
        Ok(page)
    }

    /// `None` where it may be the name of someone from the issuer, which only the entries hold.
    async fn principal_in_trail(&self, user: &str) -> Result<Option<String>, AgentError> {
        if user == "owner" || user.contains(':') {
            return Ok(Some(user.to_owned()));
        }
        let principal = Caller::User(user.to_owned()).principal();
        let theirs = EntryFilter { principal: Some(&principal), ..EntryFilter::default() };
        let has_any = !self.trail().entries::<Body>(theirs, 1).await?.is_empty();
        Ok(has_any.then_some(principal))
    }

    /// The only way in which entries go, and it leaves one of its own. Gives how many went.
    pub async fn prune_audit(&self, caller: &Caller, older_than: Age) -> Result<usize, AgentError> {
        owner_only(caller, "prune the audit trail")?;
        let before = Timestamp::now().checked_sub(older_than.duration()).unwrap_or(Timestamp::MIN);
        self.settle_all(Pace::Yielding).await?;
        let removed = self.trail().remove_before(before).await?;
        if removed > 0 {
            self.audit(caller, "audit.prune", &before.to_string(), json!({"removed": removed}))
                .await;
        }
        Ok(removed)
    }
}

impl AuditEntry {
    fn holds(&self, text: &str) -> bool {
        let details = self.detail.as_object().into_iter().flat_map(|it| it.values());
        let details = details.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
        details.chain([self.subject.clone()]).any(|it| it.to_lowercase().contains(text))
    }
}

impl From<Entry<Body>> for AuditEntry {
    fn from(Entry { id, at, principal, action, run, body }: Entry<Body>) -> Self {
        let Body { name, viewing_as, subject, detail } = body;
        Self { id, at, user: name, principal, viewing_as, action, subject, run_id: run, detail }
    }
}
