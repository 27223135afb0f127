//! The metrics of an Ossie model and of its datasets.

use std::collections::HashSet;

use askgraph_semantic::project::FieldRole;
use indexmap::{IndexMap, IndexSet};
use sqlparser::ast::{Expr, Ident};

use super::file::{MetricEntry, SemanticModel};
use super::{field_or_column, foreign, own};
use crate::formula::{self, Scope};
use crate::model::{Carried, Metric, Model, reference, unused};
use crate::sql::quoted;
use crate::{ImportError, sql};

/// Each metric under its id, with the dataset that declares it.
type Declared<'a> = IndexMap<String, (Option<&'a str>, &'a MetricEntry)>;

pub fn read(file: &SemanticModel, model: &mut Model) -> Result<(), ImportError> {
    let scoped = file.datasets.iter().flat_map(|dataset| {
        dataset.metrics.iter().map(|metric| (Some(dataset.common.name.as_str()), metric))
    });
    let all: Vec<_> = file.metrics.iter().map(|metric| (None, metric)).chain(scoped).collect();
    let mut seen = HashSet::new();
    let names = all.iter().map(|(_, metric)| &metric.common.name);
    let repeated: HashSet<_> = names.filter(|name| !seen.insert(*name)).collect();
    let mut declared = Declared::new();
    for (dataset, metric) in all {
        let name = &metric.common.name;
        let owner = dataset.filter(|_| repeated.contains(name));
        let id = unused(&declared, &owner.map_or(name.clone(), |it| format!("{it}_{name}")));
        declared.insert(id, (dataset, metric));
    }
    for (id, &(dataset, entry)) in &declared {
        let mut wording = entry.common.wording();
        wording.names.extend(Some(entry.common.name.clone()).filter(|name| name != id));
        model.reserved.extend(wording.names.iter().chain([id]).cloned());
        let metric = foreign::admit(&entry.common, id, model)?.and_then(|()| {
            let written = entry.expression.sql()?;
            let more = own::entry(&entry.common, written, &["expr", "where"]).unwrap_or_default();
            let expression = match more.contains_key("expr") {
                true => String::new(),
                false => {
                    let tree = sql::parse(written)?;
                    let mut names =
                        Names { file, declared: &declared, model, dataset, tree: &tree };
                    formula::read(&tree, &mut names)?
                }
            };
            Ok(Metric { expression, wording, more, ..Metric::default() })
        });
        if let Some(metric) = model.carry("metric", id, metric) {
            model.metrics.insert(id.clone(), metric);
        }
    }
    Ok(())
}

struct Names<'a> {
    file: &'a SemanticModel,
    declared: &'a Declared<'a>,
    model: &'a mut Model,
    dataset: Option<&'a str>,
    tree: &'a Expr,
}

impl Names<'_> {
    fn owner(&self, name: &[Ident]) -> Carried<String> {
        match (name, self.dataset) {
            ([_], Some(own)) => self.model.dataset(own),
            ([table, _], Some(own)) if table.value.eq_ignore_ascii_case("source") => {
                self.model.dataset(own)
            }
            ([table, _], _) => self.model.dataset(&table.value),
            ([field], None) => {
                let holds = |it: &&super::DatasetEntry| {
                    let is_it =
                        |it: &super::FieldEntry| it.common.name.eq_ignore_ascii_case(&field.value);
                    self.file.datasets.len() == 1 || it.fields.iter().any(is_it)
                };
                match self.file.datasets.iter().filter(holds).collect::<Vec<_>>()[..] {
                    [only] => self.model.dataset(&only.common.name),
                    _ => Err(format!("`{field}` does not say which dataset it is in")),
                }
            }
            _ => Err(format!("`{}` is no field", sql::dotted(name))),
        }
    }
}

impl Scope for Names<'_> {
    fn metric(&mut self, name: &[Ident]) -> Carried<String> {
        let (owner, last) = match name {
            [dataset, metric] => (Some(dataset.value.as_str()), metric),
            _ => (self.dataset, &name[0]),
        };
        let found = self.declared.iter().find(|(_, (dataset, metric))| {
            metric.common.name.eq_ignore_ascii_case(&last.value)
                && dataset.map(str::to_lowercase) == owner.map(str::to_lowercase)
        });
        let cause =
            || format!("`{}` is no metric, and has no aggregate around it", sql::dotted(name));
        found.filter(|_| name.len() < 3).map(|(id, _)| quoted(id)).ok_or_else(cause)
    }

    fn field(&mut self, name: &[Ident], is_added: bool) -> Carried<String> {
        let id = self.owner(name)?;
        let (dataset, last) = (&mut self.model.datasets[&id], &name[name.len() - 1]);
        let is_column = self.dataset.is_some() && name[0].value.eq_ignore_ascii_case("source");
        let field = match is_column && name.len() == 2 {
            true => dataset.field_for(&last.value, Expr::Identifier(last.clone()), None),
            false => {
                field_or_column(self.file.dataset(&dataset.written)?, dataset, &last.to_string())?
            }
        };
        if is_added {
            dataset.fields[&field].role.get_or_insert(FieldRole::Measure);
        }
        Ok(reference(&id, &field))
    }

    fn row(&mut self) -> Carried<String> {
        let mut named = IndexSet::new();
        if self.dataset.is_none() && self.file.datasets.len() > 1 {
            sql::with_names(self.tree.clone(), |name| {
                named.extend(self.owner(name).ok());
                Ok(sql::raw("1"))
            })?;
        } else {
            named.insert(
                self.model.dataset(self.dataset.unwrap_or(&self.file.datasets[0].common.name))?,
            );
        }
        match Vec::from_iter(named).as_slice() {
            [only] => Ok(self.model.row_counter(only)),
            _ => Err("COUNT(*) does not say which dataset's rows it counts".into()),
        }
    }
}
