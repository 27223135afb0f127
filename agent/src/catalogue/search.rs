//! Finds names, descriptions and values that hold some words.

use askgraph_semantic::project::Sense;
use schemars::JsonSchema;
use serde::Serialize;

use super::value_list::folded;
use super::{Catalogue, NameKind, Named};
use crate::{AgentError, Question};

#[derive(Debug, Serialize, JsonSchema)]
pub struct SearchHits {
    /// Best first. A value has its field's `id`, and what that is called as its `description`.
    pub hits: Vec<Named>,
    /// Some values are still being read, so asking again may give more.
    pub pending: bool,
}

impl Catalogue<'_> {
    pub async fn search(&self, text: &str, limit: usize) -> Result<SearchHits, AgentError> {
        Question::check_search(text)?;
        let (scope, key) = (&self.scope()?, folded(text));
        let (lists, pending) = self.lists_at_hand(scope).await;
        let mut all: Vec<_> = self.known(scope).map(|sense| self.named(&sense)).collect();
        for (field, list) in &lists {
            let aliases = &self.project()[*field].aliases;
            let inside = list.holding(&key).map(|(value, _)| value);
            let stored = list.beginning_with(&key).chain(inside).take(limit);
            let stored = stored.filter(|value| !aliases.contains_key(*value));
            let aliased = aliases.keys().map(String::as_str).filter(|value| list.holds(value));
            all.extend(stored.chain(aliased).map(|value| {
                Named {
                    kind: NameKind::Value,
                    name: value.to_owned(),
                    names: [
                        vec![value.to_owned()],
                        aliases.get(value).cloned().unwrap_or_default(),
                    ]
                    .concat(),
                    description: Some(self.describer().field(field)),
                    ..self.named(&Sense::Field((*field).clone()))
                }
            }));
        }
        let mut hits: Vec<_> =
            all.into_iter().filter_map(|it| Some(((distance(&it, &key)?, it.kind), it))).collect();
        hits.sort_by_key(|(rank, _)| *rank);
        Ok(SearchHits { hits: hits.into_iter().map(|(_, it)| it).take(limit).collect(), pending })
    }
}

/// A whole name, its beginning, a part of it, or every word somewhere in what is said of the thing.
fn distance(named: &Named, key: &str) -> Option<usize> {
    let names: Vec<_> = named.names.iter().map(|name| folded(name)).collect();
    let mut said = names.join(" ");
    if named.kind != NameKind::Value {
        said += &folded(&format!("; {} {}", named.id, named.description.as_deref().unwrap_or("")));
    }
    let tests = [
        names.iter().any(|name| name == key),
        names.iter().any(|name| name.starts_with(key)),
        names.iter().any(|name| name.contains(key)),
        key.split(' ').all(|word| said.contains(word)),
    ];
    tests.iter().position(|holds| *holds)
}
