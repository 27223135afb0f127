//! A host, as one caller reaches it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::OwnedMutexGuard;

use crate::conversation::{Conversation, Outlines};
use crate::error::{Error, Result};
use crate::host::{Assistant, Host};
use crate::memo::Memo;
use crate::thread::{Thread, Threads, is_id};
use crate::ticket::derived_id;

/// In steps, each of which takes some 100 bytes.
const MOST_OUTLINED: usize = 200_000;

type Door = tokio::sync::Mutex<()>;

pub(crate) struct Service<H> {
    pub host: H,
    outlines: Outlines,
    /// By principal and thread, while someone decides what runs there next.
    doors: Mutex<HashMap<(String, String), Weak<Door>>>,
}

pub(crate) struct Visit<H: Host> {
    pub service: Arc<Service<H>>,
    pub caller: H::Caller,
}

impl<H> Service<H> {
    pub fn new(host: H) -> Arc<Self> {
        Arc::new(Self { host, outlines: Memo::new(MOST_OUTLINED), doors: Mutex::default() })
    }
}

impl<H: Host> Clone for Visit<H> {
    fn clone(&self) -> Self {
        Self { service: self.service.clone(), caller: self.caller.clone() }
    }
}

impl Assistant {
    /// The two keys of a thread's metadata by which chat UIs find an assistant's threads.
    pub fn metadata(&self) -> Map<String, Value> {
        let keys = [("graph_id", self.name.clone()), ("assistant_id", self.id().to_string())];
        keys.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()
    }

    pub(crate) fn id(&self) -> uuid::Uuid {
        derived_id("assistant", &self.name)
    }
}

impl<H: Host> Visit<H> {
    pub fn host(&self) -> &H {
        &self.service.host
    }

    pub fn threads(&self) -> Threads {
        Threads::of(self.host(), &self.caller)
    }

    /// By its id or its name.
    pub async fn assistant(&self, id: &str) -> Result<Assistant> {
        let all = self.host().assistants(&self.caller).await?;
        let found = all.iter().find(|it| it.name == id || id.parse() == Ok(it.id()));
        found.cloned().ok_or_else(|| {
            let names: Vec<_> = all.iter().map(|it| it.name.as_str()).collect();
            let Error { status, detail, .. } = Error::not_found("assistant", id);
            Error::new(status, format!("{detail} You can use: {}.", names.join(", ")))
        })
    }

    /// A thread exists once it has been saved, or has a run.
    pub async fn find_thread(&self, id: &str) -> Result<Option<Thread>> {
        if !is_id(id) {
            return Ok(None);
        } else if let Some(thread) = self.host().thread(&self.caller, id).await? {
            return Ok(Some(thread));
        }
        let Some(run) = self.threads().runs(id, 1).await?.pop() else { return Ok(None) };
        let (created_at, updated_at) = (run.started_at, run.updated_at);
        Ok(Some(Thread { created_at, updated_at, ..Thread::new(Some(id.to_owned()))? }))
    }

    pub async fn thread(&self, id: &str) -> Result<Thread> {
        self.find_thread(id).await?.ok_or_else(|| Error::not_found("thread", id))
    }

    /// That of a thread which is known to exist.
    pub async fn read(&self, id: &str) -> Result<Conversation> {
        Conversation::read(self.host(), &self.service.outlines, &self.threads(), id).await
    }

    pub async fn conversation(&self, id: &str) -> Result<Conversation> {
        self.thread(id).await?;
        self.read(id).await
    }

    /// Keeps the caller's other requests from changing the thread, in the order of their coming.
    pub async fn enter(&self, thread: &str) -> OwnedMutexGuard<()> {
        let door = {
            let mut doors = self.service.doors.lock();
            doors.retain(|_, door| door.strong_count() > 0);
            let key = (self.host().principal(&self.caller), thread.to_owned());
            let slot = doors.entry(key).or_default();
            let door = slot.upgrade().unwrap_or_default();
            *slot = Arc::downgrade(&door);
            door
        };
        door.lock_owned().await
    }
}
