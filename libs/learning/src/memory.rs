//! Each user's long-term notes. Every change is a new version.

use std::sync::Arc;

use askgraph_policies::{Caller, Scope};
use askgraph_semantic::language::Language;
use askgraph_semantic::phrase_key::loose_key;
use askgraph_store::Version;
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use crate::{Learning, LearningError, Learnt};

/// In characters.
pub const LONGEST_NOTE: usize = 500;
const MOST_NOTES: usize = 200;
const MOST_VERSIONS: i64 = 200;

/// Version 0 is the empty memory that a user begins with.
pub type Memory = Version<Notes>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notes {
    /// What made this version.
    pub change: String,
    pub notes: Vec<Note>,
    /// The notes that named something beyond their user's rights from the start. They stay in
    /// sight, since one that vanished would tell its writer that the thing exists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    guesses: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The version that added it.
    pub id: i64,
    pub text: String,
}

#[derive(Clone, Debug)]
pub enum MemoryChange {
    Add(String),
    Forget(i64),
    /// Makes a new version with the notes of this one, or else of the one before the latest.
    Rollback(Option<i64>),
    /// Forgets every note, and the earlier versions too.
    Erase,
}

/// Takes the changes to one caller's memory in place of the records.
pub type ScratchMemory = Arc<Mutex<Option<Memory>>>;

impl Learning {
    /// The same learning, except that changes to memory go no further than `scratch`.
    pub fn with_scratch(&self, scratch: ScratchMemory) -> Self {
        Self { scratch: Some(scratch), ..self.clone() }
    }

    fn scratch(&self) -> Option<MutexGuard<'_, Option<Memory>>> {
        Some(self.scratch.as_ref()?.lock())
    }

    /// Without the notes about what the user may no longer know. They return with the right.
    pub async fn memory(&self, user: &Caller) -> Learnt<Memory> {
        Ok(self.in_sight(user, self.latest(user).await?))
    }

    fn in_sight(&self, user: &Caller, mut memory: Memory) -> Memory {
        let (guesses, notes) = (std::mem::take(&mut memory.body.guesses), &mut memory.body.notes);
        if !notes.is_empty() {
            let may_know = self.may_know(user);
            notes.retain(|note| guesses.contains(&note.id) || may_know(&note.text));
        }
        memory
    }

    fn may_know(&self, user: &Caller) -> impl Fn(&str) -> bool {
        let scope = Scope::of(user, &self.project, Language::default());
        move |text| scope.as_ref().is_ok_and(|scope| self.library.may_read(text, scope))
    }

    async fn latest(&self, user: &Caller) -> Learnt<Memory> {
        if let Some(memory) = self.scratch().and_then(|it| it.clone()) {
            return Ok(memory);
        }
        Ok(self.records.memory(&user.principal(), i64::MAX, 1).await?.pop().unwrap_or_default())
    }

    /// Newest first.
    pub async fn memory_history(&self, user: &Caller) -> Learnt<Vec<Memory>> {
        let versions = self.records.memory(&user.principal(), i64::MAX, MOST_VERSIONS).await?;
        Ok(versions.into_iter().map(|it| self.in_sight(user, it)).collect())
    }

    /// The memory afterwards. Adding a note that is there already changes nothing.
    pub async fn change_memory(
        &self,
        user: &Caller,
        change: &MemoryChange,
        now: Timestamp,
    ) -> Learnt<Memory> {
        Ok(self.in_sight(user, self.save_change(user, change, now).await?))
    }

    async fn save_change(
        &self,
        user: &Caller,
        change: &MemoryChange,
        now: Timestamp,
    ) -> Learnt<Memory> {
        let principal = user.principal();
        // Of two processes that change it at once, the slower starts again from the other's version.
        loop {
            let latest = self.latest(user).await?;
            let Some(body) = self.changed(user, &latest, change).await? else { return Ok(latest) };
            let version = latest.version + 1;
            if let Some(mut scratch) = self.scratch() {
                return Ok(scratch.insert(Memory { version, saved_at: Some(now), body }).clone());
            }
            if self.records.add_memory(&principal, version, &body, now).await? {
                let kept = if matches!(change, MemoryChange::Erase) { 1 } else { MOST_VERSIONS };
                self.records.drop_memory_before(&principal, version + 1 - kept).await?;
                return Ok(Memory { version, saved_at: Some(now), body });
            }
        }
    }

    async fn changed(
        &self,
        user: &Caller,
        latest: &Memory,
        change: &MemoryChange,
    ) -> Learnt<Option<Notes>> {
        let Notes { mut notes, mut guesses, .. } = latest.body.clone();
        let change = match change {
            MemoryChange::Add(text) => {
                let (id, text) = (latest.version + 1, text.trim().to_owned());
                let found = text.chars().count();
                if !(1..=LONGEST_NOTE).contains(&found) {
                    return Err(LearningError::NoteLength { found, most: LONGEST_NOTE });
                }
                // A word has one meaning, so a new one replaces the old.
                let words = |text: &str| self.synonym_in(text).map(|it| loose_key(&it.words));
                if notes.iter().any(|note| note.text == text) {
                    return Ok(None);
                } else if let Some(own) = words(&text) {
                    notes.retain(|note| words(&note.text).as_ref() != Some(&own));
                }
                if notes.len() >= MOST_NOTES {
                    return Err(LearningError::MemoryFull(MOST_NOTES));
                }
                guesses.extend((!self.may_know(user)(&text)).then_some(id));
                notes.push(Note { id, text });
                format!("added note {id}")
            }
            MemoryChange::Forget(id) => {
                let at = notes.iter().position(|note| note.id == *id);
                notes.remove(at.ok_or(LearningError::NotFound("note", *id))?);
                format!("forgot note {id}")
            }
            MemoryChange::Rollback(version) => {
                let version = version.unwrap_or((latest.version - 1).max(0));
                let old = self.records.memory::<Notes>(&user.principal(), version, 1).await?.pop();
                let old = Some(old.unwrap_or_default()).filter(|it| it.version == version);
                Notes { notes, guesses, .. } =
                    old.ok_or(LearningError::NotFound("version", version))?.body;
                format!("rolled back to version {version}")
            }
            MemoryChange::Erase => {
                notes.clear();
                "erased everything".to_owned()
            }
        };
        guesses.retain(|id| notes.iter().any(|note| note.id == *id));
        Ok(Some(Notes { change, notes, guesses }))
    }
}
