//! Who is asking.

use std::collections::BTreeMap;
use std::sync::Arc;

use askgraph_semantic::project::Project;
use serde::{Deserialize, Serialize};

/// It comes from the front end's sign-in, and is never part of a run's state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    /// Whoever holds the home folder or the server's own token. An administrator.
    #[default]
    Owner,
    /// A name under `users` in the project file.
    User(String),
    /// Such a name with `admin: true`.
    Admin(String),
    Vouched(Arc<Vouched>),
    /// An administrator with another's rights, and with chats and a memory apart from both.
    Viewing {
        admin: Arc<Caller>,
        user: Arc<Caller>,
    },
}

/// Someone whom an OIDC issuer vouches for, with what their claims grant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vouched {
    pub issuer: String,
    pub subject: String,
    /// Only for show. It need not be unique.
    pub name: String,
    /// `None` for an administrator.
    pub role: Option<String>,
    pub attributes: BTreeMap<String, String>,
}

impl Caller {
    /// The user or administrator of this name in the project file.
    pub fn named(name: &str, project: &Project) -> Option<Self> {
        match project.administrators.contains(name) {
            true => Some(Self::Admin(name.to_owned())),
            false => project.users.contains_key(name).then(|| Self::User(name.to_owned())),
        }
    }

    /// This administrator, with only the rights of `user`.
    pub fn viewing_as(&self, user: Self) -> Self {
        Self::Viewing { admin: Arc::new(self.actor().clone()), user: Arc::new(user) }
    }

    /// What runs, chats and memories are filed under. Each kind has its own prefix, so that no name
    /// or subject can stand for someone of another kind.
    pub fn principal(&self) -> String {
        match self {
            Self::Owner => "owner".into(),
            Self::User(name) | Self::Admin(name) => format!("user:{name}"),
            Self::Vouched(it) => Vouched::principal(&it.issuer, &it.subject),
            Self::Viewing { admin, user } => {
                let admin = admin.principal().replace('%', "%25").replace('>', "%3E");
                format!("view:{admin}>{}", user.principal())
            }
        }
    }

    /// For people to read.
    pub fn name(&self) -> &str {
        match self {
            Self::Owner => "owner",
            Self::User(name) | Self::Admin(name) => name,
            Self::Vouched(it) => &it.name,
            Self::Viewing { user, .. } => user.name(),
        }
    }

    /// The name under `users` whose rights the caller has, if any.
    pub fn local_name(&self) -> Option<&str> {
        match self.rights_holder() {
            Self::User(name) | Self::Admin(name) => Some(name),
            _ => None,
        }
    }

    /// An administrator sees all data, manages the platform, and may open everyone's runs.
    pub fn is_admin(&self) -> bool {
        match self {
            Self::Owner | Self::Admin(_) => true,
            Self::User(_) => false,
            Self::Vouched(it) => it.role.is_none(),
            Self::Viewing { user, .. } => user.is_admin(),
        }
    }

    /// The person who acts, and whom an audit names.
    pub fn actor(&self) -> &Self {
        if let Self::Viewing { admin, .. } = self { admin } else { self }
    }

    /// The user whom an administrator is viewing as.
    pub fn viewed(&self) -> Option<&Self> {
        if let Self::Viewing { user, .. } = self { Some(user) } else { None }
    }

    pub fn rights_holder(&self) -> &Self {
        self.viewed().unwrap_or(self)
    }

    /// For the owner and the project file's users. It never makes a named administrator.
    pub fn from_principal(principal: &str) -> Self {
        match principal {
            "owner" => Self::Owner,
            other => Self::User(other.strip_prefix("user:").unwrap_or(other).to_owned()),
        }
    }
}

impl Vouched {
    /// An issuer's address has no `#`, so two issuers' subjects cannot meet.
    pub fn principal(issuer: &str, subject: &str) -> String {
        format!("oidc:{issuer}#{subject}")
    }
}
