//! The few metrics, filters and value names whose meaning is beyond doubt.

use std::collections::HashMap;

use askgraph_semantic::project::FieldRole;
use askgraph_semantic::table::Value;
use askgraph_semantic::text::is_han;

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
    let mut endings: HashMap<Name, usize> = HashMap::new();
    for field in model.datasets.iter().flat_map(|dataset| &dataset.fields) {
        field.name.endings().for_each(|ending| *endings.entry(ending).or_default() += 1);
    }
    for dataset in &model.datasets {
        for field in &dataset.fields {
            let reference = || format!("{}.{}", quoted(&dataset.id), quoted(&field.id));
            // The name must not take "total amount" away from another dataset's field.
            let is_alone = endings.get(&field.name) == Some(&1) && !field.name.has_any("total");
            let is_balance = is_balance(dataset, field);
            if is_balance || is_alone && is_additive(dataset, field) {
                let total = match field.id.contains(is_han) {
                    true => format!("{}合计", field.id),
                    false => format!("total_{}", field.id),
                };
                let sql = format!("SUM({})", reference());
                let id = if is_alone { total } else { format!("{}_{total}", dataset.id) };
                let names = [format!("total {}", field.name), field.name.to_string()];
                let names = if is_balance { names.into() } else { Vec::new() };
                define(&mut model.metrics, Definition { id, sql, names, is_balance });
            }
            let quality = quality(&dataset.own_name(field));
            if let Some((quality, yes)) = quality.and_then(|it| Some((it, yes_value(field)?))) {
                let id = format!("{}_{}", quality.id(), dataset.id);
                let (sql, names) = (format!("{} = {yes}", reference()), vec![quality.to_string()]);
                define(&mut model.filters, Definition { id, sql, names, is_balance: false });
            }
        }
    }
    model.datasets.iter_mut().flat_map(|dataset| &mut dataset.fields).for_each(name_sexes);
}

fn define(definitions: &mut Vec<Definition>, definition: Definition) {
    let id = unused_id(&definition.id, definitions.iter().map(|it| &it.id));
    definitions.push(Definition { id, ..definition });
}

/// A level that is written down again each day, so that its days do not add up.
fn is_balance(dataset: &Dataset, field: &Field) -> bool {
    field.role == FieldRole::Measure
        && dataset.time.is_some()
        && dataset.name.has_any("snapshot|daily|monthly|快照")
        && field.name.ends_with_any("balance|on hand|stock|headcount|余额|库存")
}

fn is_additive(dataset: &Dataset, field: &Field) -> bool {
    let is_sold = field.name.is("units sold");
    field.role == FieldRole::Measure
        && !dataset.table.is_view
        && !field.holds_fractions()
        && field.unit != Some("%")
        && field.name.without_unit().ends_with_any(ADDITIVE)
        && (is_sold || !field.name.has_any(NOT_ADDITIVE))
        && !dataset.name.has_any("snapshot|balance|inventory|stock|库存")
}

/// "active" for `is_active`, `active_flag` or `active`.
fn quality(name: &Name) -> Option<Name> {
    let quality = match name.after(&Name::of("is")) {
        Some(rest) => rest,
        None if name.ends_with_any("flag|yn") => name.without_last(),
        None if name.id().ends_with("ed") || name.is("active") => name.clone(),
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
