//! Keeps each open project up with its file. A text that does not load leaves the last good one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use askgraph_learning::Archive;
use askgraph_store::SecretRows;
use parking_lot::{Mutex, MutexGuard};

use super::origin::Origin;
use super::shared_text::SharedText;
use super::versions::Authorship;
use crate::projects::{Makings, OpenProject};
use crate::secrets::Vault;
use crate::{Agent, AgentError, ProjectChoice};

/// A question finds the file as it was this long ago at most.
const FRESH_FOR: Duration = Duration::from_secs(1);
/// An editor may be in the middle of writing, and half a file can be valid.
const SETTLING: Duration = Duration::from_millis(50);

pub(crate) struct Projects {
    open: Mutex<HashMap<PathBuf, Arc<Live>>>,
    /// Where value indexes and other facts about the sources are kept.
    pub facts: Option<PathBuf>,
    pub archive: Archive,
    pub vault: Vault,
    pub is_for_a_worker: AtomicBool,
}

pub(crate) struct Live {
    pub origin: Origin,
    /// The address in a draft, which holds no password, and the one that was given for it.
    pub stand_in: Option<(String, String)>,
    /// Held while a version is loaded or saved.
    pub turn: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub serving: Option<Arc<OpenProject>>,
    /// Why the file is not what is served.
    pub problem: Option<String>,
    /// What was last read, if it could be.
    pub on_disk: Option<Arc<str>>,
    /// The text there has mistakes, so it need not be tried again.
    has_mistakes: bool,
    looked_at: Option<Instant>,
    /// Its versions are listed. A command that only asks writes none.
    pub is_managed: bool,
}

impl Agent {
    /// Loads the project for a server. Other machines that share the store can then read it.
    pub async fn serve_project(&self, choice: &ProjectChoice) -> Result<(), AgentError> {
        if self.storage.is_shared() {
            self.projects.manage(&*self.live(choice).await?).await?;
        }
        self.load(choice).await
    }

    /// Loads each edit as it is made, and lists it among the versions. It never ends. Where nothing
    /// is logged, an edit that does not load is told to `complain`.
    pub async fn follow_project(&self, choice: &ProjectChoice, complain: fn(&str)) {
        let (mut told, mut noted) = (None, String::new());
        loop {
            let follow = async {
                let live = self.live(choice).await?;
                let open = self.projects.manage(&live).await?;
                if noted != open.version {
                    self.note_removed_users(&open).await?;
                    noted.clone_from(&open.version);
                }
                let problem = live.state().problem.as_ref().map(|it| complaint(&open, it));
                Ok::<_, AgentError>(problem.or_else(|| live.origin.overruled()))
            };
            let problem = follow.await.unwrap_or_else(|error| Some(error.to_string()));
            if problem != told && !tracing::enabled!(tracing::Level::WARN) {
                problem.as_deref().into_iter().for_each(complain);
            }
            told = problem;
            tokio::time::sleep(FRESH_FOR / 2).await;
        }
    }

    /// Whether the file is what is being served, or else an earlier version is.
    pub async fn serves_the_file(&self, choice: &ProjectChoice) -> bool {
        self.live(choice).await.is_ok_and(|live| live.state().problem.is_none())
    }
}

impl Live {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn serve(&self, open: Arc<OpenProject>) {
        let mut state = self.state();
        (state.problem, state.has_mistakes) = (None, false);
        (state.on_disk, state.serving) = (Some(open.makings.written.clone()), Some(open));
    }
}

impl Projects {
    pub fn new(home: &Path, facts: Option<PathBuf>, archive: Archive) -> Self {
        let vault = Vault {
            home: home.to_owned(),
            rows: SecretRows::new(archive.database()),
            is_shared: archive.database().is_shared(),
        };
        Self { open: Mutex::default(), facts, archive, vault, is_for_a_worker: false.into() }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<Live>>> {
        self.open.lock()
    }

    pub fn is_open(&self, location: &Path) -> bool {
        self.all().get(location).is_some_and(|it| it.state().serving.is_some())
    }

    pub fn serving(&self) -> Vec<Arc<OpenProject>> {
        self.all().values().filter_map(|it| it.state().serving.clone()).collect()
    }

    /// Reads nothing yet.
    pub fn live(
        &self,
        path: &Path,
        stand_in: Option<(String, String)>,
    ) -> Result<Arc<Live>, AgentError> {
        let location = std::path::absolute(path)
            .map_err(|cause| AgentError::ProjectUnreadable { path: path.to_owned(), cause })?;
        let mut all = self.all();
        let known = all.get(&location).filter(|it| stand_in.is_none() || it.stand_in == stand_in);
        if let Some(live) = known {
            return Ok(live.clone());
        }
        let may_lead = !self.is_for_a_worker.load(Ordering::Relaxed);
        let shared = (self.archive.database().is_shared())
            .then(|| SharedText::new(self.archive.records(&location), may_lead));
        let origin = Origin::at(&location, &self.vault.home, shared);
        let live =
            Arc::new(Live { origin, stand_in, turn: Default::default(), state: Mutex::default() });
        all.insert(location, live.clone());
        Ok(live)
    }

    /// The version for a run that begins now.
    pub async fn current(&self, live: &Live) -> Result<Arc<OpenProject>, AgentError> {
        let (serving, is_fresh) = {
            let state = live.state();
            (state.serving.clone(), state.looked_at.is_some_and(|it| it.elapsed() < FRESH_FOR))
        };
        let open = match serving {
            Some(open) if is_fresh => open,
            Some(open) => match live.turn.try_lock() {
                Ok(_turn) => Box::pin(self.look(live)).await?,
                Err(_) => open,
            },
            None => {
                let _turn = live.turn.lock().await;
                Box::pin(self.look(live)).await?
            }
        };
        let Some(served) = &open.makings.served else { return Ok(open) };
        let completed = served.completed().await?;
        if completed.text == open.whole_text {
            return Ok(open);
        }
        let newer = self.assemble(live, open.makings.clone(), Some(completed), Some(&open))?;
        let mut state = live.state();
        if state.serving.as_ref().is_some_and(|it| Arc::ptr_eq(it, &open)) {
            state.serving = Some(newer.clone());
        }
        Ok(newer)
    }

    /// The same after a look at the file, and with its versions listed from now on.
    pub async fn manage(&self, live: &Live) -> Result<Arc<OpenProject>, AgentError> {
        let _turn = live.turn.lock().await;
        let open = self.look(live).await?;
        if !live.state().is_managed {
            live.origin.publish(&open.makings.written).await?;
            self.record(live, &open, Authorship::of_the_file()).await?;
            live.state().is_managed = true;
        }
        Ok(open)
    }

    /// For a change that is not in the files, such as a secret's.
    pub async fn look_again(&self) {
        let all: Vec<_> = self.all().values().cloned().collect();
        for live in all {
            let _turn = live.turn.lock().await;
            // One that never loaded says why when it is next asked for.
            let _ = self.look(&live).await;
        }
    }

    /// Reads the file now. The caller holds the turn. It fails only if no version ever loaded.
    pub async fn look(&self, live: &Live) -> Result<Arc<OpenProject>, AgentError> {
        let serving = live.state().serving.clone();
        let mut loaded = self.load_if_changed(live, serving.as_ref()).await;
        // Workers must be able to read a version before a run begins on it.
        if let Some(open) = loaded.as_ref().ok().filter(|_| live.state().is_managed) {
            loaded = live.origin.publish(&open.makings.written).await.and(loaded);
        }
        live.state().looked_at = Some(Instant::now());
        match (loaded, serving) {
            (Ok(open), serving) => {
                let is_new = serving.is_some_and(|it| !Arc::ptr_eq(&it, &open));
                if !live.state().has_mistakes {
                    live.serve(open.clone());
                }
                if is_new {
                    tracing::info!(version = open.version, "The project file was reloaded.");
                    self.record_if_managed(live, &open, Authorship::of_the_file()).await;
                }
                Ok(open)
            }
            (Err(error), None) => Err(error),
            (Err(error), Some(open)) => {
                let (mut state, problem) = (live.state(), error.to_string());
                state.has_mistakes = matches!(error, AgentError::ProjectInvalid { .. });
                if state.problem.as_ref() != Some(&problem) {
                    tracing::warn!("{}", complaint(&open, &problem));
                }
                state.problem = Some(problem);
                Ok(open)
            }
        }
    }

    async fn load_if_changed(
        &self,
        live: &Live,
        serving: Option<&Arc<OpenProject>>,
    ) -> Result<Arc<OpenProject>, AgentError> {
        let (mut text, last) = (live.origin.read().await, live.state().on_disk.clone());
        if serving.is_some() && text.as_deref().ok() != last.as_deref() {
            for _ in 0..FRESH_FOR.div_duration_f32(SETTLING) as u32 {
                tokio::time::sleep(SETTLING).await;
                let before = std::mem::replace(&mut text, live.origin.read().await);
                if before.as_deref().ok() == text.as_deref().ok() {
                    break;
                }
            }
            let mut state = live.state();
            (state.on_disk, state.has_mistakes) = (text.as_deref().ok().map(Arc::from), false);
        }
        let text = text?;
        // A password can be rotated while the file has a mistake.
        let has_mistakes = live.state().has_mistakes;
        let text = serving.filter(|_| has_mistakes).map_or(&*text, |it| &it.makings.written);
        let secrets = self.vault.values_for(text).await?;
        if let Some(open) =
            serving.filter(|it| *it.makings.written == *text && *it.makings.secrets == secrets)
        {
            return Ok(open.clone());
        }
        let makings = Makings::of(text, secrets, self.facts.as_deref())?;
        let open = self.load(live, makings, serving.map(|it| &**it)).await?;
        if has_mistakes {
            live.state().serving = Some(open.clone());
        }
        Ok(open)
    }
}

fn complaint(serving: &OpenProject, problem: &str) -> String {
    format!("Version {} of the project keeps serving. {problem}", serving.version)
}
