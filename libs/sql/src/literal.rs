//! Names and values as SQL text. Whatever they hold, they stay one name or one value.

use askgraph_semantic::proposal::TextMatch;
use askgraph_semantic::table::Value;

pub fn name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn text(text: &str) -> String {
    // SQLite would take a NUL for the end of the statement.
    format!("'{}'", text.replace('\'', "''").replace('\0', "' || char(0) || '"))
}

pub fn value(value: &Value) -> String {
    match value {
        Value::Text(stored) => text(stored),
        Value::Real(number) => format!("{number:?}"),
        other => other.to_string(),
    }
}

pub fn list(values: &[Value]) -> String {
    values.iter().map(value).collect::<Vec<_>>().join(", ")
}

/// For a LIKE with `ESCAPE '!'`.
pub fn like_escaped(text: &str) -> String {
    text.replace('!', "!!").replace('%', "!%").replace('_', "!_")
}

/// The operator and pattern that match `needle` in any letter case, with no wildcards of its own.
pub fn pattern(how: TextMatch, needle: &str) -> String {
    let around = |any: &str, middle: String| {
        let before = if how == TextMatch::StartsWith { "" } else { any };
        let after = if how == TextMatch::EndsWith { "" } else { any };
        text(&format!("{before}{middle}{after}"))
    };
    if needle.chars().all(|it| it.is_ascii() || !(it.is_lowercase() || it.is_uppercase())) {
        return format!("LIKE {} ESCAPE '!'", around("%", like_escaped(needle)));
    }
    // SQLite's LIKE knows the case of ASCII letters only, so each letter lists its own forms.
    let classes = needle.chars().map(|letter| {
        let other = |forms: String| {
            Some(forms).filter(|it| it.chars().count() == 1 && !it.starts_with(letter))
        };
        match other(letter.to_uppercase().collect()).or(other(letter.to_lowercase().collect())) {
            Some(other) => format!("[{letter}{other}]"),
            None if matches!(letter, '*' | '?' | '[') => format!("[{letter}]"),
            None => letter.to_string(),
        }
    });
    format!("GLOB {}", around("*", classes.collect()))
}
