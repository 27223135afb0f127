//! A dimension's values, within the caller's rows.

use askgraph_semantic::proposal::TextMatch;
use askgraph_semantic::table::Value;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};
use serde_json::json;

use super::call::{ALL_DAYS, Call, Fetched, Reply};
use super::condition::Tree;
use super::refusal::{Lack, Stop};
use super::{MOST_ROWS, Visit};
use crate::Fault;

impl Visit<'_> {
    /// Past the server's row limit these are only some, so another value is unknown.
    pub async fn values(&self, code: &str) -> Result<Vec<Value>, Stop> {
        let learn = async {
            if let Some(values) = self.told(code).await? {
                return Ok(values);
            }
            let grouped = self.grouped(code, &self.carrier(&[code.to_owned()])?).await;
            match grouped {
                // The catalogue also lists dimensions that the model has no join to.
                Err(Stop::Failed(error))
                    if error.fault == Fault::Statement && self.is_foreign(code) =>
                {
                    Ok(Vec::new())
                }
                other => Ok::<_, Stop>(first_cells(other?.rows)),
            }
        };
        let key = (&self.request.model, code, &self.request.rules);
        Ok(Vec::clone(&*self.server.values.recall(&key, learn).await?))
    }

    /// From the call for values, where that is exact. It takes no filter, so it cannot keep to a
    /// row rule, and a reply with no SQL is from a dictionary that may be old or partial.
    async fn told(&self, code: &str) -> Result<Option<Vec<Value>>, Stop> {
        let dimension = self.dimension(code)?;
        if !self.request.rules.is_empty() || !dimension.defaults.is_empty() {
            return Ok(None);
        }
        // The bounds apply whatever the mode says, and are yesterday and today by default.
        let date = json!({
            "dateMode": "ALL", "startDate": ALL_DAYS.0, "endDate": ALL_DAYS.1, "dateField": dimension.dated_by,
        });
        let body = json!({
            "elementID": dimension.item.id, "modelId": dimension.model, "bizName": code,
            "value": "", "dataSetIds": [], "dateInfo": date,
        });
        match self.server.client.call::<Reply>("dimension/queryDimValue", Some(&body)).await {
            Ok(reply) if reply.sql.is_some() && reply.cut_at(usize::MAX).is_none() => {
                Ok(Some(reply.values().into_iter().filter(|it| !it.is_null()).collect()))
            }
            Err(error) if error.fault != Fault::Statement => Err(error.into()),
            _ => Ok(None),
        }
    }

    async fn grouped(&self, code: &str, metric: &str) -> Result<Fetched, Stop> {
        let dimensions = vec![code.to_owned()];
        let filters = self.with_defaults(self.request.rules.clone(), &dimensions).0;
        self.call(&Call {
            metrics: vec![metric.into()],
            dimensions,
            filters,
            period: None,
            limit: MOST_ROWS,
        })
        .await
    }

    fn is_foreign(&self, code: &str) -> bool {
        self.model.dimension(code).is_some_and(|it| it.model.to_string() != self.request.model)
    }

    /// The tree, with each search for text replaced by the values that match it now.
    pub fn listed<'s>(&'s self, tree: Tree, metric: &'s str) -> BoxFuture<'s, Result<Tree, Stop>> {
        let each = move |trees: Vec<Tree>| {
            try_join_all(trees.into_iter().map(move |it| self.listed(it, metric)))
        };
        async move {
            Ok(match tree {
                Tree::All(trees) => Tree::All(each(trees).await?),
                Tree::Any(trees) => Tree::Any(each(trees).await?),
                Tree::Is(..) => tree,
                Tree::Matches { dimension, how, needle, negated } => {
                    let mut values = first_cells(self.grouped(&dimension, metric).await?.whole()?);
                    values.retain(|value| matches(&value.to_string(), how, &needle) != negated);
                    if values.len() > MOST_MATCHES {
                        return Err(Lack::Truncated(MOST_MATCHES).into());
                    }
                    Tree::Is(dimension, "IN", values)
                }
            })
        }
        .boxed()
    }
}

const MOST_MATCHES: usize = 5_000;

fn first_cells(rows: Vec<Vec<Value>>) -> Vec<Value> {
    rows.into_iter().filter_map(|row| row.into_iter().next()).filter(|it| !it.is_null()).collect()
}

fn matches(value: &str, how: TextMatch, needle: &str) -> bool {
    let (value, needle) = (value.to_lowercase(), needle.to_lowercase());
    match how {
        TextMatch::Contains => value.contains(&needle),
        TextMatch::StartsWith => value.starts_with(&needle),
        TextMatch::EndsWith => value.ends_with(&needle),
    }
}
