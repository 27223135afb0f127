//! The rights that a run had, and those that its user has today.

use std::collections::HashMap;
use std::path::Path;

use askgraph_learning::{CALLER, Clearance, recorded_caller};
use askgraph_policies::{Caller, Scope};
use askgraph_runtime::{Attachment, RunRecord, Store};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Project;
use serde_json::{Map, Value};

use crate::projects::{LOCATION, OpenProject};
use crate::{Agent, AgentError, ProjectChoice, StoredRun};

/// Stands in a list for the question of a run that its user may no longer open.
pub const CLOSED_TITLE: &str = "(closed: a right that it had was taken away)";
/// The newest claims that each OIDC subject was seen with, by principal.
pub(crate) const PEOPLE: &str = "identity/people";

/// All that decides which of a project's runs a reader may open. While it is equal, so are the verdicts.
#[derive(Clone, PartialEq)]
pub struct Footing {
    reader: Caller,
    /// The project's place and text, unless the reader may open every run.
    project: Option<[Attachment; 2]>,
}

impl Footing {
    fn of(reader: &Caller, project: Option<&OpenProject>) -> Self {
        let project = project.map(|it| [it.location.clone(), it.text.clone()]);
        Self { reader: reader.clone(), project }
    }
}

/// The owner's rights never change, so their runs are spared the write.
pub(crate) fn attachment(caller: &Caller) -> Option<Attachment> {
    (*caller != Caller::Owner).then(|| Attachment::new(serde_json::json!(caller).to_string()))
}

pub(crate) async fn asker(store: &Store, run: &RunRecord) -> Result<Option<Caller>, AgentError> {
    if run.principal == Some(Caller::Owner.principal()) {
        return Ok(Some(Caller::Owner));
    }
    Ok(match store.attachment(run.id, CALLER).await? {
        Some(attached) => recorded_caller(&attached),
        None => run.principal.as_deref().map(Caller::from_principal),
    })
}

impl Agent {
    pub async fn footing(
        &self,
        project: &ProjectChoice,
        reader: &Caller,
    ) -> Result<Footing, AgentError> {
        let open = if reader.is_admin() { None } else { Some(self.project(project).await?) };
        Ok(Footing::of(reader, open.as_deref()))
    }

    /// Whoever is filed under a principal, with today's rights. `None` once they have none.
    pub(crate) async fn person(
        &self,
        principal: &str,
        project: &Project,
    ) -> Result<Option<Caller>, AgentError> {
        if principal == Caller::Owner.principal() {
            return Ok(Some(Caller::Owner));
        } else if let Some(name) = principal.strip_prefix("user:") {
            return Ok(Caller::named(name, project));
        }
        let claims: Option<Map<String, Value>> = self.store.memory(PEOPLE).get(principal).await?;
        Ok(claims.and_then(|claims| Caller::of_claims(&claims, project)))
    }

    /// Takes the question out of each of the reader's runs that they may no longer open.
    pub(crate) async fn close_titles(
        &self,
        reader: &Caller,
        runs: &mut [RunRecord],
    ) -> Result<(), AgentError> {
        let mut by_project: HashMap<_, Vec<_>> = HashMap::new();
        for run in runs {
            let location = self.store.attachment(run.id, LOCATION).await.ok().flatten();
            let path = location.map(|it| String::from_utf8_lossy(it.bytes()).into_owned());
            by_project.entry(path.filter(|_| !run.imported)).or_default().push(run);
        }
        for (path, runs) in by_project {
            let open = match path {
                Some(path) => {
                    self.project(&ProjectChoice::File(Path::new(&path).into())).await.ok()
                }
                None => None,
            };
            let mut clearance =
                open.as_ref().map(|it| Clearance::new(reader, &it.project, Some(&it.text)));
            for run in runs {
                let is_open = match &mut clearance {
                    Some(clearance) => clearance.allows(&self.store, run.id).await.unwrap_or(false),
                    None => false,
                };
                if !is_open {
                    run.title = CLOSED_TITLE.into();
                }
            }
        }
        Ok(())
    }
}

impl StoredRun<'_> {
    /// Whether `footing` alone lets the reader open it. It does not for a run of another project, or
    /// one over uploads.
    pub async fn is_open_by(&self, footing: &Footing) -> bool {
        if self.reader.is_admin() {
            return *footing == Footing::of(&self.reader, None);
        }
        let today = self.todays_project().await;
        today.is_ok_and(|today| *footing == Footing::of(&self.reader, Some(&*today)))
    }

    /// The run's user with today's rights, for a run that begins anew.
    pub(crate) async fn caller_today(&self, project: &Project) -> Result<Caller, AgentError> {
        let then = self.caller()?;
        if self.reader.principal() == then.principal() {
            return Ok(self.reader.clone());
        }
        let holder = then.rights_holder();
        let today = match (self.agent.person(&holder.principal(), project).await?, holder) {
            (Some(today), _) => today,
            // The gates refuse a name that the file lacks, and say so.
            (None, Caller::User(name) | Caller::Admin(name)) => Caller::User(name.clone()),
            (None, _) => return Err(AgentError::RightsChanged(self.record.id)),
        };
        Ok(if then.viewed().is_some() { then.viewing_as(today) } else { today })
    }

    /// The run's user as they began it, for going on with it, unless they have lost a right since.
    pub(crate) async fn caller_going_on(&self, project: &Project) -> Result<Caller, AgentError> {
        // A server has let the run go on, and it had the claims that the request came with.
        if self.agent.is_a_worker() {
            return self.caller();
        }
        let (then, today) = (self.caller()?, self.caller_today(project).await?);
        let scope = |caller| Scope::of(caller, project, Language::default()).ok();
        let is_covered = then == today
            || scope(&today).zip(scope(&then)).is_some_and(|(today, then)| today.covers(&then));
        if is_covered { Ok(then) } else { Err(AgentError::RightsChanged(self.record.id)) }
    }
}
