//! The part of a project that a prompt shows: what the question is about, and the caller may know.

use std::fmt::Write;

use askgraph_policies::Scope;
use askgraph_semantic::describe::Describer;
use askgraph_semantic::project::{DatasetId, FieldId, FieldRole, Naming, Project, Sense};
use askgraph_semantic::proposal::Measure;
use askgraph_semantic::table::Value;
use indexmap::IndexSet;

use crate::results::clipped;

const MOST_DATASETS: usize = 12;
const MOST_FIELDS: usize = 40;
const MOST_DEFINITIONS: usize = 30;
const MOST_NAMED: usize = 100;
/// Datasets that are only likely leave room for those that join them.
const MOST_LIKELY: usize = 7;

/// What is shown, each kind in order of relevance.
pub struct Excerpt<'a> {
    project: &'a Project,
    scope: &'a Scope<'a>,
    datasets: IndexSet<DatasetId>,
    wanted: IndexSet<FieldId>,
    definitions: Vec<Sense>,
    /// Metrics that are only named.
    others: Vec<Sense>,
}

impl<'a> Excerpt<'a> {
    /// `relevant` is in order, the likeliest first.
    pub fn of(relevant: &[Sense], project: &'a Project, scope: &'a Scope<'a>) -> Self {
        let may_read = |id: &DatasetId| scope.may_know(&Sense::Dataset(id.clone()));
        let relevant: Vec<_> = relevant.iter().filter(|sense| scope.may_know(sense)).collect();
        let mut likely: IndexSet<_> = relevant.iter().flat_map(|it| it.homes(project)).collect();
        // A word that nothing is called matches nothing, and most often means the leading metric.
        let metrics =
            project.metrics.keys().cloned().map(Sense::Metric).filter(|it| scope.may_know(it));
        for home in metrics.clone().take(1).flat_map(|it| it.homes(project)) {
            likely.insert_before(likely.len().min(2), home);
        }
        let mut datasets: IndexSet<_> = likely.iter().take(MOST_LIKELY).cloned().collect();
        let routes = datasets.iter().skip(1).filter_map(|to| project.route(&datasets[0], to));
        let between: Vec<_> = routes.flat_map(|it| &it.hops).map(|hop| hop.to.clone()).collect();
        let parents = project.joins.iter().filter(|join| datasets.contains(&join.from));
        let parents: Vec<_> = parents.map(|join| join.to.clone()).collect();
        let all = project.datasets.keys().filter(|_| project.datasets.len() <= MOST_DATASETS);
        datasets.extend(between.into_iter().chain(parents).chain(likely).chain(all.cloned()));
        datasets.retain(may_read);
        datasets.truncate(MOST_DATASETS);

        let is_definition = |it: &Sense| matches!(it, Sense::Metric(_) | Sense::Filter(_));
        let mut definitions: Vec<_> = Vec::new();
        let others = (project.metrics.keys().cloned().map(Sense::Metric))
            .chain(project.filters.keys().cloned().map(Sense::Filter));
        for sense in relevant.iter().copied().cloned().chain(others).filter(is_definition) {
            if definitions.len() < MOST_DEFINITIONS
                && !definitions.contains(&sense)
                && sense.homes(project).iter().all(|id| datasets.contains(id))
                && scope.may_know(&sense)
            {
                definitions.push(sense);
            }
        }
        let others = metrics.filter(|it| !definitions.contains(it)).take(MOST_NAMED).collect();
        let wanted = relevant.iter().filter_map(|sense| match sense {
            Sense::Field(id) => Some(id.clone()),
            _ => None,
        });
        Self { project, scope, datasets, wanted: wanted.collect(), definitions, others }
    }

    pub fn datasets(&self) -> impl Iterator<Item = &DatasetId> {
        self.datasets.iter()
    }

    /// The shown fields whose values would help, if they have few.
    pub fn dimensions(&self) -> impl Iterator<Item = &'a FieldId> {
        self.datasets
            .iter()
            .flat_map(|id| self.fields(id).0)
            .filter(|id| self.project[*id].role == FieldRole::Dimension && self.scope.may_use(id))
    }

    pub fn text(&self, describer: Describer, values: &[(FieldId, Vec<Value>)]) -> String {
        let project = self.project;
        let mut text = String::from("### Datasets\n");
        for id in &self.datasets {
            let _ = writeln!(text, "{id}{}", about(&project[id].naming));
            let (fields, more) = self.fields(id);
            for field in fields {
                let listed = values.iter().find(|(own, _)| own == field).map(|it| &it.1[..]);
                let _ = writeln!(text, "- {}", self.field(field, listed.unwrap_or_default()));
            }
            if more > 0 {
                let _ = writeln!(text, "- and {more} more fields");
            }
        }
        text += "### Joins, many to one\n";
        for join in &project.joins {
            let is_shown = |id: &FieldId| {
                self.datasets.contains(&project[id].dataset) && self.scope.may_use(id)
            };
            if join.on.iter().all(|(many, one)| is_shown(many) && is_shown(one)) {
                let pairs: Vec<_> =
                    join.on.iter().map(|(many, one)| format!("{many} = {one}")).collect();
                let _ = writeln!(text, "{}", pairs.join(" AND "));
            }
        }
        text += "### Metrics and named filters\n";
        for sense in &self.definitions {
            let _ = match sense {
                Sense::Metric(id) => {
                    let definition = describer.definition(&Measure::Metric(id.clone()));
                    let balance =
                        if project[id].balance { " (a balance: take the last day)" } else { "" };
                    writeln!(
                        text,
                        "metric {id} = {definition}{balance}{}",
                        about(&project[id].naming)
                    )
                }
                Sense::Filter(id) => {
                    writeln!(
                        text,
                        "filter {id}: {}{}",
                        project[id].condition,
                        about(&project[id].naming)
                    )
                }
                Sense::Dataset(_) | Sense::Field(_) => Ok(()),
            };
        }
        for sense in &self.others {
            if let Sense::Metric(id) = sense {
                let _ = writeln!(text, "metric {id}{}", other_names(&project[id].naming));
            }
        }
        text
    }

    /// The fields that are shown, and how many are not.
    fn fields(&self, id: &DatasetId) -> (Vec<&'a FieldId>, usize) {
        let (project, dataset) = (self.project, &self.project[id]);
        let known =
            dataset.fields.iter().filter(|it| self.scope.may_know(&Sense::Field((*it).clone())));
        let mut fields: Vec<_> = known.collect();
        let more = fields.len().saturating_sub(MOST_FIELDS);
        if more > 0 {
            fields.sort_by_key(|id| {
                let is_structural = matches!(project[*id].role, FieldRole::Id | FieldRole::Time);
                (!self.wanted.contains(*id) && !project.identifies(id), !is_structural)
            });
            fields.truncate(MOST_FIELDS);
        }
        (fields, more)
    }

    fn field(&self, id: &FieldId, values: &[Value]) -> String {
        let (field, dataset) = (&self.project[id], &self.project[&self.project[id].dataset]);
        let traits = [
            (dataset.key.contains(id), "key"),
            (dataset.label.as_ref() == Some(id), "label"),
            (dataset.time.as_ref() == Some(id), "the usual"),
            (field.role == FieldRole::Time, "date"),
            (field.role == FieldRole::Measure, "number"),
            (!self.scope.may_use(id), "masked"),
            (field.unit.is_some(), field.unit.as_deref().unwrap_or_default()),
        ];
        let traits = traits.iter().filter(|it| it.0).map(|it| format!(" {}", it.1));
        let values = values.iter().map(|value| format!(" '{}'", clipped(&value.to_string(), 40)));
        let (traits, values) = (traits.collect::<String>(), values.collect::<String>());
        let is = if values.is_empty() { "" } else { ", one of" };
        format!("{}{traits}{is}{values}{}", field.naming.id, about(&field.naming))
    }
}

fn other_names(naming: &Naming) -> String {
    let names = naming.names.iter().take(5).map(String::as_str).collect::<Vec<_>>().join(", ");
    if names.is_empty() { names } else { format!(" ({names})") }
}

fn about(naming: &Naming) -> String {
    let description = naming.description.iter().map(|it| format!(": {}", clipped(it, 200)));
    other_names(naming) + &description.collect::<String>()
}
