//! One version of a project, ready for questions.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use askgraph_knowledge::Library;
use askgraph_learning::Learning;
use askgraph_llm::{Models, Weight};
use askgraph_runtime::Attachment;
use askgraph_semantic::project::{Outline, Project, Role, SECRET, Uploads};
use askgraph_sources::{Secrets, Sources, is_for_a_server, without_passwords};
use jiff::ZonedDateTime;
use jiff::civil::Date;

use crate::agents::Views;
use crate::config::{Live, Projects};
use crate::served::{Completed, Served};
use crate::{Agent, AgentError};

pub const LARGEST_FILE: u64 = 32 << 20;
pub(crate) const AGENT: &str = askgraph_learning::AGENT_NAME;
pub(crate) const DEMO_FOLDER: &str = "demo";
pub(crate) const TEXT: &str = askgraph_nodes::PROJECT_TEXT;
pub(crate) const DIALECTS: &str = "dialects";
pub(crate) const LOCATION: &str = askgraph_learning::PROJECT_PATH;

#[derive(Clone)]
pub enum ProjectChoice {
    File(PathBuf),
    /// A draft for the database at this path or address.
    Data(String),
    /// The built-in demo, with data up to this day. `None` follows the machine's clock.
    Demo(Option<Date>),
}

pub(crate) struct OpenProject {
    pub project: Arc<Project>,
    pub sources: Arc<Sources>,
    pub library: Arc<Library>,
    pub learning: Arc<Learning>,
    pub folder: PathBuf,
    /// For each agent. Questions that need no model are answered even where this failed.
    pub models: HashMap<String, Result<Models, String>>,
    /// Kept with each run, so that a replay needs no file.
    pub text: Attachment,
    pub location: Attachment,
    /// Those of the sources, in order. An address may name one only through the environment.
    pub dialects: Attachment,
    pub views: Views,
    /// A hash of the file's own text, without its passwords.
    pub version: String,
    pub makings: Makings,
    /// The file's text with the catalogues of its served sources. It may hold passwords.
    pub whole_text: Arc<str>,
}

/// What a version is loaded from.
#[derive(Clone)]
pub(crate) struct Makings {
    /// The file's text, which may hold passwords.
    pub written: Arc<str>,
    pub secrets: Arc<Secrets>,
    /// Where the text needs catalogues, which go out of date.
    pub served: Option<Arc<Served>>,
}

impl Makings {
    pub fn of(text: &str, secrets: Secrets, facts: Option<&Path>) -> Result<Self, AgentError> {
        let served = Served::of(text, facts)?.map(Arc::new);
        Ok(Self { written: text.into(), secrets: Arc::new(secrets), served })
    }

    /// A model's `${NAME}`.
    pub fn variable(&self, name: &str) -> Option<String> {
        match name.strip_prefix(SECRET) {
            Some(name) => self.secrets.get(name).cloned(),
            None => std::env::var(name).ok(),
        }
    }
}

/// That of the file from which a run's recorded text was made.
pub(crate) fn version_of(recorded: &str) -> String {
    Attachment::new(Outline::split(Uploads::split(recorded).0).0).hash()[..12].to_owned()
}

impl OpenProject {
    pub fn own_text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.text.bytes())
    }

    /// The same project under a text that ends with a chat's uploads. It is not kept open.
    pub fn with_uploads(&self, text: &str) -> Result<Arc<Self>, AgentError> {
        self.with_uploads_as(text, text)
    }

    /// `recorded` may give another machine's paths for the uploads.
    pub fn with_uploads_as(&self, text: &str, recorded: &str) -> Result<Arc<Self>, AgentError> {
        let mut project = Project::parse(text).map_err(|it| AgentError::Upload(it.to_string()))?;
        let sources = Arc::new(self.sources.with_uploads(&mut project)?);
        let project = Arc::new(project);
        Ok(Arc::new(Self {
            library: Arc::new(Library::new(project.clone(), &self.folder, None)),
            learning: self.learning.clone(),
            folder: self.folder.clone(),
            models: self.models.clone(),
            text: Attachment::new(recorded),
            location: self.location.clone(),
            dialects: dialects(&project),
            version: self.version.clone(),
            makings: self.makings.clone(),
            whole_text: self.whole_text.clone(),
            views: Views::default(),
            sources,
            project,
        }))
    }

    /// A model that could not be set up counts, so that a run which needs it says why it failed.
    pub fn has_a_model(&self, agent: Option<&str>) -> bool {
        let models = self.project.agent(agent).map(|agent| &self.models[&agent.name]);
        models.is_ok_and(|it| it.as_ref().map_or(true, |it| it.get(Weight::Heavy).is_some()))
    }
}

impl Agent {
    /// Reads and checks the project now, so that a mistake shows before the first question.
    pub async fn load(&self, choice: &ProjectChoice) -> Result<(), AgentError> {
        self.project(choice).await.map(drop)
    }

    pub(crate) async fn project(
        &self,
        choice: &ProjectChoice,
    ) -> Result<Arc<OpenProject>, AgentError> {
        self.projects.current(&*self.live(choice).await?).await
    }

    pub(crate) async fn live(&self, choice: &ProjectChoice) -> Result<Arc<Live>, AgentError> {
        match choice {
            ProjectChoice::File(path) => self.projects.live(path, None),
            ProjectChoice::Data(address) => {
                let (file, drafted) = self.drafted_file(address).await?;
                // A draft holds no password, so the address as it was given stands in for its own.
                self.projects
                    .live(&file, is_for_a_server(address).then(|| (drafted, address.clone())))
            }
            ProjectChoice::Demo(day) => {
                let day = day.unwrap_or_else(|| ZonedDateTime::now().date());
                let file = askgraph_demo::ensure(&self.home.join(DEMO_FOLDER), day).await?;
                self.projects.live(&file, None)
            }
        }
    }
}

impl Projects {
    /// What is unchanged since the `earlier` version is taken over from it.
    pub async fn load(
        &self,
        live: &Live,
        makings: Makings,
        earlier: Option<&OpenProject>,
    ) -> Result<Arc<OpenProject>, AgentError> {
        let completed = match &makings.served {
            Some(served) => Some(served.completed().await?),
            None => None,
        };
        self.assemble(live, makings, completed, earlier)
    }

    pub fn assemble(
        &self,
        live: &Live,
        makings: Makings,
        completed: Option<Completed>,
        earlier: Option<&OpenProject>,
    ) -> Result<Arc<OpenProject>, AgentError> {
        let (location, folder) = (&live.origin.location, live.origin.folder());
        let Completed { text: whole_text, failure } =
            completed.unwrap_or_else(|| Completed { text: makings.written.clone(), failure: None });
        // The file may name what a missing catalogue would have defined.
        let invalid = |mistakes| match failure.clone() {
            Some(failure) => failure.into(),
            None => AgentError::ProjectInvalid { path: live.origin.file().to_owned(), mistakes },
        };
        let (mut project, text) =
            (Project::parse(&whole_text).map_err(invalid)?, without_passwords(&whole_text));
        if *text != *whole_text && project.agents.values().any(|it| it.has_its_own_view()) {
            // An agent's view is read from this one.
            Project::parse(&text).map_err(invalid)?;
        }
        if let Some((drafted, given)) = &live.stand_in {
            let same = project.sources.values_mut().filter(|it| it.address == *drafted);
            same.for_each(|source| source.address.clone_from(given));
        }
        let mut sources = Sources::with_secrets(&mut project, folder, &makings.secrets)?;
        if let Some(earlier) = earlier {
            sources.take_over(&earlier.sources, hides_no_more(&project, &earlier.project));
        }
        if let Some(folder) = &self.facts {
            sources = sources.kept_in(folder, location, text.as_bytes());
        }
        for source in project.sources.values_mut() {
            let addresses = source.replica.iter_mut().chain([&mut source.address]);
            addresses.for_each(|it| *it = without_passwords(it));
        }
        let (project, sources) = (Arc::new(project), Arc::new(sources));
        let models = project.agents.values().map(|agent| {
            (agent.name.clone(), Models::of(&project, agent, &|name| makings.variable(name)))
        });
        let vectors = self.facts.as_ref().map(|facts| facts.with_file_name("vectors"));
        let library = Arc::new(Library::new(project.clone(), folder, vectors));
        let learning = self.archive.of(location, project.clone(), library.clone(), sources.clone());
        Ok(Arc::new(OpenProject {
            dialects: dialects(&project),
            learning: Arc::new(learning),
            library,
            folder: folder.to_owned(),
            models: models.collect(),
            sources,
            project: project.clone(),
            views: Views::default(),
            version: version_of(&text),
            text: Attachment::new(text.as_bytes()),
            location: Attachment::new(location.to_string_lossy().as_bytes()),
            makings,
            whole_text,
        }))
    }
}

/// Values that a role may now not see must leave the disk, with all else that was learned.
fn hides_no_more(project: &Project, earlier: &Project) -> bool {
    let ruled = |project: &Project| -> HashSet<String> {
        let rules = |role: &Role| {
            let columns = role.columns.keys().map(ToString::to_string);
            columns.chain(role.rows.keys().map(ToString::to_string)).collect::<Vec<_>>()
        };
        project.roles.values().flat_map(rules).collect()
    };
    ruled(project).is_subset(&ruled(earlier))
}

fn dialects(project: &Project) -> Attachment {
    let dialects: Vec<_> = project.sources.values().map(|it| it.dialect).collect();
    Attachment::new(serde_json::json!(dialects).to_string())
}

pub(crate) fn read(path: &Path) -> std::io::Result<String> {
    let mut text = String::new();
    std::fs::File::open(path)?.take(LARGEST_FILE + 1).read_to_string(&mut text)?;
    match text.len() as u64 > LARGEST_FILE {
        true => Err(std::io::Error::other(format!("it is larger than {} MiB", LARGEST_FILE >> 20))),
        false => Ok(text),
    }
}
