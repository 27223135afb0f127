//! Tests a project against its sources, with the queries that questions would use.

mod datasets;
mod definitions;
mod joins;
mod python;
mod rejected;

use askgraph_policies::{Caller, Scope, authorize};
use askgraph_semantic::describe::Describer;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{DatasetId, Project};
use askgraph_semantic::query::{Aggregated, Aggregation, Query};
use askgraph_semantic::table::Row;
use askgraph_sources::supersonic::{Request, Stop};
use askgraph_sources::{Fault, SourceError, Sources};
use askgraph_sql::source;
use futures_util::{StreamExt, stream};
use serde::Serialize;

pub(crate) use rejected::rejected;

use crate::projects::OpenProject;
use crate::{Agent, AgentError, ProjectChoice};

/// Queries that wait for a connection would run into the time limit.
const AT_ONCE: usize = 4;
const NOT_RUNNING: &str = "It does not run";

#[derive(Debug, Serialize)]
pub struct CheckReport {
    /// No finding is an error.
    pub ok: bool,
    pub findings: Vec<Finding>,
    pub datasets: usize,
    pub fields: usize,
    pub joins: usize,
    pub metrics: usize,
    /// Whether a model has Python, and why not. `None` where there is no model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub python: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub severity: Severity,
    /// An id from the project file, or a join's two sides.
    pub subject: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Questions that touch it fail, are refused, or get a wrong number.
    Error,
    Warning,
}

impl Agent {
    pub async fn check(&self, choice: &ProjectChoice) -> Result<CheckReport, AgentError> {
        let open = self.project(choice).await?;
        let project = &*open.project;
        let checker = &Checker { project, sources: &open.sources };
        for dataset in project.datasets.values() {
            open.sources.open(&dataset.source)?;
        }
        // A served dataset has no rows to look at.
        let datasets: Vec<_> =
            project.datasets.keys().filter(|id| !project.is_served(id)).collect();
        let fields: Vec<_> = datasets.iter().flat_map(|id| &project[*id].fields).collect();
        let mut findings = each(datasets.iter(), |id| checker.columns(id)).await;
        // What rests on a missing column would only echo it.
        if findings.is_empty() {
            findings.extend(each(project.datasets.keys(), |id| checker.key(id)).await);
            findings.extend(each(fields.into_iter(), |id| checker.values(id)).await);
            findings.extend(each(0..project.joins.len(), |at| checker.join(at)).await);
            findings.extend(each(project.metrics.keys(), |id| checker.metric(id)).await);
            findings.extend(each(project.filters.keys(), |id| checker.filter(id)).await);
            findings.extend(each(project.users.keys(), |name| checker.user(name)).await);
        }
        let mut remarks = each(datasets.iter(), |id| checker.remarks(id)).await;
        remarks.retain(|remark| findings.iter().all(|it| it.message != remark.message));
        findings.extend(remarks);
        findings.extend(open.library_findings());
        findings.extend(
            project.unread.iter().filter_map(|it| about(&"sources", error::<()>(it.clone()))),
        );
        findings.sort_by_key(|finding| finding.severity != Severity::Error);
        let with_models = project.agents.values().filter(|it| open.has_a_model(Some(&it.name)));
        Ok(CheckReport {
            python: python::standing(with_models.collect(), &self.sandbox).await,
            ok: findings.iter().all(|finding| finding.severity != Severity::Error),
            findings,
            datasets: project.datasets.len(),
            fields: project.fields.len(),
            joins: project.joins.len(),
            metrics: project.metrics.len(),
        })
    }
}

/// Which of these datasets and their fields the sources do not have. It reads no rows.
pub(crate) async fn unreadable(open: &OpenProject, datasets: Vec<&DatasetId>) -> Vec<Finding> {
    let (checker, mut findings) =
        (Checker { project: &open.project, sources: &open.sources }, Vec::new());
    for id in datasets {
        findings.extend(checker.columns(id).await);
    }
    findings
}

async fn each<T, Found: IntoIterator, Test: Future<Output = Found>>(
    items: impl Iterator<Item = T>,
    test: impl FnMut(T) -> Test,
) -> Vec<Found::Item> {
    stream::iter(items).map(test).buffered(AT_ONCE).flat_map(stream::iter).collect().await
}

/// What is wrong, before it is known with what.
struct Problem(Severity, String);

type Tested<T = ()> = Result<T, Problem>;

fn error<T>(message: String) -> Tested<T> {
    Err(Problem(Severity::Error, message))
}

fn warning(message: String) -> Tested {
    Err(Problem(Severity::Warning, message))
}

fn about<T>(subject: &impl ToString, tested: Tested<T>) -> Option<Finding> {
    let Problem(severity, message) = tested.err()?;
    Some(Finding { severity, subject: subject.to_string(), message })
}

struct Checker<'a> {
    project: &'a Project,
    sources: &'a Sources,
}

impl Checker<'_> {
    fn describer(&self) -> Describer<'_> {
        Describer { project: self.project, language: Language::English }
    }

    async fn run(&self, query: Query) -> Tested<Vec<Row>> {
        self.run_as(&Caller::Owner, query).await
    }

    async fn run_as(&self, caller: &Caller, query: Query) -> Tested<Vec<Row>> {
        let scope = Scope::of(caller, self.project, Language::English);
        let scope = scope.or_else(|issue| error(issue.message))?;
        let plan = authorize(&query, &scope).or_else(|issue| error(issue.message))?;
        if self.project.is_served(query.dataset(self.project)) {
            let rows =
                async { self.sources.open(source(&plan))?.served(&Request::of(&plan)?).await };
            return rows.await.or_else(|stop| match stop {
                Stop::Refused(lack) => error(lack.issue(Language::English).message),
                Stop::Failed(failure) => error(failure.message),
            });
        }
        let rows = async {
            let database = self.sources.open(source(&plan))?;
            database.learn(&database.statement(&plan).await?).await
        };
        rows.await.or_else(|failure: SourceError| match failure.fault {
            Fault::Statement => error(format!("{NOT_RUNNING}: {}.", failure.rejection())),
            _ => error(failure.message),
        })
    }

    /// The one number that an aggregation with no groups gives.
    async fn count(&self, query: Aggregation) -> Tested<u64> {
        let rows = self.run(Query::Aggregation(query)).await?;
        Ok(rows.concat().first().and_then(|count| count.number()).unwrap_or_default() as u64)
    }

    /// Has the source read a query's SQL, and none of its rows.
    async fn compile(&self, caller: &Caller, query: Aggregation) -> Tested {
        self.run_as(caller, Query::Aggregation(Aggregation { limit: 0, ..query })).await.map(drop)
    }
}

fn counting(dataset: &DatasetId) -> Aggregation {
    Aggregation { aggregates: vec![Aggregated::Rows], limit: 1, ..Aggregation::over(dataset) }
}
