//! Days and times of day in the project's time zone.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{DataType, Date32Type, TimeUnit, TimestampMicrosecondType};
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, Result, ScalarValue};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, lit};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

pub const LOCAL: DataType = DataType::Timestamp(TimeUnit::Microsecond, None);
const EPOCH: Date = Date::constant(1970, 1, 1);
const DAY: i64 = 86_400_000_000;
const REMEMBERED_DAYS: usize = 2_048;

/// For a day, how many days of its period lie before it.
type Elapsed = fn(Date) -> i16;

pub const STARTS: [(&str, Elapsed); 5] = [
    ("start_of_day", |_| 0),
    ("start_of_week", |day| day.weekday().to_monday_zero_offset().into()),
    ("start_of_month", |day| i16::from(day.day()) - 1),
    ("start_of_quarter", |day| {
        day.day_of_year()
            - jiff::civil::date(day.year(), (day.month() - 1) / 3 * 3 + 1, 1).day_of_year()
    }),
    ("start_of_year", |day| day.day_of_year() - 1),
];

/// As Arrow writes a zone. One with no name is right in DataFusion's own functions only for now.
pub fn name_of(zone: &TimeZone) -> String {
    let offset = || {
        let minutes = zone.to_offset(Timestamp::now()).seconds() / 60;
        let sign = if minutes < 0 { '-' } else { '+' };
        format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
    };
    zone.iana_name().map_or_else(offset, str::to_owned)
}

/// Instants as the zone's clocks show them. Other arrays stay as they are.
pub fn on_the_clock(array: &ArrayRef, zone: &TimeZone) -> Result<ArrayRef> {
    if !matches!(array.data_type(), DataType::Timestamp(_, Some(_))) {
        return Ok(array.clone());
    }
    let in_utc = cast(array, &LOCAL)?;
    let shifted = in_utc
        .as_primitive::<TimestampMicrosecondType>()
        .unary::<_, TimestampMicrosecondType>(|time| {
            let offset =
                Timestamp::from_microsecond(time).map_or(0, |it| zone.to_offset(it).seconds());
            time + i64::from(offset) * 1_000_000
        });
    Ok(Arc::new(shifted))
}

pub fn local(array: &ArrayRef, zone: &TimeZone) -> Result<ArrayRef> {
    Ok(cast(&on_the_clock(array, zone)?, &LOCAL)?)
}

/// The first day of each value's period.
pub fn starts(array: &ArrayRef, zone: &TimeZone, elapsed: Elapsed) -> Result<ArrayRef> {
    let days = match array.as_primitive_opt::<Date32Type>() {
        Some(days) => days.clone(),
        None => {
            let times = local(array, zone)?;
            times.as_primitive::<TimestampMicrosecondType>().unary(|it| it.div_euclid(DAY) as i32)
        }
    };
    let remembered = [const { std::cell::Cell::new((i32::MIN, i32::MIN)) }; REMEMBERED_DAYS];
    Ok(Arc::new(days.unary::<_, Date32Type>(|day| {
        let slot = &remembered[day as usize % REMEMBERED_DAYS];
        if slot.get().0 != day {
            let date = EPOCH.checked_add(SignedDuration::from_hours(24 * i64::from(day)));
            slot.set((day, day - date.map_or(0, |it| elapsed(it).into())));
        }
        slot.get().1
    })))
}

/// Gives a date in quotes the type of the time that it is compared with. DataFusion would turn
/// both into nanoseconds, which end in the year 2262, or cut the time of day off.
pub fn with_typed_literals(plan: LogicalPlan, zone: &TimeZone) -> Result<LogicalPlan> {
    let plan = plan.transform_up_with_subqueries(|node| {
        let (schema, names) = (merge_schema(&node.inputs()), NamePreserver::new(&node));
        node.map_expressions(|expression| {
            let name = names.save(&expression);
            let typed = expression.transform_up(|mut part| {
                match &mut part {
                    Expr::BinaryExpr(it) if it.op.supports_propagation() => {
                        retype(&mut it.right, &it.left, &schema, zone);
                        retype(&mut it.left, &it.right, &schema, zone);
                    }
                    Expr::InList(it) => {
                        for item in &mut it.list {
                            retype(item, &it.expr, &schema, zone);
                        }
                    }
                    _ => return Ok(Transformed::no(part)),
                }
                Ok(Transformed::yes(part))
            });
            Ok(typed?.update_data(|it| name.restore(it)))
        })
    });
    Ok(plan?.data)
}

fn retype(literal: &mut Expr, other: &Expr, schema: &DFSchema, zone: &TimeZone) -> Option<()> {
    let time: DateTime = literal.as_literal()?.try_as_str()??.parse().ok()?;
    let since_1970 = time.duration_since(EPOCH.into());
    let value = match other.get_type(schema).ok()? {
        DataType::Date32 if time.time() == Time::midnight() => {
            ScalarValue::Date32(Some((since_1970.as_hours() / 24) as i32))
        }
        DataType::Date32 | DataType::Timestamp(_, None) => {
            ScalarValue::TimestampMicrosecond(Some(since_1970.as_micros() as i64), None)
        }
        DataType::Timestamp(_, name) => ScalarValue::TimestampMicrosecond(
            Some(zone.to_timestamp(time).ok()?.as_microsecond()),
            name,
        ),
        _ => return None,
    };
    *literal = lit(value);
    Some(())
}
