//! The reviewer: safety, validity, quality and age.

use std::path::PathBuf;

use jiff::civil::Date;
use serde::Serialize;

use super::Skill;
use crate::search::LONGEST_SKILL;

const DAYS_UNTIL_OUTDATED: i32 = 30;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Standing {
    /// Nothing of it is applied.
    Quarantine,
    /// Only its checks that still fit the project are applied.
    Stale,
    /// It is applied, and is due for a look.
    Outdated,
    Ok,
}

#[derive(Clone, Debug, Serialize)]
pub struct Review {
    pub name: String,
    /// `skill` or `subagent`.
    pub kind: &'static str,
    pub file: PathBuf,
    pub description: String,
    pub checks: usize,
    pub standing: Standing,
    /// Why it has this standing.
    pub reasons: Vec<String>,
    pub advice: Vec<String>,
}

impl std::fmt::Display for Standing {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Skill {
    pub fn review(&self, today: Date) -> Review {
        let old = self.updated.filter(|day| (today - *day).get_days() > DAYS_UNTIL_OUTDATED);
        let standing = match () {
            () if !self.dangers.is_empty() => Standing::Quarantine,
            () if !self.faults.is_empty() => Standing::Stale,
            () if old.is_some() => Standing::Outdated,
            () => Standing::Ok,
        };
        let old = old
            .map(|day| format!("it dates from {day}; if it still holds, set `reviewed: {today}`"));
        Review {
            name: self.name.clone(),
            kind: if self.is_subagent { "subagent" } else { "skill" },
            file: self.file.clone(),
            description: self.description.clone(),
            checks: self.checks.len(),
            standing,
            reasons: self.dangers.iter().chain(&self.faults).cloned().chain(old).collect(),
            advice: if self.is_sound() && !self.is_subagent { self.advice() } else { Vec::new() },
        }
    }

    fn advice(&self) -> Vec<String> {
        let too_long = format!("shorten it: a model reads the first {LONGEST_SKILL} characters");
        let advice = [
            (self.description.is_empty(), "add a `description` that says when it applies"),
            (self.checks.is_empty(), "add `checks`, which hold with no model too"),
            (
                self.checks.iter().any(|check| check.refuses && check.message.is_none()),
                "give each check that refuses a `message` that says why",
            ),
            (
                self.description.chars().chain(self.instructions.chars()).count() > LONGEST_SKILL,
                &too_long,
            ),
        ];
        advice.into_iter().filter(|(is_due, _)| *is_due).map(|(_, it)| it.to_owned()).collect()
    }
}
