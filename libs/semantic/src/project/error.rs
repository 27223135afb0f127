//! Mistakes in a project file, each with its line and the nearest valid name.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub line: Option<u64>,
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

impl From<serde_saphyr::Error> for ProjectError {
    fn from(error: serde_saphyr::Error) -> Self {
        use serde_saphyr::Error::{SerdeUnknownField, SerdeUnknownVariant};
        let message = match error.original_error() {
            SerdeUnknownField { field, expected, .. } => unknown("key", field, expected),
            SerdeUnknownVariant { variant, expected, .. } => unknown("value", variant, expected),
            other => {
                let text = other.to_string();
                text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause).to_owned()
            }
        };
        Self(vec![Mistake { line: error.location().map(|place| place.line()), message }])
    }
}

pub(super) fn unknown(
    kind: &str,
    name: &str,
    valid: impl IntoIterator<Item = impl ToString>,
) -> String {
    match nearest(name, valid) {
        Some(nearest) => format!("unknown {kind} `{name}`; the nearest valid name is `{nearest}`"),
        None => format!("unknown {kind} `{name}`; none is defined"),
    }
}

/// The valid name that is spelled most like `name`.
pub fn nearest(name: &str, valid: impl IntoIterator<Item = impl ToString>) -> Option<String> {
    let name = name.to_lowercase();
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        2.0 - strsim::jaro_winkler(&name, &candidate)
            - strsim::normalized_damerau_levenshtein(&name, &candidate)
    };
    valid
        .into_iter()
        .map(|candidate| candidate.to_string())
        .min_by(|left, right| distance(left).total_cmp(&distance(right)))
}
