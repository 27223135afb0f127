//! Names and values as standard SQL. Whatever they hold, they stay one name or one value.

use askgraph_semantic::proposal::TextMatch;
use askgraph_semantic::storage::Offsets;

pub fn name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn text(text: &str) -> String {
    // SQLite would take a NUL for the end of the statement.
    format!("'{}'", text.replace('\'', "''").replace('\0', "' || char(0) || '"))
}

pub(crate) fn like_escaped(text: &str, escape: char) -> String {
    let escaped = |it| [(it == escape || "%_".contains(it)).then_some(escape), Some(it)];
    text.chars().flat_map(escaped).flatten().collect()
}

/// A pattern with `any` at each end that is open, and with its anchor at each that is not.
pub(crate) fn around(how: TextMatch, any: &str, middle: String, anchors: [&str; 2]) -> String {
    let before = if how == TextMatch::StartsWith { anchors[0] } else { any };
    let after = if how == TextMatch::EndsWith { anchors[1] } else { any };
    format!("{before}{middle}{after}")
}

/// A pattern in which each letter lists its own forms, or `None` where only ASCII letters have any.
pub(crate) fn in_every_case(
    needle: &str,
    escaped: impl Fn(char) -> Option<String>,
) -> Option<String> {
    let has_case = |it: char| !it.is_ascii() && (it.is_lowercase() || it.is_uppercase());
    let class = |letter: char| {
        let other = |forms: String| {
            Some(forms).filter(|it| it.chars().count() == 1 && !it.starts_with(letter))
        };
        match other(letter.to_uppercase().collect()).or(other(letter.to_lowercase().collect())) {
            Some(other) => format!("[{letter}{other}]"),
            None => escaped(letter).unwrap_or(letter.to_string()),
        }
    };
    needle.contains(has_case).then(|| needle.chars().map(class).collect())
}

pub(crate) fn nulls_last(by: &str, descending: bool) -> String {
    format!("{by}{} NULLS LAST", if descending { " DESC" } else { "" })
}

/// The zone's distance from UTC at this Unix time.
pub(crate) fn offset(second: &str, Offsets { first, changes }: &Offsets) -> String {
    let cases: String = (changes.iter().rev())
        .map(|(from, offset)| format!("WHEN {second} >= {from} THEN {offset} "))
        .collect();
    if cases.is_empty() { first.to_string() } else { format!("CASE {cases}ELSE {first} END") }
}
