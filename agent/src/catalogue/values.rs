//! The stored values of a field, among the rows that the caller may see.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

use askgraph_policies::{Scope, authorize};
use askgraph_semantic::project::{FieldId, Sense};
use askgraph_semantic::query::Query;
use askgraph_semantic::table::{Row, Value};
use askgraph_sources::supersonic::{Request, Stop};
use askgraph_sources::{Database, SourceError, Sources};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use indexmap::IndexSet;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::value_list::{ValueList, folded};
use super::{Catalogue, absent};
use crate::AgentError;

const MOST_VALUES: usize = 2_000_000;
const MOST_BYTES: usize = 512 << 20;
/// A list outlives a change of its source by this many times what it took to read, so that a busy
/// source spends little of its time on lists.
const GRACE: u32 = 20;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Values {
    pub field: String,
    /// Those that begin with the text come first.
    pub values: Vec<FieldValue>,
    /// How many the field has.
    pub total: usize,
    /// More values fit, or the field has too many to search them all.
    pub truncated: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FieldValue {
    pub value: String,
    /// In the language that was asked for, where the project has a name in it.
    pub label: String,
    pub aliases: Vec<String>,
}

/// By source and statement, which holds the row rules. They are never written to disk.
#[derive(Default)]
pub(super) struct Lists(Mutex<HashMap<(String, String), Kept>>);

struct Kept {
    sources: Weak<Sources>,
    version: Weak<Database>,
    reading: Reading,
}

type Reading = Shared<BoxFuture<'static, Result<(Arc<ValueList>, Instant), SourceError>>>;

impl Catalogue<'_> {
    /// Those that hold `text`, in their stored spelling or another name.
    pub async fn values(
        &self,
        field: &str,
        text: &str,
        limit: usize,
    ) -> Result<Values, AgentError> {
        let (project, scope) = (self.project(), &self.scope()?);
        let id = self.known_field(field, scope)?;
        let field = id.as_str();
        let (list, key) = (self.list(id, scope).await?, folded(text));
        let is_named = |names: &[String]| names.iter().any(|name| folded(name).contains(&key));
        let aliased = (project[id].aliases.iter())
            .filter(|(stored, names)| is_named(names) && list.holds(stored))
            .map(|(stored, _)| stored.as_str());
        let mut found = IndexSet::new();
        for value in
            list.beginning_with(&key).chain(aliased).chain(list.holding(&key).map(|it| it.0))
        {
            found.insert(value);
            if found.len() > limit {
                break;
            }
        }
        let truncated = found.len() > limit || !list.is_whole;
        let values = found.into_iter().take(limit).map(|value| FieldValue {
            value: value.to_owned(),
            label: self.describer().value(id, &Value::Text(value.to_owned())),
            aliases: project[id].aliases.get(value).cloned().unwrap_or_default(),
        });
        let values: Vec<_> = values.collect();
        let detail = json!({"text": crate::cut(text, 200), "values": values.len()});
        self.agent.audit(&self.env.caller, "values", field, detail).await;
        Ok(Values { field: field.to_owned(), values, total: list.count(), truncated })
    }

    /// By its id, or by its own part of that where no other field has the same.
    fn known_field(&self, name: &str, scope: &Scope) -> Result<&FieldId, AgentError> {
        let fields = self.project().fields.iter();
        let named = fields.filter(|(id, field)| id.as_str() == name || field.naming.id == name);
        let known =
            named.map(|(id, _)| id).filter(|id| scope.may_know(&Sense::Field((*id).clone())));
        match known.collect::<Vec<_>>()[..] {
            [] => Err(absent("field", name)),
            [id] => Ok(id),
            ref several => {
                let ids: Vec<_> = several.iter().map(|id| format!("`{id}`")).collect();
                Err(AgentError::WhichField(ids.join(" or ")))
            }
        }
    }

    /// Once begun, the reading goes on for the next request even if this one gives up on it.
    pub(super) async fn list(
        &self,
        field: &FieldId,
        scope: &Scope<'_>,
    ) -> Result<Arc<ValueList>, AgentError> {
        let (project, sources) = (self.project(), &self.open.sources);
        let query = Query::Values { field: field.clone(), limit: MOST_VALUES + 1 };
        let refused = || AgentError::NotAdmitted(scope.refusal(field.as_str()).message);
        let plan =
            authorize(&query, scope).ok().filter(|_| scope.may_list(field)).ok_or_else(refused)?;
        let told = self.env.telling();
        let (dataset, lists) = (&project[field].dataset, &self.agent.shelves.values);
        let source = project[dataset].source.clone();
        let database = sources.open(&source).map_err(told)?;
        let reader = database.clone();
        let reading = if project.is_served(dataset) {
            let request = Request::of(&plan).ok();
            let key = (source, format!("{field} {:?}", scope.row_rules()));
            lists.read(key, sources, &database, async move {
                let Some(request) = request else { return Ok(Vec::new()) };
                match reader.served(&request).await {
                    Err(Stop::Failed(error)) => Err(error),
                    served => Ok(served.unwrap_or_default()),
                }
            })
        } else {
            let statement = database.statement(&plan).await.map_err(told)?;
            let key = (source, statement.sql().to_owned());
            lists.read(key, sources, &database, async move { reader.rows(&statement).await })
        };
        Ok(reading.await.map_err(told)?.0)
    }
}

impl Lists {
    fn read(
        &self,
        key: (String, String),
        sources: &Arc<Sources>,
        version: &Arc<Database>,
        rows: impl Future<Output = Result<Vec<Row>, SourceError>> + Send + 'static,
    ) -> Reading {
        let mut all = self.0.lock();
        let (sources, version) = (Arc::downgrade(sources), Arc::downgrade(version));
        let is_good = |kept: &&Kept| match kept.reading.peek() {
            _ if !kept.sources.ptr_eq(&sources) => false,
            Some(Ok((_, until))) => kept.version.ptr_eq(&version) || Instant::now() < *until,
            Some(Err(_)) => false,
            None => true,
        };
        if let Some(kept) = all.get(&key).filter(is_good) {
            return kept.reading.clone();
        }
        all.retain(|_, kept| kept.sources.strong_count() > 0);
        let read = all.values().filter_map(|kept| kept.reading.peek()?.as_ref().ok());
        if read.map(|(list, _)| list.bytes()).sum::<usize>() > MOST_BYTES {
            all.clear();
        }
        let reading = async move {
            let start = Instant::now();
            let rows = rows.await?;
            let pack = move || {
                let is_whole = rows.len() <= MOST_VALUES;
                ValueList::new(rows.into_iter().flatten().map(|it| it.to_string()), is_whole)
            };
            let list = tokio::task::spawn_blocking(pack).await.expect("packing cannot fail");
            Ok((Arc::new(list), Instant::now() + start.elapsed() * GRACE))
        };
        let reading = reading.boxed().shared();
        tokio::spawn(reading.clone());
        all.insert(key, Kept { sources, version, reading: reading.clone() });
        reading
    }
}
