//! A random schema as a project file and as a database.

use askgraph_semantic::table::Value;

use super::schema::{Aggregate, Metric, Schema};
use crate::stores::Table;

const FIELDS: &str = "name: , kind: , code: , zone: , flag: {role: id}, qty: {role: measure}, \
    price: {role: measure}, day: {role: time}, due: {role: time}, k1: {role: id}, k2: {role: id}, \
    size: {expr: \"CASE WHEN qty > 2 THEN 'big' ELSE 'small' END\"}, ";

impl Schema {
    pub fn project_file(&self) -> String {
        let limit = self.row_limit;
        let mut lines =
            vec![format!("sources: {{db: 'ADDRESS'}}\nlimits: {{rows: {limit}}}\ndatasets:")];
        lines.extend((0..self.datasets.len()).map(|at| self.dataset(at)));
        lines.push("joins:".into());
        for (join, (many, one)) in self.joins.iter().enumerate() {
            let (from, to): (Vec<_>, Vec<_>) = (self.on(join).iter())
                .map(|(own, its)| (format!("d{many}.{own}"), format!("d{one}.{its}")))
                .unzip();
            lines.push(format!("  - {{from: {from:?}, to: {to:?}}}"));
        }
        lines.push("metrics:".into());
        lines.extend(self.metrics.iter().map(|(id, it)| format!("  {id}: {{{}}}", metric(it))));
        lines.push("filters:".into());
        lines.extend(self.things().iter().map(|at| {
            format!("  special_{at}: {{where: \"d{at}.qty / 2 > 1 OR d{at}.kind = 'b'\"}}")
        }));
        let rows: Vec<_> = self.ruled.iter().map(|at| format!("d{at}: 'zone = :zone'")).collect();
        let columns = self.column_rule.map(|(at, column, rule)| format!("d{at}.{column}: {rule}"));
        lines.push(format!(
            "roles: {{north: {{rows: {{{}}}, columns: {{{}}}}}}}",
            rows.join(", "),
            columns.unwrap_or_default()
        ));
        lines.push("users: {reader: {role: north, attributes: {zone: north}}}".into());
        lines.join("\n")
    }

    fn dataset(&self, at: usize) -> String {
        let dataset = &self.datasets[at];
        let when = |holds: bool, text: &'static str| if holds { text } else { "" };
        let keys: Vec<_> = (0..self.joins.len())
            .filter(|join| self.joins[*join].0 == at)
            .flat_map(|join| self.on(join))
            .map(|(column, _)| format!("{column}: {{role: id}}"))
            .collect();
        format!(
            "  d{at}: {{table: t{}, key: {:?}, {}{}{}fields: {{{}{}}}}}",
            dataset.table,
            dataset.key,
            when(dataset.has_label, "label: name, "),
            when(dataset.has_time, "time: day, "),
            when(dataset.is_filtered, "where: 'flag = 1', "),
            when(!dataset.is_bridge, FIELDS),
            keys.join(", "),
        )
    }

    pub fn database(&self) -> Vec<Table> {
        let typed = |name: &String| {
            let kind = match &**name {
                "name" | "kind" | "code" | "zone" | "due" => "text",
                "flag" => "boolean",
                "price" => "float",
                "day" => "timestamp",
                _ => "integer",
            };
            (name.clone(), kind.to_owned())
        };
        let cell = |value: &Value| (!value.is_null()).then(|| value.to_string());
        let tables = self.tables.iter().enumerate().map(|(at, records)| Table {
            name: format!("t{at}"),
            columns: records[0].keys().map(typed).collect(),
            rows: records.iter().map(|record| record.values().map(cell).collect()).collect(),
        });
        tables.collect()
    }
}

fn metric(metric: &Metric) -> String {
    let Aggregate { function, factors, only_kind_of, time, balance, .. } = match metric {
        Metric::Ratio(one, other) => return format!("expr: {one} / {other}"),
        Metric::Difference(one, other) => return format!("expr: '{one} - COALESCE({other}, 0)'"),
        Metric::Of(aggregate) => aggregate,
    };
    let factors: Vec<_> = factors.iter().map(|(at, column)| format!("d{at}.{column}")).collect();
    let mut parts =
        vec![format!("expr: {}, balance: {balance}", function.call(&factors.join(" * ")))];
    parts.extend(only_kind_of.map(|at| format!("where: \"d{at}.kind = 'a'\"")));
    parts.extend(time.iter().map(|(at, column)| format!("time: d{at}.{column}")));
    parts.join(", ")
}
