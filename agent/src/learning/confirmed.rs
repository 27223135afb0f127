//! Turns what a model did, and its user confirmed, into lessons that need no model.

use askgraph_learning::{Lesson, Synonym};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Project;
use askgraph_semantic::proposal::{Binding, Condition, Entry, Filter, Group, Measure, Test};
use askgraph_state::Basis;

use super::correction::Case;
use crate::AgentError;

/// Each loose reading can be cut in two ways, and each combination is tried.
const MOST_READINGS: usize = 4;

impl Case<'_> {
    pub async fn confirmed(&self) -> Result<Vec<Lesson>, AgentError> {
        let Some(model) = self.state.model.as_ref().filter(|it| it.parts.is_empty()) else {
            return Ok(Vec::new());
        };
        let example = match (&self.state.logical_sql()[..], model.cited()) {
            _ if self.state.is_sql => return Ok(Vec::new()),
            // Its SQL gave only the input, and would be a wrong answer on its own.
            (_, Some(part)) if part.basis == Basis::Python => return Ok(Vec::new()),
            ([sql], _) => self.example(sql, true).await?,
            (_, Some(part)) if part.basis == Basis::Governed => {
                self.example(&part.question, false).await?
            }
            _ => return self.synonyms().await,
        };
        Ok(example.into_iter().collect())
    }

    /// Those with which the resolver comes to the very contract that the model came to.
    async fn synonyms(&self) -> Result<Vec<Lesson>, AgentError> {
        let (state, project) = (self.state, &*self.trial.open.project);
        let is_loose = |entry: &&Entry| state.readings.iter().any(|it| it.words == entry.words);
        let unknown = state.reading.as_ref().map_or(&[][..], |reading| &reading.unexplained);
        let loose = state.proposal.iter().flat_map(|it| &it.ledger).filter(is_loose);
        let named = loose.filter_map(|entry| {
            Some((&entry.words, name_of(&entry.binding, project, state.language)?))
        });
        let mut sets = vec![Vec::new()];
        for (words, name) in named.take(MOST_READINGS) {
            // Of "by territory", only "territory" is a name.
            let cuts = unknown
                .iter()
                .filter(|it| words.contains(*it) && *it != words)
                .take(1)
                .chain([words]);
            let cuts: Vec<_> = cuts.filter_map(|words| Synonym::new(words, &name)).collect();
            let longer = |set: &Vec<Synonym>| {
                cuts.iter().map(|it| [set.clone(), vec![it.clone()]].concat()).collect::<Vec<_>>()
            };
            sets = sets.iter().flat_map(longer).collect();
        }
        for set in sets.into_iter().filter(|set| !set.is_empty()) {
            let question = set
                .iter()
                .try_fold(state.question.clone(), |text, it| it.applied_to(&text, project));
            if let Some(question) = question
                && self
                    .trial
                    .solution(&question, false)
                    .await?
                    .is_ok_and(|it| it.contract == state.contract)
            {
                return Ok(set.into_iter().map(Lesson::Synonym).collect());
            }
        }
        Ok(Vec::new())
    }
}

/// The project may have lost the thing since the run.
fn name_of(binding: &Binding, project: &Project, language: Language) -> Option<String> {
    let naming = match binding {
        Binding::Measure(Measure::Metric(id)) => &project.metrics.get(id)?.naming,
        Binding::Measure(Measure::Count(id))
        | Binding::Group(Group::Dataset(id))
        | Binding::Rows(id)
        | Binding::Subject(id) => &project.datasets.get(id)?.naming,
        Binding::Filter(Filter { condition: Condition::Named(id), .. }) => {
            &project.filters.get(id)?.naming
        }
        Binding::Filter(Filter { condition: Condition::Field(_, Test::OneOf(values)), .. }) => {
            return Some(values.first()?.to_string()).filter(|_| values.len() == 1);
        }
        Binding::Group(Group::Field(id))
            if project.fields.contains_key(id) && project.is_label(id) =>
        {
            &project[&project[id].dataset].naming
        }
        Binding::Measure(Measure::Aggregate(_, id) | Measure::Own(id))
        | Binding::Group(Group::Field(id))
        | Binding::Filter(Filter { condition: Condition::Field(id, _), .. })
        | Binding::TimeField(id) => &project.fields.get(id)?.naming,
        _ => return None,
    };
    Some(naming.title(language))
}
