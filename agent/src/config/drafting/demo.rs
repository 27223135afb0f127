//! The demo as a part of a project, until the user's own data takes its place.

use std::sync::LazyLock;

use crate::config::{Configuration, OriginKind, Tree};

static DEMO: LazyLock<Tree> =
    LazyLock::new(|| Tree::parse(askgraph_demo::PROJECT).unwrap_or_default());

impl Configuration<'_> {
    /// The demo's text, while its source is part of the project.
    pub(crate) fn demo(&self) -> Option<&'static Tree> {
        let is_there = |(id, address): (&String, &Tree)| {
            self.open.project.sources.get(id).is_some_and(|it| Some(&*it.address) == address.text())
        };
        (self.live.origin.kind == OriginKind::Demo)
            .then(|| &*DEMO)
            .filter(|it| it.at("sources").entries().any(is_there))
    }

    pub(super) fn demo_to_replace(&self, source: &str, keep_demo: bool) -> Option<&'static Tree> {
        self.demo().filter(|it| !keep_demo && it.at("sources").get(source).is_none())
    }
}

/// Leaves what was added to the demo.
pub(super) fn take_out(demo: &Tree, file: &mut Tree) {
    if file.at("etl").at("scripts") == demo.at("etl").at("scripts") {
        file.remove("etl");
    }
    for (section, own) in demo.entries() {
        match file.get_mut(section) {
            Some(Tree::Map(map)) => map.retain(|id, _| own.get(id).is_none()),
            Some(Tree::List(items)) => items.retain(|it| !own.items().contains(it)),
            _ => {}
        }
        if file.at(section).keys().next().is_none() && file.at(section).items().is_empty() {
            file.remove(section);
        }
    }
}
