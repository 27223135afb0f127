//! Values as servers write them in their text protocols.

use askgraph_semantic::table::{Decimal, Value};
use askgraph_sql::Type;

use super::Fetched;
use crate::Funnel;

impl Fetched {
    pub(super) fn add<'a>(
        &mut self,
        columns: impl FnOnce() -> Vec<(String, Type)>,
        bytes: impl Fn(usize) -> Result<Option<&'a [u8]>, sqlx::Error>,
        into: Option<&Funnel>,
    ) -> Result<(), sqlx::Error> {
        if self.columns.is_empty() {
            self.columns = columns();
        }
        let kinds = self.columns.iter().map(|(_, kind)| *kind).enumerate();
        let read = if into.is_some() { whole_cell } else { cell };
        let row = kinds.map(|(at, kind)| match bytes(at)? {
            // NULL would pass for a sum with no rows.
            Some(b"Infinity" | b"-Infinity" | b"NaN") if kind == Type::Decimal => {
                Err(sqlx::Error::Decode("a numeric column holds an infinite value".into()))
            }
            bytes => Ok(bytes.map_or(Value::Null, |it| read(kind, it))),
        });
        let row = row.collect::<Result<_, sqlx::Error>>()?;
        match into {
            Some(funnel) => funnel.take(row),
            None => self.rows.push(row),
        }
        Ok(())
    }
}

/// For matching, where an instant's offset and a long fraction's last digits tell values apart.
fn whole_cell(kind: Type, bytes: &[u8]) -> Value {
    match (kind, cell(kind, bytes)) {
        (Type::Instant, Value::Text(_)) | (Type::Decimal, Value::Real(_)) => {
            cell(Type::Text, bytes)
        }
        (_, value) => value,
    }
}

fn cell(kind: Type, bytes: &[u8]) -> Value {
    let text = String::from_utf8_lossy(bytes);
    match kind {
        Type::Boolean => Value::Integer((text == "t").into()),
        Type::Integer | Type::Decimal => exact(&text),
        Type::Float | Type::Single => text.parse().map_or(Value::Null, Value::real),
        Type::Binary => Value::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect()),
        _ if kind.is_time() => time(&text),
        _ => Value::Text(text.into_owned()),
    }
}

/// Too long a fraction becomes a float. Too long an integer may be an id, and keeps its digits.
fn exact(text: &str) -> Value {
    let digits =
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text };
    match (digits.parse(), Decimal::from_str_exact(digits)) {
        (Ok(integer), _) => Value::Integer(integer),
        (_, Ok(decimal)) => Value::decimal(decimal),
        _ if digits.ends_with(|it: char| it.is_ascii_digit()) && !digits.contains('.') => {
            Value::Text(digits.into())
        }
        _ => text.parse().map_or(Value::Null, Value::real),
    }
}

/// The session is in the project's time zone, so the offset says nothing. MySQL pads fractions.
fn time(text: &str) -> Value {
    let offset = text.get(10..).and_then(|clock| clock.find(['+', '-']));
    let local = &text[..offset.map_or(text.len(), |at| 10 + at)];
    match local {
        _ if local.starts_with("0000-00-00") || local.ends_with("infinity") => Value::Null,
        _ if local.contains('.') => {
            Value::Text(local.trim_end_matches('0').trim_end_matches('.').into())
        }
        _ => Value::Text(local.into()),
    }
}
