//! What still names an entry that is to be removed.

use super::{ConfigError, Section, Tree};

/// The sections, and the keys of their entries, under which one of this kind is granted or used.
fn places(section: Section) -> &'static [(Section, &'static str)] {
    use Section::{Agents, Datasets, Roles, Users};
    match section {
        Users => &[(Agents, "users")],
        Roles => &[(Agents, "roles"), (Users, "role")],
        Datasets => &[(Agents, "datasets"), (Roles, "datasets")],
        Section::Metrics => &[(Agents, "metrics"), (Roles, "metrics")],
        Section::Models => &[(Agents, "light"), (Agents, "heavy"), (Agents, "embedding")],
        Section::Sources => &[(Datasets, "source")],
        Section::Filters | Agents => &[],
    }
}

/// Loading would refuse these too, but as a misspelling, with the nearest name for advice.
pub fn check_unnamed(file: &Tree, section: Section, id: &str) -> Result<(), ConfigError> {
    let mut naming = Vec::new();
    for (other, key) in places(section) {
        let entries = file.at(&other.key()).entries();
        let found = entries.filter(|(_, entry)| entry.at(key).texts().any(|it| it == id));
        naming.extend(found.map(|(name, _)| format!("the {} `{name}`", other.noun())));
    }
    naming.dedup();
    match naming.is_empty() {
        true => Ok(()),
        false => Err(ConfigError::Invalid(format!(
            "The {} `{id}` is named by {}. Change that first.",
            section.noun(),
            naming.join(" and ")
        ))),
    }
}
