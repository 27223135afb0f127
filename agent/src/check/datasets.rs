//! Columns exist, keys are unique, and values fit their field's role.

use askgraph_policies::{Caller, guards};
use askgraph_semantic::plan::Unique;
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Relation};
use askgraph_semantic::proposal::{Condition, Filter, Test};
use askgraph_semantic::query::{Aggregated, Aggregation, Key, Query, Sort};
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::Value;
use askgraph_sources::Remarks;

use super::{Checker, Finding, Tested, about, counting, error, warning};

impl Checker<'_> {
    pub(super) async fn columns(&self, id: &DatasetId) -> Vec<Finding> {
        let read = |fields: &[FieldId]| {
            let aggregates = fields.iter().cloned().map(Aggregated::Own).collect();
            self.compile(&Caller::Owner, Aggregation { aggregates, listing: true, ..counting(id) })
        };
        let fields = &self.project[id].fields;
        if !fields.is_empty() && read(fields).await.is_ok() {
            return Vec::new();
        }
        if let Some(finding) = about(id, self.compile(&Caller::Owner, counting(id)).await) {
            return vec![finding];
        }
        let mut findings = Vec::new();
        for field in fields {
            findings.extend(about(field, read(std::slice::from_ref(field)).await));
        }
        findings
    }

    /// A column in doubt is only a warning, since the project may not use it.
    pub(super) async fn remarks(&self, id: &DatasetId) -> Vec<Finding> {
        let dataset = &self.project[id];
        let Relation::Table(table) = &dataset.relation else { return Vec::new() };
        let remarks = async { self.sources.open(&dataset.source)?.remarks(table).await };
        // A table that cannot be read has a finding already.
        let Remarks { left_out, row_doubt, column_doubts } = remarks.await.unwrap_or_default();
        let warnings = left_out.into_iter().chain(column_doubts).map(warning);
        row_doubt.map(error).into_iter().chain(warnings).filter_map(|it| about(id, it)).collect()
    }

    pub(super) async fn key(&self, id: &DatasetId) -> Option<Finding> {
        self.project[id].key.first()?;
        let unique = Unique::Identity(id.clone());
        let advice = "Add the missing field to `key`, or leave the extra rows out with `where`.";
        about(id, self.is_unique(unique, "The key is not unique", advice).await)
    }

    pub(super) async fn is_unique(&self, unique: Unique, fault: &str, advice: &str) -> Tested {
        if self.run(Query::Repeats(unique.clone())).await?.is_empty() {
            return Ok(());
        }
        let fields = unique.fields(self.project);
        let query = Aggregation {
            keys: fields.iter().map(|&field| Key::Field(field.clone())).collect(),
            filters: fields
                .iter()
                .filter(|_| !unique.counts_nulls())
                .map(|it| is_present(it))
                .collect(),
            order: vec![Sort { column: fields.len(), descending: true }],
            ..counting(unique.dataset(self.project))
        };
        let mut worst = self.run(Query::Aggregation(query)).await?.concat();
        let rows = worst.pop().map_or("several".into(), |count| count.to_string());
        let shown = |(field, value)| format!("{field} = {}", shown(value));
        let values: Vec<_> = fields.iter().zip(&worst).map(shown).collect();
        error(format!("{fault}: {rows} rows have {}. {advice}", values.join(" and ")))
    }

    pub(super) async fn values(&self, id: &FieldId) -> Option<Finding> {
        let tested = match self.project[id].role {
            FieldRole::Time => self.dates(id).await,
            FieldRole::Measure => self.numbers(id).await,
            FieldRole::Dimension | FieldRole::Id => self.aliases(id).await,
        };
        about(id, tested)
    }

    async fn dates(&self, field: &FieldId) -> Tested {
        let misfit = async |storage| {
            let span = self.run(Query::TimeSpan { field: field.clone(), storage }).await?;
            Ok(span.concat().pop().unwrap_or(Value::Null))
        };
        let mut value = misfit(TimeStorage::Text).await?;
        if let Some(storage) = TimeStorage::of(&value) {
            value = misfit(storage).await?;
        }
        guards::readable_dates(field, &value, self.describer())
            .map_or(Ok(()), |it| error(it.message))
    }

    async fn numbers(&self, field: &FieldId) -> Tested {
        match self.run(Query::NotNumber { field: field.clone() }).await?.concat().first() {
            None => Ok(()),
            Some(text) => error(format!(
                "It holds {}, which is no number and would be miscounted. Give the field an `expr` that makes it a number or NULL.",
                shown(text)
            )),
        }
    }

    async fn aliases(&self, id: &FieldId) -> Tested {
        let field = &self.project[id];
        for stored in field.aliases.keys() {
            let number = stored.parse().ok().map(Value::real);
            let test =
                Test::OneOf(number.into_iter().chain([Value::Text(stored.clone())]).collect());
            let query = Aggregation {
                filters: vec![Filter {
                    condition: Condition::Field(id.clone(), test),
                    negated: false,
                }],
                aggregates: vec![Aggregated::Own(id.clone())],
                listing: true,
                ..counting(&field.dataset)
            };
            if self.run(Query::Aggregation(query)).await?.is_empty() {
                return warning(format!(
                    "No row holds “{stored}”, which `values` has other names for."
                ));
            }
        }
        Ok(())
    }
}

pub(super) fn is_present(field: &FieldId) -> Filter {
    Filter { condition: Condition::Field(field.clone(), Test::Present), negated: false }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Text(text) => format!("“{}”", text.chars().take(60).collect::<String>()),
        other => other.to_string(),
    }
}
