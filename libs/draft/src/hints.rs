//! What names and declared types alone suggest, for a model that was written elsewhere.

use std::collections::HashMap;

use askgraph_semantic::project::FieldRole;

use crate::evidence::{Evidence, Findings};
use crate::model::Model;
use crate::profile::Profile;
use crate::{defaults, naming, roles};

/// About one table. Its columns are known by their names.
pub struct Hints {
    pub names: Vec<String>,
    pub label: Option<String>,
    pub time: Option<String>,
    pub columns: HashMap<String, (FieldRole, Vec<String>)>,
}

/// By table name. `known` gives the role of a table's column, where that is settled.
pub fn hints(
    profile: &Profile,
    known: impl Fn(&str, &str) -> Option<FieldRole>,
) -> HashMap<String, Hints> {
    let mut model = Model::of(profile);
    roles::assign(&mut model, &Evidence::new(&Findings::new()));
    for dataset in &mut model.datasets {
        for field in &mut dataset.fields {
            field.role = known(&dataset.table.name, field.column_name()).unwrap_or(field.role);
        }
        defaults::choose(dataset);
    }
    naming::add_other_names(&mut model);
    let tables = model.datasets.into_iter().map(|dataset| {
        let column = |at: usize| Some(dataset.fields[at].column?.name.clone());
        let (label, time) = (dataset.label.and_then(column), dataset.time.and_then(column));
        let columns = (dataset.fields.into_iter())
            .filter_map(|field| Some((field.column?.name.clone(), (field.role, field.names))));
        let hints = Hints { names: dataset.names, label, time, columns: columns.collect() };
        (dataset.table.name.clone(), hints)
    });
    tables.collect()
}
