//! Which stored tables and columns lie behind a dataset or a field. In doubt, it says more.

use askgraph_semantic::project::{Dataset, FieldId, Project, Relation};

/// Whether each row of one is a row of the other, with the same columns.
pub fn are_twins(project: &Project, one: &Dataset, other: &Dataset) -> bool {
    same_source(project, one, other)
        && match (&one.relation, &other.relation) {
            (Relation::Table(one), Relation::Table(other)) => one.eq_ignore_ascii_case(other),
            (one, other) => one == other,
        }
}

pub fn share_a_table(project: &Project, one: &Dataset, other: &Dataset) -> bool {
    let reads = |table: &String| other.lineage().tables.contains(table);
    are_twins(project, one, other)
        || same_source(project, one, other) && one.lineage().tables.iter().any(reads)
}

/// Whether `reader` reads the table that the rows of `dataset` are taken from.
pub fn reads_rows_of(project: &Project, reader: &Dataset, dataset: &Dataset) -> bool {
    dataset.lineage().tables.len() == 1 && share_a_table(project, dataset, reader)
}

/// A field that is itself computed does not taint its inputs, only what repeats its expression.
pub fn is_computed_from(project: &Project, field: &FieldId, input: &FieldId) -> bool {
    if field == input {
        return true;
    }
    let (field, input) = (&project[field], &project[input]);
    let (dataset, origin) = (&project[&field.dataset], &project[&input.dataset]);
    if !share_a_table(project, dataset, origin) {
        return false;
    }
    let (read, needed) = (field.expression.columns(), input.expression.columns());
    let stored: Vec<_> = read.iter().flat_map(|it| dataset.lineage().behind(it)).collect();
    let is_read = |column: &String| {
        are_twins(project, dataset, origin) && read.contains(column)
            || matches!(&origin.lineage().behind(column)[..], [only] if stored.contains(only))
    };
    let text = |sql: String| sql.to_lowercase().replace('"', "");
    needed.iter().all(is_read)
        && (input.expression.is_name()
            || text(field.expression.to_string()).contains(&text(input.expression.to_string())))
}

fn same_source(project: &Project, one: &Dataset, other: &Dataset) -> bool {
    one.source == other.source || project.sources[&one.source] == project.sources[&other.source]
}
