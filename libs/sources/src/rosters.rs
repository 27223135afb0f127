//! All the values of a large field, held by a process that keeps searching it.
//!
//! A search of the source is a pass over the column. A roster gives the same values with none. It
//! is never written to disk, and goes when the source changes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use askgraph_semantic::project::Dialect;
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::{Keep, Statement};

use crate::Database;

/// A field with more values than this is always searched in the source.
pub const MOST_ON_A_ROSTER: usize = 2_000_000;
/// Reading a roster costs a few searches, so a single question does not start it.
const SEARCHES_BEFORE_READING: usize = 4;
const MOST_BYTES: usize = 256 << 20;

/// By the statement that lists the values, which holds the row rules.
#[derive(Default)]
pub(crate) struct Rosters {
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    bytes: AtomicUsize,
}

#[derive(Default)]
struct Slot {
    searches: AtomicUsize,
    roster: OnceLock<Roster>,
}

/// Sorted by their bytes, with ASCII letters in lower case.
struct Roster(Vec<Box<str>>);

impl Database {
    /// Those of the listing's values that occur in `text`, in any case of their ASCII letters.
    /// `None` where the source must be searched. The listing's limit is over [`MOST_ON_A_ROSTER`].
    pub fn occurring_in(self: &Arc<Self>, listing: Statement, text: &str) -> Option<Vec<Value>> {
        // Servers do not say when they change, and the other engines know the case of more letters.
        if self.engine.dialect() != Dialect::Sqlite || listing.keep() == Keep::Never {
            return None;
        }
        let rosters = &self.memory.rosters;
        let mut slots = rosters.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = slots.entry(listing.sql().to_owned()).or_default().clone();
        drop(slots);
        if slot.searches.fetch_add(1, Ordering::Relaxed) == SEARCHES_BEFORE_READING
            && rosters.bytes.load(Ordering::Relaxed) < MOST_BYTES
        {
            tokio::spawn(self.clone().read_roster(listing, slot.clone()));
        }
        Some(slot.roster.get()?.occurring_in(text))
    }

    /// If it fails, the searches go on, and say why where they fail too.
    async fn read_roster(self: Arc<Self>, listing: Statement, slot: Arc<Slot>) -> Option<()> {
        let rows = self.rows(&listing).await.ok()?;
        let roster = tokio::task::spawn_blocking(|| Roster::of(rows)).await.ok()??;
        let bytes: usize = roster.0.iter().map(|it| size_of::<Box<str>>() + it.len()).sum();
        let before = self.memory.rosters.bytes.fetch_add(bytes, Ordering::Relaxed);
        (before + bytes <= MOST_BYTES).then(|| slot.roster.set(roster).ok())?
    }
}

impl Roster {
    /// `None` unless all are text, since SQLite has its own spelling of a number.
    fn of(rows: Vec<Row>) -> Option<Self> {
        if rows.len() > MOST_ON_A_ROSTER {
            return None;
        }
        let texts = rows.into_iter().flatten().map(|value| match value {
            Value::Text(text) => Some(text.into_boxed_str()),
            _ => None,
        });
        let mut texts: Vec<_> = texts.collect::<Option<_>>()?;
        texts.sort_unstable_by(|one, other| lowered(one).cmp(lowered(other)));
        Some(Self(texts))
    }

    fn occurring_in(&self, text: &str) -> Vec<Value> {
        let mut found = Vec::new();
        for (start, _) in text.char_indices() {
            // Those that begin as the text does from `start` on, for one byte more each time.
            let mut alike = &self.0[..];
            for (depth, byte) in lowered(&text[start..]).enumerate() {
                let next = |value: &str| value.as_bytes().get(depth).map(u8::to_ascii_lowercase);
                alike = &alike[alike.partition_point(|it| next(it) < Some(byte))..];
                alike = &alike[..alike.partition_point(|it| next(it) == Some(byte))];
                if alike.is_empty() {
                    break;
                }
                found.extend(alike.iter().take_while(|it| it.len() == depth + 1));
            }
        }
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|it| Value::Text(it.to_string())).collect()
    }
}

fn lowered(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().map(|byte| byte.to_ascii_lowercase())
}
