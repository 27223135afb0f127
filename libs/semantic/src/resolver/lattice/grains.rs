//! "By month" stays a grain, though some other table has a column called Month.

use super::{Edge, Lexeme};
use crate::contract::Contract;
use crate::project::{DatasetId, FieldId};
use crate::resolver::Resolver;
use crate::resolver::words::Word;

/// Drops such a name where no join leads to it from anything that the question may measure.
pub(super) fn free_from_unrelated_fields(resolver: &Resolver, edges: &mut [Vec<Edge>]) {
    let project = resolver.project;
    for at in 0..edges.len() {
        let grain = edges[at].iter().find(|it| matches!(it.lexeme, Lexeme::Word(Word::Grain(_))));
        let Some(len) = grain.map(|it| it.len) else { continue };
        let is_namesake = |edge: &Edge| edge.len == len && matches!(edge.lexeme, Lexeme::Noun(_));
        if !edges[at].iter().any(is_namesake) {
            continue;
        }
        let measured = measured_datasets(resolver, edges);
        let is_related = |id: &FieldId| {
            measured.iter().any(|from| project.route(from, &project[id].dataset).is_some())
        };
        edges[at].retain(|edge| match &edge.lexeme {
            Lexeme::Noun(noun) if edge.len == len && !measured.is_empty() => {
                !noun.datasets.is_empty()
                    || noun.is_quantity(project)
                    || noun.fields.iter().any(is_related)
            }
            _ => true,
        });
    }
}

fn measured_datasets(resolver: &Resolver, edges: &[Vec<Edge>]) -> Vec<DatasetId> {
    let project = resolver.project;
    let named = edges.iter().flatten().flat_map(|edge| match &edge.lexeme {
        Lexeme::Noun(noun) if noun.is_quantity(project) || !noun.datasets.is_empty() => {
            noun.homes(project)
        }
        _ => Vec::new(),
    });
    let earlier = resolver.earlier.map(Contract::compile).unwrap_or_default().measures;
    named.chain(earlier.iter().flat_map(|it| it.datasets(project))).collect()
}
