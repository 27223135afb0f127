//! Who is asking, and what they may see.

mod agents;
mod authorize;
mod caller;
mod claims;
mod columns;
mod covering;
mod explore;
mod ledger;
mod metrics;
mod origins;
mod partial;
mod rows;

use std::borrow::Cow;
use std::collections::HashMap;

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{
    ColumnRule, DatasetId, Expression, FieldId, Project, Role, Sense, User,
};
use askgraph_semantic::say;

pub use authorize::{AuthorizedPlan, authorize};
pub use caller::{Caller, Vouched};
pub use explore::{Access, AuthorizedDataset, Exploration};
pub use partial::Sight;
pub use rows::Permit;

/// A caller's rights in one project.
pub struct Scope<'a> {
    project: &'a Project,
    language: Language,
    /// `None` for an administrator.
    user: Option<(Cow<'a, User>, &'a Role)>,
    role: Option<&'a str>,
    columns: HashMap<&'a FieldId, ColumnRule>,
    rows: rows::RowRules<'a>,
    reach: agents::Reach<'a>,
}

impl<'a> Scope<'a> {
    pub fn of(caller: &Caller, project: &'a Project, language: Language) -> Result<Self, Issue> {
        let (columns, rows) = Default::default();
        let reach = agents::Reach::of(caller, project, None);
        let owner = Self { project, language, user: None, role: None, columns, rows, reach };
        if caller.is_admin() {
            return Ok(owner);
        }
        let (name, is_local) = (caller.name(), caller.local_name().is_some());
        let user = match caller.rights_holder() {
            Caller::Vouched(it) => it.role.clone().map(|role| {
                Cow::Owned(User { role, attributes: it.attributes.clone().into_iter().collect() })
            }),
            _ if project.administrators.contains(name) => return Ok(owner),
            _ => project.users.get(name).map(Cow::Borrowed),
        };
        let role = user.as_ref().and_then(|user| project.roles.get_key_value(&user.role));
        let Some((user, (role_name, role))) = user.zip(role) else {
            let message = say!(
                language,
                "There is no user `{name}` in this project. Add one under `users` in the project file.",
                "这个项目里没有用户`{name}`。请在项目文件的`users`下添加。"
            );
            return Err(Issue::new(Gate::Permission, "", message));
        };
        let lacks = |name: &String| user.attributes.get(name).is_none_or(|it| it.trim().is_empty());
        if let Some(missing) = role.rows.values().flat_map(Expression::attributes).find(lacks) {
            let message = match is_local {
                true => say!(
                    language,
                    "The role of `{name}` needs the attribute `{missing}`. Give it a value under `users` in the project file.",
                    "`{name}`的角色需要属性`{missing}`。请在项目文件的`users`下为它赋值。"
                ),
                false => say!(
                    language,
                    "The role of `{name}` needs the attribute `{missing}`, and their sign-in did not give exactly one value for it.",
                    "`{name}`的角色需要属性`{missing}`，而登录信息没有为它给出唯一的值。"
                ),
            };
            return Err(Issue::new(Gate::Permission, "", message));
        }
        Ok(Self {
            user: Some((user, role)),
            role: Some(role_name),
            columns: columns::spread(project, role.columns.iter()),
            rows: rows::RowRules::of(project, role),
            reach: agents::Reach::of(caller, project, Some((role_name, role))),
            ..owner
        })
    }

    /// The role's name. `None` for an administrator.
    pub fn role(&self) -> Option<&'a str> {
        self.role
    }

    /// What the role's rules are filled in with.
    pub fn attributes(&self) -> impl Iterator<Item = (&String, &String)> {
        self.user.iter().flat_map(|(user, _)| &user.attributes)
    }

    fn attribute(&self, name: &str) -> Option<&String> {
        self.user.as_ref()?.0.attributes.get(name)
    }

    /// Whether the role or the agent takes anything away.
    pub fn is_restricted(&self) -> bool {
        self.reach.is_narrowed_by_an_agent || self.has_a_narrow_role()
    }

    fn has_a_narrow_role(&self) -> bool {
        self.user.as_ref().is_some_and(|(_, role)| {
            role.datasets.is_some()
                || role.metrics.is_some()
                || !role.rows.is_empty()
                || !role.columns.is_empty()
        })
    }

    /// What decides which rows the caller sees. A result may be reused only where this is equal.
    pub fn row_rules(&self) -> Vec<String> {
        let Some((user, role)) = &self.user else { return Vec::new() };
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

    /// Whether the field's values may be shown in a list or as suggestions, and not just matched.
    pub fn may_list(&self, field: &FieldId) -> bool {
        self.may_use(field) && !self.spells_out_a_withheld_metric(&[field])
    }

    fn may_use_all<'f>(&self, fields: impl IntoIterator<Item = &'f FieldId>) -> bool {
        fields.into_iter().all(|field| self.may_use(field))
    }

    fn may_show(&self, field: &FieldId) -> bool {
        self.may_read(&self.project[field].dataset)
            && self.columns.get(field) != Some(&ColumnRule::Hide)
    }

    fn may_read(&self, dataset: &DatasetId) -> bool {
        self.reach.datasets.as_ref().is_none_or(|granted| granted.contains(dataset))
            && !self.rows.closed.contains(dataset)
    }

    /// The refusal of what `allows` turned down. It blames the agent only if the role has the right.
    fn refusal_of(&self, words: &str, allows: impl Fn(&Scope) -> bool) -> Issue {
        let user = self.user.as_ref().filter(|_| self.reach.is_narrowed_by_an_agent);
        let by_role = user.map(|&(_, role)| Scope {
            user: self.user.clone(),
            columns: self.columns.clone(),
            rows: rows::RowRules::of(self.project, role),
            reach: agents::Reach::of_role(Some(role)),
            ..*self
        });
        by_role.as_ref().filter(|it| !allows(it)).unwrap_or(self).refusal(words)
    }

    /// It names only the caller's own words, never what they would have led to.
    pub fn refusal(&self, words: &str) -> Issue {
        let message = match words {
            "" if self.reach.is_narrowed_by_an_agent => say!(
                self.language,
                "This needs data that this agent does not offer you. Ask “what can I ask?” to see what it does.",
                "这个问题要用到这个智能体未向你开放的数据。可以问“我可以问什么”，查看可用的内容。"
            ),
            _ if self.reach.is_narrowed_by_an_agent => say!(
                self.language,
                "This agent does not offer you “{words}” in this way. Ask “what can I ask?” to see what it does.",
                "这个智能体未向你开放“{words}”的这种用法。可以问“我可以问什么”，查看可用的内容。"
            ),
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
