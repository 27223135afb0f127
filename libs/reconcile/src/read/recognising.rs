//! Tells a question about agreement from one for the usual grammar.

use askgraph_policies::Scope;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::project::Project;
use askgraph_semantic::resolver::{Discovered, Resolver, Stop};
use jiff::civil::Date;

use super::items::{Item, Lexeme};
use super::words::{self, Word};
use super::{Reader, rules};
use crate::Check;

/// Whether the question is for a [`Reader`]. What the usual grammar can read stays with that.
pub fn is_asked(question: &str, today: Date, describer: Describer, scope: &Scope) -> bool {
    let (project, lower) = (describer.project, question.to_lowercase());
    if !words::may_hold_a_cue(&lower) && !rules::may_be_named(project, &lower) {
        return false;
    }
    let mut reader = Reader::new(question, today, describer, scope, &[], &[]);
    let first = reader.items.iter().find(|it| !it.is_glue()).and_then(Item::word);
    let is_plain = matches!(first, Some(Word::Reconcile | Word::Mismatch))
        || reader.has(&[Word::Reconcile, Word::Mismatch])
            && reader.nouns().len() > 1
            && !reader.may_be_in_a_value();
    let is_bare =
        reader.items.iter().all(|it| it.word().is_none_or(|it| it.is_glue() || it == Word::Not));
    let is_typed = |words: &[&str]| (0..reader.items.len()).any(|at| reader.is_typed(at, words));
    let contrasts = is_typed(&["但", "但是", "却", "而"]);
    let (differs, lacks) =
        (reader.has(&[Word::Differ]), reader.has(&[Word::MissingFrom, Word::OnlyIn]));
    let (checks, left) = (reader.checks(), reader.left_over());
    let is_noted = |kind| reader.noted.iter().any(|(_, it)| it.kind == kind);
    let is_named = is_noted("rule");
    // The usual grammar would deny the words that are known here, and not name the one that is amiss.
    let is_marked = is_named || differs && is_noted("tolerance");
    // "A exceeds B" has no word of its own.
    let is_an_order = is_noted("limit") && is_noted("left");
    let may_be_values = left.iter().all(|at| matches!(reader.items[*at].lexeme, Lexeme::Other(_)));
    match checks {
        _ if is_plain || is_named && left.is_empty() => return true,
        Ok(None) => return false,
        // "Customers with no orders" follows a join, and the usual grammar knows its pitfalls.
        Ok(Some(checks))
            if is_bare
                && !is_named
                && !contrasts
                && checks.iter().all(|it| is_joined(it, project)) =>
        {
            return false;
        }
        Ok(Some(checks))
            if lacks && may_be_values && !checks.iter().all(|it| is_joined(it, project)) =>
        {
            return true;
        }
        _ if !may_be_values && !is_marked || is_bare && !is_named && !left.is_empty() => {
            return false;
        }
        _ => {}
    }
    let usual = Resolver::new(project, question, today);
    let used = reader
        .items
        .iter()
        .filter(|it| {
            if may_be_values { it.is_used || it.is_glue() } else { it.is_used && !it.is_noun() }
        })
        .map(|it| &question[it.span.clone()]);
    let unexplained = usual.read().unexplained;
    match &unexplained[..] {
        [] => match usual.propose(&Discovered::default()) {
            Ok(_) => false,
            Err(Stop::Ask(_)) => !is_bare && !is_an_order,
            Err(Stop::Refuse(_)) => true,
        },
        unknown => {
            // The usual grammar may know a part of the word, as 超 in 超期.
            let is_a_fault = |it: &Item| {
                it.is_used && matches!(it.word(), Some(Word::Late | Word::Wrong | Word::Excess))
            };
            left.is_empty()
                || is_named && reader.items.iter().any(is_a_fault)
                || used
                    .into_iter()
                    .any(|own| unknown.iter().any(|it| it.contains(own) && own.chars().count() > 1))
        }
    }
}

fn is_joined(check: &Check, project: &Project) -> bool {
    let datasets = check.subject.datasets(project);
    datasets.windows(2).all(|pair| project.route(&pair[0], &pair[1]).is_some())
}
