//! Whether a column is an id, a time, a measure or a dimension.

use std::collections::HashSet;

use askgraph_semantic::project::FieldRole;
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::Value;

use crate::evidence::Evidence;
use crate::model::{Field, Model};
use crate::naming::Name;
use crate::profile::{Column, Table};
use crate::{definitions, stored_dates, stored_numbers, total_rows};

const IDS: &str = "id|uid|uuid|guid|key|pk|fk|编号|序号|单号|工号|学号";
pub const TIMES: &str =
    "date|time|timestamp|datetime|at|on|day|epoch|created|updated|modified|日期|时间";
/// Numbers that name something. Adding them up would mean nothing.
const CODES: &str = "code|number|zip|postcode|phone|telephone|mobile|fax|extension|ssn|isbn|sku|\
    barcode|ean|upc|type|status|category|class|kind|flag|version|tier|priority|gender|sex|name|\
    description|details|address|reference|quarter|weekday|floor|room|season|\
    代码|编码|号|号码|电话|手机|邮编|类型|状态|等级|级别|年级|性别|年份|年度|月份|季度";
const CALENDAR_PARTS: &str = "year|month|week|day|hour|年|月|日|周";
const QUANTITIES: &str = "amount|total|price|cost|count|quantity|per|sum|average|金额|数量";

pub fn assign(model: &mut Model, evidence: &Evidence) {
    for at in 0..model.datasets.len() {
        let mut linking = model.pointers(at);
        let targets = model.joins.iter().filter(|join| join.to == at);
        linking.extend(targets.flat_map(|join| &join.to_fields));
        let dataset = &mut model.datasets[at];
        for (position, field) in dataset.fields.iter_mut().enumerate() {
            let Some(column) = field.column else { continue };
            let links = linking.contains(&position) || dataset.key == [position];
            field.role = if is_time(&field.name, column) {
                FieldRole::Time
            } else if is_id(&field.name, column, links) {
                FieldRole::Id
            } else if links || dataset.key.contains(&position) {
                FieldRole::Dimension
            } else {
                by_values(field, column, dataset.table, evidence)
            };
        }
    }
}

/// Rows of totals put a word where the others have a date or a number.
fn values(column: &Column) -> impl Iterator<Item = &Value> {
    column.values().filter(|value| !total_rows::is_mark(value))
}

fn is_time(name: &Name, column: &Column) -> bool {
    let is_declared = column.is_declared(&["date", "timestamp"]);
    // Any large number reads as Unix seconds, so the name has to say so too.
    let is_named = is_declared || name.ends_with_any(TIMES) || name.has_any("date|epoch");
    let is_date = |value: &&Value| {
        let is_text = matches!(value, Value::Text(text) if text.get(4..5) == Some("-"));
        is_text && TimeStorage::Text.day_of(value).is_some()
            || is_named && TimeStorage::of(value).is_some()
    };
    match values(column).count() {
        0 => is_declared,
        // A few unreadable dates are for a question to report, with the value at fault.
        all => values(column).filter(is_date).count() * 5 >= all * if is_named { 3 } else { 4 },
    }
}

fn is_id(name: &Name, column: &Column, links: bool) -> bool {
    let is_numeric = || values(column).all(|value| value.to_string().parse::<f64>().is_ok());
    // One or two letters and "id", as in `cid`, but not `bid` or `paid` with their amounts.
    let is_initial_id = name.len() == 1 && name.id().len() <= 4 && name.id().ends_with("id");
    name.ends_with_any(IDS)
        || is_initial_id && (links || !name.is_any("bid|paid|aid|void|grid|mid"))
        || links
            && is_numeric()
            && !name.has_any(CALENDAR_PARTS)
            && !name.ends_with_any("code|name")
}

fn by_values(field: &mut Field, column: &Column, table: &Table, evidence: &Evidence) -> FieldRole {
    if stored_dates::convert(field, column, &values(column).collect::<Vec<_>>()) {
        return FieldRole::Time;
    }
    if names_something(&field.name, column) || definitions::yes_value(field).is_some() {
        return FieldRole::Dimension;
    }
    let is_measure = if values(column).next().is_none() {
        column.is_declared(&["int", "real", "floa", "doub", "dec", "num", "money"])
    } else if column.sample.iter().all(|value| !matches!(value, Value::Text(_))) {
        true
    } else if let Some(cause) = &column.no_number
        && is_meant_as_numbers(&field.name, column)
    {
        // As a measure, it has a question refused with the cause, and not misread as a grouping.
        field.note = Some(format!("not all numbers: {cause}"));
        true
    } else {
        stored_numbers::convert(field, table, column, evidence)
    };
    if is_measure {
        field.unit = field.unit.or(field.name.unit());
        return FieldRole::Measure;
    }
    if has_padded_twins(column) {
        field.trim();
    } else if field.name.has_any("date|日期") && values(column).next().is_some() {
        let advice = "not in a form that periods can use; an `expr` can make it YYYY-MM-DD";
        field.note.get_or_insert_with(|| advice.into());
    }
    FieldRole::Dimension
}

/// Sizes such as 38, 40 and XL are not.
fn is_meant_as_numbers(name: &Name, column: &Column) -> bool {
    let has_letters = |value: &&Value| value.to_string().contains(char::is_alphabetic);
    name.has_any(QUANTITIES)
        || values(column).filter(has_letters).count() * 10 <= values(column).count()
}

/// `East` and `East ` would be two groups.
fn has_padded_twins(column: &Column) -> bool {
    column.is_padded() && {
        let stored: HashSet<_> = column.values().map(Value::to_string).collect();
        stored.iter().map(|it| it.trim_matches(' ')).collect::<HashSet<_>>().len() < stored.len()
    }
}

fn names_something(name: &Name, column: &Column) -> bool {
    if name.counted().is_some() {
        return false;
    }
    let all_within = |low: f64, high: f64| {
        let number = |value: &Value| value.to_string().trim().parse::<f64>().ok();
        values(column)
            .all(|it| number(it).is_some_and(|it| it.fract() == 0.0 && (low..=high).contains(&it)))
    };
    let has_fractions =
        values(column).any(|value| value.number().is_some_and(|number| number.fract() != 0.0));
    let is_quantity = name.has_any(QUANTITIES);
    // The plural is a duration: "days" can be added up and "day" cannot.
    let is_calendar_part = name.ends_with_any(CALENDAR_PARTS) && !name.id().ends_with('s');
    let is_year = name.has_any("year|founded|established|built|born") && all_within(1000.0, 2200.0)
        || name.has_any("from|since|until|start|end|opened|joined") && all_within(1900.0, 2100.0);
    let head = name.head();
    let is_code = head.ends_with_any(CODES)
        && (!head.id().ends_with('s') || head.ends_with_any("status|class|address|details"));
    !has_fractions
        && (is_code || !is_quantity && (is_calendar_part || is_year || name.ends_with_any("date")))
}
