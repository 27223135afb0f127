//! What each person last said about a run.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Records, Stored, query_as, time};

const TABLE: &str = "feedback";

#[derive(Clone, Debug, Serialize)]
pub struct FeedbackRecord<T> {
    pub by: String,
    pub given_at: Timestamp,
    #[serde(flatten)]
    pub body: T,
}

impl Records {
    pub async fn put_feedback(
        &self,
        run: &str,
        principal: &str,
        body: &impl Serialize,
        now: Timestamp,
    ) -> Stored<()> {
        let upsert = query_as::<_, ()>(
            "INSERT INTO feedback VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (project, run, principal) DO UPDATE SET given_at = $4, body = $5",
        );
        let upsert =
            upsert.bind(&self.project).bind(run).bind(principal).bind(now.as_microsecond());
        self.database.write(upsert.bind(self.close(TABLE, principal, body)?)).await.map(drop)
    }

    /// With each one's run, oldest first.
    pub async fn all_feedback<T: DeserializeOwned>(&self) -> Stored<Vec<(String, T)>> {
        let query = query_as(
            "SELECT run, principal, body FROM feedback WHERE project = $1 ORDER BY given_at",
        );
        let rows: Vec<(String, String, Vec<u8>)> =
            self.database.read(query.bind(&self.project)).await?;
        rows.into_iter().map(|(run, by, body)| Ok((run, self.open(TABLE, &by, body)?))).collect()
    }

    pub async fn feedback<T: DeserializeOwned>(&self, run: &str) -> Stored<Vec<FeedbackRecord<T>>> {
        let query = query_as(
            "SELECT principal, given_at, body FROM feedback WHERE project = $1 AND run = $2 ORDER BY given_at",
        );
        let rows = self.database.read(query.bind(&self.project).bind(run)).await?;
        let open = |(by, given_at, body): (String, i64, Vec<u8>)| {
            Ok(FeedbackRecord { body: self.open(TABLE, &by, body)?, by, given_at: time(given_at) })
        };
        rows.into_iter().map(open).collect()
    }
}
