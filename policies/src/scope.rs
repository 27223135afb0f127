//! Who is asking, and what they may see.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Project;
use askgraph_semantic::say;

/// It comes from the front end's sign-in, and is never part of a run's state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Caller {
    /// The project's owner, who sees everything.
    #[default]
    Owner,
    User(String),
}

impl Caller {
    /// The name that runs are filed under. No user's name can equal the owner's.
    pub fn principal(&self) -> String {
        match self {
            Self::Owner => "owner".into(),
            Self::User(name) => format!("user:{name}"),
        }
    }

    pub fn from_principal(principal: &str) -> Self {
        match principal {
            "owner" => Self::Owner,
            other => Self::User(other.strip_prefix("user:").unwrap_or(other).to_owned()),
        }
    }
}

/// Proof that a caller's rights in one project were checked.
pub struct Scope<'a> {
    pub(crate) project: &'a Project,
}

impl<'a> Scope<'a> {
    /// Plans cannot carry row and column rules yet, so whoever has any is refused.
    pub fn of(caller: &Caller, project: &'a Project, language: Language) -> Result<Self, Issue> {
        let Caller::User(name) = caller else { return Ok(Self { project }) };
        let message = match project
            .users
            .get(name)
            .map(|user| (&user.role, &project.roles[&user.role]))
        {
            None => say!(
                language,
                "There is no user `{name}` in this project. Add one under `users` in the project file.",
                "这个项目里没有用户`{name}`。请在项目文件的`users`下添加。"
            ),
            Some((_, role))
                if role.datasets.is_none()
                    && role.metrics.is_none()
                    && role.rows.is_empty()
                    && role.columns.is_empty() =>
            {
                return Ok(Self { project });
            }
            Some((role, _)) => say!(
                language,
                "`{name}` has the restricted role `{role}`. This version cannot apply restrictions to a query, so it answers only the owner and roles that have none.",
                "`{name}`的角色`{role}`有访问限制。当前版本还不能在查询中应用这些限制，因此只回答所有者和不受限的角色。"
            ),
        };
        Err(Issue::new(Gate::Permission, "", message))
    }
}
