//! The audit trail, which is the home's and not one project's. Entries are added and never changed.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::AssertSqlSafe;

use crate::{Database, Stored, query_as, time};

/// Keeps each statement short, so that other writers get their turns.
const ROWS_PER_STATEMENT: usize = 500;
const TIME_DIGITS: usize = 14;

#[derive(Clone)]
pub struct AuditTrail(Arc<Database>);

pub struct NewEntry<T> {
    pub at: Timestamp,
    /// An entry with the same time and origin is taken to be this one, and is not added again.
    pub origin: String,
    pub principal: String,
    pub action: String,
    pub run: Option<String>,
    /// What it counts against its principal's allowance.
    pub tokens: Option<i64>,
    pub body: T,
}

pub struct Entry<T> {
    pub id: String,
    pub at: Timestamp,
    pub principal: String,
    pub action: String,
    pub run: Option<String>,
    pub body: T,
}

#[derive(Clone, Copy, Default)]
pub struct EntryFilter<'a> {
    pub principal: Option<&'a str>,
    /// With a dot at its end, every action that begins so.
    pub action: Option<&'a str>,
    pub run: Option<&'a str>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// An entry's id.
    pub before: Option<&'a str>,
}

impl AuditTrail {
    pub fn new(database: Arc<Database>) -> Self {
        Self(database)
    }

    pub async fn add<T: Serialize>(&self, entries: &[NewEntry<T>]) -> Stored<()> {
        for entries in entries.chunks(ROWS_PER_STATEMENT) {
            let rows = places(entries.len(), 6);
            let sql = format!("INSERT INTO audit VALUES {rows} ON CONFLICT (id) DO NOTHING");
            let mut insert = query_as::<_, ()>(AssertSqlSafe(sql));
            for NewEntry { at, origin, principal, action, run, tokens, body } in entries {
                let id = first_id_at(*at) + &self.0.sealer.id(origin)[..16];
                let body = self.0.sealer.close(&place(&id, principal, action), body)?;
                insert = insert.bind(id).bind(principal).bind(action);
                insert = insert.bind(run).bind(*tokens).bind(body);
            }
            self.0.write(insert).await?;
        }
        Ok(())
    }

    /// Newest first.
    pub async fn entries<T: DeserializeOwned>(
        &self,
        filter: EntryFilter<'_>,
        limit: u32,
    ) -> Stored<Vec<Entry<T>>> {
        let family = filter.action.and_then(|action| action.strip_suffix('.'));
        // This lets SQLite use the index. PostgreSQL may sort text by the rules of a language.
        let (by_family, by_bytes) = match self.0.is_shared() {
            true => (family, None),
            false => (None, family),
        };
        let conditions = [
            ("principal = ?", filter.principal.map(str::to_owned)),
            ("action = ?", filter.action.filter(|_| family.is_none()).map(str::to_owned)),
            ("SUBSTR(action, 1, LENGTH(?)) = ?", by_family.map(|family| format!("{family}."))),
            ("action >= ?", by_bytes.map(|family| format!("{family}."))),
            ("action < ?", by_bytes.map(|family| format!("{family}/"))),
            ("run = ?", filter.run.map(str::to_owned)),
            ("id >= ?", filter.since.map(first_id_at)),
            ("id < ?", filter.until.map(first_id_at)),
            ("id < ?", filter.before.map(str::to_owned)),
        ];
        let given = conditions.into_iter().filter_map(|(test, value)| Some((test, value?)));
        let (tests, values): (Vec<_>, Vec<_>) = given.unzip();
        let tests = (tests.iter().zip(1..))
            .map(|(test, place)| format!(" AND {}", test.replace('?', &format!("${place}"))));
        let sql = format!(
            "SELECT id, principal, action, run, body FROM audit WHERE 1 = 1{} ORDER BY id DESC LIMIT {limit}",
            tests.collect::<String>()
        );
        let query =
            values.into_iter().fold(query_as(AssertSqlSafe(sql)), |it, value| it.bind(value));
        let open = |(id, principal, action, run, body): (String, String, String, _, Vec<u8>)| {
            let body = self.0.sealer.open(&place(&id, &principal, &action), body)?;
            let at = id.get(..TIME_DIGITS).and_then(|digits| i64::from_str_radix(digits, 16).ok());
            Ok(Entry { at: time(at.unwrap_or_default()), id, principal, action, run, body })
        };
        self.0.read(query).await?.into_iter().map(open).collect()
    }

    pub async fn tokens_since(&self, principal: &str, since: Timestamp) -> Stored<u64> {
        let query = query_as::<_, (i64,)>(
            "SELECT CAST(COALESCE(SUM(tokens), 0) AS BIGINT) FROM audit
             WHERE principal = $1 AND id >= $2 AND tokens IS NOT NULL",
        );
        let sums = self.0.read(query.bind(principal).bind(first_id_at(since))).await?;
        Ok(sums.first().map_or(0, |(sum,)| sum.unsigned_abs()))
    }

    /// Gives how many entries were removed.
    pub async fn remove_before(&self, moment: Timestamp) -> Stored<usize> {
        let mut removed = 0;
        loop {
            let delete = query_as::<_, (String,)>(
                "DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE id < $1 LIMIT 2000)
                 RETURNING id",
            );
            match self.0.read(delete.bind(first_id_at(moment))).await?.len() {
                0 => return Ok(removed),
                count => removed += count,
            }
        }
    }

    /// Notes that the trail has each run's log up to its time. With none, more of it may come.
    pub async fn mark_runs(&self, runs: &[(String, Option<Timestamp>)]) -> Stored<()> {
        for runs in runs.chunks(ROWS_PER_STATEMENT) {
            let sql = format!(
                "INSERT INTO audited_runs VALUES {}
                 ON CONFLICT (run) DO UPDATE SET updated_at = excluded.updated_at",
                places(runs.len(), 2)
            );
            let upsert =
                runs.iter().fold(query_as::<_, ()>(AssertSqlSafe(sql)), |it, (run, at)| {
                    it.bind(run).bind(at.map_or(0, Timestamp::as_microsecond))
                });
            self.0.write(upsert).await?;
        }
        Ok(())
    }

    /// The marks of these runs, in microseconds.
    pub async fn marks(&self, runs: &[String]) -> Stored<HashMap<String, i64>> {
        let mut marks = HashMap::new();
        for runs in runs.chunks(ROWS_PER_STATEMENT) {
            let list = places(1, runs.len());
            let sql = format!("SELECT run, updated_at FROM audited_runs WHERE run IN {list}");
            let query = query_as::<_, (String, i64)>(AssertSqlSafe(sql));
            marks.extend(self.0.read(runs.iter().fold(query, |it, run| it.bind(run))).await?);
        }
        Ok(marks)
    }

    /// The runs that were marked with no time.
    pub async fn open_runs(&self) -> Stored<Vec<String>> {
        let query = query_as::<_, (String,)>("SELECT run FROM audited_runs WHERE updated_at = 0");
        Ok(self.0.read(query).await?.into_iter().map(|(run,)| run).collect())
    }

    pub async fn unmark_runs(&self, runs: &[String]) -> Stored<()> {
        for runs in runs.chunks(ROWS_PER_STATEMENT) {
            let sql = format!("DELETE FROM audited_runs WHERE run IN {}", places(1, runs.len()));
            let delete = query_as::<_, ()>(AssertSqlSafe(sql));
            self.0.read(runs.iter().fold(delete, |it, run| it.bind(run))).await?;
        }
        Ok(())
    }
}

fn first_id_at(moment: Timestamp) -> String {
    format!("{:0TIME_DIGITS$x}", moment.as_microsecond().clamp(0, (1 << (4 * TIME_DIGITS)) - 1))
}

/// A body opens only under its own time, principal and action.
fn place(id: &str, principal: &str, action: &str) -> String {
    ["audit", id, action, principal].join("/")
}

/// Such as `($1, $2), ($3, $4)`.
fn places(rows: usize, columns: usize) -> String {
    let row = |row: usize| {
        let places: Vec<_> = (1..=columns).map(|it| format!("${}", row * columns + it)).collect();
        format!("({})", places.join(", "))
    };
    (0..rows).map(row).collect::<Vec<_>>().join(", ")
}
