//! Finds what a text needs, among what its writer may know.

use std::collections::HashSet;

use askgraph_policies::Scope;
use askgraph_semantic::text::cut;

use crate::definitions::{Known, Visible};
use crate::documents::{Kind, LONGEST_PASSAGE};
use crate::rank::{self, Parts};
use crate::terms::Terms;
use crate::{Embedder, Example, Library, Passage, Recalled};

const MOST_DATASETS: usize = 8;
const MOST_METRICS: usize = 16;
const MOST_FILTERS: usize = 8;
const MOST_FIELDS: usize = 40;
const MOST_PASSAGES: usize = 4;
const MOST_EXAMPLES: usize = 4;
const MOST_RULES: usize = 8;
const MOST_NOTES: usize = 8;
const MOST_SKILLS: usize = 3;
const MOST_SUBAGENTS: usize = 8;
/// In characters.
const LONGEST_EXAMPLE: usize = 2_000;
pub(crate) const LONGEST_SKILL: usize = 2_400;

pub struct Search<'a> {
    pub text: &'a str,
    pub scope: &'a Scope<'a>,
    /// The agent's skills. `None` stands for all.
    pub skills: Option<&'a [String]>,
    pub learned: Learned,
}

/// What was learned for this caller, to be ranked with the project's own. Newest first.
#[derive(Clone, Debug, Default)]
pub struct Learned {
    pub examples: Vec<Example>,
    pub rules: Vec<String>,
    pub memory: Vec<String>,
}

/// Things of one kind, with how well each one's words fit and what an embedding model reads.
struct Ranked<T> {
    things: Vec<T>,
    scores: Vec<f32>,
    texts: Vec<String>,
}

impl Library {
    pub async fn search(&self, search: Search<'_>, embedder: Option<&impl Embedder>) -> Recalled {
        let Search { text, scope, skills, learned } = search;
        let query = Terms::of(text);
        let Visible { datasets, fields, metrics, filters } =
            self.definitions().visible(&self.project, scope);
        let sections = self.sections_for(scope);
        let pieces = |kind| {
            let sections = sections.iter().filter(move |section| section.kind == kind);
            sections.flat_map(|it| it.pieces.iter().map(|(text, terms)| (&it.title, text, terms)))
        };
        let mut datasets = Ranked::of_definitions(datasets, &query);
        let mut metrics = Ranked::of_definitions(metrics, &query);
        let mut passages = Ranked::of(
            pieces(Kind::Document).map(|(title, text, terms)| {
                ((title, text), vec![(terms, 1.0)], format!("{title}: {text}"))
            }),
            &query,
        );
        let examples = (learned.examples.into_iter())
            .filter(|it| self.may_read(&format!("{}\n.\n{}", it.question, it.solution), scope))
            .chain(pieces(Kind::Examples).map(|(question, solution, _)| Example {
                question: question.clone(),
                solution: solution.clone(),
            }))
            .filter(|it| it.question.chars().chain(it.solution.chars()).count() <= LONGEST_EXAMPLE);
        let mut examples = Ranked::of_texts(examples, |it| it.question.clone(), &query);

        let mut recalled = Recalled::default();
        if let Some(embedder) = embedder {
            let texts = [&datasets.texts, &metrics.texts, &passages.texts, &examples.texts];
            let texts = texts.map(|texts| &texts[..]).concat();
            match self.vectors.likeness(text, &texts, embedder).await {
                Ok(likeness) => {
                    let mut rest = &likeness[..];
                    let all = [&mut datasets.scores, &mut metrics.scores, &mut passages.scores];
                    for scores in all.into_iter().chain([&mut examples.scores]) {
                        let (own, others) = rest.split_at(scores.len());
                        (*scores, rest) = (rank::fuse(scores, own), others);
                    }
                    recalled.hybrid = true;
                }
                Err(failure) => recalled.embedding_failure = Some(failure),
            }
        }

        recalled.datasets = datasets.best_or_all(MOST_DATASETS);
        let found: HashSet<_> = recalled.datasets.iter().collect();
        let fields = fields.into_iter().filter(|it| found.contains(&self.project[it.id].dataset));
        recalled.fields = Ranked::of_definitions(fields.collect(), &query).best(MOST_FIELDS);
        // The text may describe a metric in other words, so those of its datasets fill the list.
        for (id, score) in metrics.things.iter().zip(&mut metrics.scores) {
            let owners = self.project.datasets_of(id);
            let place = recalled.datasets.iter().position(|it| owners.contains(it));
            *score += place.map_or(0.0, |place| 1e-4 / (place + 1) as f32);
        }
        recalled.metrics = metrics.best_or_all(MOST_METRICS);
        recalled.filters = Ranked::of_definitions(filters, &query).best_or_all(MOST_FILTERS);
        recalled.passages = (passages.best(MOST_PASSAGES).into_iter())
            .map(|(title, text)| Passage { title: cut(title, 200), text: text.trim().to_owned() })
            .collect();
        recalled.examples = examples.best(MOST_EXAMPLES);
        let rules = learned.rules.into_iter().filter(|rule| self.may_read(rule, scope));
        let rules = rules.chain(pieces(Kind::Rules).map(|(_, rule, _)| rule.clone()));
        recalled.rules = standing(rules, &query, MOST_RULES);
        recalled.memory = standing(learned.memory.into_iter(), &query, MOST_NOTES);

        let skills = self.instructions(skills, scope);
        let skills =
            Ranked::of_texts(skills, |it| format!("{0} {0} {1}", it.title, it.text), &query);
        recalled.skills = skills.best_and_rest(MOST_SKILLS);
        recalled.skills.iter_mut().for_each(|it| it.text = cut(&it.text, LONGEST_SKILL));
        let subagents = self.usable_subagents(scope);
        let subagents =
            Ranked::of_texts(subagents, |it| format!("{} {}", it.name, it.description), &query);
        recalled.subagents = subagents.best_and_rest(MOST_SUBAGENTS);
        recalled
    }
}

/// Texts that hold whatever the question, so that relevance only decides among too many.
fn standing(texts: impl Iterator<Item = String>, query: &Terms, most: usize) -> Vec<String> {
    let mut seen = HashSet::new();
    let texts = texts.filter(|text| seen.insert(text.clone()));
    let best = Ranked::of_texts(texts, String::clone, query).best_and_rest(most);
    best.iter().map(|text| cut(text, LONGEST_PASSAGE)).collect()
}

impl<T: Clone> Ranked<T> {
    fn of<'a>(things: impl Iterator<Item = (T, Parts<'a>, String)>, query: &Terms) -> Self {
        let (things, parts, texts): (_, Vec<_>, _) = things.collect();
        Self { things, scores: rank::bm25(query, &parts), texts }
    }

    fn of_definitions(known: Vec<Known<T>>, query: &Terms) -> Self {
        let texts: Vec<_> = known.iter().map(Known::text).collect();
        Self::of(
            known.into_iter().zip(texts).map(|(it, text)| (it.id.clone(), it.parts, text)),
            query,
        )
    }

    fn of_texts(
        things: impl Iterator<Item = T>,
        text: impl Fn(&T) -> String,
        query: &Terms,
    ) -> Self {
        let things: Vec<_> = things.map(|thing| (Terms::of(&text(&thing)), thing)).collect();
        Self::of(things.iter().map(|(terms, it)| (it.clone(), vec![(terms, 1.0)], text(it))), query)
    }

    fn best(&self, most: usize) -> Vec<T> {
        rank::order(&self.scores).into_iter().take(most).map(|at| self.things[at].clone()).collect()
    }

    /// Fills the list with those that do not fit at all.
    fn best_and_rest(mut self, most: usize) -> Vec<T> {
        self.scores.iter_mut().for_each(|score| *score = score.max(f32::MIN_POSITIVE));
        self.best(most)
    }

    /// Where there are few, nothing is gained by leaving any out.
    fn best_or_all(self, most: usize) -> Vec<T> {
        if self.things.len() <= most { self.best_and_rest(most) } else { self.best(most) }
    }
}
