//! Apache Ossie, formerly Open Semantic Interchange, from 0.1 to the 0.3 drafts.

mod core_sql;
mod export;
mod file;
mod foreign;
mod metrics;
mod own;

use askgraph_semantic::phrase_key::spaced;
use askgraph_semantic::project::FieldRole;
use serde_json::Value;
use sqlparser::ast::Expr;

use crate::model::{Carried, Dataset, Field, Join, Model};
use crate::{Format, ImportError, document, sql};
pub use export::{Export, export};
use file::{DatasetEntry, FieldEntry, Relationship, SemanticModel};

/// Ossie lets these be times, though they hold no day that a period could apply to.
const CALENDAR_PARTS: [&str; 16] = [
    "year", "quarter", "month", "week", "weekday", "hour", "minute", "name", "moy", "qoy", "dow",
    "dom", "doy", "number", "年份", "月份",
];

pub fn read(document: Value, model: &mut Model) -> Result<(), ImportError> {
    let file: SemanticModel = document::typed(Format::Ossie, only_model(document, model)?)?;
    model.each_once("dataset", file.datasets.iter().map(|it| &it.common.name))?;
    model.each_once("metric", file.metrics.iter().map(|it| &it.common.name))?;
    foreign::admit(&file.common, "the model", model)?.map_err(|cause| model.misfit(cause))?;
    model.description = file.common.wording().description;
    for entry in &file.datasets {
        model.each_once("field", entry.fields.iter().map(|it| &it.common.name))?;
        add_dataset(entry, model)?;
    }
    let mut links = Vec::new();
    for entry in &file.relationships {
        let name = &entry.common.name;
        let join =
            foreign::admit(&entry.common, name, model)?.and_then(|()| join(entry, &file, model));
        links.extend(model.carry("relationship", name, join).map(|join| (join, None)));
    }
    // A project's own joins come back as they were, two between the same datasets included.
    let (own, links): (Vec<_>, _) = links.into_iter().partition(|(join, _)| !join.more.is_empty());
    model.joins.extend(own.into_iter().map(|(join, _)| join));
    model.relate(links);
    metrics::read(&file, model)?;
    own::restore(&file.common, model)
}

/// Before 0.2 a document held a list of models.
fn only_model(mut document: Value, model: &Model) -> Result<Value, ImportError> {
    match document.get_mut("semantic_model").map(Value::take) {
        Some(Value::Array(mut models)) if models.len() == 1 => Ok(models.remove(0)),
        Some(Value::Array(models)) => Err(model.misfit(format!(
            "it holds {} models, and a project is one. Keep one in a copy of the file",
            models.len()
        ))),
        wrapped => Ok(wrapped.unwrap_or(document)),
    }
}

fn add_dataset(entry: &DatasetEntry, model: &mut Model) -> Result<(), ImportError> {
    let name = &entry.common.name;
    let admitted = foreign::admit(&entry.common, name, model)?;
    let relation = admitted.and_then(|()| sql::relation(entry.source()?));
    let Some(relation) = model.carry("dataset", name, relation) else { return Ok(()) };
    let mut dataset = Dataset::new(name, relation, entry.common.wording());
    for it in &entry.fields {
        let subject = format!("{name}.{}", it.common.name);
        let field = foreign::admit(&it.common, &subject, model)?.and_then(|()| field(it, name));
        if let Some(field) = model.carry("field", &subject, field) {
            dataset.add(field);
        }
    }
    let key = Some(&entry.primary_key).filter(|key| !key.is_empty()).or(entry.unique_keys.first());
    let key = key.into_iter().flatten().map(|it| field_or_column(entry, &mut dataset, it));
    let key = key.collect::<Carried<_>>();
    dataset.key = model.carry("key of", name, key).unwrap_or_default();
    dataset.is_key_filled = !entry.primary_key.is_empty();
    own::restore_dataset(entry, &mut dataset);
    model.add_dataset(name, dataset);
    Ok(())
}

fn field(entry: &FieldEntry, dataset: &str) -> Carried<Field> {
    let written = entry.expression.sql()?;
    let expression = sql::over_columns(written, &[dataset, "source"])?;
    let mut field = Field {
        role: role(entry),
        declared_type: entry.datatype.clone(),
        wording: entry.common.wording(),
        ..Field::new(&entry.common.name, expression)
    };
    own::restore_field(&entry.common, written, &mut field);
    Ok(field)
}

fn role(entry: &FieldEntry) -> Option<FieldRole> {
    let has_day = entry.datatype.starts_with("Date");
    let is_time = entry.dimension.as_ref().and_then(|it| it.get("is_time")).map(document::is_set);
    let name = spaced(&entry.common.name).to_lowercase();
    let is_part = name.split(' ').any(|word| CALENDAR_PARTS.contains(&word))
        && !name.split(' ').any(|word| ["date", "at", "start", "end"].contains(&word));
    let may_have_day = match entry.datatype.as_str() {
        "" | "String" | "Opaque" => !is_part,
        "Integer" => name.contains("date") && !name.ends_with(" sk"),
        _ => has_day,
    };
    match is_time {
        Some(true) if may_have_day => Some(FieldRole::Time),
        None if has_day => Some(FieldRole::Time),
        _ => {
            let is_id = [" id", " key", " sk"].iter().any(|it| format!(" {name}").ends_with(it));
            (entry.dimension.is_some() && (!is_id || is_time == Some(true)))
                .then_some(FieldRole::Dimension)
        }
    }
}

/// Before 0.3, keys, relationships and metrics could also name the source's columns.
fn field_or_column(entry: &DatasetEntry, dataset: &mut Dataset, name: &str) -> Carried<String> {
    let column = sql::parse(name).ok().filter(|it| sql::column(it).is_some());
    let column = column.unwrap_or_else(|| Expr::Identifier(sql::exact(name)));
    let name = sql::column(&column).map_or(name, |it| &it.value).to_owned();
    let is_declared = entry.fields.iter().any(|it| it.common.name.eq_ignore_ascii_case(&name));
    match dataset.field(&name) {
        Some(id) => Ok(id),
        None if is_declared => {
            Err(format!("it needs the field `{name}`, which is not carried over"))
        }
        None => Ok(dataset.field_for(&name, column, None)),
    }
}

fn join(entry: &Relationship, file: &SemanticModel, model: &mut Model) -> Carried<Join> {
    if entry.from_columns.len() != entry.to_columns.len() || entry.to_columns.is_empty() {
        return Err("its two sides do not have the same number of columns".into());
    }
    let mut side = |name: &str, columns: &[String]| {
        let id = model.dataset(name)?;
        let dataset = &mut model.datasets[&id];
        let entry = file.dataset(&dataset.written)?;
        let fields = columns.iter().map(|column| field_or_column(entry, dataset, column));
        Carried::Ok((id, fields.collect::<Carried<Vec<_>>>()?))
    };
    let (from, from_fields) = side(&entry.from, &entry.from_columns)?;
    let (to, to_fields) = side(&entry.to, &entry.to_columns)?;
    let on = from_fields.into_iter().zip(to_fields).collect();
    let more = own::entry(&entry.common, "", &[]);
    Ok(Join { name: entry.common.name.clone(), from, to, on, more: more.unwrap_or_default() })
}
