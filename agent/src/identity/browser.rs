//! Browser sessions. The cookie holds a secret, and the store what that stands for.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Admission, Basis, Checked, Credential, Door, IdentityError, derived, has_passed, new_secret,
};
use crate::Caller;
use crate::projects::OpenProject;

const SESSIONS: &str = "identity/sessions";

pub struct Session {
    pub secret: String,
    pub expires_at: Timestamp,
    pub caller: Caller,
}

#[derive(Serialize, Deserialize)]
struct Record {
    principal: String,
    project: String,
    expires_at: Timestamp,
    basis: Basis,
    /// Ties a session to the server's own token. With no cookie it helps nobody to guess that.
    tie: String,
}

impl Door<'_> {
    /// The session ends when the token does, if not before.
    pub async fn sign_in(self, token: &str) -> Checked<Session> {
        self.begin_session(self.admit(&Credential::Token(token.trim().to_owned())).await?).await
    }

    pub async fn sign_out(self, secret: &str) -> Checked<()> {
        let admission = self.admit(&Credential::Session(secret.to_owned())).await;
        if self.session(secret).await?.is_some() {
            self.agent.store.memory(SESSIONS).delete(&key(secret)).await?;
            self.agent.recent.forget();
        }
        if let Ok(Admission { caller, .. }) = admission {
            self.agent.audit(&caller, "sign_out", caller.name(), json!({})).await;
        }
        Ok(())
    }

    pub(super) async fn begin_session(self, admission: Admission) -> Checked<Session> {
        let (open, secret) = (self.open().await?, new_secret());
        let Admission { caller, expires_at, basis, .. } = admission;
        let life = open.project.sign_in.session;
        let latest = Timestamp::now() + life;
        let expires_at = expires_at.map_or(latest, |it| it.min(latest));
        let detail = match &basis {
            Basis::OwnersToken => json!({"with": "the server's token"}),
            Basis::Token { id } => json!({"with": "an API token", "token": id}),
            Basis::Issuer => json!({"with": "the issuer"}),
        };
        let (principal, project) = (caller.principal(), open.learning.key().to_owned());
        let record = Record { principal, project, expires_at, basis, tie: self.tie(&secret) };
        self.agent.store.memory(SESSIONS).put(&key(&secret), &record, Some(life)).await?;
        self.agent.audit(&caller, "sign_in", caller.name(), detail).await;
        Ok(Session { secret, expires_at, caller })
    }

    pub(super) async fn by_session(self, secret: &str, open: &OpenProject) -> Checked<Admission> {
        let ended = || IdentityError::Unknown("This sign-in has ended. Sign in again.".into());
        let record = self.session(secret).await?;
        let Record { principal, expires_at, basis, tie, .. } = record
            .filter(|it| it.project == open.learning.key() && !has_passed(Some(it.expires_at)))
            .ok_or_else(ended)?;
        let caller = match &basis {
            Basis::OwnersToken => (tie == self.tie(secret)).then_some(Caller::Owner),
            Basis::Token { id } => Some(self.agent.by_token_id(id, open).await?.caller),
            Basis::Issuer => self.agent.person(&principal, &open.project).await?,
        };
        let (caller, project) = (caller.ok_or_else(ended)?, Some(open.project.clone()));
        Ok(Admission { caller, expires_at: Some(expires_at), basis, project })
    }

    /// When the credential behind an admission expires. A session's own end does not count, since
    /// its user can sign in again.
    pub async fn limit_of(self, admission: &Admission) -> Checked<Option<Timestamp>> {
        let Basis::Token { id } = &admission.basis else { return Ok(None) };
        Ok(self.agent.by_token_id(id, &*self.open().await?).await?.expires_at)
    }

    async fn session(self, secret: &str) -> Checked<Option<Record>> {
        Ok(self.agent.store.memory(SESSIONS).get(&key(secret)).await?)
    }

    fn tie(self, secret: &str) -> String {
        derived("tie", &format!("{}{secret}", self.owners_token.0)).to_string()
    }
}

fn key(secret: &str) -> String {
    derived("session", secret).to_string()
}
