//! Turns a program's structured request into a ledger. Whoever sent it is the proposer, and is
//! trusted no more than a model: `validate` holds the ledger against the same gates.

mod filters;
mod names;
mod time;

use askgraph_policies::Scope;
use askgraph_semantic::contract::Extra;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::Project;
use askgraph_semantic::proposal::{Binding, Entry, Order, Origin, Proposal, Ranking};
use askgraph_semantic::resolver::{Discovered, Resolver};
use askgraph_semantic::say;
use askgraph_state::{Clause, ContractRequest, GraphState, Movement, OrderRequest, Update};
use jiff::civil::Date;

use crate::Env;
use crate::setting::{Context, Step, counted, given, refuse, source_failed};
use crate::spellings::{self, Spellings};

type Bound<T> = Result<T, Issue>;

struct Binder<'a> {
    request: &'a ContractRequest,
    project: &'a Project,
    scope: Scope<'a>,
    resolver: Resolver<'a>,
    language: Language,
    today: Date,
}

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let request = given(&state.request, "request")?;
    let binder = Binder {
        request,
        project: &env.project,
        scope: env.admitted(state)?,
        resolver: env.resolver(state)?,
        language: state.language,
        today: given(&state.clock, "clock")?.today,
    };
    let wanted: Vec<_> = request.filters.iter().flat_map(|it| binder.values_in(it)).collect();
    let mut stored = Spellings::new();
    if !wanted.is_empty() {
        stored = match spellings::look_up(&wanted, state, env, context).await? {
            Ok(stored) => stored,
            Err(error) => return Ok(source_failed("bind", Gate::Execution, error)),
        };
    }
    let near = spellings::nearest_to_missing(&stored, state, env, context).await?;
    let (mut ledger, mut issues) = (Vec::new(), Vec::new());
    for (clause, span) in request.written().1 {
        let binding = match clause {
            Clause::Metric(name) => binder.measure(name).map(Binding::Measure),
            Clause::Group(name) => binder.group(name).map(Binding::Group),
            Clause::Filter(filter) => binder.filter(filter, &stored, &near),
            Clause::Period(words) => binder.period(words, span.clone()).map(Binding::Period),
            Clause::TimeField(name) => binder.time_field(name).map(Binding::TimeField),
            Clause::Comparison(words) => {
                binder.baseline(words, span.clone()).map(Binding::Baseline)
            }
            Clause::Order(order, limit) => binder.order(order, limit),
        };
        match binding {
            Ok(binding) => {
                let (words, origin) = (clause.to_string(), Origin::Question);
                ledger.push(Entry { words, spans: vec![span], origin, binding });
            }
            Err(issue) if issues.contains(&issue) => {}
            Err(issue) => issues.push(issue),
        }
    }
    let proposal = Proposal { ledger };
    if !issues.is_empty() {
        return Ok(refuse("bind", issues));
    } else if let Err(issues) = binder.scope.check(&proposal) {
        return Ok(refuse("bind", issues));
    }
    let note = format!("a ledger of {}", counted(proposal.ledger.len(), "entry", "entries"));
    let discovered =
        Discovered { hits: spellings::hits(stored).collect(), ..Discovered::default() };
    Ok(Update { proposal: Some(proposal), discovered: Some(discovered), ..Update::noting(note) })
}

impl Binder<'_> {
    fn order(&self, order: Option<&OrderRequest>, limit: Option<u32>) -> Bound<Binding> {
        let first = self.request.metrics.first().map_or("", String::as_str);
        let by = order.map_or(first, |order| &order.by);
        let (descending, of) = order.map_or((None, None), |order| (order.descending, order.of));
        let mut groups = self.request.groups.iter().filter_map(|name| self.group(name).ok());
        let group = self.group(by).ok().filter(|group| groups.any(|it| it == *group));
        match (self.measure(by), group) {
            (_, Some(group)) if limit.is_none() && of.is_none() => {
                Ok(Binding::Order(Order { group, descending: descending == Some(true) }))
            }
            (Ok(measure), _) => Ok(Binding::Ranking(Ranking {
                measure,
                descending: descending != Some(false),
                limit: limit.map(|limit| limit as usize),
                within: Vec::new(),
                by: of.map(|of| if of == Movement::Change { Extra::Change } else { Extra::Growth }),
            })),
            (Err(_), Some(_)) => Err(Issue::new(
                Gate::Groups,
                by,
                say!(
                    self.language,
                    "`limit` and `of` need an order by a metric, and “{by}” is a group.",
                    "`limit`和`of`要按指标排序，而“{by}”是分组。"
                ),
            )),
            (Err(issue), None) => Err(issue),
        }
    }
}
