//! Draws a graph as a Mermaid flowchart.

use crate::graph::{Choice, END_INDEX, Graph, NodeKind, START_INDEX};

/// Mermaid reads these as syntax where a node's id is expected.
const KEYWORDS: &str =
    "call class classDef click default direction end flowchart graph href linkStyle style subgraph";

impl<S, E, A> Graph<S, E, A> {
    /// The graph as a Mermaid flowchart.
    ///
    /// Conditional edges are dotted, and fan-out, retry, error and gate edges are labelled. Gates are
    /// hexagons, subgraphs are rounded, and fan-out nodes have double sides.
    pub fn to_mermaid(&self) -> String {
        let mut lines = vec!["flowchart TD".to_owned()];
        lines.extend((0..self.nodes.len()).map(|index| self.mermaid_node(index)));
        for (from, node) in self.nodes.iter().enumerate() {
            for (position, edge) in node.all_edges().enumerate() {
                let error = (position == node.edges.len()).then(|| "on error".to_owned());
                let dotted = error.is_some() || !matches!(node.choice, Choice::All);
                let retry = edge.bound.map(|bound| format!("retry ≤ {}", bound.max));
                let note = error.into_iter().chain(retry).reduce(|a, b| format!("{a}, {b}"));
                lines.push(self.mermaid_edge(from, edge.to, dotted, note));
                if let Some(fallback) = edge.bound.and_then(|bound| bound.fallback) {
                    let note = Some("retries used up".to_owned());
                    lines.push(self.mermaid_edge(from, fallback, true, note));
                }
            }
        }
        lines.join("\n    ") + "\n"
    }

    fn mermaid_id(&self, index: usize) -> String {
        let name = &*self.nodes[index].name;
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_word && !KEYWORDS.split(' ').any(|keyword| keyword == name) {
            name.to_owned()
        } else {
            format!("__node{index}")
        }
    }

    fn mermaid_node(&self, index: usize) -> String {
        let (id, node) = (self.mermaid_id(index), &self.nodes[index]);
        match index {
            START_INDEX => format!("{id}([\"start\"])"),
            END_INDEX => format!("{id}([\"end\"])"),
            _ if node.kind == NodeKind::Gate => format!("{id}{{{{\"{}\"}}}}", node.name),
            _ if node.kind == NodeKind::Subgraph => format!("{id}(\"{}\")", node.name),
            _ if node.items.is_some() => format!("{id}[[\"{}\"]]", node.name),
            _ => format!("{id}[\"{}\"]", node.name),
        }
    }

    fn mermaid_edge(&self, from: usize, to: usize, dotted: bool, note: Option<String>) -> String {
        let answer = (self.nodes[from].kind == NodeKind::Gate).then_some("answer");
        let fan_out = self.nodes[to].items.is_some().then_some("fan out ×N");
        let notes: Vec<_> = [answer, note.as_deref(), fan_out].into_iter().flatten().collect();
        let label =
            if notes.is_empty() { String::new() } else { format!("|\"{}\"|", notes.join(", ")) };
        let arrow = if dotted { "-.->" } else { "-->" };
        format!("{} {arrow}{label} {}", self.mermaid_id(from), self.mermaid_id(to))
    }
}
