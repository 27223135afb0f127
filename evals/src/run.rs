//! One run of a case, as scoring and blame look at it.

use askgraph_agent::{Checkpoint, GraphState, Reply, Status};
use askgraph_llm::{Completion, Turn};
use askgraph_semantic::proposal::Entry;
use askgraph_semantic::view::View;
use serde::Deserialize;

pub const INTENTS: [&str; 12] = [
    "query",
    "follow_up",
    "attribution",
    "reconciliation",
    "summary",
    "catalogue",
    "lineage",
    "remember",
    "small_talk",
    "unsupported",
    "analysis",
    "operations",
];

pub struct Run {
    pub reply: Reply,
    pub state: GraphState,
    /// Empty until they are needed.
    pub steps: Vec<Checkpoint>,
}

/// A node inside a subgraph also goes by its last name alone.
pub fn is_node(step: &Checkpoint, name: &str) -> bool {
    let node = &step.summary.node;
    node == name || node.rsplit('/').next() == Some(name)
}

impl Run {
    pub fn is_answered(&self) -> bool {
        self.reply.status == Status::Answered
    }

    pub fn intent(&self) -> String {
        let state = &self.state;
        let expert = state.model.as_ref().and_then(|model| model.expert).map(|it| it.name());
        let read = serde_json::to_value(&state.intent).unwrap_or_default();
        let intent = match (read["kind"].as_str(), expert) {
            (_, Some(expert @ ("analysis" | "operations"))) => expert,
            _ if state.contract.iter().any(|it| it.why.is_some()) => "attribution",
            // A pivot only lays the same figures out in another way.
            _ if self.view().is_some_and(|it| !matches!(it, View::Pivot(_))) => "summary",
            _ if state.reconciliation.is_some() => "reconciliation",
            (Some("fragment"), _) if state.earlier.is_some() || read["refers_back"] == true => {
                "follow_up"
            }
            (Some("fragment") | None, _) => "query",
            (Some(kind), _) => kind,
        };
        intent.to_owned()
    }

    pub fn view(&self) -> Option<&View> {
        self.state.contract.as_ref()?.view.as_ref()
    }

    pub fn last(&self, node: &str) -> Option<&Checkpoint> {
        self.steps.iter().rev().find(|step| is_node(step, node))
    }

    pub fn first(&self, node: &str) -> Option<&Checkpoint> {
        self.steps.iter().find(|step| is_node(step, node))
    }

    pub fn writers<'a>(
        &'a self,
        field: &'a str,
    ) -> impl DoubleEndedIterator<Item = &'a Checkpoint> {
        self.steps.iter().filter(move |step| step.summary.changed.iter().any(|it| it == field))
    }

    pub fn ledger(&self) -> &[Entry] {
        self.state.proposal.as_ref().map_or(&[], |it| &it.ledger)
    }

    pub fn is_read_by_a_model(&self) -> bool {
        self.state.model.iter().any(|model| model.proposed.is_some())
    }

    /// Each step at which a model was asked, with what it said if it did.
    pub fn model_turns(&self) -> impl DoubleEndedIterator<Item = (&Checkpoint, Option<Turn>)> {
        self.steps.iter().flat_map(|step| {
            step.effects.iter().filter(|it| it.kind == "model").map(move |effect| {
                let completion = Completion::deserialize(&effect.response["Ok"]).ok();
                (step, completion.and_then(|it| it.turn.ok()))
            })
        })
    }

    pub fn tools(&self) -> Vec<String> {
        let turns = self.model_turns().filter_map(|(_, turn)| turn);
        turns.flat_map(|turn| turn.calls).map(|call| call.name).collect()
    }

    /// All the words that the user reads.
    pub fn said(&self) -> String {
        let reply = &self.reply;
        let parts = [&reply.answer].into_iter().chain(&reply.commentary);
        parts.cloned().collect::<Vec<_>>().join(" ")
    }

    /// The step that withheld a model's text for a figure that no result bears out, and that text.
    pub fn invention(&self) -> Option<(&Checkpoint, String)> {
        let is_withheld = |it: &&Checkpoint| it.summary.note.starts_with(askgraph_nodes::UNFOUNDED);
        let step = self.steps.iter().find(is_withheld)?;
        let mut turns = self.model_turns().rev().filter(|(it, _)| it.seq <= step.seq);
        turns.next().map(|(author, turn)| (author, turn.unwrap_or_default().text))
    }
}
