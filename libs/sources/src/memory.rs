//! Facts and value indexes, which hold until the source changes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use askgraph_semantic::digits::NumberStorage;
use askgraph_semantic::project::FieldId;
use askgraph_semantic::resolver::ValueIndex;
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::{Keep, Statement};
use futures_util::future::try_join_all;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use crate::rosters::Rosters;
use crate::shelf::Shelf;
use crate::{Database, SourceError};

/// A field with more values than this is never listed in full.
pub const MOST_LISTED: usize = 50_000;
/// A field that may not be stored is listed anew by each command, if it has no more than this.
const MOST_LISTED_LIVE: usize = 5_000;
const LARGEST_INDEX_BYTES: usize = 8 << 20;
const MOST_BYTES_IN_MEMORY: usize = 256 << 20;
const ENTRY_BYTES: usize = 8 << 10;

#[derive(Default)]
pub(crate) struct Memory {
    pub shelf: Option<Shelf>,
    pub may_be_stale: bool,
    pub rosters: Rosters,
    /// When this process last had each statement's rows from the source.
    learned: Mutex<HashMap<String, Instant>>,
    indexes: Slots<ValueIndex>,
    facts: Slots<Vec<Row>>,
    /// As JSON.
    declarations: Slots<String>,
}

/// Results by statement. Callers that want the same one at once share one query.
#[derive(Default)]
struct Slots<T> {
    slots: Mutex<HashMap<String, Arc<OnceCell<Arc<T>>>>>,
    bytes: AtomicUsize,
}

impl Database {
    /// The rows of a statement about the data's shape.
    pub async fn fact(&self, statement: &Statement) -> Result<Arc<Vec<Row>>, SourceError> {
        if self.must_be_fresh(statement) {
            return self.learn(statement).await.map(Arc::new);
        }
        let shelf = self.memory.shelf.as_ref().filter(|_| statement.keep() == Keep::OnDisk);
        let learn = async {
            if let Some(rows) = shelf.and_then(|shelf| shelf.read(statement.sql())) {
                return Ok(rows);
            }
            let rows = self.learn(statement).await?;
            self.memory.note(statement);
            shelf.inspect(|shelf| shelf.write(statement.sql(), &rows));
            Ok(rows)
        };
        self.memory.facts.recall(statement, learn, |_| 0).await
    }

    /// As [`Self::fact`], but what would refuse a question or cast doubt on its answer is not
    /// taken from memory unless the source is known to be unchanged.
    pub async fn fact_unless(
        &self,
        statement: &Statement,
        counts_against: impl Fn(&[Row]) -> bool,
    ) -> Result<Arc<Vec<Row>>, SourceError> {
        let start = Instant::now();
        match self.fact(statement).await? {
            rows if self.must_be_fresh(statement) => Ok(rows),
            rows if counts_against(&rows) && self.forget(statement, start) => {
                self.fact(statement).await
            }
            rows => Ok(rows),
        }
    }

    fn must_be_fresh(&self, statement: &Statement) -> bool {
        self.memory.may_be_stale && statement.vouches()
    }

    /// Whether the data may have changed since something was learned about it.
    pub fn may_be_stale(&self) -> bool {
        self.memory.may_be_stale
    }

    /// Drops what is kept of the statement, if it is from before `start` and may be stale.
    pub fn forget(&self, statement: &Statement, start: Instant) -> bool {
        let (memory, sql) = (&self.memory, statement.sql());
        let is_new = memory.learned.lock().get(sql).is_some_and(|at| *at >= start);
        let forgets = memory.may_be_stale && !is_new;
        if forgets {
            memory.facts.slots.lock().remove(sql);
            memory.indexes.slots.lock().remove(sql);
            memory.shelf.iter().for_each(|shelf| shelf.remove(sql));
        }
        forgets
    }

    /// A rejected statement may have been written for columns that have changed since.
    pub(crate) fn forget_declarations(&self) {
        for (key, _) in self.memory.declarations.slots.lock().drain() {
            self.memory.shelf.iter().for_each(|shelf| shelf.remove(&key));
        }
    }

    /// What the source says of its own schema.
    pub(crate) async fn declared<T: Serialize + DeserializeOwned>(
        &self,
        ask: impl Future<Output = Result<T, SourceError>>,
        key: &str,
    ) -> Result<T, SourceError> {
        let shelf = self.memory.shelf.as_ref();
        let learn = async {
            if let Some(kept) = shelf.and_then(|shelf| shelf.read::<T>(key)) {
                return Ok(kept);
            }
            ask.await.inspect(|told| shelf.iter().for_each(|shelf| shelf.write(key, told)))
        };
        let as_json = async { Ok(serde_json::to_string(&learn.await?).unwrap_or_default()) };
        let json = self.memory.declarations.by_key(key, as_json, String::len).await?;
        Ok(serde_json::from_str(&json).expect("it was written from this type"))
    }

    /// What each of a plan's probes finds.
    pub async fn number_storage(
        &self,
        probes: &[(FieldId, Statement)],
    ) -> Result<Vec<NumberStorage>, SourceError> {
        let found = try_join_all(probes.iter().map(|(_, probe)| self.fact(probe))).await?;
        Ok(found.iter().map(|rows| NumberStorage::of(rows)).collect())
    }

    /// The values that `listing` gives, or only their outline where the field must be searched.
    /// `filled` makes the statement that counts the field's rows, up to a limit.
    pub async fn index<Filled: Future<Output = Result<Statement, SourceError>>>(
        &self,
        listing: &Statement,
        filled: impl FnOnce(usize) -> Filled,
    ) -> Result<Arc<ValueIndex>, SourceError> {
        let shelf = self.memory.shelf.as_ref().filter(|_| listing.keep() != Keep::Never);
        let learn = async {
            match shelf.and_then(|shelf| shelf.read::<ValueIndex>(listing.sql())) {
                Some(kept) if kept.is_whole() || kept.among() > MOST_LISTED_LIVE => {
                    return Ok(kept);
                }
                Some(_) => {
                    self.memory.note(listing);
                    return Ok(ValueIndex::whole(self.values(listing).await?));
                }
                None => {}
            }
            let values = self.values(listing).await?;
            self.memory.note(listing);
            let (among, outline) = (values.len(), ValueIndex::outline(&values));
            // Where four rows in five have a value of their own, the values identify the rows.
            let shared_from = among + among / 4 + 1;
            let may_be_stored = listing.keep() == Keep::OnDisk
                && among <= MOST_LISTED
                && self.values(&filled(shared_from).await?).await?
                    == [Value::Integer(shared_from as i64)];
            let whole =
                (may_be_stored || among <= MOST_LISTED_LIVE).then(|| ValueIndex::whole(values));
            let whole = whole.filter(|whole| whole.bytes() <= LARGEST_INDEX_BYTES);
            let stored = whole.as_ref().filter(|_| may_be_stored).unwrap_or(&outline);
            shelf.inspect(|shelf| shelf.write(listing.sql(), stored));
            Ok(whole.unwrap_or(outline))
        };
        self.memory.indexes.recall(listing, learn, ValueIndex::bytes).await
    }

    /// The one column of the statement, as it is now.
    pub async fn values(&self, statement: &Statement) -> Result<Vec<Value>, SourceError> {
        Ok(self.rows(statement).await?.into_iter().flatten().collect())
    }
}

impl Memory {
    fn note(&self, statement: &Statement) {
        if self.may_be_stale {
            self.learned.lock().insert(statement.sql().to_owned(), Instant::now());
        }
    }
}

impl<T> Slots<T> {
    async fn recall(
        &self,
        statement: &Statement,
        learn: impl Future<Output = Result<T, SourceError>>,
        bytes: impl FnOnce(&T) -> usize,
    ) -> Result<Arc<T>, SourceError> {
        match statement.keep() {
            Keep::Never => learn.await.map(Arc::new),
            _ => self.by_key(statement.sql(), learn, bytes).await,
        }
    }

    async fn by_key(
        &self,
        key: &str,
        learn: impl Future<Output = Result<T, SourceError>>,
        bytes: impl FnOnce(&T) -> usize,
    ) -> Result<Arc<T>, SourceError> {
        let slot = {
            let mut slots = self.slots.lock();
            if self.bytes.load(Ordering::Relaxed) > MOST_BYTES_IN_MEMORY {
                slots.clear();
                self.bytes.store(0, Ordering::Relaxed);
            }
            match slots.get(key) {
                Some(slot) => slot.clone(),
                None => slots.entry(key.to_owned()).or_default().clone(),
            }
        };
        let fill = || async {
            let learned = learn.await?;
            self.bytes.fetch_add(ENTRY_BYTES + bytes(&learned), Ordering::Relaxed);
            Ok(Arc::new(learned))
        };
        slot.get_or_try_init(fill).await.cloned()
    }
}
