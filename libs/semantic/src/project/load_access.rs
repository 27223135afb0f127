//! Loads the `roles` and `users` of a project file.

use super::error::unknown;
use super::expression::{self, Names};
use super::file::{RoleEntry, Text, UserEntry};
use super::load::Loader;
use super::{DatasetId, Explore, Expression, MetricId, Role, User};

impl Loader {
    pub(super) fn role(&mut self, id: Text, entry: RoleEntry) {
        let role = Role {
            datasets: (entry.datasets)
                .map(|names| names.iter().filter_map(|name| self.dataset_named(name)).collect()),
            metrics: (entry.metrics)
                .map(|names| names.iter().filter_map(|name| self.metric_named(name)).collect()),
            rows: entry.rows.iter().filter_map(|(name, rule)| self.row_rule(name, rule)).collect(),
            columns: (entry.columns.iter())
                .filter_map(|(name, rule)| {
                    Some((self.read(name, |project, name| project.find_field(name, None))?, *rule))
                })
                .collect(),
            explore: entry.explore.and_then(|word| self.explore(&word)).unwrap_or_default(),
        };
        self.project.roles.insert(id.text, role);
    }

    pub(super) fn user(&mut self, id: Text, entry: UserEntry) {
        let Text { text: role, line } = match (entry.role, entry.admin) {
            (Some(role), false) => role,
            (None, true) => {
                self.project.administrators.insert(id.text);
                return;
            }
            (Some(role), true) => {
                let message = "an administrator sees everything, and so takes no `role`";
                return self.mistake(role.line, message.into());
            }
            (None, false) => {
                let message = format!("`{}` needs a `role`, or `admin: true`", id.text);
                return self.mistake(id.line, message);
            }
        };
        if !self.project.roles.contains_key(&role) {
            self.mistake(line, unknown("role", &role, self.project.roles.keys()));
        }
        self.project.users.insert(id.text, User { role, attributes: entry.attributes });
    }

    fn explore(&mut self, word: &Text) -> Option<Explore> {
        self.read(word, |_, word| match word.to_lowercase().as_str() {
            "true" => Ok(Explore::On),
            "false" => Ok(Explore::Off),
            "approve" => Ok(Explore::Approve),
            _ => Err(format!("`explore` is true, false or approve, not `{word}`")),
        })
    }

    fn row_rule(&mut self, dataset: &Text, rule: &Text) -> Option<(DatasetId, Expression)> {
        let dataset = self.dataset_named(dataset)?;
        let rule = self.read(rule, |project, sql| {
            let find = |name: &str| project.find_field(name, Some(&dataset));
            Expression::resolve(expression::parse(sql)?, &Names::FieldsAndAttributes(&find))
        })?;
        Some((dataset, rule))
    }

    pub(super) fn dataset_named(&mut self, name: &Text) -> Option<DatasetId> {
        self.read(name, |project, name| {
            Some(DatasetId::new(name))
                .filter(|id| project.datasets.contains_key(id))
                .ok_or_else(|| unknown("dataset", name, project.datasets.keys()))
        })
    }

    pub(super) fn metric_named(&mut self, name: &Text) -> Option<MetricId> {
        self.read(name, |project, name| {
            Some(MetricId::new(name))
                .filter(|id| project.metrics.contains_key(id))
                .ok_or_else(|| unknown("metric", name, project.metrics.keys()))
        })
    }
}
