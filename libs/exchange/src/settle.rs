//! Leaves out whatever the project file's own loader rejects, until the file loads.

use askgraph_semantic::project::{DatasetId, Project};

use crate::model::Model;
use crate::{Import, ImportError, Part, write};

pub fn without(mut model: Model, mut faults: Vec<(Part, String)>) -> Result<Import, ImportError> {
    loop {
        for (part, cause) in faults {
            remove(&mut model, part, cause)?;
        }
        if model.datasets.is_empty() {
            return Err(ImportError::Empty(model.left_out.into_iter().collect()));
        }
        let (text, owners) = write::project_file(&model);
        faults = match Project::parse(&text) {
            Ok(project) => match misled(&model, &project) {
                none if none.is_empty() => return Ok(Import { model, text, project }),
                faults => faults,
            },
            Err(mistakes) => (mistakes.0.into_iter())
                .map(|mistake| {
                    let owner = mistake.line.and_then(|line| owners.get(line as usize - 1));
                    (owner.cloned().unwrap_or(Part::Settings), reworded(&mistake.message))
                })
                .collect(),
        };
    }
}

/// What the loader does not know has been left out before, so its nearest name is no help.
fn reworded(message: &str) -> String {
    match message.strip_prefix("unknown ").and_then(|rest| rest.split_once("`;")) {
        Some((thing, _)) => format!("it needs the {thing}`, which is not carried over"),
        None => message.to_owned(),
    }
}

/// The metrics whose conditions askgraph would join to in another way than the original does.
fn misled(model: &Model, project: &Project) -> Vec<(Part, String)> {
    let is_taken = |path: &Vec<String>| {
        let (from, to) = (DatasetId::new(&path[0]), DatasetId::new(&path[path.len() - 1]));
        project.route(&from, &to).is_some_and(|route| {
            !route.tied && route.hops.iter().map(|hop| hop.to.as_str()).eq(&path[1..])
        })
    };
    let faults = model.metrics.iter().filter_map(|(id, metric)| {
        let path = metric.paths.iter().find(|path| !is_taken(path))?.join(" to ");
        let cause = format!("its filter goes from {path}, and askgraph would join another way");
        Some((Part::Metric(id.clone()), cause))
    });
    faults.collect()
}

fn remove(model: &mut Model, part: Part, cause: String) -> Result<(), ImportError> {
    let (kind, id, was_there) = match &part {
        Part::Settings => return Err(model.misfit(cause)),
        Part::Role(id) => {
            return Err(ImportError::Access { subject: format!("the role `{id}`"), cause });
        }
        Part::Dataset(id) => ("dataset", id, remove_dataset(model, id, &cause)?),
        Part::Field(id) => ("field", id, remove_field(model, id)),
        Part::Metric(id) => ("metric", id, model.metrics.shift_remove(id).is_some()),
        Part::Filter(id) => ("filter", id, model.filters.shift_remove(id).is_some()),
        Part::Join(title) => {
            let before = model.joins.len();
            model.joins.retain(|join| join.title() != *title);
            ("join", title, model.joins.len() < before)
        }
    };
    if was_there {
        model.notes.retain(|note| note.subject != format!("{kind} {id}"));
        model.leave_out(kind, id, cause);
    }
    Ok(())
}

fn remove_dataset(model: &mut Model, id: &str, cause: &str) -> Result<bool, ImportError> {
    // Other datasets may read its rows, and would then do so with no rule.
    if model.roles.values().any(|role| role.rows.contains_key(id)) {
        let cause =
            format!("the dataset itself is left out, since {}", cause.trim_end_matches('.'));
        return Err(ImportError::Access { subject: format!("`{id}`"), cause });
    }
    for role in model.roles.values_mut() {
        role.hidden.retain(|field| field.split('.').next() != Some(id));
    }
    Ok(model.datasets.shift_remove(id).is_some())
}

fn remove_field(model: &mut Model, id: &str) -> bool {
    let Some((dataset, field)) = id.split_once('.') else { return false };
    let Some(dataset) = model.datasets.get_mut(dataset) else { return false };
    for role in model.roles.values_mut() {
        role.hidden.shift_remove(id);
    }
    dataset.label.take_if(|label| label == field);
    dataset.time.take_if(|time| time == field);
    if dataset.key.iter().any(|it| it == field) {
        dataset.key.clear();
    }
    dataset.fields.shift_remove(field).is_some()
}
