//! A graph as a Mermaid flowchart, with a box around the columns of each table.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use crate::{Graph, Kind, Layer, Node};

/// Whatever could end a label or start markup becomes a character's number.
fn text(name: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || matches!(it, '_' | '.' | ' ' | '-');
    let underlines = name.starts_with('_') || name.contains("._") || name.contains(" _");
    let spelled = |it: char| match is_plain(it) && !(it == '_' && underlines) {
        true => it.to_string(),
        false => format!("#{};", u32::from(it)),
    };
    if name.is_empty() { " ".into() } else { name.chars().map(spelled).collect() }
}

impl Graph {
    pub fn mermaid(&self) -> String {
        let mut owners = IndexMap::<_, Vec<&Node>>::new();
        self.nodes().for_each(|it| owners.entry((it.layer, &it.owner)).or_default().push(it));
        let (mut lines, mut ids) = (vec!["flowchart LR".to_owned()], HashMap::new());
        for (at, ((layer, owner), nodes)) in owners.into_iter().enumerate() {
            let (id, label) = (format!("t{at}"), text(owner));
            let is_boxed = nodes.iter().any(|it| it.column.is_some());
            lines.push(match layer {
                Layer::Dataset if is_boxed => {
                    format!("    subgraph {id}[\"{label} #40;dataset#41;\"]")
                }
                _ if is_boxed => format!("    subgraph {id}[\"{label}\"]"),
                Layer::Table => format!("    {id}[(\"{label}\")]"),
                Layer::Dataset => format!("    {id}[[\"{label}\"]]"),
                _ => format!("    {id}([\"{label}\"])"),
            });
            for node in nodes {
                let own = node.column.as_ref().map_or(id.clone(), |column| {
                    lines.push(format!("        c{}[\"{}\"]", ids.len(), text(column)));
                    format!("c{}", ids.len())
                });
                ids.insert(node, own);
            }
            lines.extend(is_boxed.then(|| "    end".to_owned()));
        }
        // An arrow from a column to its own box cannot be laid out.
        let drawn = self.edges.iter().filter(|it| {
            (it.from.layer, &it.from.owner) != (it.to.layer, &it.to.owner)
                || it.to.column.is_some() && it.from.column.is_some()
        });
        let arrows = drawn.map(|edge| {
            let (from, to, kind) = (&ids[&edge.from], &ids[&edge.to], edge.kind.words().0);
            match edge.kind {
                Kind::Direct => format!("    {from} --> {to}"),
                Kind::Computed => format!("    {from} -->|{kind}| {to}"),
                Kind::Aggregated => format!("    {from} ==>|{kind}| {to}"),
                Kind::Filter | Kind::Join | Kind::Read => format!("    {from} -.->|{kind}| {to}"),
            }
        });
        lines.extend(arrows.collect::<IndexSet<_>>());
        lines.join("\n")
    }
}
