//! Each user's rules, with their confidence as it was last weighed.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Records, Stored, query_as, time};

const TABLE: &str = "rules";

pub struct NewRule<'a, T> {
    pub principal: &'a str,
    /// A user has one rule on each topic.
    pub topic: &'a str,
    pub status: &'a str,
    pub confidence: f64,
    pub weighed_at: Timestamp,
    pub body: &'a T,
}

#[derive(Clone, Debug)]
pub struct RuleRecord<T> {
    pub id: i64,
    pub principal: String,
    pub status: String,
    pub confidence: f64,
    pub weighed_at: Timestamp,
    pub body: T,
}

impl Records {
    /// Adds the rule. One on the same topic is replaced if it was weighed earlier, and has the same
    /// status or `revives` is set.
    pub async fn put_rule<T: Serialize>(&self, rule: NewRule<'_, T>, revives: bool) -> Stored<()> {
        let upsert = query_as::<_, ()>(
            "INSERT INTO rules
             VALUES ($1, (SELECT COALESCE(MAX(id), 0) + 1 FROM rules WHERE project = $1), $2, $3, $4, $5, $6, $7)
             ON CONFLICT (project, principal, topic)
             DO UPDATE SET status = $4, confidence = $5, weighed_at = $6, body = $7
             WHERE rules.weighed_at < $6 AND (rules.status = $4 OR $8)",
        );
        let upsert = upsert.bind(&self.project).bind(rule.principal).bind(self.id(rule.topic));
        let upsert =
            upsert.bind(rule.status).bind(rule.confidence).bind(rule.weighed_at.as_microsecond());
        let body = self.close(TABLE, rule.principal, rule.body)?;
        self.database.write(upsert.bind(body).bind(revives)).await.map(drop)
    }

    pub async fn weigh_rule(
        &self,
        id: i64,
        status: &str,
        confidence: f64,
        now: Timestamp,
    ) -> Stored<()> {
        let update = query_as::<_, ()>(
            "UPDATE rules SET status = $3, confidence = $4, weighed_at = $5 WHERE project = $1 AND id = $2",
        );
        let update = update.bind(&self.project).bind(id).bind(status).bind(confidence);
        self.database.read(update.bind(now.as_microsecond())).await.map(drop)
    }

    /// One user's or everyone's, newest first.
    pub async fn rules<T: DeserializeOwned>(
        &self,
        principal: Option<&str>,
    ) -> Stored<Vec<RuleRecord<T>>> {
        let query = query_as(
            "SELECT id, principal, status, confidence, weighed_at, body FROM rules
             WHERE project = $1 AND principal = COALESCE($2, principal) ORDER BY id DESC",
        );
        let rows: Vec<(i64, String, String, f64, i64, Vec<u8>)> =
            self.database.read(query.bind(&self.project).bind(principal)).await?;
        let rules =
            rows.into_iter().map(|(id, principal, status, confidence, weighed_at, body)| {
                let body = self.open(TABLE, &principal, body)?;
                Ok(RuleRecord {
                    id,
                    principal,
                    status,
                    confidence,
                    weighed_at: time(weighed_at),
                    body,
                })
            });
        rules.collect()
    }
}
