//! What can be proposed for everyone's use. A new kind of review item is a new variant here.

use askgraph_semantic::phrase_key::{loose_key, loose_key_of};
use askgraph_semantic::text::{TokenKind, tokenize};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
pub enum Lesson {
    Synonym(Synonym),
    Example(Example),
    /// Advice for a model.
    Rule {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Synonym {
    pub words: String,
    /// What the resolver reads in their place.
    pub meant: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub question: String,
    /// The question in words that the resolver binds, or a SELECT.
    pub solution: String,
    pub is_sql: bool,
    /// The today for which the solution was right.
    pub day: Date,
}

impl Lesson {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Synonym(_) => "synonym",
            Self::Example(_) => "example",
            Self::Rule { .. } => "rule",
        }
    }

    /// Equal for lessons that say the same.
    pub(crate) fn topic(&self) -> String {
        let (about, says) = match self {
            Self::Synonym(it) => (loose_key(&it.words), loose_key(&it.meant)),
            Self::Example(it) => (question_key(&it.question), it.solution.clone()),
            Self::Rule { text } => (String::new(), loose_key(text)),
        };
        [self.kind(), &about, &says].join("\n")
    }

    /// One of the [`cues`] of every question that it applies to.
    pub(crate) fn cue(&self) -> String {
        match self {
            Self::Synonym(it) => tokenize(&it.words).get(..1).map(loose_key_of).unwrap_or_default(),
            Self::Example(it) => question_key(&it.question),
            Self::Rule { .. } => String::new(),
        }
    }
}

impl std::fmt::Display for Lesson {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Synonym(Synonym { words, meant }) => {
                write!(formatter, "“{words}” means “{meant}”")
            }
            Self::Example(it) => {
                write!(formatter, "“{}” is answered by: {}", it.question, it.solution)
            }
            Self::Rule { text } => formatter.write_str(text),
        }
    }
}

/// Each word of the question, and the whole of it.
pub(crate) fn cues(question: &str) -> Vec<String> {
    let mut cues: Vec<_> = tokenize(question).chunks(1).map(loose_key_of).collect();
    cues.push(question_key(question));
    cues.sort();
    cues.dedup();
    cues
}

/// Case, width, spacing and closing marks do not matter. Plurals do: "top host" is one row.
pub(crate) fn question_key(question: &str) -> String {
    let mut tokens = tokenize(question);
    while tokens.pop_if(|it| it.kind == TokenKind::Symbol && "?.!".contains(&it.text)).is_some() {}
    tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}
