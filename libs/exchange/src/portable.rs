//! Makes the original's SQL mean the same to askgraph and its database, or says why it cannot.

use std::collections::HashSet;
use std::ops::ControlFlow;

use askgraph_semantic::project::FieldRole;
use askgraph_semantic::walk;
use sqlparser::ast::{BinaryOperator, Expr, Ident, ObjectName, visit_relations_mut};

use crate::model::{Carried, Model, Relation};
use crate::{Format, Part, spellings, sql, sqlite};

/// The kind of database that will run the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Sqlite,
    /// Its tables have no schema, as files do not.
    Files,
    Server,
}

struct Porter {
    target: Target,
    /// The names that stand for dates, in lower case.
    dates: HashSet<String>,
}

/// Returns the parts that cannot keep their meaning.
pub fn apply(model: &mut Model, target: Target) -> Vec<(Part, String)> {
    let fields = model.datasets.values().flat_map(|dataset| &dataset.fields);
    let dates = fields.filter(|(_, field)| field.role == Some(FieldRole::Time));
    let dates = dates.flat_map(|(id, it)| {
        sql::column(&it.expression).map(|it| &it.value).into_iter().chain([id])
    });
    let porter = Porter { target, dates: dates.map(|name| name.to_lowercase()).collect() };
    let mut faults = namesakes(model, &porter);
    let mut note = |part, ported: Carried<()>| faults.extend(ported.err().map(|it| (part, it)));
    let mut dividing = Vec::new();
    for (id, dataset) in &mut model.datasets {
        if !dataset.more.contains_key("table") && !dataset.more.contains_key("sql") {
            note(Part::Dataset(id.clone()), porter.relation(&mut dataset.relation));
        }
        for (name, field) in &mut dataset.fields {
            if !field.more.contains_key("expr") {
                let id = format!("{id}.{name}");
                dividing.extend(may_divide_integers(&field.expression).then(|| id.clone()));
                note(Part::Field(id), porter.columns(&mut field.expression));
            }
        }
    }
    for (id, metric) in model.metrics.iter_mut().filter(|(_, it)| !it.more.contains_key("expr")) {
        for text in [&mut metric.expression].into_iter().chain(&mut metric.condition) {
            note(Part::Metric(id.clone()), porter.text(text));
        }
    }
    for (id, role) in &mut model.roles {
        role.rows.values_mut().for_each(|rule| note(Part::Role(id.clone()), porter.text(rule)));
    }
    // Ossie says the same of `/`.
    for id in dividing.into_iter().filter(|_| model.format != Format::Ossie).collect::<Vec<_>>() {
        model.note("field", &id, "`/` keeps the fraction, even between two integers");
    }
    faults
}

/// Without their schemas, two tables of one name would both read the same one.
fn namesakes(model: &Model, porter: &Porter) -> Vec<(Part, String)> {
    let tables = model.datasets.iter().filter_map(|(id, dataset)| match &dataset.relation {
        Relation::Table(parts) if parts.len() > 1 => Some((id, parts)),
        _ => None,
    });
    let mut paths: std::collections::HashMap<_, HashSet<_>> = Default::default();
    let name = |parts: &[Ident]| sql::dotted(&porter.table(parts)).to_lowercase();
    for (_, parts) in tables.clone() {
        let path: Vec<_> = parts.iter().map(|part| part.value.to_lowercase()).collect();
        paths.entry(name(parts)).or_default().insert(path);
    }
    let clashing = tables.filter(|(_, parts)| paths[&name(parts)].len() > 1);
    let cause =
        |parts| format!("this database cannot tell {} from its namesake", sql::dotted(parts));
    clashing.map(|(id, parts)| (Part::Dataset(id.clone()), cause(parts))).collect()
}

fn may_divide_integers(tree: &Expr) -> bool {
    let found = walk::expressions(tree, |node| match node {
        Expr::BinaryOp { op: BinaryOperator::Divide, .. } => {
            let text = node.to_string();
            match ["CAST(", "::", "."].iter().any(|mark| text.contains(mark)) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        }
        _ => ControlFlow::Continue(()),
    });
    found.is_break()
}

impl Porter {
    fn table(&self, parts: &[Ident]) -> Vec<Ident> {
        let kept = if matches!(self.target, Target::Sqlite | Target::Files) { 1 } else { 2 };
        parts[parts.len().saturating_sub(kept)..].to_vec()
    }

    fn relation(&self, relation: &mut Relation) -> Carried<()> {
        match relation {
            Relation::Table(parts) => *parts = self.table(parts),
            Relation::Select(text) => {
                let mut query = sql::parse_query(text)?;
                let _ = visit_relations_mut(&mut query, |name| {
                    let parts: Vec<_> =
                        name.0.iter().filter_map(|it| it.as_ident()).cloned().collect();
                    *name = ObjectName::from(self.table(&parts));
                    ControlFlow::<()>::Continue(())
                });
                // Any other database is given a query as it is written.
                if self.target == Target::Sqlite {
                    walk::rewrite_query(&mut query, |node| self.respell(node))?;
                }
                *text = query.to_string();
            }
        }
        Ok(())
    }

    fn columns(&self, tree: &mut Expr) -> Carried<()> {
        let in_standard_quotes = |name: &[Ident]| match name[0].quote_style {
            Some('`') => Ok(Expr::Identifier(sql::exact(&name[0].value))),
            _ => Ok(Expr::Identifier(name[0].clone())),
        };
        *tree = sql::with_names(tree.clone(), in_standard_quotes)?;
        self.translate(tree)
    }

    fn text(&self, text: &mut String) -> Carried<()> {
        let mut tree = sql::parse(text)?;
        self.translate(&mut tree)?;
        *text = tree.to_string();
        Ok(())
    }

    fn translate(&self, tree: &mut Expr) -> Carried<()> {
        walk::rewrite(tree, |node| self.respell(node))
    }

    fn respell(&self, node: &mut Expr) -> Carried<()> {
        match spellings::portable(node)? {
            Some(text) => sql::parse(&text).map(|tree| *node = tree),
            None if self.target == Target::Sqlite => sqlite::translate(node, &self.dates),
            None => Ok(()),
        }
    }
}
