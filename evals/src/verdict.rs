//! Sorts a run by its status and its rows.

use askgraph_agent::Status;
use askgraph_semantic::project::FormatKind;

use crate::recording::LACKING;
use crate::rows::{leniently, strictly};
use crate::run::Run;
use crate::trial::Reference;
use crate::{Case, Outcome, Rule, shape};

pub fn by_rows(case: &Case, run: &Run, references: &[Reference]) -> Outcome {
    let reply = &run.reply;
    match reply.status {
        Status::NeedsInput | Status::Refused if case.must_decline() => Outcome::Right,
        Status::NeedsInput | Status::Refused => Outcome::Declined,
        Status::Failed | Status::Explained => failure(&reply.answer),
        Status::Answered if case.must_decline() => Outcome::Wrong,
        Status::Answered => match references.first() {
            None => Outcome::Right,
            Some(own) if reply.truncated && own.rows.len() > reply.rows.len() => Outcome::Declined,
            _ if references.iter().any(|it| strictly(&it.rows, &reply.rows, case.ordered)) => {
                Outcome::Right
            }
            _ => Outcome::Wrong,
        },
    }
}

pub fn failure(message: &str) -> Outcome {
    if message.contains(LACKING) { Outcome::Unrecorded } else { Outcome::Failed }
}

/// The rules under which wrong rows are the reference's after all.
pub fn forgiving_rules(case: &Case, run: &Run, references: &[Reference]) -> Option<Vec<Rule>> {
    let formats = run.reply.columns.iter().map(|it| it.format.as_ref());
    let percentages: Vec<_> =
        formats.map(|it| it.is_some_and(|it| it.kind == FormatKind::Percent)).collect();
    references.iter().find_map(|reference| {
        let leeway = reference.sql.as_deref().map(shape::leeway).unwrap_or_default();
        leniently((&reference.rows, &leeway), (&run.reply.rows, &percentages), case.ordered)
    })
}
