//! Names the rows of an answer, so that a follow-up can be about exactly those.

use std::collections::BTreeSet;

use askgraph_semantic::contract::Contract;
use askgraph_semantic::plan::keys_of;
use askgraph_semantic::project::Project;
use askgraph_semantic::proposal::{Binding, Condition, Entry, Filter, Group, Origin, Test};
use askgraph_semantic::query::Key;
use askgraph_semantic::table::{Row, Value};

const MOST_ROWS: usize = 1_000;

/// Filters that keep the groups which a ranking, a threshold or a view picked. `rows` are merged rows.
/// There are none where those groups cannot be told by their values.
pub fn picked_rows(contract: &Contract, rows: &[Row], project: &Project) -> Vec<Entry> {
    let was_picked =
        contract.ranking.as_ref().is_some_and(|it| it.limit.is_some() && it.within.is_empty())
            || contract.view.as_ref().is_some_and(|view| view.picks_rows())
            || !contract.thresholds.is_empty();
    let keys = match &contract.groups[..] {
        [group @ Group::Field(_)] => keys_of(group, project),
        [group @ Group::Dataset(id), ..]
            if project[id].key.len() == 1
                && (contract.groups.len() == 1 || contract.rows_of.as_ref() == Some(id)) =>
        {
            keys_of(group, project)
        }
        _ => Vec::new(),
    };
    if !was_picked || contract.across.is_some() || !(1..=MOST_ROWS).contains(&rows.len()) {
        return Vec::new();
    }
    let entry = |(column, key): (usize, &Key)| {
        let values: BTreeSet<_> = rows.iter().map(|row| row[column].clone()).collect();
        let (Key::Field(field), false) = (key, values.iter().any(Value::is_null)) else {
            return None;
        };
        let condition = Condition::Field(field.clone(), Test::OneOf(values.into_iter().collect()));
        let binding = Binding::Filter(Filter { condition, negated: false });
        Some(Entry { words: String::new(), spans: Vec::new(), origin: Origin::Result, binding })
    };
    keys.iter().enumerate().map(entry).collect::<Option<_>>().unwrap_or_default()
}
