//! Holds what a change touches against the data, so that a slip shows before a question fails on it.

use std::time::Duration;

use askgraph_semantic::project::from_yaml;
use askgraph_sources::is_for_a_server;
use indexmap::IndexSet;
use serde_json::Value;

use crate::check::unreadable;
use crate::projects::OpenProject;

/// Someone is waiting at a form.
const PATIENCE: Duration = Duration::from_secs(10);

/// They are notes and no refusal: a table may be made later, and a source may be down just now.
pub async fn misfits(before: &OpenProject, after: &OpenProject) -> Vec<String> {
    let [old, new] =
        [before, after].map(|it| from_yaml::<Value>(&it.makings.written).unwrap_or_default());
    let is_changed = |section: &str, id: &str| old[section].get(id) != new[section].get(id);
    let project = &*after.project;
    let touched = project.datasets.iter().filter(|(id, it)| {
        !project.is_served(id)
            && (is_changed("datasets", id.as_str()) || is_changed("sources", &it.source))
    });
    let touched: Vec<_> = touched.map(|(id, _)| id).collect();
    // A server that has no dataset yet stops no question, and has a test of its own.
    let files = project.sources.iter().filter(|(id, it)| {
        is_changed("sources", id) && !it.is_served() && !is_for_a_server(&it.address)
    });
    let mut sources: IndexSet<_> = files.map(|(id, _)| id.as_str()).collect();
    sources.extend(touched.iter().map(|id| project[*id].source.as_str()));
    let trial =
        async {
            let (mut notes, mut touched) = (Vec::new(), touched);
            for source in sources {
                if let Err(error) = after.sources.open(source) {
                    notes.push(error.message);
                    touched.retain(|id| project[*id].source != source);
                }
            }
            let findings = unreadable(after, touched).await.into_iter();
            notes.extend(findings.map(|it| {
                format!("Questions that need `{}` will fail. {}", it.subject, it.message)
            }));
            notes
        };
    tokio::time::timeout(PATIENCE, trial).await.unwrap_or_else(|_| {
        vec!["The change was not held against the data in time. `askgraph check` does that.".into()]
    })
}
