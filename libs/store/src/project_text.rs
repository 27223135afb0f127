//! The text that serves as the project file, for processes that have no folder in common.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Records, Stored, query_as};

const TABLE: &str = "project_texts";

impl Records {
    /// With its revision, if that is later than `known`. Revisions count from 1.
    pub async fn text_after<T: DeserializeOwned>(&self, known: i64) -> Stored<Option<(i64, T)>> {
        let query = query_as(
            "SELECT revision, body FROM project_texts WHERE project = $1 AND revision > $2",
        );
        let found = self.database.read(query.bind(&self.project).bind(known)).await?.pop();
        found.map(|(revision, body)| Ok((revision, self.open(TABLE, "", body)?))).transpose()
    }

    /// Saves the revision after `known`, unless another process has done so.
    pub async fn replace_text(&self, known: i64, body: &impl Serialize) -> Stored<bool> {
        let upsert = query_as::<_, (i64,)>(
            "INSERT INTO project_texts VALUES ($1, $2, $3)
             ON CONFLICT (project) DO UPDATE SET revision = $2, body = $3
             WHERE project_texts.revision + 1 = $2 RETURNING revision",
        );
        let upsert = upsert.bind(&self.project).bind(known + 1).bind(self.close(TABLE, "", body)?);
        Ok(!self.database.write(upsert).await?.is_empty())
    }
}
