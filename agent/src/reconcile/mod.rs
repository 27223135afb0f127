//! Reconciles two tables that are named outright, with no question and no run.

mod columns;
mod differences;
mod side;

use std::io::Write;

use askgraph_matching::{Heap, Judge, MOST_IN_MEMORY, Matching};
use askgraph_policies::Caller;
use askgraph_reconcile::{Kind, Labels, Name, Report, Sheet};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{Limits, Tolerance};
use askgraph_sources::judged;
use futures_util::future::try_join;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use crate::{Agent, AgentError, ProjectChoice};
use columns::Chosen;
use differences::Differences;
use side::Side;
pub use side::may_be_a_dataset;

/// Each column is a name, or `LEFT=RIGHT`.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    /// Each a file, `FILE#TABLE`, `URL#TABLE` or a dataset.
    pub sides: [String; 2],
    pub key: Vec<String>,
    /// With none, those that both sides have.
    pub compare: Vec<String>,
    pub ignore: Vec<String>,
    pub tolerance: Tolerance,
    /// For times that have no offset. With none, the project's or the machine's.
    pub timezone: Option<String>,
    pub most_rows: Option<usize>,
    pub caller: Caller,
}

/// Datasets are those of `project`. The whole difference goes to `csv`.
pub async fn reconcile(
    pairing: &Pairing,
    project: Option<(&Agent, &ProjectChoice)>,
    csv: Option<Box<dyn Write + Send>>,
) -> Result<Report, AgentError> {
    if let Some((agent, _)) = project {
        let sides = pairing.sides.each_ref().map(|it| askgraph_sources::without_passwords(it));
        let detail = serde_json::json!({"exports_differences": csv.is_some()});
        agent.audit(&pairing.caller, "reconcile", &sides.join(" and "), detail).await;
    }
    let project = match project {
        Some((agent, choice)) => Some(agent.project(choice).await?),
        None => None,
    };
    let open = |side: usize| Side::open(&pairing.sides[side], project.as_ref(), &pairing.caller);
    let (left, right) = try_join(open(0), open(1)).await?;
    let sides = [left, right];
    let Chosen { key, compared, mut notes } =
        Chosen::of(pairing, &sides).map_err(AgentError::Reconciliation)?;
    let columns = [0, 1]
        .map(|side| key.iter().chain(&compared).map(|it| it[side].clone()).collect::<Vec<_>>());
    let (most_rows, tolerance) =
        (pairing.most_rows.unwrap_or(Limits::default().rows), pairing.tolerance);
    let (is_partial, rights) = Side::partial(&sides, &key, &pairing.caller)?;
    let matching = Matching {
        key: key.len(),
        streams: [0, 1].map(|side| sides[side].holds(&columns[side])).into(),
        narrowed: Vec::new(),
        judge: Judge::Rows { compared: compared.len(), tolerance },
        is_partial,
        listed: Kind::all(),
        most_listed: most_rows,
    };
    let zone = match &pairing.timezone {
        Some(name) => TimeZoneDatabase::bundled()
            .get(name)
            .map_err(|_| AgentError::Reconciliation(format!("There is no time zone `{name}`.")))?,
        None => project
            .as_ref()
            .and_then(|it| it.project.timezone.clone())
            .unwrap_or_else(TimeZone::system),
    };
    let heap = Heap::new(matching, zone, MOST_IN_MEMORY);
    let pour = |side: usize| sides[side].pour(&columns[side], &pairing.caller, &heap, side);
    try_join(pour(0), pour(1)).await?;
    let names = |pair: &[String; 2]| pair.each_ref().map(|it| Name::plain(it));
    let titles = sides.each_ref().map(|it| Name::plain(it.title()));
    let mut labels = Labels::of_tables(
        titles,
        key.iter().map(|it| Name::plain(&it[0])).collect(),
        compared.iter().map(names).collect(),
        tolerance,
    );
    labels.note_partial(is_partial, Language::English);
    notes.extend(sides.iter().flat_map(Side::notes).chain(rights));
    labels.notes.extend(notes);
    let differences = csv
        .map(|to| Differences::begin(Sheet::new(vec![(labels.clone(), true)], None), to))
        .transpose()?;
    let outcome = judged(heap, differences.as_ref().map(|it| it.of_check(0))).await?;
    differences.iter().try_for_each(Differences::end)?;
    Ok(Report::of(vec![(labels, outcome)], most_rows, None))
}
