//! Datasets, their fields, and a few of their rows.

use askgraph_analysis::{Column, ColumnKind};
use askgraph_lineage::Trace;
use askgraph_policies::{Scope, authorize};
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Relation, Sense};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::query::{Aggregated, Aggregation, Query};
use askgraph_semantic::table::Row;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{Catalogue, MetricEntry, Named, absent};
use crate::AgentError;

const LARGEST_SAMPLE: usize = 200;

#[derive(Debug, Serialize, JsonSchema)]
pub struct DatasetEntry {
    #[serde(flatten)]
    pub named: Named,
    pub field_count: usize,
    pub key: Vec<String>,
    pub time: Option<String>,
    pub label: Option<String>,
    /// A server of metrics answers for it, so it has no rows to sample.
    pub served: bool,
    /// Only an administrator is told this, and `table`, `sql` and `where`.
    pub source: Option<String>,
    pub table: Option<String>,
    pub sql: Option<String>,
    #[serde(rename = "where")]
    pub condition: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DatasetDetail {
    #[serde(flatten)]
    pub dataset: DatasetEntry,
    pub fields: Vec<FieldEntry>,
    pub metrics: Vec<MetricEntry>,
    pub joins: Vec<JoinEntry>,
    #[schemars(with = "Option<serde_json::Value>")]
    pub lineage: Option<Trace>,
}

/// Many rows of `from` belong to one row of `to`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct JoinEntry {
    pub from: String,
    pub to: String,
    /// Pairs of fields.
    pub on: Vec<[String; 2]>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FieldEntry {
    #[serde(flatten)]
    pub named: Named,
    /// What to call it away from its dataset.
    pub title: String,
    pub dataset: String,
    /// `dimension`, `id`, `time` or `measure`.
    #[schemars(with = "String")]
    pub role: FieldRole,
    pub unit: Option<String>,
    /// It can only be shown, under a mask.
    pub masked: bool,
    /// Over the table's columns. Only an administrator is told.
    pub expr: Option<String>,
    /// Other names for stored values. A caller with row rules gets them from the values instead.
    pub aliases: IndexMap<String, Vec<String>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Sample {
    #[schemars(with = "Vec<serde_json::Value>")]
    pub columns: Vec<Column>,
    #[serde(serialize_with = "askgraph_semantic::table::as_plain_json")]
    #[schemars(with = "Vec<Vec<serde_json::Value>>")]
    pub rows: Vec<Row>,
    /// There are more rows.
    pub truncated: bool,
    /// What the caller's role has left out or masked.
    pub warnings: Vec<String>,
}

impl Catalogue<'_> {
    pub fn datasets(&self) -> Result<Vec<DatasetEntry>, AgentError> {
        let scope = &self.scope()?;
        let ids = self.project().datasets.keys();
        let known = ids.filter(|id| scope.may_know(&Sense::Dataset((*id).clone())));
        Ok(known.map(|id| self.dataset_entry(id, scope)).collect())
    }

    pub async fn dataset(&self, id: &str) -> Result<DatasetDetail, AgentError> {
        let (project, scope) = (self.project(), &self.scope()?);
        let id = self.known_dataset(id, scope)?;
        let knows = |field: &FieldId| scope.may_know(&Sense::Field(field.clone()));
        let joins = (project.joins.iter().filter(|join| join.from == id || join.to == id))
            .filter(|join| join.on.iter().all(|(many, one)| knows(many) && knows(one)))
            .map(|join| JoinEntry {
                from: join.from.to_string(),
                to: join.to.to_string(),
                on: join
                    .on
                    .iter()
                    .map(|(many, one)| [many, one].map(ToString::to_string))
                    .collect(),
            });
        let metrics = project.metrics.keys().filter(|it| project.datasets_of(it).contains(&id));
        let (joins, metrics) = (joins.collect(), self.known_metrics(metrics, scope));
        Ok(DatasetDetail {
            dataset: self.dataset_entry(&id, scope),
            fields: self.fields(id.as_str())?,
            metrics,
            joins,
            lineage: self.lineage(Sense::Dataset(id.clone()), scope).await,
        })
    }

    pub fn fields(&self, dataset: &str) -> Result<Vec<FieldEntry>, AgentError> {
        let scope = &self.scope()?;
        let fields = self.known_fields(&self.known_dataset(dataset, scope)?, scope);
        Ok(fields.into_iter().map(|id| self.field(id, scope)).collect())
    }

    /// The first rows that the source gives.
    pub async fn sample(&self, dataset: &str, limit: usize) -> Result<Sample, AgentError> {
        let (project, scope) = (self.project(), &self.scope()?);
        let (dataset, limit) = (self.known_dataset(dataset, scope)?, limit.min(LARGEST_SAMPLE));
        if project.is_served(&dataset) {
            return Err(AgentError::NoSample(dataset.to_string()));
        }
        let known = self.known_fields(&dataset, scope);
        let (count, mut shown) = (known.len(), Vec::new());
        // Together, some fields would spell out a metric that the role lacks.
        for field in known {
            shown.push(field);
            if authorize(&listing(&dataset, &shown, limit), scope).is_err() {
                shown.pop();
            }
        }
        let refused = || AgentError::NotAdmitted(scope.refusal(dataset.as_str()).message);
        let query = listing(&dataset, &shown, limit + 1);
        let plan =
            authorize(&query, scope).ok().filter(|_| !shown.is_empty()).ok_or_else(refused)?;
        let source = &project[&dataset].source;
        let told = self.env.telling();
        let database = self.open.sources.open(source).map_err(told)?;
        let statement = database.statement(&plan).await.map_err(told)?;
        let mut rows = database.rows(&statement).await.map_err(told)?;
        let truncated = rows.len() > limit;
        rows.truncate(limit);
        let detail = json!({"sql": statement.sql(), "rows": rows.len(), "sample_of": dataset});
        self.agent.audit(&self.env.caller, crate::audit::QUERY, source, detail).await;
        let masks = shown.iter().any(|field| plan.masks(field));
        let mut warnings = scope.rule_notices(plan.permit(&dataset).is_some(), masks);
        if shown.len() < count {
            let left_out =
                ("Some columns are left out for your role.", "受权限限制，部分列未显示。");
            warnings.push(self.language.pick(left_out.0, left_out.1).to_owned());
        }
        let columns = shown.into_iter().map(|field| self.column(field)).collect();
        Ok(Sample { columns, rows, truncated, warnings })
    }

    pub(super) fn field(&self, id: &FieldId, scope: &Scope) -> FieldEntry {
        let field = &self.project()[id];
        let sees_all_values = scope.may_use(id) && scope.row_rules().is_empty();
        FieldEntry {
            named: self.named(&Sense::Field(id.clone())),
            title: self.describer().field(id),
            dataset: field.dataset.to_string(),
            role: field.role,
            unit: field.unit.clone(),
            masked: !scope.may_use(id),
            expr: self.env.caller.is_admin().then(|| field.expression.to_string()),
            aliases: if sees_all_values { field.aliases.clone() } else { IndexMap::new() },
        }
    }

    fn known_dataset(&self, id: &str, scope: &Scope) -> Result<DatasetId, AgentError> {
        let is_known = |id: &DatasetId| {
            self.project().datasets.contains_key(id) && scope.may_know(&Sense::Dataset(id.clone()))
        };
        Some(DatasetId::new(id)).filter(is_known).ok_or_else(|| absent("dataset", id))
    }

    fn known_fields(&self, dataset: &DatasetId, scope: &Scope) -> Vec<&FieldId> {
        let fields = self.project()[dataset].fields.iter();
        fields.filter(|id| scope.may_know(&Sense::Field((*id).clone()))).collect()
    }

    fn dataset_entry(&self, id: &DatasetId, scope: &Scope) -> DatasetEntry {
        let (dataset, fields) = (&self.project()[id], self.known_fields(id, scope));
        let known = |field: &FieldId| fields.contains(&field).then(|| field.to_string());
        let physical = Some(dataset).filter(|_| self.env.caller.is_admin());
        let (table, sql) = match physical.map(|it| &it.relation) {
            Some(Relation::Table(table)) => (Some(table.clone()), None),
            Some(Relation::Select(sql)) => (None, Some(sql.clone())),
            None => (None, None),
        };
        DatasetEntry {
            named: self.named(&Sense::Dataset(id.clone())),
            field_count: fields.len(),
            key: dataset.key.iter().filter_map(known).collect(),
            time: dataset.time.as_ref().and_then(known),
            label: dataset.label.as_ref().and_then(known),
            served: self.project().is_served(id),
            source: physical.map(|it| it.source.clone()),
            table,
            sql,
            condition: physical.and_then(|it| Some(it.condition.as_ref()?.to_string())),
        }
    }

    fn column(&self, id: &FieldId) -> Column {
        let field = &self.project()[id];
        let kind = match field.role {
            FieldRole::Time => ColumnKind::Time,
            FieldRole::Measure => ColumnKind::Metric,
            FieldRole::Dimension | FieldRole::Id => ColumnKind::Dimension,
        };
        let format = (kind == ColumnKind::Metric)
            .then(|| self.describer().format(&Measure::Own(id.clone())));
        Column {
            name: field.naming.id.clone(),
            title: field.naming.title(self.language),
            kind,
            format,
        }
    }
}

fn listing(dataset: &DatasetId, fields: &[&FieldId], limit: usize) -> Query {
    let aggregates = fields.iter().map(|field| Aggregated::Own((*field).clone())).collect();
    Query::Aggregation(Aggregation {
        aggregates,
        listing: true,
        limit,
        ..Aggregation::over(dataset)
    })
}
