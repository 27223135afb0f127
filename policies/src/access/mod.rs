//! Who is asking, and what they may see.

mod authorize;
mod columns;
mod explore;
mod ledger;
mod metrics;
mod origins;
mod partial;
mod rows;

use std::collections::HashMap;

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{
    ColumnRule, DatasetId, Expression, FieldId, Project, Role, Sense, User,
};
use askgraph_semantic::say;

pub use authorize::{AuthorizedPlan, authorize};
pub use explore::{Access, AuthorizedDataset, Exploration};
pub use partial::Sight;
pub use rows::Permit;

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

    /// An administrator manages the platform, and may open everyone's runs.
    pub fn is_admin(&self) -> bool {
        *self == Self::Owner
    }

    /// Whether what the caller was shown under one project may be shown under the other.
    pub fn has_same_rights(&self, then: &Project, today: &Project) -> bool {
        let Self::User(name) = self else { return true };
        let rights = |project: &Project| {
            let role = &project.roles[&project.users.get(name)?.role];
            let rows = Scope::of(self, project, Language::default()).ok()?.row_rules();
            let ruled: Vec<_> = role.rows.keys().cloned().collect();
            Some((
                governed(&role.datasets, |id| project.upload_of(id).is_some()),
                governed(&role.metrics, |id| project.is_uploaded(&Sense::Metric(id.clone()))),
                role.columns.clone(),
                role.explore,
                ruled,
                rows,
            ))
        };
        rights(then) == rights(today)
    }

    pub fn from_principal(principal: &str) -> Self {
        match principal {
            "owner" => Self::Owner,
            other => Self::User(other.strip_prefix("user:").unwrap_or(other).to_owned()),
        }
    }
}

/// A chat's uploads are its user's own, and no part of their rights.
fn governed<T: Clone>(
    granted: &Option<Vec<T>>,
    is_uploaded: impl Fn(&T) -> bool,
) -> Option<Vec<T>> {
    Some(granted.as_ref()?.iter().filter(|id| !is_uploaded(id)).cloned().collect())
}

/// A caller's rights in one project.
pub struct Scope<'a> {
    project: &'a Project,
    language: Language,
    /// `None` for the owner.
    user: Option<(&'a User, &'a Role)>,
    columns: HashMap<&'a FieldId, ColumnRule>,
    rows: rows::RowRules<'a>,
}

impl<'a> Scope<'a> {
    pub fn of(caller: &Caller, project: &'a Project, language: Language) -> Result<Self, Issue> {
        let (columns, rows) = Default::default();
        let owner = Self { project, language, user: None, columns, rows };
        let Caller::User(name) = caller else { return Ok(owner) };
        let Some(user) = project.users.get(name) else {
            let message = say!(
                language,
                "There is no user `{name}` in this project. Add one under `users` in the project file.",
                "这个项目里没有用户`{name}`。请在项目文件的`users`下添加。"
            );
            return Err(Issue::new(Gate::Permission, "", message));
        };
        let role = &project.roles[&user.role];
        let lacks = |name: &String| user.attributes.get(name).is_none_or(|it| it.trim().is_empty());
        if let Some(missing) = role.rows.values().flat_map(Expression::attributes).find(lacks) {
            let message = say!(
                language,
                "The role of `{name}` needs the attribute `{missing}`. Give it a value under `users` in the project file.",
                "`{name}`的角色需要属性`{missing}`。请在项目文件的`users`下为它赋值。"
            );
            return Err(Issue::new(Gate::Permission, "", message));
        }
        Ok(Self {
            user: Some((user, role)),
            columns: columns::spread(project, role.columns.iter()),
            rows: rows::RowRules::of(project, role),
            ..owner
        })
    }

    /// The role's name. `None` for the owner.
    pub fn role(&self) -> Option<&'a str> {
        self.user.map(|(user, _)| user.role.as_str())
    }

    /// Whether the role takes anything away.
    pub fn is_restricted(&self) -> bool {
        self.user.is_some_and(|(_, role)| {
            role.datasets.is_some()
                || role.metrics.is_some()
                || !role.rows.is_empty()
                || !role.columns.is_empty()
        })
    }

    /// What decides which rows the caller sees. A result may be reused only where this is equal.
    pub fn row_rules(&self) -> Vec<String> {
        let Some((user, role)) = self.user else { return Vec::new() };
        let rules = role.rows.values().map(Expression::to_string);
        rules.chain(user.attributes.iter().map(|(name, value)| format!("{name}={value}"))).collect()
    }

    /// Whether the caller may be told that this exists.
    pub fn may_know(&self, sense: &Sense) -> bool {
        match sense {
            Sense::Metric(id) => self.may_ask_for(id),
            Sense::Dataset(id) => self.may_read(id),
            Sense::Field(id) => self.may_show(id),
            Sense::Filter(id) => self.may_use_all(&self.project[id].condition.fields),
        }
    }

    /// Whether the field may be grouped, filtered, ordered, aggregated and searched.
    pub fn may_use(&self, field: &FieldId) -> bool {
        self.may_read(&self.project[field].dataset) && !self.columns.contains_key(field)
    }

    fn may_use_all<'f>(&self, fields: impl IntoIterator<Item = &'f FieldId>) -> bool {
        fields.into_iter().all(|field| self.may_use(field))
    }

    fn may_show(&self, field: &FieldId) -> bool {
        self.may_read(&self.project[field].dataset)
            && self.columns.get(field) != Some(&ColumnRule::Hide)
    }

    fn may_read(&self, dataset: &DatasetId) -> bool {
        let granted = self.user.and_then(|(_, role)| role.datasets.as_ref());
        granted.is_none_or(|granted| granted.contains(dataset))
            && !self.rows.closed.contains(dataset)
    }

    /// It names only the caller's own words, never what they would have led to.
    pub fn refusal(&self, words: &str) -> Issue {
        let message = match words {
            "" => say!(
                self.language,
                "This needs data that your role may not use. Ask “what can I ask?” to see what it may.",
                "这个问题要用到你的角色无权使用的数据。可以问“我可以问什么”，查看可用的内容。"
            ),
            _ => say!(
                self.language,
                "Your role may not use “{words}” in this way. Ask “what can I ask?” to see what it may.",
                "你的角色无权这样使用“{words}”。可以问“我可以问什么”，查看可用的内容。"
            ),
        };
        Issue::new(Gate::Permission, words, message)
    }
}
