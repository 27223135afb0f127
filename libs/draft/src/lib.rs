//! Drafts a project file from a bare database.
//!
//! ```text
//! Profile ─▶ names ─▶ keys ─▶ joins ─▶ roles ─▶ total rows ─▶ labels and times ─▶ YAML
//! ```
//!
//! This crate opens no connection. What a sample cannot prove, it asks for as [`Probe`]s, and the
//! caller drafts again with their rows. It knows general English and Chinese, and no one's schema.

mod defaults;
mod definitions;
mod evidence;
mod joins;
mod keys;
mod model;
mod naming;
mod profile;
mod roles;
mod second_roles;
mod stored_numbers;
mod total_rows;
mod yaml;

pub use evidence::{Findings, Probe};
pub use profile::{Column, ForeignKey, Profile, Table};

use evidence::Evidence;
use model::Model;

/// The text of a project file for the source at `address`, or the probes to run first.
pub fn draft(profile: &Profile, address: &str, findings: &Findings) -> Result<String, Vec<Probe>> {
    let evidence = Evidence::new(findings);
    let mut model = Model::of(profile);
    keys::choose(&mut model, &evidence);
    evidence.complete()?;
    joins::find(&mut model, &evidence);
    evidence.complete()?;
    keys::fill_in(&mut model, &evidence);
    roles::assign(&mut model, &evidence);
    evidence.complete()?;
    total_rows::exclude(&mut model, &evidence);
    evidence.complete()?;
    model.datasets.iter_mut().for_each(defaults::choose);
    naming::add_other_names(&mut model);
    definitions::add(&mut model);
    second_roles::split(&mut model);
    Ok(yaml::write(&model, address))
}
