//! The other ways in which people say a name.

use askgraph_semantic::project::FieldRole;

use super::speller::cut;
use super::vocabulary::{EVENTS, ROLE_SYNONYMS, SYNONYMS};
use super::{Name, unused_id};
use crate::keys::KEY_WORDS;
use crate::model::{Dataset, Field, Model};

/// So many tables have these that people say whose they mean.
const GENERIC: &str = "id|name|title|code|type|status|description|date|number|category|名称|编号";
/// Alone, these are grammar rather than names.
const GRAMMAR: &str =
    "number|count|total|average|minimum|maximum|to|from|at|on|by|in|of|per|value|数";

pub fn add_other_names(model: &mut Model) {
    let tables: Vec<_> = model.datasets.iter().map(|it| it.name.clone()).collect();
    let pointers: Vec<_> = (0..tables.len()).map(|at| model.pointers(at)).collect();
    let table_measures: Vec<_> = (model.datasets.iter().filter(|it| !it.table.is_view))
        .flat_map(|dataset| &dataset.fields)
        .filter(|field| field.role == FieldRole::Measure)
        .map(|field| field.name.clone())
        .collect();
    for (dataset, pointers) in model.datasets.iter_mut().zip(pointers) {
        if !dataset.is_report {
            dataset.names = of_dataset(dataset, &tables);
        }
        for at in 0..dataset.fields.len() {
            let field = &dataset.fields[at];
            // A view may repeat or filter a table's rows, so its numbers never stand in for them.
            if dataset.is_report || dataset.table.is_view && table_measures.contains(&field.name) {
                let id = format!("{}_{}", dataset.id, field.id);
                dataset.fields[at].id = unused_id(&id, dataset.fields.iter().map(|it| &it.id));
            } else {
                let names = of_field(dataset, field, pointers.contains(&at), &tables);
                dataset.fields[at].names.extend(names);
            }
        }
    }
}

pub fn role_synonyms(role: &Name) -> Vec<String> {
    let group = ROLE_SYNONYMS.iter().find(|group| role.is_any(group));
    group
        .into_iter()
        .flat_map(|group| group.split('|'))
        .filter(|it| !role.is(it))
        .map(str::to_owned)
        .collect()
}

fn of_dataset(dataset: &Dataset, tables: &[Name]) -> Vec<String> {
    let name = &dataset.name;
    let stem = ["list", "data", "information", "master", "信息"]
        .iter()
        .find_map(|it| name.before(&Name::of(it)));
    // "Makers" for "tool makers", unless another table could be meant.
    let is_only_one = tables.iter().filter(|it| it.has_any(&name.last().id())).count() == 1;
    let is_agent = ["er", "ers", "or", "ors"].iter().any(|ending| name.id().ends_with(ending));
    let head =
        Some(name.last()).filter(|_| is_only_one && is_agent && !name.has_any("in|of|to|has"));
    let others = stem.into_iter().chain(head).chain(synonyms(name));
    let others = others.filter(|other| other.len() > 0 && !tables.contains(other));
    others.map(|it| it.to_string()).chain([cut(&dataset.table.name).join(" ")]).collect()
}

fn of_field(dataset: &Dataset, field: &Field, points: bool, tables: &[Name]) -> Vec<String> {
    let mut names = vec![field.name.clone(), dataset.own_name(field)];
    let mut derive = |rule: &dyn Fn(&Name) -> Vec<Name>| {
        let derived: Vec<_> = names.iter().flat_map(rule).collect();
        names.extend(derived);
    };
    derive(&|name| turned_round(name).into_iter().collect());
    match field.role {
        FieldRole::Measure => {
            derive(&|name| vec![name.without_unit()]);
            derive(&|name| of_count(name, tables));
        }
        FieldRole::Time => derive(&of_event),
        _ if points && field.name.ends_with_any(KEY_WORDS) => {
            derive(&|name| vec![name.without_last()])
        }
        _ => derive(&|name| {
            name.before(&Name::of("name"))
                .filter(|it| {
                    !it.is_any("first|last|middle|full|given|family|short|long|local|user")
                })
                .into_iter()
                .collect()
        }),
    }
    derive(&synonyms);
    let own = dataset.own_name(field);
    if own.is_any(GENERIC) {
        names.push(Name::of(&format!("{} {own}", dataset.name)));
    }
    // What is derived must not take the place of a table or of another column.
    let is_taken = |name: &Name| {
        tables.contains(name)
            || dataset.fields.iter().any(|it| it.id != field.id && it.name == *name)
    };
    names.retain(|name| name.len() > 0 && !name.is_any(GRAMMAR) && !is_taken(name));
    let written = cut(field.column_name()).join(" ");
    names.iter().map(Name::to_string).chain(Some(written).filter(|it| it != "no")).collect()
}

/// "Birth date" for "date of birth", and the reverse.
fn turned_round(name: &Name) -> Option<Name> {
    match name.around("of") {
        Some((head, rest)) => name.counted().is_none().then(|| Name::of(&format!("{rest} {head}"))),
        None => (name.len() == 2 && name.ends_with_any("date|year|type|level"))
            .then(|| Name::of(&format!("{} of {}", name.last(), name.without_last()))),
    }
}

/// Where the things have a table, "number of things" counts its rows.
fn of_count(name: &Name, tables: &[Name]) -> Vec<Name> {
    let things = name.counted().filter(|things| !tables.contains(things));
    let forms = things.map(|it| [format!("number of {it}"), format!("{it} count"), it.to_string()]);
    forms.into_iter().flatten().map(|form| Name::of(&form)).collect()
}

/// "Hired" and "hire date" for each other, and for `hired_at` or `date_hired`.
fn of_event(name: &Name) -> Vec<Name> {
    let event = (["date", "at", "on", "time", "timestamp"].iter())
        .find_map(|word| name.before(&Name::of(word)))
        .or_else(|| name.after(&Name::of("date")));
    let Some(event) = event.filter(|it| it.len() > 0 && !it.has_any("of")) else {
        return Vec::new();
    };
    let known = EVENTS.iter().find(|(nouns, done)| event.is_any(nouns) || event.is(done));
    let dates =
        known.into_iter().flat_map(|(nouns, _)| nouns.split('|')).map(|it| format!("{it} date"));
    let done = known.map(|(_, done)| format!("{done} on"));
    let born = known.map(|(_, done)| done.to_string()).filter(|it| !it.ends_with("ed"));
    [format!("{event} date")]
        .into_iter()
        .chain(dates)
        .chain(done)
        .chain(born)
        .map(|it| Name::of(&it))
        .collect()
}

fn synonyms(name: &Name) -> Vec<Name> {
    let group = SYNONYMS.iter().find(|group| name.is_any(group));
    group.into_iter().flat_map(|group| group.split('|')).map(Name::of).collect()
}
