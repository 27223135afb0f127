//! Row-level and column-level access controls as roles. A session property is a user's attribute.

use indexmap::IndexMap;
use serde_json::Value;
use sqlparser::ast::Expr;

use super::calculated::{Guarded, over_table, own};
use super::file::{Manifest, ModelEntry, Threshold};
use crate::document::is_set;
use crate::model::{Carried, Dataset, Entries, Model, Role};
use crate::sql::quoted;
use crate::{ImportError, sql};

const ROLE: &str = "reader";
const OPERATORS: [(&str, &str); 6] = [
    ("EQUALS", "="),
    ("NOT_EQUALS", "<>"),
    ("GREATER_THAN", ">"),
    ("LESS_THAN", "<"),
    ("GREATER_THAN_OR_EQUALS", ">="),
    ("LESS_THAN_OR_EQUALS", "<="),
];

pub fn read<'a>(
    file: &'a Manifest,
    mut guarded: Guarded<'a>,
    model: &mut Model,
) -> Result<(), ImportError> {
    let stop = |name: &str, cause| ImportError::Access { subject: format!("`{name}`"), cause };
    unknown_rule(&file.others).map_err(|cause| stop("the manifest", cause))?;
    for cube in file.cubes.iter().chain(&file.metrics) {
        let mut columns = cube.measures.iter().chain(&cube.dimensions).chain(&cube.time_dimensions);
        if columns.any(|it| it.thresholds().next().is_some() || it.rls.is_some()) {
            return Err(stop(&cube.name, "it is on a cube, and not on a model".into()));
        }
    }
    let mut rows = IndexMap::new();
    for entry in &file.models {
        let stop = |cause| stop(&entry.name, cause);
        let mut others = entry.columns.iter().map(|it| &it.others).chain([&entry.others]);
        others.try_for_each(unknown_rule).map_err(stop)?;
        if entry.columns.iter().any(|it| it.relationship.is_some() && it.thresholds().count() > 0) {
            return Err(stop("it is on a relationship column".into()));
        }
        let conditions = conditions(entry).map_err(stop)?;
        if !conditions.is_empty() {
            model.dataset(&entry.name).map_err(stop)?;
        }
        for (id, dataset) in model.datasets.iter().filter(|(_, it)| it.written == entry.name) {
            let rules = conditions.iter().map(|it| rule(entry, dataset, it.clone()));
            let rules = rules.collect::<Carried<_>>().map_err(stop)?;
            rows.extend(sql::all_of(rules).map(|rule| (id.clone(), rule)));
            guard_fields(entry, id, dataset, &mut guarded);
        }
        let properties =
            entry.row_level_access_controls.iter().flat_map(|it| &it.required_properties);
        for property in properties.filter(|it| !it.required) {
            let text = "it was optional, and now a user who lacks it is refused";
            model.note("attribute", &property.name.to_lowercase(), text);
        }
    }
    add_roles(rows, &guarded, model);
    Ok(())
}

/// A rule under a key that is not read here must not pass unseen.
fn unknown_rule(others: &Entries) -> Carried<()> {
    let is_rule = |(key, value): &(&String, &Value)| {
        let key = key.to_lowercase();
        ["access", "polic", "security"].iter().any(|it| key.contains(it)) && is_set(value)
    };
    others
        .iter()
        .find(is_rule)
        .map_or(Ok(()), |(key, _)| Err(format!("askgraph does not know `{key}`")))
}

fn symbol(operator: &str) -> Option<&'static str> {
    OPERATORS.iter().find(|(name, _)| name.eq_ignore_ascii_case(operator)).map(|it| it.1)
}

fn conditions(entry: &ModelEntry) -> Carried<Vec<Expr>> {
    let on_columns = entry.columns.iter().filter_map(|column| {
        let Threshold { name, operator, .. } = column.rls.as_ref()?;
        let operator = symbol(operator).unwrap_or(operator);
        Some(format!("{} {operator} @{name}", sql::exact(&column.name)))
    });
    let written = entry.row_level_access_controls.iter().map(|rule| rule.condition.clone());
    written.chain(on_columns).map(|text| sql::parse(&text)).collect()
}

fn rule(entry: &ModelEntry, dataset: &Dataset, condition: Expr) -> Carried<Expr> {
    sql::with_names(condition, |name| {
        if let [only] = name
            && let Some(property) =
                only.value.strip_prefix('@').filter(|_| only.quote_style.is_none())
        {
            return Ok(sql::raw(format!(":{}", property.to_lowercase())));
        }
        let field = own(entry, name).and_then(|column| dataset.field(&column.name));
        let cause = || format!("`{}` is not a field of the model itself", sql::dotted(name));
        field.map(|id| sql::raw(quoted(&id))).ok_or_else(cause)
    })
}

/// A guard also holds for what is calculated from its column.
fn guard_fields<'a>(entry: &'a ModelEntry, id: &str, dataset: &Dataset, guarded: &mut Guarded<'a>) {
    for (name, field) in &dataset.fields {
        let mut read = Vec::new();
        if let Some(column) = entry.column(&field.written) {
            let _ = over_table(entry, column, &mut read);
        }
        let guards = read.into_iter().flat_map(|column| column.thresholds());
        guarded.extend(guards.map(|guard| (format!("{id}.{name}"), guard)));
    }
}

/// A role's columns do not depend on its user, so each threshold gets a role for those who meet it.
fn add_roles(rows: IndexMap<String, String>, guarded: &Guarded, model: &mut Model) {
    if rows.is_empty() && guarded.is_empty() {
        return;
    }
    if !rows.is_empty() {
        let text = "a row rule also restricts the datasets that belong to its own, and closes the calculations that read it";
        model.note("role", ROLE, text);
    }
    let role = |passed: Option<&String>| {
        let hidden = guarded.iter().filter(|(_, guard)| Some(&test(guard)) != passed);
        Role {
            comment: passed.map(|test| format!("For the users whose {test}.")),
            rows: rows.clone(),
            hidden: hidden.map(|(field, _)| field.clone()).collect(),
            more: Entries::new(),
        }
    };
    model.roles.insert(ROLE.into(), role(None));
    let tests: IndexMap<_, _> = guarded.iter().map(|(_, it)| (test(it), &it.name)).collect();
    for (test, name) in tests {
        let id =
            crate::model::unused(&model.roles, &format!("{ROLE}_with_{}", name.to_lowercase()));
        model.roles.insert(id, role(Some(&test)));
    }
}

fn test(guard: &Threshold) -> String {
    let property = guard.required_properties.first().map_or(&guard.name, |it| &it.name);
    let limit = guard.threshold.get("value").unwrap_or(&guard.threshold).as_str();
    let operator = symbol(&guard.operator).unwrap_or(&guard.operator);
    format!("{} {operator} {}", property.to_lowercase(), limit.unwrap_or_default())
}
