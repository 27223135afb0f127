//! Filters as the API takes them. The server pastes their values into SQL without escaping them.

use askgraph_semantic::table::Value;
use serde_json::json;

use super::catalogue::Dimension;
use super::condition::Tree;
use super::refusal::{Lack, Stop};
use super::{DATE, Visit};

/// The server skips a filter on a name that ends so, which it takes for a variable.
const VARIABLE: &str = "sys_var";

enum Sent {
    /// The API has no way to write a filter that is always true, or never.
    Constant(bool),
    Filter(serde_json::Value),
}

impl Visit<'_> {
    /// `None` where no row can pass.
    pub fn filters(&self, trees: &[Tree]) -> Result<Option<Vec<serde_json::Value>>, Stop> {
        let mut filters = Vec::new();
        for tree in trees {
            match self.sent(tree)? {
                Sent::Constant(true) => {}
                Sent::Constant(false) => return Ok(None),
                Sent::Filter(filter) => filters.push(filter),
            }
        }
        Ok(Some(filters))
    }

    fn sent(&self, tree: &Tree) -> Result<Sent, Stop> {
        let each =
            |trees: &[Tree]| trees.iter().map(|it| self.sent(it)).collect::<Result<Vec<_>, _>>();
        let (code, operator, values) = match tree {
            Tree::All(trees) => return Ok(joined(true, each(trees)?)),
            Tree::Any(trees) => return Ok(joined(false, each(trees)?)),
            Tree::Is(code, operator, values) => (code, *operator, values),
            Tree::Matches { .. } => return Err(Lack::Expression.into()),
        };
        let dimension = self.dimension(code)?;
        if code.ends_with(VARIABLE) || self.has_indicators && code == DATE {
            return Err(Lack::Expression.into());
        }
        let stored = values.iter().flat_map(|value| stored(dimension, value));
        let literals = stored.map(|it| literal(&it).ok_or_else(|| Lack::Quoting(code.clone())));
        let literals = literals.collect::<Result<Vec<_>, _>>()?;
        let filter =
            |value| Sent::Filter(json!({"bizName": code, "operator": operator, "value": value}));
        Ok(match operator {
            "IN" if literals.is_empty() => Sent::Constant(false),
            "IN" => filter(json!(literals)),
            "IS_NULL" | "IS_NOT_NULL" => filter(json!("")),
            // Its NOT_IN reaches the SQL with the underscore in it.
            _ => joined(true, literals.iter().map(|it| filter(json!(it))).collect()),
        })
    }
}

fn joined(is_all: bool, parts: Vec<Sent>) -> Sent {
    let mut children = Vec::new();
    for part in parts {
        match part {
            Sent::Constant(truth) if truth == is_all => {}
            Sent::Constant(truth) => return Sent::Constant(truth),
            Sent::Filter(filter) => children.push(filter),
        }
    }
    match children.len() {
        0 => Sent::Constant(is_all),
        1 => Sent::Filter(children.remove(0)),
        _ => Sent::Filter(
            json!({"relation": if is_all { "AND" } else { "OR" }, "children": children}),
        ),
    }
}

/// The server shows some values under other names, and filters by the stored ones.
fn stored(dimension: &Dimension, value: &Value) -> Vec<Value> {
    let renamed = dimension.values.iter().filter(|it| it.shown == value.to_string());
    let stored: Vec<_> = renamed.map(|it| Value::Text(it.stored.clone())).collect();
    if stored.is_empty() { vec![value.clone()] } else { stored }
}

/// The server puts quotes around all but digits and what has them already.
fn literal(value: &Value) -> Option<String> {
    let text = value.to_string();
    let is_digits = !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    match value {
        Value::Text(_) if text.contains(|it: char| it == '\'' || it == '\\' || it.is_control()) => {
            None
        }
        // Without quotes, 007 would match 7.
        Value::Text(_) if is_digits => Some(format!("'{text}'")),
        Value::Text(_) => Some(text),
        _ => is_digits.then_some(text),
    }
}
