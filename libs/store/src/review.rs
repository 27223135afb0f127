//! The review queue. An item's kind, statuses and body are its proposer's to define.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::AssertSqlSafe;

use crate::{Records, Stored, query_as, time};

pub(crate) const TABLE: &str = "review_items";
const SELECT: &str = "SELECT id, status, author, proposed_at, changed_at, body FROM review_items";

type Row = (i64, String, String, i64, i64, Vec<u8>);

pub struct NewItem<'a, T> {
    pub kind: &'a str,
    pub status: &'a str,
    pub author: &'a str,
    /// Equal for proposals that say the same.
    pub topic: &'a str,
    /// What [`Records::items_cued`] finds it by.
    pub cue: &'a str,
    pub body: &'a T,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item<T> {
    pub id: i64,
    pub status: String,
    pub author: String,
    pub proposed_at: Timestamp,
    pub changed_at: Timestamp,
    #[serde(flatten)]
    pub body: T,
}

#[derive(Clone, Copy, Default)]
pub struct ItemFilter<'a> {
    pub status: Option<&'a str>,
    pub author: Option<&'a str>,
}

impl Records {
    /// Adds the item and gives its id. An item on the same topic that has one of the `standing`
    /// statuses is left as it is, and its id is given instead.
    pub async fn add_item<T: Serialize>(
        &self,
        item: NewItem<'_, T>,
        standing: [&str; 2],
        now: Timestamp,
    ) -> Stored<i64> {
        let (topic, body) = (self.id(item.topic), self.close(TABLE, item.author, item.body)?);
        let insert = query_as::<_, (i64,)>(
            "INSERT INTO review_items
             SELECT $1, (SELECT COALESCE(MAX(id), 0) + 1 FROM review_items WHERE project = $1),
                    $5, $6, $7, $2, $8, $9, $9, $10
             WHERE NOT EXISTS (SELECT 1 FROM review_items
                               WHERE project = $1 AND topic = $2 AND status IN ($3, $4))
             RETURNING id",
        );
        let insert = insert.bind(&self.project).bind(&topic).bind(standing[0]).bind(standing[1]);
        let insert =
            insert.bind(item.kind).bind(item.status).bind(item.author).bind(self.id(item.cue));
        if let [(id,)] =
            self.database.write(insert.bind(now.as_microsecond()).bind(body)).await?[..]
        {
            return Ok(id);
        }
        let last = query_as::<_, (i64,)>(
            "SELECT id FROM review_items WHERE project = $1 AND topic = $2 ORDER BY changed_at DESC LIMIT 1",
        );
        let found = self.database.read(last.bind(&self.project).bind(&topic)).await?;
        Ok(found.first().ok_or(sqlx::Error::RowNotFound)?.0)
    }

    /// Whether the item had the status `from`, and so has changed.
    pub async fn move_item(&self, id: i64, from: &str, to: &str, now: Timestamp) -> Stored<bool> {
        let update = query_as::<_, (i64,)>(
            "UPDATE review_items SET status = $4, changed_at = $5
             WHERE project = $1 AND id = $2 AND status = $3 RETURNING id",
        );
        let update =
            update.bind(&self.project).bind(id).bind(from).bind(to).bind(now.as_microsecond());
        Ok(!self.database.read(update).await?.is_empty())
    }

    /// Stores the item's body as it now is.
    pub async fn revise_item<T: Serialize>(&self, item: &Item<T>) -> Stored<()> {
        let update =
            query_as::<_, ()>("UPDATE review_items SET body = $3 WHERE project = $1 AND id = $2");
        let body = self.close(TABLE, &item.author, &item.body)?;
        self.database.write(update.bind(&self.project).bind(item.id).bind(body)).await.map(drop)
    }

    pub async fn item<T: DeserializeOwned>(&self, id: i64) -> Stored<Option<Item<T>>> {
        let query = query_as(AssertSqlSafe(format!("{SELECT} WHERE project = $1 AND id = $2")));
        Ok(self.opened(self.database.read(query.bind(&self.project).bind(id)).await?)?.pop())
    }

    /// The last to change first.
    pub async fn items<T: DeserializeOwned>(&self, filter: ItemFilter<'_>) -> Stored<Vec<Item<T>>> {
        let query = query_as(AssertSqlSafe(format!(
            "{SELECT} WHERE project = $1 AND status = COALESCE($2, status) AND author = COALESCE($3, author)"
        )));
        let query = query.bind(&self.project).bind(filter.status).bind(filter.author);
        self.opened(self.database.read(query).await?)
    }

    /// The items with one of these cues, the last to change first. The others cost nothing.
    pub async fn items_cued<T: DeserializeOwned>(
        &self,
        cues: &[String],
        status: &str,
    ) -> Stored<Vec<Item<T>>> {
        if cues.is_empty() || !self.database.exists() {
            return Ok(Vec::new());
        }
        let places: Vec<_> = (3..cues.len() + 3).map(|place| format!("${place}")).collect();
        let sql = format!(
            "{SELECT} WHERE project = $1 AND status = $2 AND cue IN ({})",
            places.join(", ")
        );
        let query = query_as(AssertSqlSafe(sql)).bind(&self.project).bind(status);
        let query = cues.iter().fold(query, |query, cue| query.bind(self.id(cue)));
        self.opened(self.database.look_up(query).await?)
    }

    fn opened<T: DeserializeOwned>(&self, mut rows: Vec<Row>) -> Stored<Vec<Item<T>>> {
        rows.sort_by_key(|(id, _, _, _, changed_at, _)| std::cmp::Reverse((*changed_at, *id)));
        let open = |(id, status, author, proposed_at, changed_at, body): Row| {
            let body = self.open(TABLE, &author, body)?;
            Ok(Item {
                id,
                status,
                author,
                proposed_at: time(proposed_at),
                changed_at: time(changed_at),
                body,
            })
        };
        rows.into_iter().map(open).collect()
    }
}
