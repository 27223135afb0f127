//! Turns a correction into a lesson.

use askgraph_learning::{Example, LONGEST_NOTE, LearningError, Lesson, Synonym};
use askgraph_semantic::resolver::Intent;
use askgraph_state::GraphState;
use schemars::JsonSchema;
use serde::Deserialize;

use super::trial::{Solved, Trial, Tried};
use crate::{AgentError, Question};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CorrectionKind {
    /// "WORDS mean NAME".
    Synonym,
    /// The question in other words.
    Question,
    Sql,
    /// Advice for a model.
    Note,
}

/// The run that feedback is about.
pub struct Case<'a> {
    pub trial: Trial<'a>,
    /// As it was typed.
    pub asked: &'a str,
    pub state: &'a GraphState,
}

impl Case<'_> {
    /// With no kind given, what does not hold as anything else is a note, and the reason is given too.
    pub async fn correction(
        &self,
        text: &str,
        kind: Option<CorrectionKind>,
    ) -> Result<(Lesson, Option<String>), AgentError> {
        let taken_as = kind.unwrap_or_else(|| guess(text));
        let tried = match taken_as {
            CorrectionKind::Synonym => self.synonym(Synonym::parse(text)).await?,
            CorrectionKind::Question => self.example(text, false).await?,
            CorrectionKind::Sql => self.example(text, true).await?,
            CorrectionKind::Note => Ok(note(text)?),
        };
        match tried {
            Ok(lesson) => Ok((lesson, None)),
            Err(reason) if kind.is_none() && taken_as != CorrectionKind::Sql => {
                Ok((note(text)?, Some(reason)))
            }
            Err(reason) => Err(AgentError::Correction(reason)),
        }
    }

    async fn synonym(&self, synonym: Option<Synonym>) -> Tried<Lesson> {
        let Some(synonym) = synonym else {
            return Ok(Err("Write it as “WORDS mean NAME”.".into()));
        };
        Ok(self.trial.synonym(&synonym, self.asked).await?.map(|()| Lesson::Synonym(synonym)))
    }

    pub async fn example(&self, text: &str, is_sql: bool) -> Tried<Lesson> {
        Question { text: text.to_owned(), ..Question::default() }.check(is_sql)?;
        if self.state.earlier.is_some()
            || self.state.intent == Some(Intent::Fragment { refers_back: true })
        {
            return Ok(Err(
                "The run was a follow-up, whose words mean something else in another session."
                    .into(),
            ));
        } else if self.state.is_sql && self.state.guidance.rewriting.is_none() {
            return Ok(Err("The run was SQL, so there is no question for an example.".into()));
        }
        Ok(self.trial.solution(text, is_sql).await?.and_then(
            |Solved { solution, is_sql, .. }| {
                let example = Example {
                    question: self.asked.to_owned(),
                    solution,
                    is_sql,
                    day: self.trial.day,
                };
                if example.drops_the_period(&self.trial.open.project) {
                    Err("It leaves out the question's period.".into())
                } else if example.solution == example.question {
                    Err("It is the question itself.".into())
                } else {
                    Ok(Lesson::Example(example))
                }
            },
        ))
    }
}

fn guess(text: &str) -> CorrectionKind {
    let lower = text.to_lowercase();
    let words: Vec<_> =
        lower.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    match words.first() {
        Some(&"select") if words.contains(&"from") => CorrectionKind::Sql,
        Some(&"with") if words.contains(&"select") => CorrectionKind::Sql,
        _ if Synonym::parse(text).is_some() => CorrectionKind::Synonym,
        _ => CorrectionKind::Question,
    }
}

fn note(text: &str) -> Result<Lesson, LearningError> {
    match text.chars().count() {
        found if found > LONGEST_NOTE => {
            Err(LearningError::NoteLength { found, most: LONGEST_NOTE })
        }
        _ => Ok(Lesson::Rule { text: text.to_owned() }),
    }
}
