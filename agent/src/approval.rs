//! What a run that waits for approval says, and who may answer it.

use askgraph_nodes::Ruling;
use askgraph_policies::Caller;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::say;
use askgraph_state::{Held, Status};

use crate::runs::owner_only;
use crate::{AgentError, Choice, Reply};

const APPROVE: &str = "approve";
const REJECT: &str = "reject";

/// An administrator needs no approval, so the one who decides is never the one who asked.
pub(crate) fn ruling(
    reader: &Caller,
    option_id: &str,
    held: &[Held],
) -> Result<Ruling, AgentError> {
    owner_only(reader, "approve or reject a statement")?;
    if ![APPROVE, REJECT].contains(&option_id) {
        return Err(AgentError::NoRuling(option_id.to_owned()));
    }
    let hashes = held.iter().map(|held| held.hash.clone()).collect();
    Ok(Ruling { approves: option_id == APPROVE, hashes })
}

impl Reply {
    pub(crate) fn await_approval(&mut self, held: Vec<Held>) {
        let language = self.language;
        self.status = Status::NeedsInput;
        self.answer = say!(
            language,
            "This exploratory SQL runs once an administrator approves it. Nobody else can decide.",
            "这条探索性SQL要经管理员批准后才会运行，只有管理员可以决定。"
        );
        self.issues.push(Issue::new(Gate::Approval, "", self.answer.clone()));
        let options = [
            (APPROVE, language.pick("Run it with the asker's rights", "以提问者的权限运行")),
            (REJECT, language.pick("Do not run it", "不运行")),
        ];
        let choice = |(id, label): (&str, &str)| Choice {
            id: id.to_owned(),
            label: label.to_owned(),
            recommended: false,
        };
        self.options = options.map(choice).into();
        (self.logical_sql, self.sql) = held.into_iter().map(|it| (it.logical, it.sql)).unzip();
        self.exploratory = true;
    }

    /// Whether its options are for an administrator, rather than for whoever asked.
    pub fn awaits_approval(&self) -> bool {
        self.issues.iter().any(|issue| issue.gate == Gate::Approval)
    }
}
