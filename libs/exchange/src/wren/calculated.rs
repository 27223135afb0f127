//! Calculated columns. One that follows a relationship is a query of its own, as it is in WrenAI.

use askgraph_semantic::phrase_key::spaced;
use askgraph_semantic::project::FieldRole;
use askgraph_semantic::walk;
use sqlparser::ast::{Expr, Ident};

use super::file::{Column, Manifest, ModelEntry, Threshold};
use crate::formula::AGGREGATES;
use crate::model::{Carried, Dataset, Field, Join, Model, Relation, Wording};
use crate::sql;

const DEEPEST: usize = 16;

/// Each field that is made from guarded columns, with their guards.
pub type Guarded<'a> = Vec<(String, &'a Threshold)>;

/// A column's expression over its table's columns. `read` gains the model's columns on the way.
pub fn over_table<'a>(
    entry: &'a ModelEntry,
    column: &'a Column,
    read: &mut Vec<&'a Column>,
) -> Carried<Expr> {
    spelled_out(entry, column, read, 0)
}

fn spelled_out<'a>(
    entry: &'a ModelEntry,
    column: &'a Column,
    read: &mut Vec<&'a Column>,
    depth: usize,
) -> Carried<Expr> {
    read.push(column);
    match column.expression() {
        _ if column.relationship.is_some() => Err(format!("`{}` is a relationship", column.name)),
        _ if depth > DEEPEST => Err(format!("`{}` is defined in terms of itself", column.name)),
        None => Ok(Expr::Identifier(sql::exact(&column.name))),
        Some(text) if !column.is_calculated => sql::over_columns(text, &[&entry.name]),
        Some(text) => sql::with_names(sql::parse(text)?, |name| match own(entry, name) {
            // A column may be calculated from the stored one of its name.
            Some(other) if other.name == column.name => {
                Ok(Expr::Identifier(sql::exact(&other.name)))
            }
            Some(other) => spelled_out(entry, other, read, depth + 1).map(sql::bracketed),
            // WrenAI's own converter also calculates from stored columns that it does not declare.
            None if name.len() == 1 => Ok(Expr::Identifier(name[0].clone())),
            None => Err(format!("`{}` is not a column of {}", sql::dotted(name), entry.name)),
        }),
    }
}

pub fn own<'a>(entry: &'a ModelEntry, name: &[Ident]) -> Option<&'a Column> {
    match name {
        [name] => entry.column(&name.value),
        [model, name] if model.value == entry.name && entry.column(&model.value).is_none() => {
            entry.column(&name.value)
        }
        _ => None,
    }
}

/// Whether its own expression follows a relationship.
pub fn crosses(entry: &ModelEntry, column: &Column) -> bool {
    let mut crosses = false;
    if let Some(Ok(tree)) = column.expression().filter(|_| column.is_calculated).map(sql::parse) {
        let _ = sql::with_names(tree, |name| {
            crosses |= name.len() > 1 && own(entry, name).is_none();
            Ok(sql::raw("1"))
        });
    }
    crosses
}

/// One relationship on the way from a model.
pub struct Step<'a> {
    pub join: &'a Join,
    pub to_many: bool,
    pub reaches: &'a ModelEntry,
}

impl Step<'_> {
    pub fn dataset(&self) -> &String {
        if self.to_many { &self.join.from } else { &self.join.to }
    }
}

/// Follows the relationship columns in `path`.
pub fn follow<'a>(
    file: &'a Manifest,
    model: &'a Model,
    mut entry: &'a ModelEntry,
    path: &[Ident],
) -> Carried<Vec<Step<'a>>> {
    let mut steps = Vec::new();
    for name in path {
        let relationship = entry.column(&name.value).and_then(|it| it.relationship.as_ref());
        let join = model.joins.iter().find(|join| Some(&join.name) == relationship);
        let join =
            join.ok_or_else(|| format!("`{name}` is no relationship that is carried over"))?;
        let (many, one) = (&model.datasets[&join.from].written, &model.datasets[&join.to].written);
        if many == one {
            return Err(format!("`{name}` joins a model to itself, and does not say which way"));
        }
        let other = if *many == entry.name { one } else { many };
        entry = file.models.iter().find(|it| it.name == *other).ok_or("a model is missing")?;
        steps.push(Step { join, to_many: other == many, reaches: entry });
    }
    Ok(steps)
}

pub fn add_across_models<'a>(file: &'a Manifest, model: &mut Model) -> Guarded<'a> {
    let mut guarded = Guarded::new();
    for entry in &file.models {
        let Ok(id) = model.dataset(&entry.name) else { continue };
        for column in entry.columns.iter().filter(|column| crosses(entry, column)) {
            if let Some((dataset, field)) = parents_field(file, model, entry, column) {
                let names = &mut model.datasets[&dataset].fields[&field].wording.names;
                names.extend(
                    [spaced(&column.name)].into_iter().chain(column.properties.wording().names),
                );
                continue;
            }
            let mut read = vec![column];
            let dataset = calculation(file, model, entry, column, &mut read);
            let subject = format!("{}.{}", entry.name, column.name);
            let Some(dataset) = model.carry("column", &subject, dataset) else { continue };
            let on = model.datasets[&id].key.iter().cloned().zip(dataset.key.clone()).collect();
            let field = dataset.fields.keys().last().cloned().unwrap_or_default();
            let to = model.add_dataset(&dataset.written.clone(), dataset);
            let guards = read.into_iter().flat_map(Column::thresholds);
            guarded.extend(guards.map(|guard| (format!("{to}.{field}"), guard)));
            model.joins.push(Join { from: id.clone(), to, on, ..Join::default() });
        }
    }
    guarded
}

/// A parent's text under another name needs no query. A number would be added up at another grain.
fn parents_field(
    file: &Manifest,
    model: &Model,
    entry: &ModelEntry,
    column: &Column,
) -> Option<(String, String)> {
    let Expr::CompoundIdentifier(parts) = sql::parse(column.expression()?).ok()? else {
        return None;
    };
    let [relationship, name] = &parts[..] else { return None };
    let step = follow(file, model, entry, std::slice::from_ref(relationship)).ok()?.pop()?;
    let declared = column.declared_type.to_lowercase();
    let is_text = ["char", "text", "string"].iter().any(|it| declared.contains(it));
    let is_open = column.thresholds().next().is_none()
        && !column.is_hidden
        && !step.reaches.column(&name.value)?.is_hidden;
    let field = model.field(step.dataset(), &name.value).ok()?;
    (is_text && is_open && !step.to_many).then(|| (step.dataset().clone(), field))
}

/// A dataset with a row for each row of the model: its key, and the column's value.
fn calculation<'a>(
    file: &'a Manifest,
    model: &Model,
    entry: &'a ModelEntry,
    column: &Column,
    read: &mut Vec<&'a Column>,
) -> Carried<Dataset> {
    let base = &model.datasets[&model.dataset(&entry.name)?];
    if base.key.is_empty() {
        return Err(format!("it follows a relationship, and {} has no primary key", entry.name));
    }
    let at = |alias: usize, tree: &Expr| {
        let qualified = |name: &[Ident]| Ok(sql::raw(format!("t{alias}.{}", name[0])));
        sql::with_names(tree.clone(), qualified).map(sql::bracketed)
    };
    let (mut from, mut paths) = (format!("{} AS t0", base.rows()), vec![String::new()]);
    let mut multiplied = Vec::new();
    let tree = sql::parse(column.expression().unwrap_or_default())?;
    let value = sql::with_names(tree, |name| {
        let (last, path) = name.split_last().ok_or("a name is empty")?;
        let path = if own(entry, name).is_some() { &[] } else { path };
        let (mut alias, mut reached) = (0, entry.name.as_str());
        for (length, step) in follow(file, model, entry, path)?.into_iter().enumerate() {
            let key = sql::dotted(&path[..=length]).to_lowercase();
            let next = paths.iter().position(|it| *it == key).unwrap_or(paths.len());
            if next == paths.len() {
                let (many, one) = if step.to_many { (next, alias) } else { (alias, next) };
                let side = |alias, id: &String, field: &String| {
                    at(alias, &model.datasets[id].fields[field].expression)
                };
                let on = step.join.on.iter().map(|(left, right)| {
                    Ok(format!(
                        "{} = {}",
                        side(many, &step.join.from, left)?,
                        side(one, &step.join.to, right)?
                    ))
                });
                let on = on.collect::<Carried<Vec<_>>>()?.join(" AND ");
                let rows = model.datasets[&model.dataset(&step.reaches.name)?].rows();
                from += &format!(" LEFT JOIN {rows} AS t{next} ON {on}");
                multiplied.extend(step.to_many.then(|| key.clone()));
                paths.push(key);
            }
            (alias, reached) = (next, &step.reaches.name);
        }
        let reached =
            file.models.iter().find(|it| it.name == reached).ok_or("a model is missing")?;
        let found =
            reached.column(&last.value).ok_or_else(|| format!("there is no column `{last}`"))?;
        at(alias, &over_table(reached, found, read)?)
    })?;
    let mut is_aggregate = false;
    walk::rewrite(&mut value.clone(), |node| {
        is_aggregate |=
            matches!(node, Expr::Function(call) if AGGREGATES.contains(&&*sql::name_of(call)));
        Ok(())
    })?;
    if !multiplied.is_empty() && !is_aggregate {
        return Err("it reaches many rows, and does not aggregate them".into());
    }
    let keys = base.key.iter().map(|id| Ok(at(0, &base.fields[id].expression)?.to_string()));
    let keys = keys.collect::<Carried<Vec<_>>>()?;
    let selected: String =
        (1..).zip(&keys).map(|(at, key)| format!("{key} AS key_{at}, ")).collect();
    let grouping =
        if is_aggregate { format!(" GROUP BY {}", keys.join(", ")) } else { String::new() };
    let select = format!("SELECT {selected}{value} AS result FROM {from}{grouping}");
    let name = format!("{}_{}_calculation", entry.name, column.name);
    let mut dataset = Dataset::new(&name, Relation::Select(select), Wording::default());
    for at in 1..=keys.len() {
        let key = format!("key_{at}");
        dataset.key.push(key.clone());
        dataset.add(Field { role: Some(FieldRole::Id), ..Field::new(&key, sql::raw(&key)) });
    }
    // One of its dates must not become the date of the model's rows.
    dataset.is_settled = true;
    let mut field = super::field(column, sql::raw("result"));
    let is_number = ["int", "real", "float", "double", "dec", "num"]
        .iter()
        .any(|it| field.declared_type.contains(it));
    field.role = field.role.or(is_number.then_some(FieldRole::Measure));
    dataset.add(field);
    Ok(dataset)
}
