//! The parts of a project whose SQL its database rejects. No row is read.

use askgraph_exchange::Part;
use askgraph_policies::Caller;
use askgraph_semantic::project::{DatasetId, Expression, MetricId, Project, User};
use askgraph_sources::{Fault, SourceError, Sources};

use super::definitions::asking_for;
use super::{Checker, Problem, counting, each};

/// Metrics and rules are tried only once all datasets and fields run.
pub(crate) async fn rejected(
    mut project: Project,
    sources: &Sources,
) -> Result<Vec<(Part, String)>, SourceError> {
    // A rule runs only for a user, so each role gets one.
    let users = project.roles.iter().map(|(id, role)| {
        let names = role.rows.values().flat_map(Expression::attributes);
        (
            id.clone(),
            User { role: id.clone(), attributes: names.map(|it| (it, "0".into())).collect() },
        )
    });
    project.users = users.collect();
    let project = &project;
    let checker = &Checker { project, sources };
    let columns = |id: &DatasetId| {
        let id = id.clone();
        async move {
            let part = |subject: String| match subject == id.as_str() {
                true => Part::Dataset(subject),
                false => Part::Field(subject),
            };
            let findings = checker.columns(&id).await.into_iter();
            findings.map(|it| (part(it.subject), it.message)).collect::<Vec<_>>()
        }
    };
    let metric = |id: &MetricId| {
        let id = id.clone();
        async move {
            let Problem(_, message) = checker.runs(&asking_for(&id)).await.err()?;
            Some((Part::Metric(id.to_string()), message))
        }
    };
    // A database that is down would reject everything, each time after a wait.
    if let Some(first) = project.datasets.keys().next() {
        is_up(checker.compile(&Caller::Owner, counting(first)).await.err().map(|it| it.1))?;
    }
    let mut faults = each(project.datasets.keys(), columns).await;
    if faults.is_empty() {
        faults = each(project.metrics.keys(), metric).await;
        let rules = each(project.users.keys(), |name| checker.user(name)).await;
        faults.extend(rules.into_iter().map(|it| (Part::Role(it.subject), it.message)));
    }
    Ok(faults.into_iter().map(|(part, message)| (part, message.replacen("It", "it", 1))).collect())
}

fn is_up(failure: Option<String>) -> Result<(), SourceError> {
    let message = failure.filter(|message| !message.starts_with(super::NOT_RUNNING));
    message.map_or(Ok(()), |message| Err(SourceError { fault: Fault::Unreadable, message }))
}
