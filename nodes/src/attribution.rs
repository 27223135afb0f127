//! The subgraph that finds why a metric changed, once the comparison itself has passed the gates.
//!
//! ```text
//! search ⇉ fetch ×N
//!   ↑        │
//!   └────────┘
//! ```

use std::sync::Arc;

use askgraph_attribution::{Inquiry, MOST_ROUNDS, Progress, Rights, chart, explain};
use askgraph_policies::{Scope, authorize, loaded};
use askgraph_runtime::{BuildError, END, START, Workflow};
use askgraph_semantic::issue::Issue;
use askgraph_semantic::project::{FieldId, MetricId, Sense};
use askgraph_semantic::query::Query;
use askgraph_state::{GraphState, Presentation, Update};

use crate::present::read_as;
use crate::result_validation::time_spans;
use crate::setting::{Step, counted, given, refuse};
use crate::{Env, QuestionWorkflow, execute};

pub fn workflow() -> Result<QuestionWorkflow, BuildError> {
    let is_over = |state: &GraphState| state.halt.is_some() || state.attribution.is_some();
    Workflow::builder()
        .pure("search", search)
        .reading_fan_out("fetch", wanted, execute::run)
        .edge(START, "search")
        .route("search", ["fetch", END], move |state, _| if is_over(state) { END } else { "fetch" })
        .route(
            "fetch",
            ["search", END],
            move |state, _| if is_over(state) { END } else { "search" },
        )
        .retry("fetch", "search", MOST_ROUNDS)
        .build()
}

fn wanted(state: &GraphState, _: &Env) -> Vec<Query> {
    state.queries().skip(state.results.len()).collect()
}

fn search(state: &GraphState, env: &Env) -> Step {
    let (contract, describer) = (given(&state.contract, "contract")?, env.describer(state));
    let gap = time_spans(state).find_map(|span| {
        loaded::both_periods(contract, span.field, span.storage, [span.first, span.last], describer)
    });
    let (scope, queries) = (env.admitted(state)?, state.queries().collect::<Vec<_>>());
    let inquiry = Inquiry {
        contract,
        why: given(&contract.why, "why")?,
        lessons: &state.lessons.last().cloned().unwrap_or_default(),
        describer,
        today: given(&state.clock, "clock")?.today,
        data_ends: &state.data_ends,
        fetched: queries
            .iter()
            .zip(&state.results)
            .map(|(query, it)| (query, &it.rows[..]))
            .collect(),
        rights: &Granted(&scope),
    };
    Ok(match gap.map_or_else(|| explain(&inquiry), Progress::Declined) {
        Progress::Declined(issue) => refuse("attribution", vec![issue]),
        Progress::Needs(further) => {
            let note = format!("needs {}", counted(further.len(), "more query", "more queries"));
            Update { further, ..Update::noting(note) }
        }
        Progress::Done(done) => {
            let mut sentences = scope.notices(given(&state.plan, "plan")?);
            sentences.insert(0, done.conclusion);
            let sentence = sentences.join(state.language.pick(" ", ""));
            let note = format!(
                "{} in {}",
                counted(done.attribution.causes.len(), "cause", "causes"),
                counted(done.attribution.dimensions.len(), "dimension", "dimensions")
            );
            Update {
                table: Some(Arc::new(done.table)),
                attribution: Some(Arc::new(done.attribution)),
                presentation: Some(Presentation {
                    sentence,
                    chart: Some(chart()),
                    read_as: read_as(state, env)?,
                }),
                ..Update::noting(note)
            }
        }
    })
}

struct Granted<'a>(&'a Scope<'a>);

impl Rights for Granted<'_> {
    fn may_split_by(&self, field: &FieldId) -> bool {
        self.0.may_use(field)
    }

    fn may_ask_for(&self, metric: &MetricId) -> bool {
        self.0.may_know(&Sense::Metric(metric.clone()))
    }

    fn may_run(&self, query: &Query) -> Result<(), Issue> {
        authorize(query, self.0).map(drop)
    }
}
