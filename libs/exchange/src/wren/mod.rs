//! WrenAI's modelling definition language.

mod access;
mod calculated;
mod cubes;
mod file;

use std::collections::HashSet;

use askgraph_semantic::project::FieldRole;
use serde_json::Value;
use sqlparser::ast::{BinaryOperator, Expr};

use crate::document::{self, texts};
use crate::links::Link;
use crate::model::{Carried, Dataset, Field, Join, Model, Relation};
use crate::{Format, ImportError, sql};
use file::{Column, Manifest, ModelEntry, Relationship};

const UNHELD: [(&str, &str, &str); 4] = [
    ("views", "view", "it is a saved query, and declares no columns"),
    ("cumulativeMetrics", "metric", "askgraph has no metric over a moving window"),
    ("macros", "macro", "askgraph has no macros"),
    ("enumDefinitions", "enum", "askgraph reads a field's values from the data"),
];

pub fn read(document: Value, model: &mut Model) -> Result<(), ImportError> {
    let file: Manifest = document::typed(Format::Wren, document)?;
    model.each_once("model", file.models.iter().map(|it| &it.name))?;
    for entry in &file.models {
        add_dataset(entry, model);
    }
    let mut links = Vec::new();
    for entry in &file.relationships {
        let link = link(entry, &file, model);
        links.extend(model.carry("relationship", &entry.name, link));
    }
    model.relate(links);
    let guarded = calculated::add_across_models(&file, model);
    cubes::read(&file, model);
    for (key, kind, cause) in UNHELD {
        for item in file.others.get(key).and_then(Value::as_array).into_iter().flatten() {
            model.leave_out(kind, item["name"].as_str().unwrap_or_default(), cause);
        }
    }
    access::read(&file, guarded, model)?;
    drop_hidden(&file, model);
    Ok(())
}

fn add_dataset(entry: &ModelEntry, model: &mut Model) {
    let Some(relation) = model.carry("model", &entry.name, relation(entry)) else { return };
    let mut dataset = Dataset::new(&entry.name, relation, entry.properties.wording());
    let is_own = |it: &&Column| it.relationship.is_none() && !calculated::crosses(entry, it);
    for column in entry.columns.iter().filter(is_own) {
        let expression = calculated::over_table(entry, column, &mut Vec::new());
        let subject = format!("{}.{}", entry.name, column.name);
        if let Some(expression) = model.carry("column", &subject, expression) {
            dataset.add(field(column, expression));
        }
    }
    let key = entry.primary_key.iter().map(|name| dataset.field(name)).collect::<Option<_>>();
    let key = key.ok_or_else(|| "one of its columns is not carried over".into());
    dataset.key = model.carry("key of", &entry.name, key).unwrap_or_default();
    model.add_dataset(&entry.name, dataset);
}

fn field(column: &Column, expression: Expr) -> Field {
    let declared = column.declared_type.to_lowercase();
    let role = match () {
        () if ["date", "timestamp"].iter().any(|it| declared.starts_with(it)) => {
            Some(FieldRole::Time)
        }
        () if ["interval", "point"].contains(&&*declared) => Some(FieldRole::Dimension),
        () => None,
    };
    let wording = column.properties.wording();
    Field { role, declared_type: declared, wording, ..Field::new(&column.name, expression) }
}

fn relation(entry: &ModelEntry) -> Carried<Relation> {
    let reference = &entry.table_reference;
    let parts: Vec<_> =
        ["catalog", "schema", "table"].iter().flat_map(|it| texts(&reference[it])).collect();
    match reference.as_str().or(entry.ref_sql.as_deref()) {
        _ if !parts.is_empty() => {
            Ok(Relation::Table(parts.iter().map(|it| sql::exact(it)).collect()))
        }
        Some(text) => sql::relation(text),
        None => Err("it rests on another model, and not on a table or a query".into()),
    }
}

fn link(entry: &Relationship, file: &Manifest, model: &Model) -> Carried<Link> {
    let [first, second] = &entry.models;
    let (first, second) = (model.dataset(first)?, model.dataset(second)?);
    let mut on = Vec::new();
    equalities(&sql::parse(&entry.condition)?, [&first, &second], model, &mut on)?;
    let is_key = |id: &String, fields: Vec<&String>| {
        let key = &model.datasets[id].key;
        !key.is_empty() && key.iter().all(|field| fields.contains(&field))
    };
    let (left, right) = on.iter().map(|(left, right)| (left, right)).unzip();
    let (first_is_key, second_is_key) = (is_key(&first, left), is_key(&second, right));
    let is_reversed = match entry.join_type.to_uppercase().as_str() {
        "MANY_TO_MANY" => return Err("it is many to many, with no table between the two".into()),
        // With one model on both sides, only the key tells them apart.
        _ if first == second && first_is_key == second_is_key => {
            return Err("it does not join a column to the model's key".into());
        }
        _ if first == second => first_is_key,
        "MANY_TO_ONE" => false,
        "ONE_TO_MANY" => true,
        "ONE_TO_ONE" => first_is_key && !second_is_key,
        other => return Err(format!("askgraph does not know the join type {other}")),
    };
    let (from, to) = if is_reversed { (second, first) } else { (first, second) };
    let on =
        on.into_iter().map(|(one, other)| if is_reversed { (other, one) } else { (one, other) });
    let many = file.models.iter().find(|it| it.name == model.datasets[&from].written);
    let mut columns = many.into_iter().flat_map(|it| &it.columns);
    let called = columns.find(|it| it.relationship.as_ref() == Some(&entry.name));
    // WrenAI's own interface names such a column after the other model, which tells no role.
    let called = called.map(|it| it.name.clone()).filter(|name| !name.starts_with(&to));
    Ok((Join { name: entry.name.clone(), from, to, on: on.collect(), ..Join::default() }, called))
}

/// Collects the pairs of fields that a condition equates, with those of the first side first.
fn equalities(
    condition: &Expr,
    sides: [&String; 2],
    model: &Model,
    pairs: &mut Vec<(String, String)>,
) -> Carried<()> {
    let field = |tree: &Expr, side: &String| match tree {
        Expr::CompoundIdentifier(parts) => match &parts[..] {
            [.., table, name] if model.dataset(&table.value).as_ref() == Ok(side) => {
                model.datasets[side].field(&name.value)
            }
            _ => None,
        },
        _ => None,
    };
    let pair = match condition {
        Expr::Nested(inner) => return equalities(inner, sides, model, pairs),
        Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
            equalities(left, sides, model, pairs)?;
            return equalities(right, sides, model, pairs);
        }
        Expr::BinaryOp { left, op: BinaryOperator::Eq, right } => [(left, right), (right, left)]
            .into_iter()
            .find_map(|(one, other)| field(one, sides[0]).zip(field(other, sides[1]))),
        _ => None,
    };
    pairs
        .push(pair.ok_or_else(|| format!("`{condition}` does not equate a column of each model"))?);
    Ok(())
}

/// No one can query a hidden column. It stays only where a key, a join or a definition needs it.
fn drop_hidden(file: &Manifest, model: &mut Model) {
    let metrics = model.metrics.values().map(|it| it.expression.as_str());
    let rules = model.roles.values().flat_map(|role| role.rows.values().map(String::as_str));
    let definitions = metrics.chain(rules).collect::<Vec<_>>().join(" ");
    let linking: HashSet<_> = (model.joins.iter())
        .flat_map(|join| join.on.iter().flat_map(|(from, to)| [(&join.from, from), (&join.to, to)]))
        .collect();
    let mut dropped = Vec::new();
    for (id, dataset) in &mut model.datasets {
        let Some(entry) = file.models.iter().find(|it| it.name == dataset.written) else {
            continue;
        };
        dataset.fields.retain(|name, field| {
            if !entry.column(&field.written).is_some_and(|column| column.is_hidden) {
                return true;
            }
            let is_needed = dataset.key.contains(name)
                || linking.contains(&(id, name))
                || definitions.contains(name.as_str());
            let whole = format!("{id}.{name}");
            for role in model.roles.values_mut() {
                match is_needed {
                    true => role.hidden.insert(whole.clone()),
                    false => role.hidden.shift_remove(&whole),
                };
            }
            field.role = Some(FieldRole::Id);
            dropped.push((whole, is_needed));
            is_needed
        });
    }
    for (id, is_needed) in dropped {
        match is_needed {
            true => model.note("field", &id, "it was hidden, and is kept because others need it"),
            false => model.leave_out("column", &id, "it is hidden"),
        }
    }
}
