//! Dimensions that several datasets hold, each in a field of its own, with no join between them.

use super::load::Loader;
use super::{DatasetId, FieldId, FieldRole, Project};

impl Loader {
    pub(super) fn shared_dimensions(&mut self) {
        let shared = std::mem::take(&mut self.shared);
        for (id, written) in &shared {
            let origin = self.read(written, |project, name| {
                let origin = project.find_field(name, None)?;
                let is_a_label =
                    |it: &FieldId| matches!(project[it].role, FieldRole::Dimension | FieldRole::Id);
                if !is_a_label(id) || !is_a_label(&origin) {
                    Err("`same_as` is for dimensions and ids; times line up without it".into())
                } else if let Some((_, further)) = shared.iter().find(|(it, _)| *it == origin) {
                    Err(format!(
                        "`{origin}` has a `same_as` itself; name `{}` here too",
                        further.text
                    ))
                } else {
                    Ok(origin)
                }
            });
            self.project.fields[id].same_as = origin;
        }
    }
}

impl Project {
    /// The field itself if a join leads there, else the nearest one that is `same_as` it.
    pub fn stand_in<'a>(&'a self, from: &DatasetId, field: &'a FieldId) -> Option<&'a FieldId> {
        let route = |id: &FieldId| self.route(from, &self[id].dataset);
        if route(field).is_some() {
            return Some(field);
        }
        let twins = self.fields.keys().filter(|id| self.are_same(id, field));
        let reached =
            twins.filter_map(|id| route(id).map(|it| ((it.to_many(), it.hops.len()), id)));
        let mut reached: Vec<_> = reached.collect();
        reached.sort();
        match reached[..] {
            // Two roles of one dimension, such as the buyer's region and the seller's.
            [(nearest, _), (next, _), ..] if nearest == next => None,
            _ => reached.first().map(|(_, id)| *id),
        }
    }

    /// Whether two fields are one dimension.
    pub fn are_same(&self, one: &FieldId, other: &FieldId) -> bool {
        self[one].same_as.as_ref().unwrap_or(one) == self[other].same_as.as_ref().unwrap_or(other)
    }
}
