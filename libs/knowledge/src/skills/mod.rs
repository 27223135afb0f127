//! Skills and subagents: Markdown files that guide a model, and checks that need none.
//!
//! A check can warn or refuse. Nothing in a file can lift a gate or grant a right.

mod checks;
mod read;
mod review;
mod safety;

use std::path::PathBuf;

use askgraph_policies::Scope;
use askgraph_semantic::language::Language;
use jiff::civil::Date;

pub use checks::{Breach, Demand, SkillCheck};
pub(crate) use read::{read_skills, read_subagents};
pub use review::{Review, Standing};

use crate::{Library, Passage, Subagent};

/// A skill or a subagent, as its file has it.
#[derive(Clone, Debug, Default)]
pub struct Skill {
    pub name: String,
    pub file: PathBuf,
    pub description: String,
    pub instructions: String,
    pub checks: Vec<SkillCheck>,
    /// A subagent's.
    pub tools: Option<Vec<String>>,
    pub heavy: bool,
    is_subagent: bool,
    /// The day on which it was last changed or said to be right.
    updated: Option<Date>,
    /// What it says that no skill should. One of these quarantines it.
    dangers: Vec<String>,
    /// What is wrong with it, or is no longer in the project. One of these makes it stale.
    faults: Vec<String>,
}

impl Skill {
    pub fn is_sound(&self) -> bool {
        self.dangers.is_empty() && self.faults.is_empty()
    }

    fn text(&self) -> String {
        [&*self.name, &self.description, &self.instructions].join("\n.\n")
    }
}

impl Library {
    /// The agent's skills, of which `None` stands for all.
    pub fn enabled<'a>(&'a self, names: Option<&'a [String]>) -> impl Iterator<Item = &'a Skill> {
        self.skills().iter().filter(move |it| names.is_none_or(|names| names.contains(&it.name)))
    }

    /// The checks in force, without a word about what the role may not know.
    ///
    /// A stale skill keeps those that still make sense, since they can only add caution.
    pub fn checks(&self, names: Option<&[String]>, scope: &Scope) -> Vec<SkillCheck> {
        let applied = self.enabled(names).filter(|skill| skill.dangers.is_empty());
        let checks = applied.flat_map(|skill| &skill.checks);
        checks.filter_map(|it| it.within(scope, |text| self.may_read(text, scope))).collect()
    }

    /// A sentence for each of the agent's skills that is missing or not wholly in force.
    pub fn skill_warnings(&self, names: Option<&[String]>, language: Language) -> Vec<String> {
        let is_there = |name: &&String| self.skills().iter().any(|skill| skill.name == **name);
        let missing = names.into_iter().flatten().filter(|name| !is_there(name));
        let unsound = self.enabled(names).filter(|it| !it.is_sound()).map(|it| &it.name);
        let warning = |name: &String| {
            askgraph_semantic::say!(
                language,
                "The skill “{name}” is not fully applied. `askgraph skills review` says why.",
                "技能“{name}”没有完全生效。运行`askgraph skills review`可以查看原因。"
            )
        };
        missing.chain(unsound).map(warning).collect()
    }

    pub(crate) fn instructions<'a>(
        &'a self,
        names: Option<&'a [String]>,
        scope: &'a Scope,
    ) -> impl Iterator<Item = Passage> {
        let skills = self.enabled(names).filter(|it| !it.instructions.is_empty());
        skills.filter(|skill| self.may_use(skill, scope)).map(|skill| Passage {
            title: skill.name.clone(),
            text: format!("{}\n\n{}", skill.description, skill.instructions).trim().to_owned(),
        })
    }

    pub(crate) fn usable_subagents<'a>(
        &'a self,
        scope: &'a Scope,
    ) -> impl Iterator<Item = Subagent> {
        let own = self.subagents().iter().filter(|it| self.may_use(it, scope)).cloned();
        let mut built_in = read::built_in_subagents(&self.project);
        built_in.retain(|it| self.subagents().iter().all(|own| own.name != it.name));
        own.chain(built_in).map(|it| Subagent {
            name: it.name,
            description: it.description,
            tools: it.tools,
            heavy: it.heavy,
            prompt: it.instructions,
        })
    }

    fn may_use(&self, skill: &Skill, scope: &Scope) -> bool {
        skill.is_sound() && self.may_read(&skill.text(), scope)
    }
}
