//! API tokens. Only their hashes are kept, and a revoked one is deleted.

use std::path::Path;
use std::time::Duration;

use askgraph_policies::Caller;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Admission, Basis, Checked, Former, IdentityError, has_passed, new_secret, no_user,
    unknown_token,
};
use crate::projects::OpenProject;
use crate::{Age, Agent, AgentError, ProjectChoice};

/// It lets a scanner for leaked secrets know one.
pub(super) const PREFIX: &str = "agt_";
const TOKENS: &str = "identity/tokens";
/// Apart from the tokens, so that noting a use cannot bring a revoked one back.
const USES: &str = "identity/token uses";
const ID_LENGTH: usize = 12;
const LONGEST_NAME: usize = 200;
const MOST_FOR_A_USER: usize = 200;
const LISTED_AFTER_EXPIRY: Duration = Duration::from_secs(30 * 86_400);
const BETWEEN_NOTED_USES: Duration = Duration::from_secs(600);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TokenRequest {
    /// A name under `users`. By default the token is the caller's own.
    pub user: Option<String>,
    /// What it is for.
    pub name: String,
    /// Such as `90d` or `12h`. By default it lasts until it is revoked.
    #[schemars(with = "Option<String>")]
    pub expires_in: Option<Age>,
    /// Needed once where an earlier user of this name was removed, or another project of the home has one.
    pub former: Option<Former>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Token {
    pub id: String,
    pub name: String,
    /// The name of whom it stands for.
    pub user: String,
    pub principal: String,
    pub created_by: String,
    #[schemars(with = "String")]
    pub created_at: Timestamp,
    #[schemars(with = "Option<String>")]
    pub expires_at: Option<Timestamp>,
    /// To within ten minutes.
    #[schemars(with = "Option<String>")]
    pub last_used_at: Option<Timestamp>,
}

#[derive(Serialize, JsonSchema)]
pub struct IssuedToken {
    /// The secret. It is shown only this once.
    pub token: String,
    #[serde(flatten)]
    pub about: Token,
}

#[derive(Serialize, Deserialize)]
struct Record {
    hash: String,
    project: String,
    about: Token,
}

impl Agent {
    /// A user makes their own, and an administrator anyone's but the owner's. It lasts no longer
    /// than `limit`, so that a credential which expires cannot be traded for one that does not.
    pub async fn create_token(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
        TokenRequest { user, name, expires_in, former }: TokenRequest,
        limit: Option<Timestamp>,
    ) -> Checked<IssuedToken> {
        let open = self.project(project).await?;
        let holder = holder(caller, user.as_deref(), &open)?;
        if name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
            let message = format!("A token's name is one line of up to {LONGEST_NAME} characters.");
            return Err(IdentityError::Invalid(message));
        }
        let (created_at, principal) = (Timestamp::now(), holder.principal());
        let end = |age: Age| {
            let end = created_at.checked_add(age.duration()).ok().filter(|it| *it > created_at);
            end.ok_or(IdentityError::Invalid("A token cannot expire at that time.".into()))
        };
        let limit = limit.filter(|_| principal == caller.principal());
        let expires_at = expires_in.map(end).transpose()?.into_iter().chain(limit).min();
        self.hand_over_name(caller, &open, &holder, former).await?;
        let mut held = self.tokens_in(&open).await?;
        held.retain(|it| it.principal == principal && !has_passed(it.expires_at));
        if held.len() >= MOST_FOR_A_USER {
            let message = format!("A user can have {MOST_FOR_A_USER} tokens. Revoke one first.");
            return Err(IdentityError::Invalid(message));
        }

        let id = new_secret()[..ID_LENGTH].to_owned();
        let token = format!("{PREFIX}{id}_{}", new_secret());
        let about = Token {
            id,
            name,
            user: holder.name().to_owned(),
            principal,
            created_by: caller.principal(),
            created_at,
            expires_at,
            last_used_at: None,
        };
        let (hash, project) = (blake3::hash(token.as_bytes()).to_string(), open.learning.key());
        let record = Record { hash, project: project.to_owned(), about };
        self.store.memory(TOKENS).put(&record.about.id, &record, record.about.time_kept()).await?;
        let Record { about, .. } = record;
        let detail = json!({"for": about.principal, "name": about.name, "expires_at": expires_at});
        self.audit(caller, "token.create", &about.id, detail).await;
        Ok(IssuedToken { token, about })
    }

    /// Newest first. An administrator sees everyone's.
    pub async fn tokens(&self, project: &ProjectChoice, caller: &Caller) -> Checked<Vec<Token>> {
        let mut tokens = self.tokens_in(&*self.project(project).await?).await?;
        tokens.retain(|it| it.is_managed_by(caller));
        tokens.sort_by_key(|it| std::cmp::Reverse(it.created_at));
        for token in &mut tokens {
            token.last_used_at = self.store.memory(USES).get(&token.id).await?;
        }
        Ok(tokens)
    }

    /// Takes its id, or the token itself. It needs no project file, which may be broken just then.
    pub async fn revoke_token(&self, caller: &Caller, id: &str) -> Checked<Token> {
        let id = id_in(id).unwrap_or(id);
        let token = self.record(id).await?.map(|it| it.about).filter(|it| it.is_managed_by(caller));
        let token = token.ok_or(IdentityError::NotFound("There is no such token.".into()))?;
        self.end_token(caller, &token).await?;
        Ok(token)
    }

    pub(super) async fn revoke_tokens_of(
        &self,
        caller: &Caller,
        open: &OpenProject,
        user: &Caller,
    ) -> Result<(), AgentError> {
        for token in self.tokens_in(open).await? {
            if token.principal == user.principal() {
                self.end_token(caller, &token).await?;
            }
        }
        Ok(())
    }

    async fn end_token(&self, caller: &Caller, token: &Token) -> Result<(), AgentError> {
        let id = &token.id;
        self.store.memory(TOKENS).delete(id).await?;
        self.recent.forget();
        self.store.memory(USES).delete(id).await?;
        let detail = json!({"for": token.principal, "name": token.name});
        self.audit(caller, "token.revoke", id, detail).await;
        Ok(())
    }

    pub(super) async fn by_token(&self, token: &str, open: &OpenProject) -> Checked<Admission> {
        let record = self.record(id_in(token).unwrap_or_default()).await?;
        let hash = Some(blake3::hash(token.as_bytes()));
        self.by_record(record.filter(|it| it.hash.parse().ok() == hash), open).await
    }

    /// For a session that was made from it.
    pub(super) async fn by_token_id(&self, id: &str, open: &OpenProject) -> Checked<Admission> {
        self.by_record(self.record(id).await?, open).await
    }

    async fn by_record(&self, record: Option<Record>, open: &OpenProject) -> Checked<Admission> {
        let record = record.filter(|it| it.project == open.learning.key());
        let token = record.ok_or_else(unknown_token)?.about;
        if has_passed(token.expires_at) {
            return Err(IdentityError::Unknown("This token has expired.".into()));
        }
        let gone =
            || IdentityError::Unknown("This token's user is no longer in the project.".into());
        let caller = self.person(&token.principal, &open.project).await?.ok_or_else(gone)?;
        if caller.local_name().is_some() && self.is_in_doubt(open, caller.name()).await? {
            return Err(gone());
        }
        let (uses, now) = (self.store.memory(USES), Timestamp::now());
        let last: Option<Timestamp> = uses.get(&token.id).await?;
        if last.is_none_or(|last| now.duration_since(last).unsigned_abs() > BETWEEN_NOTED_USES) {
            uses.put(&token.id, &now, token.time_kept()).await?;
        }
        let (basis, project) = (Basis::Token { id: token.id }, Some(open.project.clone()));
        Ok(Admission { caller, expires_at: token.expires_at, basis, project })
    }

    async fn record(&self, id: &str) -> Checked<Option<Record>> {
        match id.len() == ID_LENGTH && id.bytes().all(|it| it.is_ascii_hexdigit()) {
            true => Ok(self.store.memory(TOKENS).get(id).await?),
            false => Ok(None),
        }
    }

    /// Another project of this home that admits the name, where this one does not yet. Runs and chats
    /// are filed by name alone, so whoever has it in one project reaches those of the other.
    pub(super) async fn other_project_of(
        &self,
        user: &Caller,
        open: &OpenProject,
    ) -> Result<Option<String>, AgentError> {
        let records = self.store.memory(TOKENS).list::<Record>("").await?.into_iter();
        let theirs = records.filter(|(_, it)| it.about.principal == user.principal());
        let mut projects = Vec::from_iter(theirs.map(|(_, it)| it.project));
        // A project file that has moved is known by a new path, and is no other project.
        projects.retain(|it| it == open.learning.key() || Path::new(it).is_file());
        let is_new_here = projects.iter().all(|it| it != open.learning.key());
        Ok(projects.pop().filter(|_| is_new_here))
    }

    async fn tokens_in(&self, open: &OpenProject) -> Result<Vec<Token>, AgentError> {
        let records = self.store.memory(TOKENS).list::<Record>("").await?.into_iter();
        Ok(records.filter(|it| it.1.project == open.learning.key()).map(|it| it.1.about).collect())
    }
}

impl Token {
    fn is_managed_by(&self, caller: &Caller) -> bool {
        caller.is_admin() || self.principal == caller.principal()
    }

    fn time_kept(&self) -> Option<Duration> {
        let left = self.expires_at?.duration_since(Timestamp::now()).unsigned_abs();
        Some(left + LISTED_AFTER_EXPIRY)
    }
}

fn id_in(token: &str) -> Option<&str> {
    token.strip_prefix(PREFIX)?.split('_').next()
}

fn holder(caller: &Caller, user: Option<&str>, open: &OpenProject) -> Checked<Caller> {
    let forbidden = |message: &str| Err(IdentityError::Forbidden(message.into()));
    if caller.viewed().is_some() {
        return forbidden("No token can be made while viewing as a user.");
    }
    match user.or(caller.local_name()) {
        Some(name) if caller.is_admin() || caller.local_name() == Some(name) => {
            Caller::named(name, &open.project).ok_or_else(|| no_user(name))
        }
        Some(_) => forbidden("Only an administrator may make a token for someone else."),
        None if *caller == Caller::Owner => Ok(Caller::Owner),
        // It would go on working after the issuer had closed their account.
        None => forbidden("API tokens are for the project file's users. Use the issuer's tokens."),
    }
}
