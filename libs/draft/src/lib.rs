//! Drafts a project file from a bare database.
//!
//! ```text
//! Profile ─▶ names ─▶ keys ─▶ joins ─▶ roles ─▶ total rows ─▶ labels and times ─▶ YAML
//! ```
//!
//! This crate opens no connection. What a sample cannot prove, it asks for as [`Probe`]s, and the
//! caller goes on with their rows. It knows general English and Chinese, and no one's schema.

mod comments;
mod defaults;
mod definitions;
mod evidence;
mod hints;
mod joins;
mod keys;
mod model;
mod naming;
mod profile;
mod roles;
mod second_roles;
mod stored_dates;
mod stored_numbers;
mod total_rows;
pub mod yaml;

pub use evidence::{Findings, Probe};
pub use hints::{Hints, hints};
pub use naming::{quoted, unused_id};
pub use profile::{Column, ForeignKey, Profile, Table};

use evidence::Evidence;
use model::Model;

/// Each rests on those before it, and runs again until it has all its evidence.
const STAGES: [fn(&mut Model, &Evidence); 5] =
    [keys::choose, joins::find, keys::fill_in, roles::assign, total_rows::exclude];

pub struct Draft<'a> {
    model: Model<'a>,
    stages_done: usize,
}

impl<'a> Draft<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        Self { model: Model::of(profile), stages_done: 0 }
    }

    /// The text of a project file for the source at `address`, or the probes to run first.
    pub fn advance(&mut self, address: &str, findings: &Findings) -> Result<String, Vec<Probe>> {
        for stage in &STAGES[self.stages_done..] {
            let (mut model, evidence) = (self.model.clone(), Evidence::new(findings));
            stage(&mut model, &evidence);
            evidence.complete()?;
            (self.model, self.stages_done) = (model, self.stages_done + 1);
        }
        let mut model = self.model.clone();
        model.datasets.iter_mut().for_each(defaults::choose);
        naming::add_other_names(&mut model);
        comments::add_names(&mut model);
        definitions::add(&mut model);
        second_roles::split(&mut model);
        Ok(yaml::write(&model, address))
    }
}
