//! An approved example holds only while the part of the schema that it rests on stays as it was.

use askgraph_provenance::Schemas;
use jiff::Timestamp;

use crate::{Learning, Learnt, ReviewItem, ReviewStatus};

impl Learning {
    /// Records what the example's statements rest on today.
    pub async fn anchor(&self, item: &mut ReviewItem, statements: &[String]) -> Learnt<()> {
        let footings = Schemas::new(&self.project, &self.sources).under(statements).await;
        if !footings.is_empty() {
            (item.body.rests_on, item.body.changed) = (footings, Vec::new());
            self.records.revise_item(item).await?;
        }
        Ok(())
    }

    /// Takes the approved items whose schema has changed out of `items`, and gives them as stale.
    pub async fn retire_stale(&self, items: &mut Vec<ReviewItem>) -> Learnt<Vec<ReviewItem>> {
        let [approved, stale] =
            [ReviewStatus::Approved, ReviewStatus::Stale].map(ReviewStatus::as_str);
        let mut schemas = Schemas::new(&self.project, &self.sources);
        for item in items.iter_mut() {
            if item.status != approved {
                continue;
            }
            item.body.changed = schemas.changed(&item.body.rests_on).await;
            if !item.body.changed.is_empty() {
                item.status = stale.to_owned();
                if self.records.move_item(item.id, approved, stale, Timestamp::now()).await? {
                    self.records.revise_item(item).await?;
                }
            }
        }
        Ok(items.extract_if(.., |it| it.status == stale).collect())
    }
}
