//! Puts the script that makes a table before those that use it, whose `*` needs its columns.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use sqlparser::ast::{ObjectName, Query, Visit, Visitor};

use crate::catalog::last_part;
use crate::read::{Parsed, Said, dotted, word};

#[derive(Default)]
pub struct Outline {
    makes: Vec<String>,
    alters: Vec<String>,
    uses: Vec<String>,
    /// Its temporary tables and CTEs, which hide other scripts' tables.
    own: HashSet<String>,
}

impl Visitor for Outline {
    type Break = ();

    fn pre_visit_relation(&mut self, name: &ObjectName) -> ControlFlow<()> {
        self.uses.extend(Some(dotted(name)).filter(|name| !self.own.contains(name)));
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        for cte in query.with.iter().flat_map(|with| &with.cte_tables) {
            // `WITH orders AS (SELECT * FROM orders)` reads the table.
            let name = word(&cte.alias.name).to_string();
            let reads_namesake = sqlparser::ast::visit_relations(&cte.query, |it| {
                if dotted(it) == name { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            if reads_namesake.is_continue() {
                self.own.insert(name);
            }
        }
        ControlFlow::Continue(())
    }
}

impl Outline {
    pub fn of(parsed: &Parsed) -> Self {
        let (mut outline, mut temporary) = (Self::default(), HashSet::new());
        for said in parsed.statements.iter().filter_map(|(_, said)| said.as_ref().ok()) {
            outline.own.clone_from(&temporary);
            match said {
                Said::Create(create) => {
                    let _ = create.query.visit(&mut outline);
                    outline.uses.extend(create.like.iter().cloned());
                    if create.temporary {
                        temporary.insert(create.name.clone());
                    } else {
                        outline.makes.push(create.name.clone());
                    }
                }
                Said::Alter(table, _) => {
                    outline.alters.push(table.clone());
                    outline.uses.push(table.clone());
                }
                Said::Rename(pairs) => pairs.iter().for_each(|(old, new)| {
                    outline.uses.push(old.clone());
                    outline.makes.push(new.clone());
                }),
                Said::Other(statement) => _ = statement.visit(&mut outline),
                Said::Drop(_) | Said::Use(_) => {}
            }
        }
        outline.uses.sort();
        outline.uses.dedup();
        outline
    }
}

/// Otherwise, and within a cycle, the given order holds.
pub fn makers_first(outlines: &[Outline]) -> Vec<usize> {
    let mut makers = HashMap::<_, Vec<_>>::new();
    let mut needs = DiGraph::<(), ()>::new();
    for (at, outline) in outlines.iter().enumerate() {
        needs.add_node(());
        for name in outline.makes.iter().chain(&outline.alters) {
            makers.entry(last_part(name)).or_default().push((at, name));
        }
    }
    for (at, outline) in outlines.iter().enumerate() {
        for used in outline.uses.iter().filter(|it| !outline.makes.contains(it)) {
            let namesakes = makers.get(last_part(used)).map_or(&[][..], Vec::as_slice);
            let has_exact = namesakes.iter().any(|(_, name)| *name == used);
            let fits = |name: &String| {
                name == used || !has_exact && (name.ends_with(used) || used.ends_with(name))
            };
            for (maker, name) in namesakes.iter().filter(|(_, name)| fits(name)) {
                let both_alter =
                    outline.alters.contains(used) && !outlines[*maker].makes.contains(name);
                if !both_alter || *maker < at {
                    needs.add_edge(NodeIndex::new(at), NodeIndex::new(*maker), ());
                }
            }
        }
    }
    let (mut order, mut walk) = (Vec::new(), DfsPostOrder::empty(&needs));
    for start in needs.node_indices() {
        walk.move_to(start);
        order.extend(std::iter::from_fn(|| walk.next(&needs)).map(NodeIndex::index));
    }
    order
}
