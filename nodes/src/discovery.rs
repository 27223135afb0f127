//! Looks the question's words up among the stored values, as one journaled batch.

use std::collections::HashMap;
use std::sync::Arc;

use askgraph_policies::{Scope, authorize};
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::FieldId;
use askgraph_semantic::query::Query;
use askgraph_semantic::resolver::{Discovered, Resolver, ValueIndex};
use askgraph_sources::{Database, Fault, SourceError};
use askgraph_sql::{Statement, render};
use askgraph_state::{GraphState, Update};
use futures_util::future::try_join_all;

use crate::setting::{Context, Step, counted, given, refuse, source_failed};
use crate::{Env, World};

/// A field with more values than this is searched in the source instead of being listed.
const MOST_LISTED: usize = 50_000;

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
        Search::new(&world, env, scope, fields)?.run(&resolver, fields).await
    };
    Ok(match context.effect("values", &request, search).await? {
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

struct Search<'a> {
    scope: Scope<'a>,
    databases: HashMap<&'a str, Arc<Database>>,
}

impl<'a> Search<'a> {
    fn new(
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
        Ok(Self { scope, databases })
    }

    async fn run(
        &self,
        resolver: &Resolver<'_>,
        fields: &[FieldId],
    ) -> Result<Discovered, SourceError> {
        let indexes = try_join_all(fields.iter().map(|field| self.values(resolver, field))).await?;
        let indexes: Vec<_> = fields.iter().zip(indexes.iter().map(Arc::as_ref)).collect();
        let hits = resolver.hits(&indexes);
        let checks = resolver.agreement_checks(&hits).into_iter().map(|check| async move {
            // A check across a dataset that the role lacks settles nothing.
            let Ok((database, statement)) = self.statement(&check.query) else { return Ok(None) };
            database
                .fact(&statement)
                .await
                .map(|differing| differing.is_empty().then_some(check.agreement))
        });
        let mut near = resolver.near(&hits, &indexes);
        near.retain(|near| match resolver.senses_offered(near) {
            [] => true,
            senses => senses.iter().any(|sense| self.scope.may_know(sense)),
        });
        Ok(Discovered {
            agreements: try_join_all(checks).await?.into_iter().flatten().collect(),
            near,
            numeric: resolver.numeric(&indexes),
            hits,
        })
    }

    async fn values(
        &self,
        resolver: &Resolver<'_>,
        field: &FieldId,
    ) -> Result<Arc<ValueIndex>, SourceError> {
        let (database, statement) =
            self.statement(&Query::Values { field: field.clone(), limit: MOST_LISTED + 1 })?;
        let listed = database.index(&statement, MOST_LISTED).await?;
        if listed.among() <= MOST_LISTED {
            return Ok(listed);
        }
        let search = Query::ValuesIn {
            field: field.clone(),
            text: resolver.search_text(field),
            limit: MOST_LISTED,
        };
        let occurring = database.rows(&self.statement(&search)?.1).await?;
        Ok(Arc::new(ValueIndex::new(occurring.into_iter().flatten(), listed.among())))
    }

    fn statement(&self, query: &Query) -> Result<(&Database, Statement), SourceError> {
        let refused =
            |issue: Issue| SourceError { fault: Fault::Statement, message: issue.message };
        let statement = render(&authorize(query, &self.scope).map_err(refused)?);
        Ok((&self.databases[statement.source()], statement))
    }
}
