//! Takes what was learned from one person away from their principal.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{ItemFilter, Records, Stored, query_as};

impl Records {
    /// Removes their memory and rules. Their lessons may serve others, and pass to `heir`.
    pub async fn forget<Lesson: Serialize + DeserializeOwned>(
        &self,
        principal: &str,
        heir: &str,
    ) -> Stored<()> {
        for item in
            self.items::<Lesson>(ItemFilter { status: None, author: Some(principal) }).await?
        {
            let update = query_as::<_, ()>(
                "UPDATE review_items SET author = $3, body = $4 WHERE project = $1 AND id = $2",
            );
            let body = self.close(crate::review::TABLE, heir, &item.body)?;
            self.database
                .write(update.bind(&self.project).bind(item.id).bind(heir).bind(body))
                .await?;
        }
        let delete = query_as::<_, ()>("DELETE FROM rules WHERE project = $1 AND principal = $2");
        self.database.read(delete.bind(&self.project).bind(principal)).await?;
        self.drop_memory_before(principal, i64::MAX).await
    }
}
