//! Turns what a request presents into a caller: API tokens, browser sessions and OIDC tokens.
//!
//! A credential only says who someone is. Their rights come from today's project file each time.

mod browser;
mod former;
mod issuer;
mod oidc;
mod tokens;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use askgraph_policies::{Caller, Scope};
use askgraph_runtime::RuntimeError;
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Project;
use indexmap::IndexMap;
use jiff::Timestamp;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

pub use self::browser::Session;
pub use self::former::Former;
pub use self::oidc::Detour;
pub use self::tokens::{IssuedToken, Token, TokenRequest};
use crate::projects::OpenProject;
use crate::{Agent, AgentError, ProjectChoice};

/// How long a check of a credential is trusted, and so how late another process's revocation can be.
pub const RECHECK: Duration = Duration::from_secs(1);
const MOST_REMEMBERED: usize = 10_000;
/// A console asks many times a minute, and one entry says as much as all of them.
const BETWEEN_VIEW_ENTRIES: Duration = Duration::from_secs(300);

#[derive(Debug, thiserror::Error)]
pub enum IdentityError {
    /// It is not known who this is.
    #[error("{0}")]
    Unknown(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("The OIDC issuer cannot be used: {0}.")]
    Issuer(String),
    #[error(transparent)]
    Agent(#[from] AgentError),
}

type Checked<T> = Result<T, IdentityError>;

impl From<RuntimeError> for IdentityError {
    fn from(error: RuntimeError) -> Self {
        Self::Agent(error.into())
    }
}

#[derive(Clone)]
pub enum Credential {
    /// The server's own, an API token, or one that the issuer signed.
    Token(String),
    Session(String),
}

/// The token that a server was started with. Hashes are compared in constant time.
#[derive(Clone, Copy)]
pub struct OwnersToken(blake3::Hash);

/// Whom a credential stands for at this moment.
#[derive(Clone)]
pub struct Admission {
    pub caller: Caller,
    pub expires_at: Option<Timestamp>,
    basis: Basis,
    /// The version that gave the caller their rights. The owner's rest on none.
    project: Option<Arc<Project>>,
}

/// What must go on holding for an admission, and for a session that is made from it.
#[derive(Clone, Serialize, serde::Deserialize)]
enum Basis {
    OwnersToken,
    Token { id: String },
    Issuer,
}

/// Who a caller is, and what they may do.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Profile {
    pub name: String,
    /// What their runs, chats and memory are filed under.
    pub principal: String,
    pub admin: bool,
    /// An administrator has none.
    pub role: Option<String>,
    pub attributes: IndexMap<String, String>,
    /// The name of the administrator who is viewing as this user.
    pub viewed_by: Option<String>,
    /// Why every question of theirs is refused, if it is.
    pub problem: Option<String>,
}

/// One process's short memory. Nothing in it needs to last.
#[derive(Default)]
pub(crate) struct Recent {
    admissions: Mutex<HashMap<blake3::Hash, (Instant, Admission)>>,
    views: Mutex<HashMap<String, Instant>>,
    issuer: Mutex<Option<Arc<issuer::Issuer>>>,
}

/// The way into one project on one server.
#[derive(Clone, Copy)]
pub struct Door<'a> {
    pub agent: &'a Agent,
    pub project: &'a ProjectChoice,
    pub owners_token: OwnersToken,
}

/// 244 random bits from the operating system.
pub fn new_secret() -> String {
    [(); 2].map(|()| uuid::Uuid::new_v4().simple().to_string()).concat()
}

impl OwnersToken {
    pub fn new(token: &str) -> Self {
        Self(blake3::hash(token.as_bytes()))
    }
}

impl Door<'_> {
    pub async fn admit(self, credential: &Credential) -> Checked<Admission> {
        let key = self.key_of(credential);
        if key == self.owners_token.0 {
            let (caller, basis) = (Caller::Owner, Basis::OwnersToken);
            return Ok(Admission { caller, expires_at: None, basis, project: None });
        }
        let (open, recent) = (self.open().await?, &self.agent.recent);
        if let Some(admission) = recent.admission(&key, &open.project) {
            return Ok(admission);
        }
        let checked_at = Instant::now();
        let (admission, life) = match credential {
            Credential::Session(secret) => (self.by_session(secret, &open).await?, RECHECK),
            Credential::Token(token) if token.starts_with(tokens::PREFIX) => {
                (self.agent.by_token(token, &open).await?, RECHECK)
            }
            Credential::Token(token) => (self.by_bearer(token, &open).await?, oidc::RECHECK),
        };
        recent.remember(key, checked_at + life, admission.clone());
        Ok(admission)
    }

    /// The same administrator with the rights of a user, who is named as in the project file, or
    /// else by their `oidc:` principal.
    pub async fn view_as(self, admission: Admission, name: &str) -> Checked<Admission> {
        if !admission.caller.is_admin() {
            return Err(IdentityError::Forbidden(
                "Only an administrator may view as a user.".into(),
            ));
        }
        let project = self.open().await?.project.clone();
        let user = match Caller::named(name, &project) {
            None if name != Caller::Owner.principal() => self.agent.person(name, &project).await?,
            named => named,
        };
        let user = user.ok_or_else(|| no_user(name))?;
        let (subject, caller) = (user.principal(), admission.caller.viewing_as(user));
        if self.agent.recent.is_a_new_view(caller.principal()) {
            self.agent.audit(&admission.caller, "view_as", &subject, json!({})).await;
        }
        Ok(Admission { caller, project: Some(project), ..admission })
    }

    pub async fn profile(self, caller: &Caller) -> Checked<Profile> {
        let open = self.open().await?;
        let scope = Scope::of(caller, &open.project, Language::default());
        let attributes = scope.iter().flat_map(Scope::attributes);
        Ok(Profile {
            name: caller.name().to_owned(),
            principal: caller.principal(),
            admin: caller.is_admin(),
            role: scope.as_ref().ok().and_then(Scope::role).map(str::to_owned),
            attributes: attributes.map(|(name, value)| (name.clone(), value.clone())).collect(),
            viewed_by: caller.viewed().map(|_| caller.actor().name().to_owned()),
            problem: scope.as_ref().err().map(|issue| issue.message.clone()),
        })
    }

    /// Today's, for its `sign_in`.
    pub async fn settings(self) -> Checked<Arc<Project>> {
        Ok(self.open().await?.project.clone())
    }

    async fn open(self) -> Result<Arc<OpenProject>, AgentError> {
        self.agent.project(self.project).await
    }

    /// A session's secret is no token, and a token is no session's secret.
    fn key_of(self, credential: &Credential) -> blake3::Hash {
        match credential {
            Credential::Token(token) => blake3::hash(token.as_bytes()),
            Credential::Session(secret) => derived("session", secret),
        }
    }
}

impl Admission {
    /// Whether it still has every right of `then`.
    pub fn covers(&self, then: &Self) -> bool {
        let (Some(today), Some(earlier)) = (&self.project, &then.project) else {
            return self.caller == then.caller;
        };
        if self.caller == then.caller && Arc::ptr_eq(today, earlier) {
            return true;
        }
        let scope = |caller, project| Scope::of(caller, project, Language::default()).ok();
        let scopes = scope(&self.caller, today).zip(scope(&then.caller, earlier));
        self.caller.is_admin() >= then.caller.is_admin()
            && scopes.is_some_and(|(today, then)| today.covers(&then))
    }

    /// Whether nothing short of a restart can take it away.
    pub fn is_lasting(&self) -> bool {
        self.project.is_none()
    }
}

impl Recent {
    fn admission(&self, key: &blake3::Hash, today: &Arc<Project>) -> Option<Admission> {
        let admissions = self.admissions.lock();
        let (until, admission) = admissions.get(key)?;
        let holds = Instant::now() < *until
            && !has_passed(admission.expires_at)
            && admission.project.as_ref().is_some_and(|it| Arc::ptr_eq(it, today));
        holds.then(|| admission.clone())
    }

    fn remember(&self, key: blake3::Hash, until: Instant, admission: Admission) {
        let (mut admissions, now) = (self.admissions.lock(), Instant::now());
        if admissions.len() == admissions.capacity() {
            admissions.retain(|_, (until, _)| now < *until);
        }
        if admissions.len() >= MOST_REMEMBERED {
            admissions.clear();
        }
        admissions.insert(key, (until, admission));
    }

    fn forget(&self) {
        self.admissions.lock().clear();
    }

    fn is_a_new_view(&self, principal: String) -> bool {
        let mut views = self.views.lock();
        views.retain(|_, since| since.elapsed() < BETWEEN_VIEW_ENTRIES);
        !views.contains_key(&principal) && views.insert(principal, Instant::now()).is_none()
    }
}

/// It shows nothing of the secret, or of what is derived from that for another purpose.
fn derived(purpose: &str, secret: &str) -> blake3::Hash {
    blake3::derive_key(&format!("askgraph sign-in {purpose}"), secret.as_bytes()).into()
}

fn has_passed(time: Option<Timestamp>) -> bool {
    time.is_some_and(|time| time <= Timestamp::now())
}

fn no_user(name: &str) -> IdentityError {
    IdentityError::Invalid(format!("There is no user `{name}` in this project."))
}

fn unknown_token() -> IdentityError {
    IdentityError::Unknown("This token is not known here. It may have been revoked.".into())
}
