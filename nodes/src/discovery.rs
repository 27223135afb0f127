//! Looks the question's words up among the stored values, as one journaled batch.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use askgraph_policies::{Scope, authorize};
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{FieldId, Project};
use askgraph_semantic::query::{Query, Search};
use askgraph_semantic::resolver::{Discovered, Resolver, ValueIndex};
use askgraph_semantic::table::Value;
use askgraph_sources::supersonic::{Request, Stop};
use askgraph_sources::{Database, Fault, MOST_LISTED, MOST_ON_A_ROSTER, SourceError};
use askgraph_sql::{Statement, source};
use askgraph_state::{GraphState, Update};
use futures_util::future::{join_all, try_join_all};

use crate::setting::{Context, Step, counted, given, refuse, source_failed};
use crate::{Env, World};

/// Of a field that is searched, no more values than this are taken at once.
const MOST_FOUND: usize = 5_000;

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let fields = &given(&state.reading, "reading")?.lookups;
    if fields.is_empty() {
        return Ok(Update {
            discovered: Some(Discovered::default()),
            ..Update::noting("no lookup was needed")
        });
    }
    let scope = match env.scope(state) {
        Ok(scope) => scope,
        Err(issue) => return Ok(refuse("discovery", vec![issue])),
    };
    if !fields.iter().all(|field| scope.may_use(field)) {
        return Ok(refuse("discovery", vec![scope.refusal("")]));
    }
    let (resolver, request) = (env.resolver(state)?, (&state.question, fields, scope.row_rules()));
    let search = |world: Arc<World>| async move {
        Lookups::new(&world, env, scope, fields)?.run(&resolver, fields).await
    };
    Ok(match context.effect("values", &request, env.reading(search)).await? {
        Ok(found) => Update { note: note(&found), discovered: Some(found), ..Update::default() },
        Err(error) => source_failed("discovery", Gate::Execution, error),
    })
}

fn note(found: &Discovered) -> String {
    let hits = found.hits.iter().take(5).map(|hit| format!("{} in {}", hit.values[0], hit.field));
    let mut note = hits
        .reduce(|all, next| format!("{all}, {next}"))
        .unwrap_or_else(|| "no stored value".into());
    if found.hits.len() > 5 {
        note += &format!(" and {} more", found.hits.len() - 5);
    }
    if !found.agreements.is_empty() {
        note += &format!(
            "; {}",
            counted(
                found.agreements.len(),
                "choice of field is settled by the rows",
                "choices of field are settled by the rows"
            )
        );
    }
    format!("found {note}")
}

fn by_field<'a>(
    fields: &'a [FieldId],
    indexes: &'a [Arc<ValueIndex>],
) -> Vec<(&'a FieldId, &'a ValueIndex)> {
    fields.iter().zip(indexes.iter().map(Arc::as_ref)).collect()
}

pub(crate) struct Lookups<'a> {
    project: &'a Project,
    scope: Scope<'a>,
    databases: HashMap<&'a str, Arc<Database>>,
}

impl<'a> Lookups<'a> {
    pub fn new(
        world: &World,
        env: &'a Env,
        scope: Scope<'a>,
        fields: &[FieldId],
    ) -> Result<Self, SourceError> {
        let project = &*env.project;
        let mut databases = HashMap::new();
        for source in fields.iter().map(|id| project[&project[id].dataset].source.as_str()) {
            if !databases.contains_key(source) {
                databases.insert(source, world.sources.open(source)?);
            }
        }
        Ok(Self { project, scope, databases })
    }

    /// A file or a column that cannot be read stops only the questions with a word that the others lack.
    async fn run(
        &self,
        resolver: &Resolver<'_>,
        fields: &[FieldId],
    ) -> Result<Discovered, SourceError> {
        let error = match self.among(resolver, fields).await {
            Err(error) if matches!(error.fault, Fault::Unreadable | Fault::Statement) => error,
            found => return found,
        };
        let tried = join_all(fields.iter().map(|it| self.values(resolver, it))).await;
        let readable = fields.iter().zip(tried).filter(|(_, index)| index.is_ok());
        let readable: Vec<_> = readable.map(|(field, _)| field.clone()).collect();
        let found = self.among(resolver, &readable).await?;
        let is_enough = !readable.is_empty() && resolver.wider_search(&found.hits).is_none();
        if is_enough { Ok(found) } else { Err(error) }
    }

    async fn among(
        &self,
        resolver: &Resolver<'_>,
        fields: &[FieldId],
    ) -> Result<Discovered, SourceError> {
        let look = || try_join_all(fields.iter().map(|it| self.values(resolver, it)));
        let start = Instant::now();
        let mut found = look().await?;
        let mut hits = resolver.hits(&by_field(fields, &found));
        // A word is not called unknown on the strength of a list that may have grown since.
        if self.databases.values().any(|it| it.may_be_stale())
            && resolver.wider_search(&hits).is_some()
        {
            let mut forgot = false;
            for (field, _) in fields.iter().zip(&found).filter(|(_, index)| index.is_whole()) {
                forgot |= self.forget(field, start).await?;
            }
            if forgot {
                found = look().await?;
                hits = resolver.hits(&by_field(fields, &found));
            }
        }
        if found.iter().any(|index| !index.is_whole())
            && let Some(search) = resolver.wider_search(&hits)
        {
            let wider = fields.iter().zip(found).map(|(field, it)| self.wider(field, it, &search));
            found = try_join_all(wider).await?;
            hits = resolver.hits(&by_field(fields, &found));
        }
        let indexes = by_field(fields, &found);
        let checks = resolver.agreement_checks(&hits).into_iter().map(|check| async move {
            // A check across a dataset that the role lacks settles nothing.
            let Ok((database, statement)) = self.statement(&check.query).await else {
                return Ok(None);
            };
            database
                .fact(&statement)
                .await
                .map(|differing| differing.is_empty().then_some(check.agreement))
        });
        let mut listed = indexes.clone();
        listed.retain(|(field, _)| self.scope.may_list(field));
        let mut near = resolver.near(&hits, &listed);
        near.retain(|near| match resolver.senses_offered(near) {
            [] => true,
            senses => senses.iter().any(|sense| self.scope.may_know(sense)),
        });
        Ok(Discovered {
            agreements: try_join_all(checks).await?.into_iter().flatten().collect(),
            near,
            numeric: resolver.numeric(&indexes),
            in_points: resolver.in_points(&indexes),
            hits,
        })
    }

    /// Every spelling under which the field holds this text, or what it is another name for.
    pub async fn stored(
        &self,
        field: &FieldId,
        text: &Resolver<'_>,
    ) -> Result<Vec<Value>, SourceError> {
        let (start, mut is_new) = (Instant::now(), false);
        loop {
            let index = self.values(text, field).await?;
            let hit = text.hits(&[(field, &index)]).into_iter().find(|hit| text.is_all(hit));
            if hit.is_some() || is_new || !index.is_whole() || !self.forget(field, start).await? {
                return Ok(hit.map(|hit| hit.values).unwrap_or_default());
            }
            is_new = true;
        }
    }

    /// Whether a list of the field's values from before `start` was dropped.
    async fn forget(&self, field: &FieldId, start: Instant) -> Result<bool, SourceError> {
        if self.project.is_served(&self.project[field].dataset) {
            return Ok(false);
        }
        let (database, listing) = self.statement(&listing(field)).await?;
        Ok(database.forget(&listing, start))
    }

    pub async fn index(&self, field: &FieldId) -> Result<Arc<ValueIndex>, SourceError> {
        if self.project.is_served(&self.project[field].dataset) {
            return self.served(field).await.map(|values| Arc::new(ValueIndex::whole(values)));
        }
        let (database, listing) = self.statement(&listing(field)).await?;
        let filled = |limit| async move {
            Ok(self.statement(&Query::Filled { field: field.clone(), limit }).await?.1)
        };
        database.index(&listing, filled).await
    }

    pub async fn values(
        &self,
        resolver: &Resolver<'_>,
        field: &FieldId,
    ) -> Result<Arc<ValueIndex>, SourceError> {
        let index = self.index(field).await?;
        if index.is_whole() {
            return Ok(index);
        }
        let search = resolver.search(field);
        if let Search::Within(text) = &search {
            let all = Query::Values { field: field.clone(), limit: MOST_ON_A_ROSTER + 1 };
            let (database, listing) = self.statement(&all).await?;
            if let Some(values) = database.occurring_in(listing, text) {
                return Ok(Arc::new(index.with(values)));
            }
        }
        self.extended(&index, &searching(field, search)).await
    }

    /// A refusal will come again with the question's own query, which can explain it.
    async fn served(&self, field: &FieldId) -> Result<Vec<Value>, SourceError> {
        let query = listing(field);
        let request = authorize(&query, &self.scope).ok().and_then(|plan| Request::of(&plan).ok());
        let Some(request) = request else { return Ok(Vec::new()) };
        let has_others = self.databases.keys().any(|it| !self.project.sources[*it].is_served());
        match self.databases[request.source()].served(&request).await {
            Ok(rows) => Ok(rows.concat()),
            // A server that is down must not stop a question that a dataset can answer.
            Err(Stop::Failed(error)) if !has_others => Err(error),
            Err(_) => Ok(Vec::new()),
        }
    }

    /// The slower look, for a word that is misspelt, or spelt in another way than it is stored.
    async fn wider(
        &self,
        field: &FieldId,
        index: Arc<ValueIndex>,
        search: &Search,
    ) -> Result<Arc<ValueIndex>, SourceError> {
        match index.among() {
            _ if index.is_whole() => Ok(index),
            ..=MOST_LISTED => self.extended(&index, &listing(field)).await,
            _ => self.extended(&index, &searching(field, search.clone())).await,
        }
    }

    async fn extended(
        &self,
        index: &ValueIndex,
        query: &Query,
    ) -> Result<Arc<ValueIndex>, SourceError> {
        let (database, statement) = self.statement(query).await?;
        Ok(Arc::new(index.with(database.values(&statement).await?)))
    }

    async fn statement(&self, query: &Query) -> Result<(&Arc<Database>, Statement), SourceError> {
        let refused =
            |issue: Issue| SourceError { fault: Fault::Statement, message: issue.message };
        let plan = authorize(query, &self.scope).map_err(refused)?;
        let database = &self.databases[source(&plan)];
        Ok((database, database.statement(&plan).await?))
    }
}

fn listing(field: &FieldId) -> Query {
    Query::Values { field: field.clone(), limit: MOST_LISTED + 1 }
}

fn searching(field: &FieldId, search: Search) -> Query {
    Query::ValuesIn { field: field.clone(), search, limit: MOST_FOUND }
}
