//! Fills in what the original does not say: roles, labels, usual times and plainer names.

use std::collections::{HashMap, HashSet};

use askgraph_draft::{Column, Profile, Table};
use askgraph_semantic::phrase_key::{loose_key, spaced};
use askgraph_semantic::project::FieldRole;

use crate::Format;
use crate::model::{Dataset, Model, Wording, id_of};

pub fn apply(model: &mut Model) {
    mark_ids(model);
    let is_original = |id: &str, dataset: &Dataset| id == id_of(&dataset.written);
    let originals = model.datasets.iter().filter(|(id, it)| is_original(id, it));
    let tables = originals.map(|(id, dataset)| table(id, dataset)).collect();
    let known = |dataset: &str, field: &str| model.datasets[dataset].fields[field].role;
    let hints = askgraph_draft::hints(&Profile { tables, ..Profile::default() }, known);
    let taken = taken(model);
    let extend = |wording: &mut Wording, names: &[String]| {
        wording.names.extend(names.iter().filter(|it| !taken.contains(&loose_key(it))).cloned());
    };
    let mut guessed = Vec::new();
    for (id, dataset) in model.datasets.iter_mut().filter(|(_, it)| !it.is_settled) {
        let Some(hints) = hints.get(&id_of(&dataset.written)) else { continue };
        let is_original = is_original(id, dataset);
        for field in dataset.fields.values_mut() {
            let Some((role, names)) = hints.columns.get(&id_of(&field.written)) else { continue };
            field.role.get_or_insert(*role);
            extend(&mut field.wording, if is_original { names } else { &[] });
        }
        let fields = || dataset.fields.iter();
        dataset.label = (fields().find(|(_, it)| Some(id_of(&it.written)) == hints.label))
            .map(|(id, _)| id.clone());
        if is_original {
            extend(&mut dataset.wording, &hints.names);
            // dbt says which time is meant, where any is.
            if dataset.time.is_none() && model.format != Format::Dbt {
                dataset.time = hints.time.clone();
                let times = dataset.fields.values().filter(|it| it.role == Some(FieldRole::Time));
                guessed.extend(hints.time.iter().zip(times.skip(1)).map(|it| (id.clone(), it.0)));
            }
        }
    }
    for (id, time) in guessed {
        let text = format!("of its dates, periods apply to `{time}`, which was chosen by its name");
        model.note("dataset", &id, text);
    }
}

/// A field that only identifies or links rows is no quantity, whatever its type.
fn mark_ids(model: &mut Model) {
    let mut linking: HashMap<&String, Vec<&String>> = HashMap::new();
    for join in &model.joins {
        linking.entry(&join.from).or_default().extend(join.on.iter().map(|(from, _)| from));
        linking.entry(&join.to).or_default().extend(join.on.iter().map(|(_, to)| to));
    }
    for (id, dataset) in model.datasets.iter_mut().filter(|(_, it)| !it.is_settled) {
        for field in linking.remove(id).into_iter().flatten().chain(&dataset.key) {
            let Some(field) = dataset.fields.get_mut(field) else { continue };
            let declared = field.declared_type.to_lowercase();
            // A code may be asked for by its value, and a date is a time.
            if !["char", "text", "string", "date", "time"].iter().any(|it| declared.contains(it)) {
                field.role.get_or_insert(FieldRole::Id);
            }
        }
    }
}

fn table(id: &str, dataset: &Dataset) -> Table {
    let columns = dataset.fields.iter().map(|(id, field)| Column {
        name: id.clone(),
        declared_type: field.declared_type.clone(),
        ..Column::default()
    });
    Table { name: id.to_owned(), columns: columns.collect(), ..Table::default() }
}

/// A guessed name never competes with one that the original gives to a metric or a dataset.
fn taken(model: &Model) -> HashSet<String> {
    let metrics = model.metrics.iter().map(|(id, it)| (id, &it.wording));
    let datasets = model.datasets.iter().map(|(id, it)| (id, &it.wording));
    let named = metrics.chain(datasets).flat_map(|(id, it)| it.names.iter().chain([id]));
    let synonyms = model.datasets.values().flat_map(|it| it.fields.values());
    let synonyms = synonyms.flat_map(|field| &field.wording.names);
    named.chain(synonyms).chain(&model.reserved).map(|name| loose_key(&spaced(name))).collect()
}
