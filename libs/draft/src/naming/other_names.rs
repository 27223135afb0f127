//! The other ways in which people say a name.

use std::collections::{HashMap, HashSet};

use askgraph_semantic::project::FieldRole;

use super::speller::cut;
use super::vocabulary::{EVENTS, HEADS, ROLE_SYNONYMS, SYNONYMS};
use super::{Name, unused_id};
use crate::keys::KEY_WORDS;
use crate::model::{Dataset, Field, Model};

/// So many tables have these that people say whose they mean.
const GENERIC: &str =
    "id|name|title|code|type|status|description|date|number|category|total|名称|编号";
/// Alone, these are grammar rather than names.
const GRAMMAR: &str =
    "number|count|total|average|minimum|maximum|to|from|at|on|by|in|of|per|value|数";

const NUMBERINGS: &str = "id|number|编号|单号";

/// These say what kind of table it is, and not what a row is.
const TABLE_KINDS: &str = "list|data|information|master|daily|weekly|monthly|信息";

/// The names of a schema, against which a derived name is held.
struct Taken {
    tables: HashSet<Name>,
    /// For each word, the tables whose names hold it.
    table_words: HashMap<Name, usize>,
    /// For each last word, the fields' names that end with it.
    heads: HashMap<Name, HashSet<Name>>,
}

pub fn add_other_names(model: &mut Model) {
    let taken = Taken::of(model);
    let pointers: Vec<_> = (0..model.datasets.len()).map(|at| model.pointers(at)).collect();
    let table_measures: HashSet<_> = (model.datasets.iter().filter(|it| !it.table.is_view))
        .flat_map(|dataset| &dataset.fields)
        .filter(|field| field.role == FieldRole::Measure)
        .map(|field| field.name.clone())
        .collect();
    for (dataset, pointers) in model.datasets.iter_mut().zip(pointers) {
        dataset.names = of_dataset(dataset, &taken);
        for at in 0..dataset.fields.len() {
            let field = &dataset.fields[at];
            // A view may repeat or filter a table's rows, so its numbers never stand in for them.
            if dataset.table.is_view && table_measures.contains(&field.name) {
                let id = format!("{}_{}", dataset.id, field.id);
                dataset.fields[at].id = unused_id(&id, dataset.fields.iter().map(|it| &it.id));
            } else {
                let names = of_field(dataset, field, pointers.contains(&at), &taken);
                dataset.fields[at].names.extend(names);
            }
        }
    }
}

impl Taken {
    fn of(model: &Model) -> Self {
        let tables: HashSet<_> = model.datasets.iter().map(|it| it.name.clone()).collect();
        let (mut table_words, mut heads) = (HashMap::new(), HashMap::<_, HashSet<_>>::new());
        for word in tables.iter().flat_map(Name::words) {
            *table_words.entry(Name::of(word)).or_default() += 1;
        }
        for field in model.datasets.iter().flat_map(|dataset| &dataset.fields) {
            heads.entry(field.name.last()).or_default().insert(field.name.clone());
        }
        Self { tables, table_words, heads }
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

fn of_dataset(dataset: &Dataset, taken: &Taken) -> Vec<String> {
    let name = &dataset.name;
    let stem = if name.ends_with_any(TABLE_KINDS) { name.without_last() } else { name.clone() };
    // "Makers" for "tool makers", unless something else could be meant.
    let head = Some(stem.last()).filter(|head| {
        let is_agent = ["er", "ers", "or", "ors"].iter().any(|it| head.id().ends_with(it));
        let is_plural = head.id().ends_with('s') && !taken.heads.contains_key(head);
        (is_agent || is_plural)
            && !head.is_any(GENERIC)
            && taken.table_words.get(head) == Some(&1)
            && !name.has_any("in|of|to|has|by|per")
    });
    let others = head.into_iter().chain(synonyms(&stem));
    let others = [stem.clone()].into_iter().chain(others);
    let others = others.filter(|other| other.len() > 0 && !taken.tables.contains(other));
    let written = as_written(&dataset.table.name, name);
    [name.one()].into_iter().chain(others.map(|it| it.to_string())).chain(written).collect()
}

/// The identifier's own words, unless a prefix that nobody says was dropped from them.
fn as_written(identifier: &str, name: &Name) -> Option<String> {
    let words = cut(identifier);
    (words.len() <= name.len() && words != ["no"]).then(|| words.join(" "))
}

fn of_field(dataset: &Dataset, field: &Field, points: bool, taken: &Taken) -> Vec<String> {
    let tables = &taken.tables;
    let mut names = vec![field.name.clone(), dataset.own_name(field)];
    let head = field.name.last();
    let is_only_one = taken.heads.get(&head).is_some_and(|names| names.len() == 1);
    if is_only_one
        && head.is_any(HEADS)
        && !field.name.has_any("of|per|is|has|minimum|maximum|email address|ip|web")
    {
        names.push(head);
    }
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
        _ if field.name.ends_with_any(NUMBERINGS) => {
            derive(&|name| of_numbering(name, dataset, taken).into_iter().collect())
        }
        _ => derive(&|name| {
            (["name", "名称", "姓名"].iter().find_map(|word| name.before(&Name::of(word))))
                .filter(|it| {
                    !it.is_any("first|last|middle|full|given|family|short|long|local|user")
                })
                .into_iter()
                .collect()
        }),
    }
    derive(&|name| if tables.contains(name) { Vec::new() } else { synonyms(name) });
    let own = dataset.own_name(field).without_unit();
    if own.is_any(GENERIC) {
        names.push(Name::of(&format!("{} {own}", dataset.name.one())));
    }
    // What is derived must not take the place of a table or of another column.
    let is_taken = |name: &Name| {
        tables.contains(name)
            || dataset.fields.iter().any(|it| it.id != field.id && it.name == *name)
    };
    names.retain(|name| name.len() > 0 && !name.is_any(GRAMMAR) && !is_taken(name));
    names.iter().map(Name::to_string).chain(as_written(field.column_name(), &field.name)).collect()
}

/// "Order" for an order number, where the orders have no table. Its values can then be counted.
fn of_numbering(name: &Name, dataset: &Dataset, taken: &Taken) -> Option<Name> {
    let thing = name.without_last();
    let has_a_name = ["name", "名称", "姓名"].iter().any(|word| {
        let named = Name::of(&format!("{thing} {word}"));
        taken.heads.get(&named.last()).is_some_and(|names| names.contains(&named))
    });
    let is_free = !has_a_name
        && !taken.heads.contains_key(&thing.last())
        && !taken.table_words.contains_key(&thing.last())
        && !thing.is_any("row|group|day|week|month|quarter|year|单");
    // In a table with a key of its own, it is more often a detail, such as a tax number.
    let leads = dataset.fields.iter().take(3).any(|field| field.name == *name)
        && dataset.key.iter().all(|&at| dataset.fields[at].column.is_none());
    (is_free && leads).then_some(thing)
}

/// "Birth date" for "date of birth", and the reverse.
fn turned_round(name: &Name) -> Option<Name> {
    match name.around("of") {
        Some((head, rest)) => name.counted().is_none().then(|| Name::of(&format!("{rest} {head}"))),
        None => (name.len() == 2
            && name.ends_with_any("date|year|type|level|form|method|place")
            && !name.without_last().id().ends_with("ed"))
        .then(|| Name::of(&format!("{} of {}", name.last(), name.without_last()))),
    }
}

/// Where the things have a table, "number of things" counts its rows.
fn of_count(name: &Name, tables: &HashSet<Name>) -> Vec<Name> {
    let things = name.counted().filter(|things| !tables.contains(things));
    let forms = things.map(|it| [format!("number of {it}"), format!("{it} count"), it.to_string()]);
    forms.into_iter().flatten().map(|form| Name::of(&form)).collect()
}

/// "Hired" and "hire date" for each other, and for `hired_at` or `date_hired`.
fn of_event(name: &Name) -> Vec<Name> {
    let event = (["date", "at", "on", "time", "timestamp"].iter())
        .find_map(|word| name.before(&Name::of(word)))
        .or_else(|| name.after(&Name::of("date")));
    let Some(event) = event.filter(|it| it.len() > 0 && !it.has_any("of|date|time")) else {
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
