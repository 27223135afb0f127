//! New cases: from the answers that users rejected, and from an evaluation's bad ones.

use std::collections::HashMap;
use std::path::Path;

use askgraph_agent::{Agent, Caller, ProjectChoice, Rejected, Status};
use askgraph_sources::without_passwords;

use crate::case::Archived;
use crate::files::replace_file;
use crate::{Case, CaseSet, EvalError, Expected, Report};

const CASES: &str = "cases.jsonl";

/// A case for each of the project's runs that was given a thumb down. They name no project.
pub async fn cases_from_feedback(
    agent: &Agent,
    caller: &Caller,
    project: &ProjectChoice,
) -> Result<Vec<Case>, EvalError> {
    let all = agent.notebook(project, caller).await?.rejected().await?;
    Ok(all.into_iter().map(case_of).collect())
}

fn case_of(rejected: Rejected) -> Case {
    let Rejected {
        run_id,
        question,
        before,
        today,
        caller,
        agent,
        data_hash,
        correction,
        solution,
    } = rejected;
    // Until someone writes a reference, all that is known is that it should be answered otherwise.
    let expected = match &solution {
        Some(_) => Expected::default(),
        None => Expected {
            status: Some(Status::Answered),
            not_data_hash: data_hash,
            ..Expected::default()
        },
    };
    Case {
        id: format!("feedback-{run_id}"),
        question,
        before,
        today,
        user: (!caller.is_admin()).then(|| caller.name().to_owned()),
        agent,
        tags: vec!["feedback".into()],
        like: solution,
        note: correction,
        expected,
        ..Case::default()
    }
}

impl Case {
    /// As a line of a file, with its end.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("a case is plain data with text keys") + "\n"
    }

    /// The same case for a file in any folder.
    fn portable(mut self, default: &ProjectChoice) -> Self {
        let whole = |path: &Path| std::path::absolute(path).unwrap_or(path.into());
        let own = self.clone();
        for place in [&mut self.project, &mut self.data, &mut self.db].into_iter().flatten() {
            // A variable may hold a password, or differ between machines.
            if !place.starts_with('$') && !place.contains("://") {
                *place = own.place(place);
            }
        }
        match default {
            _ if self.project.is_some() || self.data.is_some() => {}
            ProjectChoice::File(path) => self.project = Some(whole(path).display().to_string()),
            ProjectChoice::Data(it) if it.contains("://") => {
                self.data = Some(without_passwords(it))
            }
            ProjectChoice::Data(it) => {
                self.data = Some(Self { folder: whole(".".as_ref()), ..own }.place(it))
            }
            ProjectChoice::Demo(_) => {}
        }
        self
    }
}

/// Adds the report's bad cases to `cases.jsonl` in the folder, each with its run beside it, and
/// says how many there were. A case that is there already keeps the time since which it fails.
pub async fn archive(
    agent: &Agent,
    caller: &Caller,
    (cases, project): (&[Case], &ProjectChoice),
    report: &Report,
    folder: &Path,
) -> Result<usize, EvalError> {
    let file = folder.join(CASES);
    let mut kept = match file.exists() {
        true => CaseSet::read(std::slice::from_ref(&file))?.cases,
        false => Vec::new(),
    };
    let places: HashMap<_, _> =
        kept.iter().enumerate().map(|(at, it)| (it.id.clone(), at)).collect();
    let mut count = 0;
    for (case, result) in cases.iter().zip(&report.cases) {
        let place = places.get(&case.id).copied();
        if !result.is_bad() {
            // It stays as a test against the fault's return, which would then date from that day.
            place.into_iter().for_each(|at| kept[at].archived = None);
            continue;
        }
        let mut run = None;
        if let Some(id) = result.blame.as_ref().and_then(|it| it.run_id).or(result.run_id) {
            // An id is the user's text, and no file name.
            let name = format!("runs/{}.json", askgraph_semantic::table::digest(&case.id));
            replace_file(&folder.join(&name), &agent.run(caller, id).await?.export().await?)?;
            run = Some(name);
        }
        let since = place.and_then(|at| kept[at].archived.as_ref()).map(|it| it.since);
        let reason = result.blame.as_ref().map(|it| it.reason.clone()).or(result.error.clone());
        let archived = Archived {
            since: since.unwrap_or(report.started_at),
            last_failed: report.started_at,
            blamed_node: result.blamed_node.clone(),
            reason: reason.unwrap_or_default(),
            run,
        };
        let case = Case { archived: Some(archived), ..case.clone().portable(project) };
        match place {
            Some(at) => kept[at] = case,
            None => kept.push(case),
        }
        count += 1;
    }
    replace_file(&file, kept.iter().map(Case::to_line).collect::<String>().as_bytes())?;
    Ok(count)
}
