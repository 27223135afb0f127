//! The fields that identify a row: declared, else named like a key and verified.

use std::collections::HashSet;

use askgraph_semantic::project::FieldRole;

use crate::evidence::{Evidence, Probe};
use crate::model::{Dataset, Field, Model};
use crate::naming::Name;
use crate::profile::Column;

/// What a table calls its own key, likeliest first.
pub const KEY_WORDS: &str = "id|key|uuid|guid|code|number|编号|编码|代码|号";

pub fn choose(model: &mut Model, evidence: &Evidence) {
    let tables: HashSet<_> = model.datasets.iter().map(|it| it.name.clone()).collect();
    for dataset in &mut model.datasets {
        let declared = dataset.fields_of(&dataset.table.primary_key).filter(|it| !it.is_empty());
        dataset.key = declared.unwrap_or_else(|| {
            let mut candidates = candidates(dataset, &tables).into_iter().map(|at| vec![at]);
            candidates.find(|key| is_key(dataset, key, evidence)).unwrap_or_default()
        });
    }
}

/// A table with no key of its own is identified by the pair that it links, or by its row numbers.
pub fn fill_in(model: &mut Model, evidence: &Evidence) {
    for at in 0..model.datasets.len() {
        let pointers = model.pointers(at);
        let targeted = model.joins.iter().find(|join| join.to == at).map(|it| it.to_fields.clone());
        let dataset = &mut model.datasets[at];
        if !dataset.key.is_empty() {
            continue;
        }
        let link = Some(pointers).filter(|it| it.len() > 1 && it.len() + 1 >= dataset.fields.len());
        if let Some(key) = targeted.into_iter().chain(link).find(|it| is_key(dataset, it, evidence))
        {
            dataset.key = key;
        } else if let Some(row_id) = &dataset.table.row_id {
            dataset.key = vec![dataset.add(Field {
                name: Name::of("row id"),
                expression: Some(row_id.clone()),
                role: FieldRole::Id,
                note: Some("no column identifies a row".into()),
                ..Field::default()
            })];
        }
    }
}

/// A column that merely happens to be unique today, such as another table's id, is no candidate.
fn candidates(dataset: &Dataset, tables: &HashSet<Name>) -> Vec<usize> {
    let named = |word| dataset.find(|field| dataset.own_name(field).is(word));
    let initials: String = dataset.name.words().filter_map(|word| word.chars().next()).collect();
    let by_initials =
        dataset.find(|field| field.name.id().replace('_', "") == initials.clone() + "id");
    let first = dataset.fields.first().filter(|field| {
        let subject = field.name.without_last();
        let is_own = field.name.ends_with_any("id|key|uuid") && dataset.name.has(&subject);
        // A list of names and what they belong to, as cities with their regions.
        let is_listed = field.name.ends_with_any("name|code")
            && dataset.fields.iter().flat_map(|it| it.column).all(Column::holds_only_text);
        (is_own || is_listed) && !subject.endings().any(|ending| tables.contains(&ending))
    });
    KEY_WORDS.split('|').flat_map(named).chain(by_initials).chain(first.map(|_| 0)).collect()
}

fn is_key(dataset: &Dataset, fields: &[usize], evidence: &Evidence) -> bool {
    let (table, columns) = (dataset.table, dataset.columns(fields));
    // Row numbers cost nothing to verify.
    let is_worth_a_scan = !table.is_large || table.keeps_unique(&columns);
    is_worth_a_scan
        && is_unique(dataset, fields, evidence)
        && evidence.finds_none(Probe::Nulls { table: table.name.clone(), columns })
}

/// A sample can only refute this, so the rest is checked in full. For a large table that is left
/// to the questions that rely on it.
pub fn is_unique(dataset: &Dataset, fields: &[usize], evidence: &Evidence) -> bool {
    let (table, columns) = (dataset.table, dataset.columns(fields));
    let samples: Vec<_> = fields.iter().filter_map(|&at| dataset.fields[at].column).collect();
    let mut seen = HashSet::new();
    let mut rows = (0..samples.first().map_or(0, |column| column.sample.len()))
        .map(|row| samples.iter().map(|column| &column.sample[row]).collect::<Vec<_>>())
        .filter(|row| row.iter().all(|value| !value.is_null()));
    table.keeps_unique(&columns)
        || rows.all(|row| seen.insert(row))
            && (table.is_large
                || table.is_sampled_whole
                || evidence.finds_none(Probe::Repeats { table: table.name.clone(), columns }))
}
