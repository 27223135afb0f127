//! dbt's semantic manifest, with the meaning that MetricFlow gives it.

mod file;
mod filters;
mod measures;
mod metrics;

use std::collections::HashMap;

use askgraph_semantic::phrase_key::spaced;
use askgraph_semantic::project::FieldRole;
use serde_json::Value;
use sqlparser::ast::Expr;

use crate::links::Link;
use crate::model::{Carried, Dataset, Field, Join, Model, Relation};
use crate::{Format, ImportError, document, sql};
use file::{Element, Manifest, SemanticModel};

pub fn read(document: Value, model: &mut Model) -> Result<(), ImportError> {
    let file: Manifest = document::typed(Format::Dbt, document)?;
    model.each_once("semantic model", file.semantic_models.iter().map(|it| &it.common.name))?;
    model.each_once("metric", file.metrics.iter().map(|it| &it.common.name))?;
    for entry in &file.semantic_models {
        add_dataset(entry, model);
    }
    let links = links(&file, model);
    key_by_partition(&links, model);
    model.relate(links);
    metrics::read(&file, model);
    for query in &file.saved_queries {
        model.leave_out("saved query", &query.name, "ask it as a question");
    }
    Ok(())
}

fn add_dataset(entry: &SemanticModel, model: &mut Model) {
    let (name, node) = (&entry.common.name, &entry.node_relation);
    let parts = || node.schema_name.iter().chain([&node.alias]).map(|it| sql::exact(it)).collect();
    let written = node.relation_name.as_deref().filter(|it| !it.is_empty());
    let relation = written.map_or_else(|| Ok(Relation::Table(parts())), sql::relation);
    let Some(relation) = model.carry("semantic model", name, relation) else { return };
    let mut dataset = Dataset::new(name, relation, entry.common.wording());
    let entities = entry.entities.iter().map(|it| (it, FieldRole::Id));
    let dimensions = (entry.dimensions.iter())
        .map(|it| (it, if it.is("time") { FieldRole::Time } else { FieldRole::Dimension }));
    for (element, role) in dimensions.chain(entities) {
        let own = &element.common.name;
        let expression = over_columns(entry, element.expr.as_deref(), own);
        let subject = format!("{name}.{own}");
        let Some(expression) = model.carry("field", &subject, expression) else { continue };
        // An entity is named for the thing, and its field for the column that points at it.
        let column = sql::column(&expression).filter(|_| role == FieldRole::Id);
        let id = crate::model::unused(&dataset.fields, column.map_or(own, |it| &it.value));
        let wording = element.common.wording();
        let field = Field { role: Some(role), wording, ..Field::new(own, expression) };
        if role != FieldRole::Id || dataset.field_with(&field.expression).is_none() {
            let written = if role == FieldRole::Id { id.clone() } else { own.clone() };
            dataset.fields.insert(id, Field { written, ..field });
        }
    }
    let primary = entry.entities.iter().find(|it| it.is("primary"));
    let key = primary.or_else(|| entry.entities.iter().find(|it| it.is("unique")));
    dataset.key.extend(key.and_then(|entity| field_of(entry, entity, &dataset)));
    dataset.is_key_filled = primary.is_some();
    dataset.time = entry.defaults.agg_time_dimension.as_ref().and_then(|it| dataset.field(it));
    let noun = primary.map(|it| spaced(&it.common.name)).filter(|it| !it.ends_with(" id"));
    dataset.wording.names.extend(noun.filter(|noun| spaced(name).contains(noun.as_str())));
    model.add_dataset(name, dataset);
}

fn over_columns(entry: &SemanticModel, expr: Option<&str>, name: &str) -> Carried<Expr> {
    match expr {
        Some(text) => sql::over_columns(text, &[&entry.common.name, &entry.node_relation.alias]),
        None => Ok(Expr::Identifier(sql::exact(name))),
    }
}

fn field_of(entry: &SemanticModel, element: &Element, dataset: &Dataset) -> Option<String> {
    dataset.field_with(&over_columns(entry, element.expr.as_deref(), &element.common.name).ok()?)
}

/// Two models join on an entity of one name, if it is unique in the one that is joined to.
fn links(file: &Manifest, model: &mut Model) -> Vec<Link> {
    let mut holders: HashMap<&String, Vec<_>> = HashMap::new();
    let entities = file
        .semantic_models
        .iter()
        .enumerate()
        .flat_map(|(at, entry)| entry.entities.iter().map(move |entity| (at, entry, entity)));
    for (at, entry, entity) in entities.clone().filter(|(_, _, it)| !it.is("foreign")) {
        holders.entry(&entity.common.name).or_default().push((at, entry, entity));
    }
    let mut links = Vec::new();
    for (at, many, entity) in entities {
        let name = &entity.common.name;
        for &(other, one, target) in holders.get(name).into_iter().flatten().filter(|it| it.0 != at)
        {
            // One to one is declared once, from the model that is more of a fact table.
            let rank = |entry: &SemanticModel, entity: &Element, at: usize| {
                (entity.is("unique"), entry.defaults.agg_time_dimension.is_some(), at)
            };
            if entity.is_unique()
                && target.is_unique()
                && rank(many, entity, at) < rank(one, target, other)
            {
                continue;
            }
            let join = join((many, entity), (one, target), model);
            let subject = format!("from {} to {} by {name}", many.common.name, one.common.name);
            links
                .extend(model.carry("join", &subject, join).map(|join| (join, Some(name.clone()))));
        }
    }
    links
}

fn join(
    (many, entity): (&SemanticModel, &Element),
    (one, target): (&SemanticModel, &Element),
    model: &Model,
) -> Carried<Join> {
    if !target.is_unique() || one.dimensions.iter().any(Element::is_validity) {
        return Err(
            "it picks a version of a row by its dates, and askgraph joins on equal keys".into()
        );
    }
    let (from, to) = (model.dataset(&many.common.name)?, model.dataset(&one.common.name)?);
    let partitions = one.dimensions.iter().filter(|it| it.is_partition).filter_map(|theirs| {
        Some((many.dimension(&theirs.common.name).filter(|it| it.is_partition)?, theirs))
    });
    let on = [(entity, target)].into_iter().chain(partitions).map(|(own, theirs)| {
        field_of(many, own, &model.datasets[&from]).zip(field_of(one, theirs, &model.datasets[&to]))
    });
    let on = on.collect::<Option<_>>().ok_or("one of its fields is not carried over")?;
    Ok(Join { name: entity.common.name.clone(), from, to, on, ..Join::default() })
}

/// A table that is always joined by its partition has a row for each key in each partition.
fn key_by_partition(links: &[Link], model: &mut Model) {
    let mut targets: HashMap<&String, Option<Vec<String>>> = HashMap::new();
    for (join, _) in links {
        let fields: Vec<_> = join.on.iter().map(|(_, to)| to.clone()).collect();
        targets.entry(&join.to).or_insert_with(|| Some(fields.clone())).take_if(|it| *it != fields);
    }
    for (id, fields) in targets {
        let key = &mut model.datasets[id].key;
        if let Some(fields) = fields.filter(|fields| fields.first() == key.first()) {
            *key = fields;
        }
    }
}
