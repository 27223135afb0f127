//! Removes an entry, and what cannot stay without it.

use askgraph_semantic::project::{DatasetId, Project, Sense};

use super::save::Edit;
use super::{ConfigError, Configuration, Saved, Saving, Section, Tree};
use crate::AgentError;

impl Configuration<'_> {
    /// With `cascade`, a source takes its datasets and `etl` along, and a dataset its joins, metrics and filters.
    pub async fn remove(
        &self,
        section: Section,
        id: &str,
        cascade: bool,
        saving: &Saving,
    ) -> Result<Saved, AgentError> {
        let change = |edit: &mut Edit| {
            let (open, file) = (edit.open.clone(), edit.file()?);
            section.find(file, id)?;
            if section == Section::Agents && open.project.agents.len() == 1 {
                let cause = "The last agent cannot be removed, since one that is open to everyone would take its place.";
                return Err(ConfigError::Conflict(cause.into()));
            }
            file.slot(&section.key()).remove(id);
            if cascade
                && section == Section::Sources
                && file.at("etl").at("source").text() == Some(id)
            {
                file.remove("etl");
            }
            let datasets = open.project.datasets.iter().filter(|(its, it)| match section {
                Section::Sources => cascade && it.source == id,
                Section::Datasets => cascade && its.as_str() == id,
                _ => false,
            });
            let datasets: Vec<_> = datasets.map(|(id, _)| id).collect();
            let notes = remove_datasets(file, &open.project, &datasets)?;
            super::mentions::check_unnamed(file, section, id)?;
            edit.notes = notes;
            Ok(())
        };
        self.save(section.intent("remove", id), saving, change).await
    }
}

/// Gives a note for each thing that went.
fn remove_datasets(
    file: &mut Tree,
    project: &Project,
    gone: &[&DatasetId],
) -> Result<Vec<String>, ConfigError> {
    let has_row_rules = project.roles.values().any(|it| !it.rows.is_empty());
    let passes_rules_on = |id: &DatasetId| project.joins.iter().any(|it| it.from == *id);
    let cut = project
        .joins
        .iter()
        .find(|it| !gone.contains(&&it.from) && gone.contains(&&it.to) && passes_rules_on(&it.to));
    if let Some(join) = cut.filter(|_| has_row_rules) {
        return Err(ConfigError::Conflict(format!(
            "Row rules may reach `{0}` through `{1}`, and would no longer restrict it. Remove `{0}` first, or edit the file's text.",
            join.from, join.to
        )));
    }
    let is_gone = |sense: Sense| sense.homes(project).iter().any(|it| gone.contains(&it));
    let metrics = project.metrics.keys().filter(|id| is_gone(Sense::Metric((*id).clone())));
    let filters = project.filters.keys().filter(|id| is_gone(Sense::Filter((*id).clone())));
    let things = (gone.iter().map(|id| (Section::Datasets, id.as_str())))
        .chain(metrics.map(|id| (Section::Metrics, id.as_str())))
        .chain(filters.map(|id| (Section::Filters, id.as_str())));
    let mut notes = Vec::new();
    for (section, id) in things {
        if file.get_mut(&section.key()).and_then(|it| it.remove(id)).is_some() {
            notes.push(format!("The {} `{id}` is removed too.", section.noun()));
        }
    }
    if let Some(Tree::List(joins)) = file.get_mut("joins") {
        let is_of_one =
            |field: &str| gone.iter().any(|id| field.split('.').next() == Some(id.as_str()));
        joins.retain(|it| !it.at("from").texts().chain(it.at("to").texts()).any(is_of_one));
    }
    Ok(notes)
}
