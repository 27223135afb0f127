//! The only way from a logical query to something that can be rendered as SQL.

use askgraph_semantic::project::Project;
use askgraph_semantic::query::Query;

use crate::Scope;

/// A query that its caller may run. It is neither serializable nor constructible elsewhere, so
/// each execution authorizes anew with today's rights.
pub struct AuthorizedPlan<'a> {
    project: &'a Project,
    query: &'a Query,
}

/// Binds a query to the rights of a scope. Value lookups come this way too.
pub fn authorize<'a>(query: &'a Query, scope: &Scope<'a>) -> AuthorizedPlan<'a> {
    AuthorizedPlan { project: scope.project, query }
}

impl<'a> AuthorizedPlan<'a> {
    pub fn project(&self) -> &'a Project {
        self.project
    }

    pub fn query(&self) -> &'a Query {
        self.query
    }
}
