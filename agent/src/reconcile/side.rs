//! One side of a reconciliation: a bare table, or a dataset under the caller's rights.

use std::path::Path;
use std::sync::Arc;

use askgraph_matching::{Heap, Holds};
use askgraph_policies::{Caller, Scope, Sight, authorize};
use askgraph_reconcile::{holds, listing, partial_sides};
use askgraph_semantic::language::Language;
use askgraph_semantic::project::{DatasetId, FieldId, Sense, nearest};
use askgraph_semantic::query::Query;
use askgraph_sources::BareTable;

use crate::AgentError;
use crate::projects::OpenProject;

pub enum Side {
    Table(BareTable),
    Dataset { open: Arc<OpenProject>, id: DatasetId, columns: Vec<String> },
}

/// Whether it is neither an address nor a path.
pub fn may_be_a_dataset(written: &str) -> bool {
    !written.contains([':', '#', '/', '\\', '.', '?']) && !Path::new(written).is_file()
}

fn scope<'a>(open: &'a OpenProject, caller: &Caller) -> Result<Scope<'a>, AgentError> {
    Scope::of(caller, &open.project, Language::English)
        .map_err(|it| AgentError::NotAdmitted(it.message))
}

fn fields(id: &DatasetId, columns: &[String]) -> Vec<FieldId> {
    columns.iter().map(|name| FieldId::new(&format!("{id}.{name}"))).collect()
}

impl Side {
    pub async fn open(
        written: &str,
        project: Option<&Arc<OpenProject>>,
        caller: &Caller,
    ) -> Result<Self, AgentError> {
        if let Some(open) = project.filter(|_| may_be_a_dataset(written)) {
            let (scope, project) = (scope(open, caller)?, &open.project);
            let known: Vec<_> = project
                .datasets
                .keys()
                .filter(|id| scope.may_know(&Sense::Dataset((*id).clone())))
                .collect();
            if let Some(&id) = known.iter().find(|id| id.as_str().eq_ignore_ascii_case(written)) {
                let usable = project[id].fields.iter().filter(|it| scope.may_use(it));
                let columns = usable.map(|it| project[it].naming.id.clone()).collect();
                return Ok(Self::Dataset { open: open.clone(), id: id.clone(), columns });
            } else if !Path::new(written).exists() {
                let nearest = nearest(written, known).unwrap_or_default();
                return Err(AgentError::Reconciliation(format!(
                    "There is no file or dataset `{written}`; the nearest dataset is `{nearest}`."
                )));
            }
        }
        Ok(Self::Table(BareTable::at(written).await?))
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Table(table) => &table.title,
            Self::Dataset { id, .. } => id.as_str(),
        }
    }

    pub fn columns(&self) -> &[String] {
        match self {
            Self::Table(table) => &table.columns,
            Self::Dataset { columns, .. } => columns,
        }
    }

    pub fn unit(&self, column: &str) -> Option<&str> {
        match self {
            Self::Table(table) => table.signs.get(column).map(String::as_str),
            Self::Dataset { open, id, .. } => {
                open.project[&FieldId::new(&format!("{id}.{column}"))].unit.as_deref()
            }
        }
    }

    pub fn notes(&self) -> Vec<String> {
        match self {
            Self::Table(table) => {
                table.notes.iter().map(|it| format!("{}: {it}", table.title)).collect()
            }
            Self::Dataset { .. } => Vec::new(),
        }
    }

    pub fn holds(&self, columns: &[String]) -> Vec<Holds> {
        match self {
            Self::Table(_) => vec![Holds::Anything; columns.len()],
            Self::Dataset { open, id, .. } => {
                fields(id, columns).iter().map(|it| holds(&open.project[it])).collect()
            }
        }
    }

    /// For each side, whether row rules hide some of its keys, and what must be said of the rules.
    pub fn partial(
        sides: &[Self; 2],
        key: &[[String; 2]],
        caller: &Caller,
    ) -> Result<([bool; 2], Vec<String>), AgentError> {
        let (mut sights, mut notices) = ([Sight::All, Sight::All], Vec::new());
        for (at, side) in sides.iter().enumerate() {
            if let Self::Dataset { open, id, .. } = side {
                let (scope, key) =
                    (scope(open, caller)?, key.iter().map(|it| it[at].clone()).collect::<Vec<_>>());
                sights[at] = scope.sight(id, &fields(id, &key));
                notices.extend(scope.notices_for([id].into_iter()));
            }
        }
        notices.dedup();
        let partial = partial_sides(&sights);
        Ok(([partial[0], partial[1]], notices))
    }

    pub async fn pour(
        &self,
        columns: &[String],
        caller: &Caller,
        heap: &Arc<Heap>,
        stream: usize,
    ) -> Result<(), AgentError> {
        let (open, id) = match self {
            Self::Table(table) => return Ok(table.pour(columns, heap, stream).await?),
            Self::Dataset { open, id, .. } => (open, id),
        };
        let (scope, query) =
            (scope(open, caller)?, Query::Aggregation(listing(id, fields(id, columns))));
        let plan = authorize(&query, &scope).map_err(|it| AgentError::NotAdmitted(it.message))?;
        let database = open.sources.open(&open.project[id].source)?;
        Ok(database.pour(&database.statement(&plan).await?, heap, stream).await?)
    }
}
