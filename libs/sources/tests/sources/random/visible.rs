//! The rows that a reader may see, worked out set by set from the manual's table.

use std::collections::BTreeMap;

use askgraph_semantic::table::Value;

use super::rows::World;
use super::schema::{Record, Schema};

/// For each restricted dataset, whether each row of its table is permitted.
type Permitted = BTreeMap<usize, Vec<bool>>;

impl<'a> World<'a> {
    pub fn whole(schema: &'a Schema) -> Self {
        Self::keeping(schema, &Permitted::new())
    }

    /// A database with no forbidden row, and none of a hidden or masked column's values.
    pub fn restricted(schema: &'a Schema) -> Self {
        let mut by_rule: Vec<_> = (schema.ruled.iter())
            .map(|at| {
                let north = Value::Text("north".into());
                let rows = records(schema, *at).iter().map(|record| record["zone"] == north);
                let mut permitted = Permitted::from([(*at, rows.collect())]);
                pass_down(schema, *at, &mut permitted);
                permitted
            })
            .collect();
        let declared = together(&by_rule);
        by_rule.iter_mut().for_each(|permitted| pass_to_twin(schema, &declared, permitted));
        let mut world = Self::keeping(schema, &together(&by_rule));
        if let Some((ruled, column, _)) = schema.column_rule {
            let table = schema.datasets[ruled].table;
            let twins = world.rows.iter_mut().zip(&schema.datasets);
            for record in twins.filter(|(_, it)| it.table == table).flat_map(|(rows, _)| rows) {
                record.insert(column.into(), Value::Text("***".into()));
            }
        }
        world
    }

    fn keeping(schema: &'a Schema, permitted: &Permitted) -> Self {
        let rows = (0..schema.datasets.len()).map(|at| kept(schema, at, permitted));
        Self { schema, rows: rows.collect() }
    }
}

fn records(schema: &Schema, dataset: usize) -> &[Record] {
    &schema.tables[schema.datasets[dataset].table]
}

fn kept(schema: &Schema, dataset: usize, permitted: &Permitted) -> Vec<Record> {
    let rows = records(schema, dataset).iter().enumerate().filter(|(at, record)| {
        permitted.get(&dataset).is_none_or(|rows| rows[*at])
            && (!schema.datasets[dataset].is_filtered || record["flag"] == Value::Integer(1))
    });
    rows.map(|(_, record)| record.clone()).collect()
}

fn pass_down(schema: &Schema, parent: usize, permitted: &mut Permitted) {
    let parents = kept(schema, parent, permitted);
    for (join, (child, _)) in schema.joins.iter().enumerate().filter(|(_, it)| it.1 == parent) {
        if !permitted.contains_key(child) {
            let has_parent = |row| parents.iter().any(|it| schema.matches(join, row, it));
            permitted.insert(*child, records(schema, *child).iter().map(has_parent).collect());
            pass_down(schema, *child, permitted);
        }
    }
}

fn pass_to_twin(schema: &Schema, declared: &Permitted, permitted: &mut Permitted) {
    let table = |at: usize| schema.datasets[at].table;
    let twins = (0..schema.datasets.len())
        .filter(|at| !permitted.contains_key(at) && !schema.ruled.contains(at))
        .find_map(|at| Some((at, permitted.iter().find(|(it, _)| table(**it) == table(at))?.1)));
    let Some((twin, same_rows)) = twins else { return };
    let is_pointed_at = |row| {
        schema.joins.iter().enumerate().any(|(join, (child, parent))| {
            *parent == twin
                && permitted.contains_key(child)
                && kept(schema, *child, declared).iter().any(|it| schema.matches(join, it, row))
        })
    };
    let rows = records(schema, twin).iter().zip(same_rows);
    let rows = rows.map(|(row, same)| *same || is_pointed_at(row)).collect();
    permitted.insert(twin, rows);
    pass_down(schema, twin, permitted);
}

fn together(by_rule: &[Permitted]) -> Permitted {
    let mut all = Permitted::new();
    for (dataset, rows) in by_rule.iter().flatten() {
        let known = all.entry(*dataset).or_insert(rows.clone());
        known.iter_mut().zip(rows).for_each(|(known, also)| *known &= also);
    }
    all
}
