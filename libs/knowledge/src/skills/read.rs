//! Reads `skills/NAME/SKILL.md` and `subagents/NAME.md`, and holds them against the project.

use std::path::{Path, PathBuf};

use askgraph_semantic::project::{DatasetId, FieldId, FilterId, MetricId, Project};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::checks::{Demand, Message, SkillCheck};
use super::{Skill, safety};
use crate::documents::unknown;
use crate::files;

/// In characters. A subagent's whole text is its prompt.
const LONGEST_SUBAGENT: usize = 12_000;

/// Skills that were written for other tools have more keys, which mean nothing here.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    name: Option<String>,
    description: String,
    reviewed: Option<Date>,
    #[serde(alias = "check")]
    checks: Vec<CheckEntry>,
    #[serde(deserialize_with = "files::list")]
    tools: Option<Vec<String>>,
    model: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CheckEntry {
    #[serde(alias = "metric", deserialize_with = "files::list")]
    metrics: Option<Vec<String>>,
    require_period: bool,
    longest_period_days: Option<u32>,
    require_filter: Option<String>,
    non_empty: bool,
    min: Option<f64>,
    max: Option<f64>,
    otherwise: Option<Otherwise>,
    message: Option<Message>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Otherwise {
    Warn,
    Refuse,
}

pub fn read_skills(folder: &Path, project: &Project) -> Vec<Skill> {
    let skills = entries(&folder.join("skills")).filter_map(|folder| {
        let is_it =
            |it: &PathBuf| it.file_name().is_some_and(|it| it.eq_ignore_ascii_case("skill.md"));
        let file = entries(&folder).find(is_it)?;
        Some(read(file, &folder.file_name()?.to_string_lossy(), false, project))
    });
    distinct(skills.collect())
}

pub fn read_subagents(folder: &Path, project: &Project) -> Vec<Skill> {
    let subagents = entries(&folder.join("subagents")).filter_map(|file| {
        let name = file.file_stem()?.to_string_lossy().into_owned();
        let is_one = file.extension()?.eq_ignore_ascii_case("md") && name != "README";
        is_one.then(|| read(file, &name, true, project))
    });
    distinct(subagents.collect())
}

/// The subagents that every project has, unless it has its own of the same name.
pub fn built_in_subagents(project: &Project) -> Vec<Skill> {
    let read = |text: &str| {
        let mut subagent = Skill { is_subagent: true, ..Skill::default() };
        subagent.fill(text, project).ok().map(|()| subagent)
    };
    let texts = [include_str!("built_in/sql-writer.md"), include_str!("built_in/checker.md")];
    texts.into_iter().filter_map(read).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let shown = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    paths.into_iter()
}

fn distinct(mut skills: Vec<Skill>) -> Vec<Skill> {
    for at in 0..skills.len() {
        if let Some(first) = skills[..at].iter().find(|it| it.name == skills[at].name) {
            let fault = format!("{} has the same name", first.file.display());
            skills[at].faults.push(fault);
        }
    }
    skills
}

fn read(file: PathBuf, name: &str, is_subagent: bool, project: &Project) -> Skill {
    let changed = file.metadata().and_then(|it| it.modified()).ok();
    let changed = changed.and_then(|time| jiff::Timestamp::try_from(time).ok());
    let updated = changed.map(|time| TimeZone::UTC.to_datetime(time).date());
    let mut skill = Skill { name: name.to_owned(), file, is_subagent, updated, ..Skill::default() };
    if let Err(fault) = files::read(&skill.file).and_then(|text| skill.fill(&text, project)) {
        skill.faults.push(fault);
    }
    skill
}

impl Skill {
    fn fill(&mut self, text: &str, project: &Project) -> Result<(), String> {
        self.dangers = safety::dangers(text);
        let (head, body): (Head, _) = files::front_matter(text)?;
        // A checkout gives every file a new date, so a stated one comes first.
        self.updated = head.reviewed.or(self.updated);
        self.name = head.name.unwrap_or_else(|| self.name.clone());
        (self.description, self.instructions) =
            (head.description.trim().into(), body.trim().into());
        self.faults.extend(lost_fields(body, project));
        if self.is_subagent {
            (self.tools, self.heavy) = (head.tools, head.model.as_deref() == Some("heavy"));
            return self.check_as_subagent(head.model.as_deref(), !head.checks.is_empty());
        }
        if head.checks.is_empty() && self.instructions.is_empty() {
            return Err("it has neither instructions nor checks".into());
        }
        for (number, entry) in (1..).zip(head.checks) {
            let mut faults = Vec::new();
            self.checks.extend(entry.checks(&self.name, project, &mut faults));
            self.faults.extend(faults.iter().map(|fault| format!("check {number}: {fault}")));
        }
        Ok(())
    }

    fn check_as_subagent(&self, model: Option<&str>, has_checks: bool) -> Result<(), String> {
        // Providers take no other names for a tool.
        let is_plain = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_');
        Err(if !matches!(model, None | Some("light" | "heavy")) {
            "`model` must be `light` or `heavy`".into()
        } else if !(1..=64).contains(&self.name.len()) || !self.name.chars().all(is_plain) {
            "its name must be 1 to 64 ASCII letters, digits, `-` or `_`".into()
        } else if self.description.is_empty() || self.instructions.is_empty() {
            "a subagent needs a `description` and a prompt below the front matter".into()
        } else if self.text().chars().count() > LONGEST_SUBAGENT {
            format!("it is longer than {LONGEST_SUBAGENT} characters")
        } else if has_checks {
            "`checks` belong in a skill".into()
        } else {
            return Ok(());
        })
    }
}

/// Each `dataset.field` in backticks whose dataset has no such field.
fn lost_fields<'a>(text: &'a str, project: &'a Project) -> impl Iterator<Item = String> {
    text.split('`').skip(1).step_by(2).filter_map(|code| {
        let (dataset, field) = code.split_once('.')?;
        let dataset = project.datasets.get(&DatasetId::new(dataset))?;
        let is_a_file = ["md", "csv", "sql", "xlsx", "yaml", "json", "sqlite"].contains(&field);
        let is_a_name = !is_a_file && field.chars().all(|it| it.is_alphanumeric() || it == '_');
        let is_lost = is_a_name && !dataset.fields.contains(&FieldId::new(code));
        is_lost.then(|| unknown("field", code, &dataset.fields))
    })
}

impl CheckEntry {
    fn checks(self, skill: &str, project: &Project, faults: &mut Vec<String>) -> Vec<SkillCheck> {
        let metrics = self.metrics.as_ref().map(|names| {
            let ids = names.iter().map(|name| MetricId::new(name));
            let (known, lost): (Vec<_>, _) = ids.partition(|id| project.metrics.contains_key(id));
            faults.extend(
                lost.iter().map(|id| unknown("metric", id.as_str(), project.metrics.keys())),
            );
            known
        });
        let demands = self.demands(project).unwrap_or_else(|fault| {
            faults.push(fault);
            Vec::new()
        });
        let check = |demand: Demand| SkillCheck {
            skill: skill.to_owned(),
            metrics: metrics.clone(),
            refuses: self
                .otherwise
                .map_or(demand.is_about_the_question(), |it| it == Otherwise::Refuse),
            demand,
            message: self.message.clone(),
        };
        demands.into_iter().map(check).collect()
    }

    fn demands(&self, project: &Project) -> Result<Vec<Demand>, String> {
        let mut demands = Vec::new();
        demands.extend(self.require_period.then_some(Demand::Period));
        demands.extend(self.longest_period_days.map(Demand::LongestPeriod));
        demands.extend(self.require_filter.as_deref().map(|it| filter(it, project)).transpose()?);
        demands.extend(self.non_empty.then_some(Demand::NonEmpty));
        match (self.min, self.max) {
            (None, None) => {}
            _ if self.metrics.is_none() => return Err("`min` and `max` need `metrics`".into()),
            (Some(min), Some(max)) if min > max => return Err("`min` is above `max`".into()),
            (min, max) if min.iter().chain(&max).any(|it| !it.is_finite()) => {
                return Err("`min` and `max` must be finite".into());
            }
            (min, max) => demands.push(Demand::Range { min, max }),
        }
        if demands.is_empty() { Err("it demands nothing".into()) } else { Ok(demands) }
    }
}

fn filter(name: &str, project: &Project) -> Result<Demand, String> {
    let (field, named) = (FieldId::new(name), FilterId::new(name));
    if project.fields.contains_key(&field) {
        Ok(Demand::FilterOn(field))
    } else if project.filters.contains_key(&named) {
        Ok(Demand::Filter(named))
    } else {
        let fields = project.fields.keys().map(FieldId::as_str);
        Err(unknown(
            "field or filter",
            name,
            fields.chain(project.filters.keys().map(FilterId::as_str)),
        ))
    }
}
