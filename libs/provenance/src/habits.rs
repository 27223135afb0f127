//! The filters that every ETL script applies to a dataset's table, as advice.

use askgraph_lineage::SharedFilter;
use askgraph_semantic::project::{Dataset, DatasetId, FieldId, Project};

use crate::Warehouse;

pub struct Habit {
    /// It may reach a model, so it names only the dataset and its fields.
    pub rule: String,
    /// For the owner.
    pub evidence: String,
}

impl Warehouse {
    /// A script that could not be read may be a reader without the filter, so then there are none.
    pub fn habits(&self, project: &Project) -> Result<Vec<Habit>, String> {
        let of_etl = |name: &String| project.etl.as_ref().is_some_and(|it| it.source == *name);
        let Some(source) = self.sources.iter().find(|it| of_etl(&it.name)) else {
            return Err("The project file names no `etl` scripts.".into());
        };
        if let Some(problem) = source.lineage.problems.iter().find(|it| it.cause.is_unread()) {
            return Err(format!("Not all of the SQL can be read. {problem}"));
        }
        let mut habits = Vec::new();
        for filter in source.lineage.shared_filters() {
            let own = project.datasets.iter().filter(|(_, it)| it.source == source.name);
            let reading = own.filter(|(id, _)| source.table_of(id, project) == filter.table);
            habits.extend(reading.filter_map(|(id, dataset)| habit(&filter, id, dataset, project)));
        }
        Ok(habits)
    }
}

fn habit(
    filter: &SharedFilter,
    id: &DatasetId,
    dataset: &Dataset,
    project: &Project,
) -> Option<Habit> {
    let field = |column: &str| {
        let is_it = |it: &&FieldId| {
            project[*it].expression.sole_column().is_some_and(|it| it.to_lowercase() == column)
        };
        dataset.fields.iter().find(is_it).map(ToString::to_string)
    };
    let seen = format!(
        "All that read {} apply {}: {}.",
        filter.table,
        filter.sql,
        filter.files.join(", ")
    );
    let Some(condition) = filter.renamed(field) else {
        return Some(Habit {
            rule: format!(
                "{id} holds rows that every ETL script leaves out, so say that its totals may exceed those in reports."
            ),
            evidence: format!(
                "{seen} To leave them out here too, give {id} fields for these columns, and a `where`."
            ),
        });
    };
    let applied = dataset.condition.as_ref().map(|it| format!(" AND {it} AND ").replace('"', ""));
    let is_new = applied.is_none_or(|it| !it.contains(&format!(" AND {condition} AND ")));
    is_new.then(|| Habit {
        rule: format!("Keep to the rows where {condition}, as every ETL script does, unless the question asks for others."),
        evidence: format!("{seen} A rule only advises a model. To apply it to every answer, add it to the `where` of {id}."),
    })
}
