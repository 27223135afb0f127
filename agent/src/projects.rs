//! Reads project files, each once in the life of an agent.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use askgraph_knowledge::Library;
use askgraph_learning::{Archive, Learning};
use askgraph_llm::{Models, Weight};
use askgraph_runtime::Attachment;
use askgraph_semantic::project::{Project, Uploads};
use askgraph_sources::{Sources, is_for_a_server, without_passwords};
use jiff::ZonedDateTime;
use jiff::civil::Date;

use crate::agents::Views;
use crate::served::Served;
use crate::{Agent, AgentError, StoredRun};

const LARGEST_FILE: u64 = 32 << 20;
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
    /// Where the text holds catalogues, which go out of date.
    served: Option<Arc<Served>>,
}

pub(crate) struct Projects {
    open: Mutex<HashMap<PathBuf, Arc<OpenProject>>>,
    /// Where value indexes and other facts about the sources are kept.
    pub facts: Option<PathBuf>,
    archive: Archive,
}

impl OpenProject {
    pub fn own_text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.text.bytes())
    }

    /// The same project under a text that ends with a chat's uploads. It is not kept open.
    pub fn with_uploads(&self, text: &str) -> Result<Arc<Self>, AgentError> {
        let mut project = Project::parse(text).map_err(|it| AgentError::Upload(it.to_string()))?;
        let sources = Arc::new(self.sources.with_uploads(&mut project)?);
        let project = Arc::new(project);
        Ok(Arc::new(Self {
            library: Arc::new(Library::new(project.clone(), &self.folder, None)),
            learning: self.learning.clone(),
            folder: self.folder.clone(),
            models: self.models.clone(),
            text: Attachment::new(text),
            location: self.location.clone(),
            dialects: dialects(&project),
            served: None,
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
    /// Later questions use what was read.
    pub async fn load(&self, choice: &ProjectChoice) -> Result<(), AgentError> {
        self.project(choice).await.map(drop)
    }

    pub(crate) async fn project(
        &self,
        choice: &ProjectChoice,
    ) -> Result<Arc<OpenProject>, AgentError> {
        match choice {
            ProjectChoice::File(path) => self.projects.open(path).await,
            ProjectChoice::Data(address) => {
                // A draft holds no password, so the address as it was given stands in for its own.
                let given = Some(address.as_str()).filter(|it| is_for_a_server(it));
                self.projects.open_at(&self.drafted_file(address).await?, given).await
            }
            ProjectChoice::Demo(day) => {
                let day = day.unwrap_or_else(|| ZonedDateTime::now().date());
                self.projects
                    .open(&askgraph_demo::ensure(&self.home.join(DEMO_FOLDER), day).await?)
                    .await
            }
        }
    }
}

impl StoredRun<'_> {
    /// The project as the run recorded it, and as its agent had it.
    pub(crate) async fn recorded_project(&self) -> Result<Project, AgentError> {
        let (path, text) = (self.attached(LOCATION).await?, self.attached(TEXT).await?);
        let mut project = Project::parse(&text)
            .map_err(|mistakes| AgentError::ProjectInvalid { path: path.into(), mistakes })?;
        let dialects: Vec<_> = serde_json::from_str(&self.attached(DIALECTS).await?)
            .or(Err(AgentError::ForeignRun(self.record.id)))?;
        project.sources.values_mut().zip(dialects).for_each(|(it, dialect)| it.dialect = dialect);
        let agent = project.agent(self.agent_name().await?.as_deref());
        let agent = agent.map_err(AgentError::UnknownAgent)?.clone();
        Ok(project.for_agent(&agent))
    }

    /// What is now in the run's project file. An exported run may name any path, so it has none.
    pub(crate) async fn todays_project(&self) -> Result<Arc<OpenProject>, AgentError> {
        if self.record.imported {
            return Err(AgentError::Exported);
        }
        let own = self.agent.projects.open(self.attached(LOCATION).await?.as_ref()).await?;
        let recorded = self.attached(TEXT).await?;
        let text = Uploads::split(&recorded).1.map(|it| Uploads::appended(&own.own_text(), it));
        // An edit of the file may have left the uploads no room.
        Ok(text.and_then(|text| own.with_uploads(&text).ok()).unwrap_or(own))
    }

    /// Today's project, for going on with a run. Half a run on other definitions or rights would
    /// prove nothing, so it must be the one that the run began with.
    pub(crate) async fn unchanged_project(&self) -> Result<Arc<OpenProject>, AgentError> {
        let (open, run) = (self.todays_project().await?, self.record.id);
        if self.store.attachment(run, TEXT).await?.as_ref() == Some(&open.text) {
            Ok(open)
        } else {
            Err(AgentError::ProjectChanged(run))
        }
    }

    /// `None` where the run named no agent.
    pub(crate) async fn agent_name(&self) -> Result<Option<String>, AgentError> {
        let name = self.store.attachment(self.record.id, AGENT).await?;
        Ok(name.map(|name| String::from_utf8_lossy(name.bytes()).into_owned()))
    }

    async fn attached(&self, name: &str) -> Result<String, AgentError> {
        let run = self.record.id;
        let attachment =
            self.store.attachment(run, name).await?.ok_or(AgentError::ForeignRun(run))?;
        Ok(String::from_utf8_lossy(attachment.bytes()).into_owned())
    }
}

impl Projects {
    pub fn new(facts: Option<PathBuf>, archive: Archive) -> Self {
        Self { open: Mutex::default(), facts, archive }
    }

    pub fn is_open(&self, location: &Path) -> bool {
        self.open.lock().unwrap_or_else(PoisonError::into_inner).contains_key(location)
    }

    async fn open(&self, path: &Path) -> Result<Arc<OpenProject>, AgentError> {
        self.open_at(path, None).await
    }

    async fn open_at(
        &self,
        path: &Path,
        address: Option<&str>,
    ) -> Result<Arc<OpenProject>, AgentError> {
        let unreadable = |cause| AgentError::ProjectUnreadable { path: path.to_owned(), cause };
        let location = std::path::absolute(path).map_err(unreadable)?;
        let known =
            self.open.lock().unwrap_or_else(PoisonError::into_inner).get(&location).cloned();
        let served = match known.as_ref().map(|project| (project, &project.served)) {
            Some((project, None)) => return Ok(project.clone()),
            Some((_, Some(served))) => served.clone(),
            None => {
                let text = read(&location).map_err(unreadable)?;
                match Served::of(&text, self.facts.as_deref())? {
                    Some(served) => Arc::new(served),
                    None => return self.with_text(path, location, &text, address, None),
                }
            }
        };
        let completed = served.completed().await?;
        // The file may name what a missing catalogue would have defined.
        (self.with_text(path, location, &completed.text, address, Some(served)))
            .map_err(|error| completed.failure.map_or(error, Into::into))
    }

    fn with_text(
        &self,
        path: &Path,
        location: PathBuf,
        text: &str,
        address: Option<&str>,
        served: Option<Arc<Served>>,
    ) -> Result<Arc<OpenProject>, AgentError> {
        let (written, text) = (text, without_passwords(text));
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(project) = open.get(&location).filter(|it| it.text.bytes() == text.as_bytes()) {
            return Ok(project.clone());
        }
        let mut project = Project::parse(written)
            .map_err(|mistakes| AgentError::ProjectInvalid { path: path.to_owned(), mistakes })?;
        for (source, address) in project.sources.values_mut().zip(address) {
            source.address = address.to_owned();
        }
        let mut sources = Sources::of(&mut project, location.parent().unwrap_or(&location))?;
        if let Some(folder) = &self.facts {
            sources = sources.kept_in(folder, &location, text.as_bytes());
        }
        project.sources.values_mut().for_each(|source| {
            source
                .replica
                .iter_mut()
                .chain([&mut source.address])
                .for_each(|it| *it = without_passwords(it));
        });
        let (project, folder) = (Arc::new(project), location.parent().unwrap_or(&location));
        let models = project.agents.values().map(|agent| {
            (agent.name.clone(), Models::of(&project, agent, &|name| std::env::var(name).ok()))
        });
        let vectors = self.facts.as_ref().map(|facts| facts.with_file_name("vectors"));
        let library = Arc::new(Library::new(project.clone(), folder, vectors));
        let sources = Arc::new(sources);
        let project = Arc::new(OpenProject {
            dialects: dialects(&project),
            learning: Arc::new(self.archive.of(
                &location,
                project.clone(),
                library.clone(),
                sources.clone(),
            )),
            library,
            folder: folder.to_owned(),
            models: models.collect(),
            sources,
            project: project.clone(),
            served,
            views: Views::default(),
            text: Attachment::new(text.as_bytes()),
            location: Attachment::new(location.to_string_lossy().as_bytes()),
        });
        open.insert(location, project.clone());
        Ok(project)
    }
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
