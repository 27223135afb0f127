//! Sets of cases, and the reports of running them. Each has a small head for lists, and a body.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Records, Stored, query_as};

const SET_HEAD: &str = "evaluation_sets/head";
const SET_BODY: &str = "evaluation_sets/body";
const REPORT_HEAD: &str = "evaluation_reports/head";
const REPORT_BODY: &str = "evaluation_reports/body";

impl Records {
    /// In the order of their ids.
    pub async fn set_heads<H: DeserializeOwned>(&self) -> Stored<Vec<H>> {
        let query = query_as("SELECT id, head FROM evaluation_sets WHERE project = $1 ORDER BY id");
        let rows: Vec<(String, Vec<u8>)> = self.database.read(query.bind(&self.project)).await?;
        rows.into_iter().map(|(id, head)| self.open(SET_HEAD, &id, head)).collect()
    }

    /// With its version.
    pub async fn set<H: DeserializeOwned, B: DeserializeOwned>(
        &self,
        id: &str,
    ) -> Stored<Option<(i64, H, B)>> {
        let query = query_as::<_, (i64, Vec<u8>, Vec<u8>)>(
            "SELECT version, head, body FROM evaluation_sets WHERE project = $1 AND id = $2",
        );
        let row = self.database.read(query.bind(&self.project).bind(id)).await?.pop();
        let open = |(version, head, body)| {
            Ok((version, self.open(SET_HEAD, id, head)?, self.open(SET_BODY, id, body)?))
        };
        row.map(open).transpose()
    }

    /// Whether the set still had `version`, or was not there, and so is saved.
    pub async fn save_set(
        &self,
        id: &str,
        version: i64,
        head: &impl Serialize,
        body: &impl Serialize,
    ) -> Stored<bool> {
        let upsert = query_as::<_, (i64,)>(
            "INSERT INTO evaluation_sets VALUES ($1, $2, $3 + 1, $4, $5)
             ON CONFLICT (project, id) DO UPDATE SET version = $3 + 1, head = $4, body = $5
             WHERE evaluation_sets.version = $3 RETURNING version",
        );
        let upsert = upsert.bind(&self.project).bind(id).bind(version);
        let upsert =
            upsert.bind(self.close(SET_HEAD, id, head)?).bind(self.close(SET_BODY, id, body)?);
        Ok(!self.database.write(upsert).await?.is_empty())
    }

    pub async fn delete_set(&self, id: &str) -> Stored<()> {
        let delete =
            query_as::<_, ()>("DELETE FROM evaluation_sets WHERE project = $1 AND id = $2");
        self.database.read(delete.bind(&self.project).bind(id)).await.map(drop)
    }

    /// Its body is null until it is finished.
    pub async fn add_report(&self, id: &str, set: &str, head: &impl Serialize) -> Stored<()> {
        let insert =
            query_as::<_, ()>("INSERT INTO evaluation_reports VALUES ($1, $2, $3, 0, $4, $5)");
        let insert = insert.bind(&self.project).bind(id).bind(set);
        let insert = insert.bind(self.close(REPORT_HEAD, id, head)?).bind(self.close(
            REPORT_BODY,
            id,
            &(),
        )?);
        self.database.write(insert).await.map(drop)
    }

    /// Whether the report is still wanted: it has been neither cancelled nor deleted.
    pub async fn update_report(
        &self,
        id: &str,
        head: &impl Serialize,
        body: &impl Serialize,
    ) -> Stored<bool> {
        let update = query_as::<_, (i64,)>(
            "UPDATE evaluation_reports SET head = $3, body = $4 WHERE project = $1 AND id = $2
             RETURNING cancelled",
        );
        let update = update.bind(&self.project).bind(id);
        let update = update.bind(self.close(REPORT_HEAD, id, head)?).bind(self.close(
            REPORT_BODY,
            id,
            body,
        )?);
        Ok(self.database.write(update).await? == [(0,)])
    }

    /// Whichever server is making the report hears of this at its next update.
    pub async fn cancel_report(&self, id: &str) -> Stored<()> {
        let update = query_as::<_, ()>(
            "UPDATE evaluation_reports SET cancelled = 1 WHERE project = $1 AND id = $2",
        );
        self.database.read(update.bind(&self.project).bind(id)).await.map(drop)
    }

    /// The highest id first.
    pub async fn report_heads<H: DeserializeOwned>(
        &self,
        set: Option<&str>,
        before: Option<&str>,
        limit: u32,
    ) -> Stored<Vec<H>> {
        let query = query_as(
            "SELECT id, head FROM evaluation_reports
             WHERE project = $1 AND set_id = COALESCE($2, set_id) AND ($3 = '' OR id < $3)
             ORDER BY id DESC LIMIT $4",
        );
        let query = query.bind(&self.project).bind(set).bind(before.unwrap_or_default());
        let rows: Vec<(String, Vec<u8>)> = self.database.read(query.bind(i64::from(limit))).await?;
        rows.into_iter().map(|(id, head)| self.open(REPORT_HEAD, &id, head)).collect()
    }

    pub async fn report<H: DeserializeOwned, B: DeserializeOwned>(
        &self,
        id: &str,
    ) -> Stored<Option<(H, Option<B>)>> {
        let query = query_as::<_, (Vec<u8>, Vec<u8>)>(
            "SELECT head, body FROM evaluation_reports WHERE project = $1 AND id = $2",
        );
        let row = self.database.read(query.bind(&self.project).bind(id)).await?.pop();
        let open = |(head, body)| {
            Ok((self.open(REPORT_HEAD, id, head)?, self.open(REPORT_BODY, id, body)?))
        };
        row.map(open).transpose()
    }

    pub async fn delete_report(&self, id: &str) -> Stored<()> {
        let delete =
            query_as::<_, ()>("DELETE FROM evaluation_reports WHERE project = $1 AND id = $2");
        self.database.read(delete.bind(&self.project).bind(id)).await.map(drop)
    }
}
