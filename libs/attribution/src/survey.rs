//! Looks at each dimension alone, and then crosses as many as one query can hold.

use askgraph_semantic::project::{FieldId, FieldRole, Project, Term};
use askgraph_semantic::proposal::{Group, Measure};
use askgraph_semantic::table::Value;
use indexmap::IndexSet;

use crate::search::{self, Leaf};
use crate::sheets::{Sheet, Sheets, fields_of};
use crate::{Slice, Stop, all};

const MOST_DIMENSIONS: usize = 32;
pub const MOST_VALUES: usize = 10_000;
const MOST_CROSSED: usize = 12;
const MOST_LEAVES: usize = 50_000;
/// With no more values than this, and none that lasts, a dimension only tells the time.
const MOST_TIME_LABELS: usize = 100;

/// The metric for each combination of the fields' values.
#[derive(Default)]
pub struct Cube {
    pub fields: Vec<FieldId>,
    /// For each field, the values that a leaf's codes stand for.
    pub values: Vec<IndexSet<Value>>,
    pub leaves: Vec<Leaf>,
}

#[derive(Default)]
pub struct Survey {
    pub cube: Cube,
    /// Those that split the rows, whether or not the cube had room for them.
    pub examined: Vec<FieldId>,
    /// Those with too many values, or behind a join that repeats rows.
    pub skipped: Vec<FieldId>,
}

/// The fields that the question chose, else those that put each row in one group, nearest first.
pub fn dimensions(sheets: &Sheets) -> Result<Vec<FieldId>, Stop> {
    let inquiry = sheets.inquiry;
    let (project, measure) = (inquiry.describer.project, &inquiry.contract.measures[0]);
    let may_use = |field: &&FieldId| inquiry.rights.may_split_by(field);
    if !inquiry.why.among.is_empty() {
        let chosen = inquiry.why.among.iter().flat_map(|group| match group {
            Group::Field(field) => vec![field],
            Group::Dataset(id) => match project[id].label.as_ref().filter(may_use) {
                Some(label) => vec![label],
                None => project[id].key.iter().collect(),
            },
            Group::Time(_) => Vec::new(),
        });
        let chosen: Vec<_> = chosen.cloned().collect::<IndexSet<_>>().into_iter().collect();
        return sheets.plan(&chosen, &Slice::new()).map(|_| chosen).map_err(Stop::Declined);
    }
    let bases = measure.datasets(project);
    let distance = |field: &FieldId| {
        let routes = bases.iter().map(|base| project.route(base, &project[field].dataset));
        routes
            .map(|it| it.filter(|it| !it.to_many()).map(|it| it.hops.len()))
            .sum::<Option<usize>>()
    };
    // That a rate of cancelling rose because more was cancelled explains nothing.
    let defining = if sheets.shape.is_ratio() { defining(measure, project) } else { Vec::new() };
    let mut fields: Vec<_> = (project.fields.keys().filter(may_use))
        .filter(|id| project[*id].role == FieldRole::Dimension || project.is_label(id))
        .filter(|id| distance(id).is_some() && !defining.contains(id))
        .filter(|id| sheets.plan(std::slice::from_ref(*id), &Slice::new()).is_ok())
        .cloned()
        .collect();
    // Of two fields that say the same, such as a name and an address, the first is named.
    fields.sort_by_key(|id| (distance(id), !project.is_label(id)));
    Ok(fields)
}

fn defining<'a>(measure: &Measure, project: &'a Project) -> Vec<&'a FieldId> {
    let Measure::Metric(id) = measure else { return Vec::new() };
    let metric = &project[id];
    let within = metric.formula.terms().into_iter().flat_map(|term| match term {
        Term::Aggregate(at) => metric.aggregates[*at].argument.fields.iter().collect(),
        Term::Metric(inner) => defining(&Measure::Metric(inner.clone()), project),
    });
    within.chain(metric.condition.iter().flat_map(|it| &it.fields)).collect()
}

pub fn survey(sheets: &Sheets, fields: &[FieldId], within: &Slice) -> Result<Survey, Stop> {
    let (fields, beyond) = fields.split_at(fields.len().min(MOST_DIMENSIONS));
    let rows = sheets.count(within);
    let alone = fields.iter().map(|it| cube(sheets, std::slice::from_ref(it), within, MOST_VALUES));
    let (alone, rows) = (all(alone)?, rows?.unwrap_or(f64::INFINITY));
    let (mut survey, mut useful) = (Survey::default(), Vec::new());
    let is_chosen = !sheets.inquiry.why.among.is_empty();
    for (field, cube) in fields.iter().zip(alone) {
        match cube {
            None => survey.skipped.push(field.clone()),
            Some(cube) if cube.leaves.len() < 2 || !is_chosen && tells_the_time(&cube, sheets) => {}
            Some(cube) => {
                survey.examined.push(field.clone());
                useful.push((search::promise(&cube.leaves, sheets.shape.is_ratio()), cube));
            }
        }
    }
    survey.skipped.extend_from_slice(beyond);
    useful.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    let most = MOST_LEAVES.min(sheets.inquiry.describer.project.limits.groups);
    let (mut crossed, mut combinations) = (Vec::new(), 1.0_f64);
    for (_, cube) in &useful {
        let with_it = combinations * cube.leaves.len() as f64;
        if crossed.len() < MOST_CROSSED && with_it.min(rows) <= most as f64 {
            crossed.push(&cube.fields[0]);
            combinations = with_it;
        }
    }
    let crossed: Vec<_> = fields.iter().filter(|it| crossed.contains(it)).cloned().collect();
    let crossed = if crossed.len() > 1 { cube(sheets, &crossed, within, most)? } else { None };
    let best_alone = useful.into_iter().next().map(|(_, cube)| cube);
    Ok(Survey { cube: crossed.or(best_alone).unwrap_or_default(), ..survey })
}

/// A field such as the month's name would explain any change perfectly.
fn tells_the_time(cube: &Cube, sheets: &Sheets) -> bool {
    let sizes = cube.leaves.iter().map(|leaf| {
        let parts = leaf.parts;
        let sizes = if sheets.shape.is_ratio() { parts.weight } else { parts.amount };
        sizes.map(f64::abs)
    });
    let lasting: f64 = sizes.clone().filter(|it| !it.contains(&0.0)).flatten().sum();
    cube.leaves.len() <= MOST_TIME_LABELS && lasting < 0.05 * sizes.flatten().sum::<f64>()
}

fn cube(
    sheets: &Sheets,
    fields: &[FieldId],
    within: &Slice,
    most: usize,
) -> Result<Option<Cube>, Stop> {
    let keys = [fields, &fields_of(within)].concat();
    let read = |sheet: Sheet| {
        let mut values = vec![IndexSet::<Value>::new(); fields.len()];
        let is_within =
            |keys: &[Value]| keys[fields.len()..].iter().eq(within.iter().map(|it| &it.1));
        let leaves =
            sheet.groups.iter().filter(|(keys, _)| is_within(keys)).map(|(keys, group)| {
                let codes = values.iter_mut().zip(*keys).map(|(known, value)| {
                    known.get_index_of(value).unwrap_or_else(|| known.insert_full(value.clone()).0)
                        as u32
                });
                Leaf { codes: codes.collect(), parts: sheets.parts(group) }
            });
        Cube { fields: fields.to_vec(), leaves: leaves.collect(), values }
    };
    Ok(sheets.by(&keys, within, most)?.map(read))
}
