//! The few metrics, filters and value names whose meaning is beyond doubt.

use askgraph_semantic::project::FieldRole;
use askgraph_semantic::table::Value;

use crate::model::{Dataset, Definition, Field, Model};
use crate::naming::{Name, literal, quoted, unused_id};

/// Asked for by name, these mean their sum. A price or an age may mean its average.
const ADDITIVE: &str = "revenue|sales|amount|quantity|profit|spend|units sold|\
    销售额|金额|数量|销量|营收|利润";
const NOT_ADDITIVE: &str = "average|mean|median|minimum|maximum|unit|per|rate|percent|balance|limit|\
    cumulative|running|ytd|snapshot|stock|inventory|daily|平均|累计|库存|余额";
const YES_AND_NO: [(&str, &str); 6] =
    [("1", "0"), ("y", "n"), ("yes", "no"), ("t", "f"), ("true", "false"), ("是", "否")];

pub fn add(model: &mut Model) {
    let all_fields = || model.datasets.iter().flat_map(|dataset| &dataset.fields);
    for dataset in model.datasets.iter().filter(|dataset| !dataset.is_report) {
        for field in &dataset.fields {
            let reference = format!("{}.{}", quoted(&dataset.id), quoted(&field.id));
            if is_additive(dataset, field) {
                // The name must not take "total amount" away from another dataset's field.
                let is_alone =
                    all_fields().filter(|it| it.name.ends_with(&field.name)).count() == 1;
                let id = match is_alone && !field.name.has_any("total") {
                    true => format!("total_{}", field.id),
                    false => format!("{}_{}_sum", dataset.id, field.id),
                };
                define(&mut model.metrics, &id, format!("SUM({reference})"), Vec::new());
            }
            if let Some((quality, yes)) = quality(&dataset.own_name(field)).zip(yes_value(field)) {
                let id = format!("{}_{}", quality.id(), dataset.id);
                define(
                    &mut model.filters,
                    &id,
                    format!("{reference} = {yes}"),
                    vec![quality.to_string()],
                );
            }
        }
    }
    model.datasets.iter_mut().flat_map(|dataset| &mut dataset.fields).for_each(name_sexes);
}

fn define(definitions: &mut Vec<Definition>, id: &str, sql: String, names: Vec<String>) {
    let id = unused_id(id, definitions.iter().map(|it| &it.id));
    definitions.push(Definition { id, sql, names });
}

fn is_additive(dataset: &Dataset, field: &Field) -> bool {
    let is_sold = field.name.is("units sold");
    field.role == FieldRole::Measure
        && !dataset.table.is_view
        && field.name.without_unit().ends_with_any(ADDITIVE)
        && (is_sold || !field.name.has_any(NOT_ADDITIVE))
        && !dataset.name.has_any("snapshot|balance|inventory|stock|库存")
}

/// "active" for `is_active`, `active_flag` or `active`.
fn quality(name: &Name) -> Option<Name> {
    let quality = match name.after(&Name::of("is")) {
        Some(rest) => rest,
        None if name.ends_with_any("flag|yn") => name.without_last(),
        None if name.len() == 1 && (name.id().ends_with("ed") || name.is("active")) => name.clone(),
        None => return None,
    };
    (quality.len() > 0).then_some(quality)
}

/// How a column of yes and no says yes, as SQL.
pub fn yes_value(field: &Field) -> Option<String> {
    let column = field.column?;
    let is_named = field.name.has_any("is|has|can|flag|yn|是否") || quality(&field.name).is_some();
    if !is_named && !column.is_declared(&["bool"]) {
        return None;
    }
    let spelled = |value: &Value| value.to_string().to_lowercase();
    let (yes, _) = (YES_AND_NO.iter())
        .find(|(yes, no)| column.values().all(|it| [*yes, *no].contains(&spelled(it).as_str())))?;
    let mut stored: Vec<_> = column.values().filter(|it| spelled(it) == *yes).collect();
    stored.dedup();
    match stored[..] {
        [Value::Text(text)] => Some(literal(text)),
        [] | [_] if *yes == "1" && column.values().next().is_some() => Some("1".into()),
        _ => None,
    }
}

fn name_sexes(field: &mut Field) {
    let Some(column) = field.column.filter(|_| field.name.ends_with_any("sex|gender")) else {
        return;
    };
    let holds = |letter: &str| {
        column.values().map(Value::to_string).find(|it| it.eq_ignore_ascii_case(letter))
    };
    // Without an F, an M could stand for a word of another language.
    if let Some(female) = holds("f") {
        field.values.push((female, &["female", "woman"]));
        field.values.extend(holds("m").map(|male| (male, &["male", "man"][..])));
    }
}
