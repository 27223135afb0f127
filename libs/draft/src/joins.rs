//! Joins: declared, else suggested by names. The data must bear out both kinds.

use std::collections::{BTreeSet, HashMap};

use askgraph_semantic::table::Value;

use crate::evidence::{Evidence, Probe};
use crate::keys::{KEY_WORDS, is_unique};
use crate::model::{Dataset, Field, Join, Model};
use crate::naming::Name;
use crate::profile::{Column, ForeignKey};

/// Names by which a row points at another row of its own table.
const SUPERIORS: &str = "parent|manager|supervisor|boss|reports to|上级|父";

const NAMES: &str = "name|名称";

/// How firmly a column's name points at a table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hint {
    /// `origin_port`, or the same column name as the table's key.
    Loose,
    /// `port_id`.
    Exact,
}

/// The datasets that a column's name could point at, by their own names and those of their keys.
struct Targets(HashMap<Name, Vec<usize>>);

impl Targets {
    fn of(model: &Model) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (at, dataset) in model.datasets.iter().enumerate() {
            if let [key] = dataset.key[..] {
                by_name.entry(dataset.fields[key].name.clone()).or_default().push(at);
            }
        }
        by_name.retain(|_, keyed| keyed.len() == 1);
        for (at, dataset) in model.datasets.iter().enumerate() {
            by_name.entry(dataset.name.clone()).or_default().push(at);
        }
        Self(by_name)
    }

    fn of_field(&self, name: &Name, own: usize) -> BTreeSet<usize> {
        let subject = name.without_last();
        let named = name.endings().chain(subject.endings()).filter_map(|it| self.0.get(&it));
        named.flatten().copied().chain([own]).collect()
    }
}

pub fn find(model: &mut Model, evidence: &Evidence) {
    let targets = Targets::of(model);
    for from in 0..model.datasets.len() {
        let table = model.datasets[from].table;
        for key in &table.foreign_keys {
            match declared(model, from, key, evidence) {
                Ok(join) => add(model, join),
                Err(cause) => model.notes.push(format!(
                    "{}.{} is not joined to {}: {cause}.",
                    table.name,
                    key.columns.join(", "),
                    key.table
                )),
            }
        }
        let dataset = &model.datasets[from];
        let is_free = |field: &Field| {
            let mut declared = table.foreign_keys.iter().flat_map(|key| &key.columns);
            !declared.any(|it| it.eq_ignore_ascii_case(field.column_name()))
        };
        let single = dataset.find(is_free).into_iter();
        let single = single.filter_map(|field| inferred(model, from, field, &targets, evidence));
        let composite =
            (0..model.datasets.len()).filter_map(|to| by_whole_key(model, from, to, evidence));
        let mut joins: Vec<_> = single.chain(composite).collect();
        // A name that is kept beside an id is a copy, and no second role.
        let by_name = |join: &Join| dataset.fields[join.from_fields[0]].name.ends_with_any(NAMES);
        let own = model.joins.iter().filter(|join| join.from == from).chain(&joins);
        let by_id: Vec<_> = own.filter(|join| !by_name(join)).map(|join| join.to).collect();
        joins.retain(|join| !(by_name(join) && by_id.contains(&join.to)));
        joins.into_iter().for_each(|join| add(model, join));
    }
}

fn add(model: &mut Model, join: Join) {
    let repeats = |other: &Join| {
        let same =
            (other.from, &other.from_fields, other.to) == (join.from, &join.from_fields, join.to);
        same || (other.from, &other.from_fields, other.to, &other.to_fields)
            == (join.to, &join.to_fields, join.from, &join.from_fields)
    };
    if !model.joins.iter().any(repeats) {
        if trims(model, &join) {
            model.datasets[join.from].fields[join.from_fields[0]].trim();
        }
        model.joins.push(join);
    }
}

/// Exports of fixed width leave spaces around a value that its key does not have.
fn trims(model: &Model, join: &Join) -> bool {
    let is_padded = |dataset: usize, fields: &[usize]| {
        model.datasets[dataset].fields[fields[0]].column.is_some_and(Column::is_padded)
    };
    join.from_fields.len() == 1
        && is_padded(join.from, &join.from_fields)
        && !is_padded(join.to, &join.to_fields)
}

fn declared(
    model: &Model,
    from: usize,
    key: &ForeignKey,
    evidence: &Evidence,
) -> Result<Join, &'static str> {
    let is_target = |it: &Dataset| it.table.name.eq_ignore_ascii_case(&key.table);
    let to = model.datasets.iter().position(is_target).ok_or("there is no such table")?;
    let (many, one) = (&model.datasets[from], &model.datasets[to]);
    let to_columns = if key.to.is_empty() { &one.table.primary_key } else { &key.to };
    let (from_fields, to_fields) = (many.fields_of(&key.columns).zip(one.fields_of(to_columns)))
        .filter(|(from, to)| from.len() == to.len())
        .ok_or("the foreign key names columns that are not there")?;
    let join = Join { from, from_fields, to, to_fields, is_declared: true };
    if !is_unique(one, &join.to_fields, evidence) {
        Err("the values repeat there, so a join would count rows twice")
    } else if matched_share(model, &join, evidence) == Some(0.0) {
        Err("no value matches")
    } else {
        Ok(join)
    }
}

fn inferred(
    model: &Model,
    from: usize,
    field: usize,
    targets: &Targets,
    evidence: &Evidence,
) -> Option<Join> {
    let mut joins = Vec::new();
    for to in targets.of_field(&model.datasets[from].fields[field].name, from) {
        let one = &model.datasets[to];
        let Some((hint, target)) = hint(&model.datasets[from], field, one) else { continue };
        let (from_fields, to_fields) = (vec![field], vec![target]);
        let join = Join { from, from_fields, to, to_fields, is_declared: false };
        // Small numbers match any table's ids, so a looser name needs a closer match.
        let needed = if hint == Hint::Exact { 0.5 } else { 0.9 };
        let is_borne_out = matched_share(model, &join, evidence)
            .map_or(hint == Hint::Exact, |share| share >= needed);
        if is_borne_out && is_unique(one, &join.to_fields, evidence) {
            joins.push(((hint, one.name.len()), join));
        }
    }
    let best = joins.iter().map(|(rank, _)| *rank).max()?;
    joins.retain(|(rank, _)| *rank == best);
    joins.pop().filter(|_| joins.is_empty()).map(|(_, join)| join)
}

/// The field of `one` that this field's name points at.
fn hint(many: &Dataset, at: usize, one: &Dataset) -> Option<(Hint, usize)> {
    let field = &many.fields[at];
    let key = if let [key] = one.key[..] { Some(key) } else { None };
    let suffix = field.name.last();
    let has_suffix = suffix.is_any(KEY_WORDS) || suffix.is_any(NAMES);
    let subject = if has_suffix { field.name.without_last() } else { field.name.clone() };
    if many.id == one.id {
        let is_superior = subject.without_owner(&one.name).is_any(SUPERIORS)
            || subject.before(&one.name).is_some_and(|role| role.is_any(SUPERIORS));
        return key.filter(|key| is_superior && *key != at).map(|key| (Hint::Loose, key));
    }
    // `num_ports` counts them, and small counts look just like ids.
    if !has_suffix && (subject.counted().is_some() || subject.one() != subject.to_string()) {
        return None;
    }
    if subject.ends_with(&one.name) {
        let alike = one.find(|it| match has_suffix {
            true => one.own_name(it) == suffix,
            false => it.name == one.name && key.is_none(),
        });
        let fallback = key.filter(|_| !suffix.is_any(NAMES));
        let is_exact = has_suffix && subject == one.name;
        let hint = if is_exact { Hint::Exact } else { Hint::Loose };
        return alike.first().copied().or(fallback).map(|target| (hint, target));
    }
    let key = key.filter(|_| many.key != [at])?;
    let key_name = &one.fields[key].name;
    let is_telling = key_name.len() > 1 || key_name.id().ends_with("id");
    (field.name.ends_with(key_name) && is_telling && !key_name.is_any(KEY_WORDS))
        .then_some((Hint::Loose, key))
}

/// A table that holds every column of another's composite key, and is finer than it.
fn by_whole_key(model: &Model, from: usize, to: usize, evidence: &Evidence) -> Option<Join> {
    let (many, one) = (&model.datasets[from], &model.datasets[to]);
    let from_fields = many.fields_of(&one.columns(Some(&one.key).filter(|it| it.len() > 1)?))?;
    let is_own_key = !many.key.is_empty() && many.key.iter().all(|it| from_fields.contains(it));
    if is_own_key || !many.table.foreign_keys.is_empty() {
        return None;
    }
    let join = Join { from, from_fields, to, to_fields: one.key.clone(), is_declared: false };
    (matched_share(model, &join, evidence) == Some(1.0)).then_some(join)
}

/// `None` where there is no value to match.
fn matched_share(model: &Model, join: &Join, evidence: &Evidence) -> Option<f64> {
    let (many, one) = (&model.datasets[join.from], &model.datasets[join.to]);
    let rows = evidence.rows(Probe::Matches {
        table: many.table.name.clone(),
        columns: many.columns(&join.from_fields),
        trims: trims(model, join),
        other: one.table.name.clone(),
        other_columns: one.columns(&join.to_fields),
    });
    // Until the probe has run, nothing dearer is asked for.
    let Some([counts]) = rows else { return Some(0.0) };
    let count = |at: usize| counts.get(at).and_then(Value::number);
    Some(count(1)? / count(0).filter(|sampled| *sampled > 0.0)?)
}
