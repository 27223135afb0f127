//! The versions that a project file has had.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Records, Stored, query_as, time};

const TABLE: &str = "project_versions";
const MOST_KEPT: i64 = 1_000;

pub struct ProjectVersion<T> {
    /// From 1. A text that comes back has a new number, and its old `version`.
    pub number: i64,
    pub version: String,
    pub saved_at: Timestamp,
    pub body: T,
}

impl Records {
    /// Newest first.
    pub async fn versions<T: DeserializeOwned>(
        &self,
        before: i64,
        most: i64,
    ) -> Stored<Vec<ProjectVersion<T>>> {
        let query = query_as(
            "SELECT number, version, saved_at, body FROM project_versions
             WHERE project = $1 AND number < $2 ORDER BY number DESC LIMIT $3",
        );
        let query = query.bind(&self.project).bind(before).bind(most);
        let open = |(number, version, saved_at, body): (i64, String, i64, Vec<u8>)| {
            let body = self.open(TABLE, &version, body)?;
            Ok(ProjectVersion { number, version, saved_at: time(saved_at), body })
        };
        self.database.read(query).await?.into_iter().map(open).collect()
    }

    pub async fn text_of_version(&self, version: &str) -> Stored<Option<String>> {
        let query = query_as::<_, (Vec<u8>,)>(
            "SELECT text FROM project_versions WHERE project = $1 AND version = $2 LIMIT 1",
        );
        let found = self.database.read(query.bind(&self.project).bind(version)).await?.pop();
        found.map(|(text,)| self.open(TABLE, version, text)).transpose()
    }

    /// Saves it under this number, unless another process has just taken that.
    pub async fn add_version(
        &self,
        new: &ProjectVersion<impl Serialize>,
        text: &str,
    ) -> Stored<bool> {
        let insert = query_as::<_, (i64,)>(
            "INSERT INTO project_versions VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING number",
        );
        let insert = (insert.bind(&self.project).bind(new.number).bind(&new.version))
            .bind(new.saved_at.as_microsecond())
            .bind(self.close(TABLE, &new.version, &new.body)?)
            .bind(self.close(TABLE, &new.version, &text)?);
        let is_saved = !self.database.write(insert).await?.is_empty();
        let delete =
            query_as::<_, ()>("DELETE FROM project_versions WHERE project = $1 AND number <= $2");
        self.database.write(delete.bind(&self.project).bind(new.number - MOST_KEPT)).await?;
        Ok(is_saved)
    }
}
