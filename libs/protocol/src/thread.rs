//! What is kept of a thread besides its runs.

use askgraph_runtime::{Namespace, RunFilter, RunRecord, Store};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::host::Host;
use crate::ticket::Ticket;

const LONGEST_ID: usize = 200;
const LARGEST_METADATA: usize = 32 << 10;

/// A conversation. Its id need only be unique among one principal's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Thread {
    /// The `thread` that its runs are filed under.
    pub id: String,
    /// Whatever clients keep with it.
    pub metadata: Map<String, Value>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

impl Thread {
    pub(crate) fn new(id: Option<String>) -> Result<Self> {
        let id = id.unwrap_or_else(|| Uuid::now_v7().to_string());
        if !is_id(&id) {
            return Err(Error::invalid(format!(
                "A thread's id has 1 to {LONGEST_ID} characters, and no control characters."
            )));
        }
        let now = Timestamp::now();
        Ok(Self { id, metadata: Map::new(), created_at: now, updated_at: now })
    }

    pub(crate) fn annotate(&mut self, metadata: Map<String, Value>) -> Result<()> {
        self.metadata.extend(metadata);
        self.updated_at = Timestamp::now();
        check_metadata(&self.metadata)
    }
}

pub(crate) fn is_id(id: &str) -> bool {
    (1..=LONGEST_ID).contains(&id.chars().count()) && !id.contains(char::is_control)
}

pub(crate) fn check_metadata(metadata: &Map<String, Value>) -> Result<()> {
    match serde_json::to_vec(metadata)?.len() {
        ..=LARGEST_METADATA => Ok(()),
        _ => Err(Error::invalid(format!("Metadata may have {} KiB.", LARGEST_METADATA >> 10))),
    }
}

/// One principal's threads, as the store keeps them.
#[derive(Clone, Debug)]
pub struct Threads {
    store: Store,
    principal: String,
}

impl Threads {
    /// Those of a host's caller.
    pub fn of<H: Host + ?Sized>(host: &H, caller: &H::Caller) -> Self {
        Self::new(host.store(), host.principal(caller))
    }

    /// Those of a principal.
    pub fn new(store: &Store, principal: String) -> Self {
        Self { store: store.clone(), principal }
    }

    /// All of them.
    pub async fn list(&self) -> Result<Vec<Thread>> {
        Ok(self.records().list("").await?.into_iter().map(|(_, thread)| thread).collect())
    }

    /// One of them.
    pub async fn get(&self, id: &str) -> Result<Option<Thread>> {
        Ok(self.records().get(id).await?)
    }

    /// Makes or replaces one.
    pub async fn save(&self, thread: &Thread) -> Result<()> {
        Ok(self.records().put(&thread.id, thread, None).await?)
    }

    /// Removes what the protocol keeps of a thread, and leaves its runs.
    pub async fn forget(&self, id: &str) -> Result<()> {
        for ticket in self.tickets(id).await? {
            self.drop_ticket(id, ticket.id).await?;
        }
        Ok(self.records().delete(id).await?)
    }

    /// Newest first.
    pub(crate) async fn runs(&self, id: &str, limit: u32) -> Result<Vec<RunRecord>> {
        let (thread, principal) = (Some(id.to_owned()), Some(self.principal.clone()));
        Ok(self.store.runs(&RunFilter { thread, principal, limit, ..RunFilter::default() }).await?)
    }

    /// Oldest first.
    pub(crate) async fn tickets(&self, id: &str) -> Result<Vec<Ticket>> {
        Ok(self.ticket_book(id).list("").await?.into_iter().map(|(_, ticket)| ticket).collect())
    }

    pub(crate) async fn ticket(&self, id: &str, ticket: Uuid) -> Result<Option<Ticket>> {
        Ok(self.ticket_book(id).get(&ticket.to_string()).await?)
    }

    pub(crate) async fn save_ticket(&self, id: &str, ticket: &Ticket) -> Result<()> {
        Ok(self.ticket_book(id).put(&ticket.id.to_string(), ticket, None).await?)
    }

    pub(crate) async fn drop_ticket(&self, id: &str, ticket: Uuid) -> Result<()> {
        Ok(self.ticket_book(id).delete(&ticket.to_string()).await?)
    }

    fn records(&self) -> Namespace {
        self.store.memory(&format!("protocol/threads/{:?}", self.principal))
    }

    // Quoted, so that no two pairs of names run together into one.
    fn ticket_book(&self, id: &str) -> Namespace {
        self.store.memory(&format!("protocol/runs/{:?}/{id:?}", self.principal))
    }
}
