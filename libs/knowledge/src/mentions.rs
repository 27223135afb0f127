//! Which things of the project a text speaks of, and so who may read it.

use std::collections::HashMap;
use std::ops::Range;

use askgraph_policies::Scope;
use askgraph_semantic::phrase_key::{loose_key, loose_keys};
use askgraph_semantic::project::{Project, Relation, Sense};
use askgraph_semantic::text::{Token, tokenize};

/// In tokens.
const LONGEST_NAME: usize = 16;

/// The names that a text may use beyond those that a question can: ids in full, and tables.
pub(crate) struct Identifiers(HashMap<String, Vec<Sense>>);

/// Each name in a text, with everything that it may stand for.
#[derive(Clone, Debug, Default)]
pub struct Mentions(Vec<(Range<usize>, Vec<Sense>)>);

impl Identifiers {
    pub fn of(project: &Project) -> Self {
        let mut senses: HashMap<_, Vec<_>> = HashMap::new();
        let mut add = |name: &str, sense| senses.entry(loose_key(name)).or_default().push(sense);
        for (id, dataset) in &project.datasets {
            if let Relation::Table(table) = &dataset.relation {
                add(table, Sense::Dataset(id.clone()));
            }
        }
        for (id, field) in &project.fields {
            add(id.as_str(), Sense::Field(id.clone()));
            // "Customer name" is one field, although other datasets have a name too.
            for dataset in project[&field.dataset].naming.all() {
                for name in field.naming.all() {
                    add(&format!("{dataset} {name}"), Sense::Field(id.clone()));
                }
            }
        }
        Self(senses)
    }

    pub fn mentions(&self, text: &str, project: &Project) -> Mentions {
        let tokens = tokenize(text);
        let from = |at: usize| -> &[Token] { &tokens[at..tokens.len().min(at + LONGEST_NAME)] };
        let found = (0..tokens.len()).flat_map(|at| {
            loose_keys(from(at)).filter_map(move |(length, key)| {
                let others = self.0.get(&key).map_or(&[][..], Vec::as_slice);
                let senses = [project.senses_of(&key), others].concat();
                (!senses.is_empty()).then_some((at..at + length, senses))
            })
        });
        Mentions(found.collect())
    }
}

impl Mentions {
    /// A name is harmless if the role knows one of its meanings, or a longer name around it.
    pub fn are_known_to(&self, scope: &Scope) -> bool {
        let (known, withheld): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(_, senses)| senses.iter().any(|it| scope.may_know(it)));
        withheld.iter().all(|(inner, _)| {
            known.iter().any(|(outer, _)| outer.start <= inner.start && inner.end <= outer.end)
        })
    }

    /// Adds a thing that the text depends on without naming it.
    pub(crate) fn add(&mut self, senses: Vec<Sense>) {
        let apart = usize::MAX - self.0.len();
        self.0.push((apart - 1..apart, senses));
    }
}
