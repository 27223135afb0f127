//! The one way in which a change reaches the project file: made, checked, written, served, listed.

use std::sync::Arc;

use askgraph_semantic::project::from_yaml;
use askgraph_sources::{Secrets, with_passwords_of, without_passwords};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::versions::Authorship;
use super::{ConfigError, Configuration, Tree, credentials, rewritten};
use crate::projects::{LARGEST_FILE, Makings, OpenProject};
use crate::{AgentError, Reply};

#[derive(Clone, Debug, Default)]
pub struct Saving {
    /// The version that the change was made to. It is refused if another serves by now.
    pub expected: Option<String>,
    /// Check the change and show it, and keep nothing.
    pub dry_run: bool,
    /// Write over a file that does not load, and so lose what was typed there.
    pub overwrite: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Saved {
    /// The one that serves after this. A dry run leaves it as it was.
    pub version: String,
    pub dry_run: bool,
    /// False where the file already said so.
    pub changed: bool,
    /// In the unified format, without passwords.
    pub diff: String,
    /// What else was done, or should be known.
    pub notes: Vec<String>,
    /// In a metric's dry run: its value over all the data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Reply>,
}

pub(super) struct Intent<'a> {
    pub action: String,
    pub subject: &'a str,
}

/// A change while it is being made.
pub(super) struct Edit {
    pub open: Arc<OpenProject>,
    pub text: String,
    /// `None` until something asks for it.
    tree: Option<Tree>,
    pub secrets: Secrets,
    pub notes: Vec<String>,
    pub has_served_before: bool,
}

impl Edit {
    fn of(open: &Arc<OpenProject>) -> Self {
        Self {
            open: open.clone(),
            text: open.makings.written.to_string(),
            tree: None,
            secrets: Secrets::new(),
            notes: Vec::new(),
            has_served_before: false,
        }
    }

    pub fn file(&mut self) -> Result<&mut Tree, ConfigError> {
        let tree = self.tree.take().map_or_else(|| Tree::parse(&self.text), Ok);
        Ok(self.tree.insert(tree.map_err(ConfigError::Layout)?))
    }

    /// Goes on from a whole text, in which passwords may be masked.
    pub fn take_text(&mut self, text: &str) -> Result<(), ConfigError> {
        self.text = with_passwords_of(&self.open.makings.written, text);
        Ok(())
    }

    /// Makes the text say what the tree does, with no new credential in it.
    fn finish(&mut self, old: &Value) -> Result<(), ConfigError> {
        if self.tree.is_some()
            || credentials::are_entered(old, &from_yaml(&self.text).map_err(ConfigError::Mistakes)?)
        {
            let mut file = std::mem::take(self.file()?);
            credentials::put_away(&mut file, old, &mut self.secrets)?;
            self.text = rewritten(&self.text, &file).map_err(ConfigError::Layout)?;
        }
        Ok(())
    }
}

impl Configuration<'_> {
    pub(super) async fn save(
        &self,
        intent: Intent<'_>,
        saving: &Saving,
        make: impl FnOnce(&mut Edit) -> Result<(), ConfigError>,
    ) -> Result<Saved, AgentError> {
        Ok(self.save_and_open(intent, saving, make).await?.0)
    }

    /// Also gives the project as it is, or would be, after the change.
    pub(super) async fn save_and_open(
        &self,
        intent: Intent<'_>,
        saving: &Saving,
        make: impl FnOnce(&mut Edit) -> Result<(), ConfigError>,
    ) -> Result<(Saved, Arc<OpenProject>), AgentError> {
        let (mut saved, [before, after]) = self.apply(intent, saving, make).await?;
        // A source may be slow, so this does not hold up the next change.
        saved.notes.extend(super::fit::misfits(&before, &after).await);
        Ok((saved, after))
    }

    /// Gives the project before and after, and reads no source.
    pub(super) async fn apply(
        &self,
        Intent { action, subject }: Intent<'_>,
        saving: &Saving,
        make: impl FnOnce(&mut Edit) -> Result<(), ConfigError>,
    ) -> Result<(Saved, [Arc<OpenProject>; 2]), AgentError> {
        let (projects, live) = (&self.agent.projects, &*self.live);
        let _turn = live.turn.lock().await;
        let open = projects.look(live).await?;
        if saving.expected.as_ref().is_some_and(|it| *it != open.version) {
            return Err(ConfigError::Stale(open.version.clone()).into());
        }
        let (problem, on_disk) = {
            let state = live.state();
            (state.problem.clone(), state.on_disk.clone())
        };
        let written = &*open.makings.written;
        let would_lose =
            on_disk.as_deref() != Some(written) && !saving.overwrite && !saving.dry_run;
        if let Some(problem) = problem.filter(|_| would_lose) {
            return Err(ConfigError::Broken(problem).into());
        }

        let mut edit = Edit::of(&open);
        let old = from_yaml(written).map_err(ConfigError::Mistakes)?;
        make(&mut edit)?;
        edit.finish(&old)?;
        let Edit { text, secrets: entered, mut notes, has_served_before, .. } = edit;
        if text.len() as u64 > LARGEST_FILE {
            return Err(ConfigError::Invalid(format!(
                "A project file may have {} MiB.",
                LARGEST_FILE >> 20
            ))
            .into());
        } else if !has_served_before {
            credentials::check_reach(&old, &text, live.origin.folder(), &self.agent.home)?;
        }
        let mut secrets = projects.vault.values_for(&text).await?;
        secrets.extend(entered.clone());
        let load = async {
            projects
                .load(live, Makings::of(&text, secrets, projects.facts.as_deref())?, Some(&open))
                .await
        };
        let new = load.await.map_err(|error| ConfigError::of_loading_text(error, &text))?;

        notes.extend(self.agent.notes_on_users(&open, &new).await?);
        let dropped = self.dropped_secrets(written, &text);
        if !dropped.is_empty() {
            notes.push(super::typed_secrets::KEPT.into());
        }

        let changed = on_disk.as_deref() != Some(&text);
        let diff = masked_diff(written, &text);
        let mut saved = Saved {
            version: open.version.clone(),
            dry_run: saving.dry_run,
            changed,
            diff,
            notes,
            preview: None,
        };
        if changed && !saving.dry_run {
            let write = async {
                self.keep_dropped(&dropped).await?;
                self.write_file(on_disk.as_deref(), &text, &entered).await
            };
            let detail = json!({"from": open.version, "to": new.version, "secrets": entered.keys().collect::<Vec<_>>()});
            self.agent.audited(&self.caller, (&action, subject, detail), write).await?;
            live.serve(new.clone());
            saved.version.clone_from(&new.version);
            let by = Authorship {
                by: Some(self.caller.principal()),
                action,
                subject: subject.to_owned(),
            };
            projects.record_if_managed(live, &new, by).await;
            self.agent.see_users_off(&self.caller, &open, &new).await?;
        }
        Ok((saved, [open, new]))
    }

    /// The secrets are there before the text that names them, and go again if that is not written.
    async fn write_file(
        &self,
        on_disk: Option<&str>,
        text: &str,
        entered: &Secrets,
    ) -> Result<(), AgentError> {
        let vault = &self.agent.projects.vault;
        for (name, value) in entered {
            vault.put(name, value).await?;
        }
        if let Err(error) = self.live.origin.replace(on_disk, text).await {
            for name in entered.keys() {
                vault.rows.remove(name).await?;
            }
            return Err(error);
        }
        Ok(())
    }
}

fn masked_diff(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(without_passwords);
    similar::TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).to_string()
}
