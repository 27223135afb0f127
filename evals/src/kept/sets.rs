//! Makes and edits sets of cases.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use askgraph_agent::ProjectChoice;
use askgraph_semantic::table::digest;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Evaluations, absent};
use crate::case_file::entries;
use crate::{Case, CaseSet, EvalError, cases_from_feedback};

const MOST_CASES: usize = 50_000;
const LONGEST_NAME: usize = 200;
const GOLDEN: &str = "golden";
const GOLDEN_CASES: &str = include_str!("../../golden/demo.jsonl");

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SetHead {
    pub id: String,
    pub name: String,
    pub case_count: usize,
    /// The demo's own set has none until it is edited.
    #[schemars(with = "Option<String>")]
    pub changed_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Set {
    #[serde(flatten)]
    pub head: SetHead,
    #[schemars(with = "Vec<serde_json::Value>")]
    pub cases: Vec<Case>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Changed {
    #[serde(flatten)]
    pub head: SetHead,
    /// Of the cases that were added or replaced.
    pub case_ids: Vec<String>,
    pub warnings: Vec<String>,
}

impl Evaluations {
    pub async fn sets(&self) -> Result<Vec<SetHead>, EvalError> {
        let mut heads: Vec<SetHead> = self.records.set_heads().await?;
        if heads.iter().all(|head| head.id != GOLDEN) {
            heads.extend(self.built_in(GOLDEN)?.map(|set| set.head));
        }
        Ok(heads)
    }

    pub async fn set(&self, id: &str) -> Result<Set, EvalError> {
        Ok(self.versioned(id).await?.1)
    }

    /// `cases` is JSON lines or one JSON array, and may be empty.
    pub async fn create_set(&self, name: &str, cases: &str) -> Result<Changed, EvalError> {
        let (name, read) = (checked_name(name)?, read(cases)?);
        let id = uuid::Uuid::now_v7().to_string();
        let head = SetHead { id, name, case_count: 0, changed_at: None };
        let mut set = Set { head, cases: read.cases };
        self.save(0, &mut set).await?;
        self.audit("eval.set.create", &set.head.id, json!(set.head)).await;
        Ok(Changed { head: set.head, case_ids: ids(&set.cases), warnings: read.warnings })
    }

    pub async fn rename_set(&self, id: &str, name: &str) -> Result<SetHead, EvalError> {
        let name = checked_name(name)?;
        self.edit(id, "eval.set.rename", &[], |set| {
            set.head.name.clone_from(&name);
            Ok(())
        })
        .await
    }

    /// Its reports stay. The demo's own set returns as it first was.
    pub async fn delete_set(&self, id: &str) -> Result<(), EvalError> {
        let head = self.set(id).await?.head;
        self.records.delete_set(id).await?;
        self.audit("eval.set.delete", id, json!(head)).await;
        Ok(())
    }

    /// A case takes the place of the one with its id. With `only`, all the others go.
    pub async fn import(&self, id: &str, cases: &str, only: bool) -> Result<Changed, EvalError> {
        let CaseSet { cases, warnings, .. } = read(cases)?;
        if cases.is_empty() {
            return Err(EvalError::NoCases);
        }
        let case_ids = ids(&cases);
        let merge = |set: &mut Set| {
            set.cases.retain(|_| !only);
            let places: HashMap<_, _> = ids(&set.cases).into_iter().zip(0..).collect();
            for case in cases.iter().cloned() {
                match places.get(&case.id) {
                    Some(&place) => set.cases[place] = case,
                    None => set.cases.push(case),
                }
            }
            Ok(())
        };
        let head = self.edit(id, "eval.case.import", &case_ids, merge).await?;
        Ok(Changed { head, case_ids, warnings })
    }

    /// One JSON object. It is added, or else takes the place of `replaced`.
    pub async fn put_case(
        &self,
        id: &str,
        replaced: Option<&str>,
        case: &str,
    ) -> Result<Changed, EvalError> {
        let CaseSet { mut cases, warnings, .. } = read(&format!("[{case}]"))?;
        let mut new = cases.pop().ok_or(EvalError::NoCases)?;
        let has_an_id = serde_json::from_str(case).is_ok_and(|it: Case| !it.id.is_empty());
        replaced.filter(|_| !has_an_id).inspect(|id| new.id = (*id).to_owned());
        let put = |set: &mut Set| {
            let place = replaced.map(|id| place_of(set, id)).transpose()?;
            if place_of(set, &new.id).is_ok_and(|taken| Some(taken) != place) {
                return Err(mistake(format!("The set has a case `{}` already.", new.id)));
            }
            match place {
                Some(place) => set.cases[place] = new.clone(),
                None => set.cases.push(new.clone()),
            }
            Ok(())
        };
        let case_ids = vec![new.id.clone()];
        let head = self.edit(id, "eval.case.put", &case_ids, put).await?;
        Ok(Changed { head, case_ids, warnings })
    }

    pub async fn delete_case(&self, id: &str, case: &str) -> Result<(), EvalError> {
        let remove = |set: &mut Set| place_of(set, case).map(|place| drop(set.cases.remove(place)));
        self.edit(id, "eval.case.delete", &[case.to_owned()], remove).await.map(drop)
    }

    /// Adds a case for each answer with a thumb down. Those that the set has are left as they are.
    pub async fn add_feedback(&self, id: &str) -> Result<Changed, EvalError> {
        let all = cases_from_feedback(&self.agent, &self.caller, &self.project).await?;
        let lacking = |set: &Set| -> Vec<Case> {
            let known: HashSet<_> = set.cases.iter().map(|case| &case.id).collect();
            all.iter().filter(|case| !known.contains(&case.id)).cloned().collect()
        };
        let case_ids = ids(&lacking(&self.set(id).await?));
        let add = |set: &mut Set| {
            set.cases.extend(lacking(set));
            Ok(())
        };
        let head = self.edit(id, "eval.case.import", &case_ids, add).await?;
        Ok(Changed { head, case_ids, warnings: Vec::new() })
    }

    /// The change is made again if someone else saved the set meanwhile, so neither is lost.
    async fn edit(
        &self,
        id: &str,
        action: &str,
        cases: &[String],
        change: impl Fn(&mut Set) -> Result<(), EvalError>,
    ) -> Result<SetHead, EvalError> {
        loop {
            let (version, mut set) = self.versioned(id).await?;
            change(&mut set)?;
            if self.save(version, &mut set).await? {
                self.audit(action, id, json!({"name": set.head.name, "cases": cases})).await;
                return Ok(set.head);
            }
        }
    }

    async fn save(&self, version: i64, Set { head, cases }: &mut Set) -> Result<bool, EvalError> {
        check_count(cases.len())?;
        (head.case_count, head.changed_at) = (cases.len(), Some(Timestamp::now()));
        Ok(self.records.save_set(&head.id, version, &*head, &*cases).await?)
    }

    async fn versioned(&self, id: &str) -> Result<(i64, Set), EvalError> {
        match self.records.set(id).await? {
            Some((version, head, cases)) => Ok((version, Set { head, cases })),
            None => Ok((0, self.built_in(id)?.ok_or_else(|| absent("set", id))?)),
        }
    }

    fn built_in(&self, id: &str) -> Result<Option<Set>, EvalError> {
        if id != GOLDEN || !matches!(self.project, ProjectChoice::Demo(_)) {
            return Ok(None);
        }
        let (id, name, cases) = (id.into(), "Demo golden set".into(), read(GOLDEN_CASES)?.cases);
        Ok(Some(Set {
            head: SetHead { id, name, case_count: cases.len(), changed_at: None },
            cases,
        }))
    }
}

fn check_count(cases: usize) -> Result<(), EvalError> {
    match cases > MOST_CASES {
        true => Err(mistake(format!("A set may have {MOST_CASES} cases."))),
        false => Ok(()),
    }
}

/// A case with no id gets one from the text, so importing a file twice adds it once.
fn read(text: &str) -> Result<CaseSet, EvalError> {
    let lines = entries(text.trim_start_matches('\u{feff}')).unwrap_or_default();
    check_count(lines.into_iter().filter(|(_, line)| !line.trim().is_empty()).count())?;
    let (mut set, name) = (CaseSet::default(), format!("case-{}", &digest(&text)[..6]));
    let plainly = |message: &String| message.replacen(&format!("{name}:"), "line ", 1);
    set.add(&name, text.trim_start_matches('\u{feff}'), Path::new("")).map_err(
        |error| match error {
            EvalError::Mistakes(all) => EvalError::Mistakes(all.iter().map(plainly).collect()),
            other => other,
        },
    )?;
    set.warnings = set.warnings.iter().map(plainly).collect();
    for case in &mut set.cases {
        case.archived = None;
        let places = [("project", &case.project), ("data", &case.data), ("db", &case.db)];
        if let Some((key, _)) = places.into_iter().find(|(_, place)| place.is_some()) {
            return Err(mistake(format!(
                "The case `{}` has `{key}`. A kept case is about this server's project, and names no file or address.",
                case.id
            )));
        }
    }
    Ok(set)
}

fn checked_name(name: &str) -> Result<String, EvalError> {
    match (1..=LONGEST_NAME).contains(&name.trim().chars().count()) {
        true => Ok(name.trim().to_owned()),
        false => Err(mistake(format!("A set's name has 1 to {LONGEST_NAME} characters."))),
    }
}

fn place_of(set: &Set, id: &str) -> Result<usize, EvalError> {
    set.cases.iter().position(|case| case.id == id).ok_or_else(|| absent("case", id))
}

fn ids(cases: &[Case]) -> Vec<String> {
    cases.iter().map(|case| case.id.clone()).collect()
}

fn mistake(message: String) -> EvalError {
    EvalError::Request(message)
}
