//! Keeps whoever is given a removed user's name from what is filed under it.
//!
//! Nothing in the file tells a namesake from the same person, who may come back by a rollback or a
//! mended typo. So removal deletes no work, and the name admits nobody until an administrator says
//! which it is. A user gets in only through a token, so that is asked when one is made.

use askgraph_policies::Caller;
use askgraph_protocol::Threads;
use askgraph_runtime::Namespace;
use askgraph_semantic::project::Project;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::projects::OpenProject;
use crate::{Agent, AgentError};

const CHATS_AT_ONCE: u32 = 100;

/// What becomes of all that a removed user left, now that their name is in use again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Former {
    /// It is the same person.
    Keep,
    /// It is someone else. The audit trail stays.
    Erase,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum Standing {
    /// A token has been made for it.
    Held,
    Removed,
}

fn names(project: &Project) -> impl Iterator<Item = &String> {
    project.users.keys().chain(&project.administrators)
}

fn only_in<'a>(one: &'a Project, other: &'a Project) -> impl Iterator<Item = &'a String> {
    names(one).filter(|name| Caller::named(name, other).is_none())
}

impl Agent {
    fn standings(&self, open: &OpenProject) -> Namespace {
        let project = blake3::hash(open.learning.key().as_bytes());
        self.store.memory(&format!("identity/names/{project}"))
    }

    pub(super) async fn is_in_doubt(
        &self,
        open: &OpenProject,
        name: &str,
    ) -> Result<bool, AgentError> {
        Ok(self.standings(open).get(name).await? == Some(Standing::Removed))
    }

    /// For the users who were taken out in an editor. Their tokens only stop, since it may be a slip.
    pub(crate) async fn note_removed_users(&self, open: &OpenProject) -> Result<(), AgentError> {
        let standings = self.standings(open);
        for (name, standing) in standings.list::<Standing>("").await? {
            if standing == Standing::Held && Caller::named(&name, &open.project).is_none() {
                standings.put(&name, &Standing::Removed, None).await?;
            }
        }
        Ok(())
    }

    /// For the users whom an administrator's change has taken out.
    pub(crate) async fn see_users_off(
        &self,
        admin: &Caller,
        before: &OpenProject,
        after: &OpenProject,
    ) -> Result<(), AgentError> {
        let gone: Vec<_> = only_in(&before.project, &after.project).collect();
        for name in gone {
            self.standings(after).put(name, &Standing::Removed, None).await?;
            self.revoke_tokens_of(admin, after, &Caller::User(name.clone())).await?;
        }
        Ok(())
    }

    /// What a change means for the users whom it takes out or brings back.
    pub(crate) async fn notes_on_users(
        &self,
        before: &OpenProject,
        after: &OpenProject,
    ) -> Result<Vec<String>, AgentError> {
        let gone = |name| {
            format!(
                "The tokens and sign-ins of `{name}` end. Their chats, uploads and memory stay, closed to whoever has the name next."
            )
        };
        let mut notes: Vec<_> = only_in(&before.project, &after.project).map(gone).collect();
        let added: Vec<_> = only_in(&after.project, &before.project).collect();
        for name in added {
            if self.is_in_doubt(after, name).await? {
                notes.push(format!("An earlier user `{name}` was removed. The next token for that name needs `former`: `keep` for the same person, or `erase` for a new one."));
            }
        }
        Ok(notes)
    }

    /// Comes before each token. An erasure that is cut short leaves the name closed, and can be repeated.
    pub(super) async fn hand_over_name(
        &self,
        caller: &Caller,
        open: &OpenProject,
        holder: &Caller,
        former: Option<Former>,
    ) -> Result<(), AgentError> {
        let (Some(name), standings) = (holder.local_name(), self.standings(open)) else {
            return Ok(());
        };
        match standings.get(name).await? {
            Some(Standing::Held) => return Ok(()),
            Some(Standing::Removed) => {
                let former = former.filter(|_| caller.is_admin());
                let former = former.ok_or_else(|| AgentError::NameInDoubt(name.to_owned()))?;
                if former == Former::Erase {
                    self.erase(caller, open, holder).await?;
                }
                self.audit(caller, "user.readmit", name, json!({"former": former})).await;
            }
            None if former == Some(Former::Keep) => {}
            None => {
                if let Some(project) = self.other_project_of(holder, open).await? {
                    return Err(AgentError::NameElsewhere { name: name.to_owned(), project });
                }
            }
        }
        Ok(standings.put(name, &Standing::Held, None).await?)
    }

    async fn erase(
        &self,
        admin: &Caller,
        open: &OpenProject,
        user: &Caller,
    ) -> Result<(), AgentError> {
        let principal = user.principal();
        self.revoke_tokens_of(admin, open, user).await?;
        let threads = Threads::new(&self.store, principal.clone());
        let failed = |error: askgraph_protocol::Error| AgentError::Threads(error.detail);
        for thread in threads.list().await.map_err(failed)? {
            threads.forget(&thread.id).await.map_err(failed)?;
        }
        loop {
            let chats = self.chats(user, None, CHATS_AT_ONCE).await?.sessions;
            if chats.is_empty() {
                break;
            }
            for chat in chats {
                threads.forget(&chat.id).await.map_err(failed)?;
                self.clear_chat(user, &chat.id).await?;
            }
        }
        self.remove_uploads_of(&principal).await?;
        let heir = format!("former:{principal}");
        Ok(open.learning.records().forget::<Value>(&principal, &heir).await?)
    }
}
