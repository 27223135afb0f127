//! A cube's measures become metrics, and its dimensions fields of the model beneath it.

use askgraph_semantic::phrase_key::spaced;
use askgraph_semantic::project::FieldRole;
use indexmap::IndexMap;
use sqlparser::ast::{Expr, Ident};

use super::calculated::{follow, over_table, own};
use super::file::{Column, Cube, Manifest, ModelEntry};
use crate::formula::{self, Scope};
use crate::model::{Carried, Field, Metric, Model, reference, unused};
use crate::sql;
use crate::sql::quoted;

pub fn read(file: &Manifest, model: &mut Model) {
    let cubes = || file.cubes.iter().chain(&file.metrics);
    let mut uses: IndexMap<&String, usize> = IndexMap::new();
    for measure in cubes().flat_map(|cube| &cube.measures) {
        *uses.entry(&measure.name).or_default() += 1;
        model.reserved.insert(measure.name.clone());
    }
    for cube in cubes() {
        let base = file.models.iter().find(|it| it.name == cube.base_object);
        let base = base.ok_or_else(|| format!("`{}` is not a model", cube.base_object));
        let base = base.and_then(|entry| Ok((entry, model.dataset(&entry.name)?)));
        let Some((entry, dataset)) = model.carry("cube", &cube.name, base) else { continue };
        let ids = cube.measures.iter().map(|it| match uses[&it.name] {
            1 => unused(&model.metrics, &it.name),
            _ => unused(&model.metrics, &format!("{}_{}", cube.name, it.name)),
        });
        let ids = ids.collect();
        Reader { file, cube, entry, dataset, ids, model, paths: Vec::new() }.read();
    }
}

struct Reader<'a> {
    file: &'a Manifest,
    cube: &'a Cube,
    entry: &'a ModelEntry,
    dataset: String,
    /// One for each measure.
    ids: Vec<String>,
    model: &'a mut Model,
    paths: Vec<Vec<String>>,
}

impl Reader<'_> {
    fn read(mut self) {
        let cube = self.cube;
        for column in &cube.dimensions {
            self.dimension(column, None);
        }
        let mut times: Vec<_> = cube
            .time_dimensions
            .iter()
            .map(|it| self.dimension(it, Some(FieldRole::Time)))
            .collect();
        times.extend(
            cube.time_grain.iter().map(|it| self.model.field(&self.dataset, &it.ref_column).ok()),
        );
        if !cube.hierarchies.is_empty() {
            self.model.leave_out("hierarchies of", &cube.name, "askgraph has no drill-down paths");
        }
        if times.len() > 1 {
            self.model.note(
                "cube",
                &cube.name,
                "periods apply to the first of its time dimensions",
            );
        }
        for (measure, id) in cube.measures.iter().zip(self.ids.clone()) {
            let metric = self.metric_of(measure, times.first());
            if let Some(mut metric) = self.model.carry("measure", &id, metric) {
                metric.wording.names.push(spaced(&measure.name));
                self.model.metrics.insert(id, metric);
            }
        }
    }

    fn metric_of(&mut self, measure: &Column, time: Option<&Option<String>>) -> Carried<Metric> {
        let time = time.map(|it| it.clone().ok_or("its time dimension is not carried over"));
        let time = time.transpose()?.map(|field| (self.dataset.clone(), field));
        let tree = sql::parse(measure.expression().unwrap_or(&measure.name))?;
        self.paths.clear();
        let (expression, wording) = (formula::read(&tree, self)?, measure.properties.wording());
        Ok(Metric { expression, time, wording, paths: self.paths.clone(), ..Metric::default() })
    }

    fn dimension(&mut self, column: &Column, role: Option<FieldRole>) -> Option<String> {
        let tree =
            column.expression().map_or(Ok(Expr::Identifier(sql::exact(&column.name))), sql::parse);
        let expression = tree.and_then(|tree| {
            let is_name = matches!(tree, Expr::Identifier(_));
            sql::with_names(tree, |name| {
                let found = own(self.entry, name).ok_or_else(|| self.not_own(name))?;
                let spelled = over_table(self.entry, found, &mut Vec::new())?;
                Ok(if is_name { spelled } else { sql::bracketed(spelled) })
            })
        });
        let subject = format!("{}.{}", self.cube.name, column.name);
        let field = super::field(column, self.model.carry("dimension", &subject, expression)?);
        let dataset = &mut self.model.datasets[&self.dataset];
        let role = role.or(field.role).or(Some(FieldRole::Dimension));
        let Some(id) = dataset.field_with(&field.expression) else {
            return Some(dataset.add(Field { role, ..field }));
        };
        let known = &mut dataset.fields[&id];
        known.wording.names.extend([spaced(&column.name)].into_iter().chain(field.wording.names));
        if role == Some(FieldRole::Time) {
            known.role = role;
        }
        Some(id)
    }

    fn not_own(&self, name: &[Ident]) -> String {
        format!("`{}` is not a column of {}", sql::dotted(name), self.entry.name)
    }
}

impl Scope for Reader<'_> {
    fn metric(&mut self, name: &[Ident]) -> Carried<String> {
        let is_it =
            |it: &Column| matches!(name, [name] if it.name.eq_ignore_ascii_case(&name.value));
        let found = self.cube.measures.iter().position(is_it).map(|at| quoted(&self.ids[at]));
        found.ok_or_else(|| format!("`{}` has no aggregate around it", sql::dotted(name)))
    }

    /// A parent's field counts once for each of the cube's rows, so it is tied to one of theirs.
    fn field(&mut self, name: &[Ident], is_added: bool) -> Carried<String> {
        let (last, path) = name.split_last().ok_or("a name is empty")?;
        let (dataset, field) = if own(self.entry, name).is_some() {
            let calculation =
                self.model.dataset(&format!("{}_{}_calculation", self.entry.name, last.value));
            let dataset = calculation.unwrap_or_else(|_| self.dataset.clone());
            (dataset.clone(), self.model.field(&dataset, &last.value)?)
        } else {
            let steps = follow(self.file, self.model, self.entry, path)?;
            let reached = steps.last().filter(|_| steps.iter().all(|step| !step.to_many));
            let dataset = reached.ok_or_else(|| self.not_own(name))?.dataset().clone();
            let path = [&self.dataset].into_iter().chain(steps.iter().map(|step| step.dataset()));
            self.paths.push(path.cloned().collect());
            (dataset.clone(), self.model.field(&dataset, &last.value)?)
        };
        if is_added {
            self.model.datasets[&dataset].fields[&field].role.get_or_insert(FieldRole::Measure);
        }
        Ok(match reference(&dataset, &field) {
            own if dataset == self.dataset => own,
            other => format!("CASE WHEN {} IS NOT NULL THEN {other} END", self.row()?),
        })
    }

    fn row(&mut self) -> Carried<String> {
        Ok(self.model.row_counter(&self.dataset))
    }
}
