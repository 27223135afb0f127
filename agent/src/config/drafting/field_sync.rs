//! Follows the changes to a published table's columns.

use askgraph_semantic::project::DatasetId;
use askgraph_sources::Selection;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{column_of, table_of};
use crate::AgentError;
use crate::config::save::{Edit, Intent};
use crate::config::{ConfigError, Configuration, Saved, Saving, Tree};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FieldSync {
    /// The new columns to take. By default all.
    pub columns: Option<Vec<String>>,
    /// Remove the fields whose column is gone, and not just name them.
    pub remove_missing: bool,
}

impl Configuration<'_> {
    /// Brings a dataset's fields up to its table's columns. Fields that are there stay as they are.
    pub async fn sync_fields(
        &self,
        id: &str,
        sync: &FieldSync,
        saving: &Saving,
    ) -> Result<Saved, AgentError> {
        let project = &self.open.project;
        let dataset = project
            .datasets
            .get(&DatasetId::new(id))
            .ok_or_else(|| ConfigError::Missing("dataset", id.to_owned()))?;
        let table = table_of(dataset).filter(|_| !project.sources[&dataset.source].is_served());
        let table = table.ok_or_else(|| {
            ConfigError::Invalid(format!(
                "`{id}` is not a plain table, so it has no columns to follow."
            ))
        })?;
        let columns = self.columns(&dataset.source, table).await?;
        let has = |name: &String| columns.iter().any(|it| it.name.eq_ignore_ascii_case(name));
        if let Some(name) = sync.columns.iter().flatten().find(|it| !has(it)) {
            return Err(ConfigError::Invalid(format!(
                "The table `{table}` has no column `{name}`."
            ))
            .into());
        }
        let selection = Selection { tables: Some(vec![table.to_owned()]), taken: Vec::new() };
        let draft = self
            .database(&dataset.source)?
            .draft_of("", &selection)
            .await
            .map_err(ConfigError::of_loading)?;
        let draft = Tree::parse(&draft).map_err(ConfigError::Layout)?;
        let drafted =
            draft.at("datasets").entries().take(1).flat_map(|(_, it)| it.at("fields").entries());
        let read: Vec<_> =
            dataset.fields.iter().flat_map(|it| project[it].expression.columns()).collect();
        let change = |edit: &mut Edit| {
            let (fields, mut notes) =
                (edit.file()?.slot("datasets").slot(id).slot("fields"), Vec::new());
            for (field, entry) in drafted {
                let is_it = |name: &String| name.eq_ignore_ascii_case(column_of(field, entry));
                if !read.iter().any(is_it)
                    && fields.get(field).is_none()
                    && sync.columns.as_ref().is_none_or(|it| it.iter().any(is_it))
                {
                    *fields.slot(field) = entry.clone();
                    notes.push(format!(
                        "The field `{field}` is added, for every role that can see `{id}`."
                    ));
                }
            }
            for field in dataset.fields.iter().map(|it| &project[it]) {
                let (name, columns) = (&field.naming.id, field.expression.columns());
                let Some(column) = columns.iter().find(|it| !has(it)) else { continue };
                let is_removed = sync.remove_missing && fields.remove(name).is_some();
                let fate = if is_removed { "is removed" } else { "no longer works" };
                notes.push(format!(
                    "The field `{name}` {fate}, since the table has no column `{column}`."
                ));
            }
            edit.notes = notes;
            Ok(())
        };
        self.save(Intent { action: "config.dataset.sync".into(), subject: id }, saving, change)
            .await
    }
}
