//! Mistakes in a project file, each with its line and the nearest valid name.

use std::fmt;

use serde_saphyr::budget::BudgetBreach;

use crate::text::cut;

/// Comparing names takes time in proportion to their lengths.
const LONGEST_NAME: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub line: Option<u64>,
    /// In characters from 1, where it is known which value of the line is at fault.
    pub column: Option<u64>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.iter().map(Mistake::to_string).collect::<Vec<_>>().join("\n"))]
pub struct ProjectError(pub Vec<Mistake>);

impl fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}: {}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}

/// What on a line is likely to have confused the parser, and what to do about it.
const SLIPS: [(&str, &str); 6] = [
    ("\t", "indent with spaces, not tabs"),
    ("\u{a0}", "this line holds a no-break space; type a plain one"),
    ("\u{3000}", "this line holds a full-width space; type a plain one"),
    ("：", "this line holds a full-width colon; type `: `"),
    ("```", "remove the Markdown fence"),
    (": ${", "between braces, `${NAME}` needs quotes"),
];

const TOO_MANY_COPIES: &str = "its anchors and aliases stand for over 1000000 values";

fn past_limit(breach: &BudgetBreach) -> &'static str {
    match breach {
        BudgetBreach::Depth { .. } => "it nests over 64 levels deep",
        BudgetBreach::RecordedAnchorEvents { .. } => TOO_MANY_COPIES,
        BudgetBreach::Aliases { .. } | BudgetBreach::Anchors { .. } => {
            "it has over 50000 anchors or aliases"
        }
        BudgetBreach::MergeKeys { .. } => "it has over 10000 merges with `<<`",
        _ => "with its aliases written out, it has over 5000000 values or 64 MiB of text",
    }
}

impl ProjectError {
    pub(super) fn of_yaml(error: &serde_saphyr::Error, yaml: &str) -> Self {
        use serde_saphyr::Error::{DuplicateMappingKey, SerdeUnknownField, SerdeUnknownVariant};
        let message = match error.original_error() {
            SerdeUnknownField { field, .. } if field.contains([')', '\'']) => {
                format!("a comma ended the value before `{field}`; put the whole value in quotes")
            }
            SerdeUnknownField { field, expected, .. } => unknown("key", field, expected),
            SerdeUnknownVariant { variant, expected, .. } => unknown("value", variant, expected),
            DuplicateMappingKey { key: Some(key), .. } => {
                format!("`{key}` is written twice; merge the two, or rename one")
            }
            serde_saphyr::Error::Budget { breach, .. } => past_limit(breach).to_owned(),
            serde_saphyr::Error::AliasReplayLimitExceeded { .. } => TOO_MANY_COPIES.to_owned(),
            other => {
                let text = other.to_string();
                match text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause) {
                    _ if yaml.trim().is_empty() => "the file is empty; `askgraph init` drafts one",
                    "expected mapping start" => "expected `key: value` entries here",
                    "expected sequence start" => "expected a list, such as `[a, b]`",
                    "expected string scalar" => "expected one value, not a list or entries",
                    "invalid u8" | "invalid u16" | "invalid u32" | "invalid u64"
                    | "invalid usize" => {
                        "expected a whole number that is neither negative nor too large"
                    }
                    cause if cause.starts_with("invalid boolean") => "expected `true` or `false`",
                    cause => cause,
                }
                .to_owned()
            }
        };
        let line = error.location().map(|place| place.line());
        let text = line.and_then(|line| yaml.lines().nth((line as usize).checked_sub(1)?));
        let slip = SLIPS.iter().find(|(mark, _)| text.is_some_and(|text| text.contains(mark)));
        let message = slip.map_or(message.clone(), |(_, advice)| format!("{message} ({advice})"));
        // What is missing is reported at whatever came last.
        let place = error.location().filter(|_| !message.starts_with("missing"));
        Self(vec![Mistake { line, column: place.map(|it| it.column()), message }])
    }
}

pub(super) fn unknown(
    kind: &str,
    name: &str,
    valid: impl IntoIterator<Item = impl ToString>,
) -> String {
    let name = cut(name, LONGEST_NAME);
    match nearest(&name, valid) {
        Some(nearest) => format!("unknown {kind} `{name}`; the nearest valid name is `{nearest}`"),
        None => format!("unknown {kind} `{name}`; none is defined"),
    }
}

/// The valid name that is spelled most like `name`.
pub fn nearest(name: &str, valid: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    let name = cut(name, LONGEST_NAME).to_lowercase();
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        2.0 - strsim::jaro_winkler(&name, &candidate)
            - strsim::normalized_damerau_levenshtein(&name, &candidate)
    };
    let measured = valid.into_iter().map(|it| it.to_string()).map(|it| (distance(&it), it));
    measured.min_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, nearest)| nearest)
}
