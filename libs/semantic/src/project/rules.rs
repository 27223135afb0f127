//! The `reconciliations` key: what must hold between figures, for each row or for each key.

use std::ops::ControlFlow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_saphyr::Spanned;
use sqlparser::ast::{BinaryOperator, Expr, Ident};

use super::error::unknown;
use super::file::{List, Text, texts};
use super::formula::{self, Terms};
use super::load::Loader;
use super::{
    DatasetId, DiffUnit, FieldId, FieldRole, FilterId, Formula, Function, MetricId, NamedFilter,
    Naming, Operator, Portable, Project, Term, Tolerance, expression,
};
use crate::proposal::{Comparison, Measure};
use crate::walk;

#[derive(Debug)]
pub struct Rule {
    /// Its names are those of a breach, such as "late payment".
    pub naming: Naming,
    pub claim: Claim,
    /// The fields whose values a breach is reported by.
    pub by: Vec<FieldId>,
    /// The dataset whose rows each must keep it. `None` where it is about totals for each key.
    pub rows_of: Option<DatasetId>,
    pub filter: Option<FilterId>,
}

/// `left comparison right`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub sides: [Formula<Input>; 2],
    /// Each side as it was written.
    pub written: [String; 2],
    pub comparison: Comparison,
    pub tolerance: Tolerance,
    /// The seconds in one unit of the left side, where that is a `DATE_DIFF`.
    pub unit: Option<u32>,
    /// Both sides are times.
    pub are_times: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Measure(Measure),
    Today,
}

impl Claim {
    pub fn measures(&self) -> impl Iterator<Item = &Measure> + Clone {
        self.sides.iter().flat_map(Formula::terms).filter_map(|input| match input {
            Input::Measure(measure) => Some(measure),
            Input::Today => None,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleEntry {
    /// A comparison, such as `settled = gmv - fee`.
    rule: Text,
    /// The dataset whose fields need no prefix.
    dataset: Option<Text>,
    /// What a breach is reported by. By default the dataset's key.
    #[schemars(with = "Option<List>")]
    by: Option<Spanned<List>>,
    /// A condition for the rows that the rule is about.
    #[serde(rename = "where")]
    condition: Option<Text>,
    /// `0.01`, `5%`, or both with a comma between them.
    tolerance: Option<Text>,
    /// What people call a breach. The rule's id is a name too.
    #[serde(default)]
    names: List,
    /// Shown in the catalogue, and told to a model.
    description: Option<String>,
}

impl Loader {
    pub(super) fn rule(&mut self, id: &Text, entry: RuleEntry) -> Option<()> {
        let within = entry.dataset.as_ref().map(|it| self.read(it, find_dataset));
        let within = within.map_or(Some(None), |found| found.map(Some))?;
        let within = within.as_ref();
        let claim = self.read(&entry.rule, |project, sql| claim(project, sql, within));
        let tolerance = entry.tolerance.and_then(|it| self.read(&it, |_, text| text.parse()));
        let by = entry.by.iter().flat_map(texts);
        let by: Vec<_> =
            by.map(|it| self.read(&it, |project, name| key(project, name, within))).collect();
        let condition = entry.condition.and_then(|it| self.condition(&it, within));
        let claim = Claim { tolerance: tolerance.unwrap_or_default(), ..claim? };
        let by = by.into_iter().collect::<Option<Vec<_>>>()?.concat();
        let (by, rows_of) = self.read(&entry.rule, |project, _| grain(project, &claim, by))?;
        let filter = condition.map(|condition| {
            let name = format!("{}_rows", id.text);
            let about = format!("The rows that the rule `{}` is about.", id.text);
            (FilterId::new(&name), Naming::new(&name, Vec::new(), Some(about)), condition)
        });
        let filter = filter.map(|(filter, naming, condition)| {
            if self
                .project
                .filters
                .insert(filter.clone(), NamedFilter { naming, condition })
                .is_some()
            {
                self.mistake(
                    id.line,
                    format!("its `where` needs the filter id `{filter}`, which is taken"),
                );
            }
            filter
        });
        let naming = Naming::new(&id.text, entry.names.0, entry.description);
        self.project.rules.insert(id.text.clone(), Rule { naming, claim, by, rows_of, filter });
        Some(())
    }
}

fn find_dataset(project: &Project, name: &str) -> Result<DatasetId, String> {
    let id = Some(DatasetId::new(name)).filter(|id| project.datasets.contains_key(id));
    id.ok_or_else(|| unknown("dataset", name, project.datasets.keys()))
}

fn key(project: &Project, name: &str, within: Option<&DatasetId>) -> Result<Vec<FieldId>, String> {
    match find_dataset(project, name) {
        Ok(id) if project[&id].key.is_empty() => Err(format!("`{id}` needs a `key`")),
        Ok(id) => Ok(project[&id].key.clone()),
        Err(mistake) if !name.contains('.') && within.is_none() => Err(mistake),
        Err(_) => Ok(vec![field(project, name, within)?]),
    }
}

fn field(project: &Project, name: &str, within: Option<&DatasetId>) -> Result<FieldId, String> {
    project.find_field(name, within.filter(|_| !name.contains('.')))
}

/// What a breach is reported by, and the dataset of a rule that is about single rows.
fn grain(
    project: &Project,
    claim: &Claim,
    by: Vec<FieldId>,
) -> Result<(Vec<FieldId>, Option<DatasetId>), String> {
    let datasets: Vec<_> = claim.measures().flat_map(|it| it.datasets(project)).collect();
    let own =
        claim.measures().filter_map(|it| if let Measure::Own(id) = it { Some(id) } else { None });
    let rows_of = project.finest_of(&datasets.iter().collect::<Vec<_>>());
    let rows_of = rows_of.filter(|_| own.clone().count() == claim.measures().count()).cloned();
    let by = match (&rows_of, by.is_empty()) {
        _ if datasets.is_empty() => return Err("the rule names no field and no metric".into()),
        (Some(id), true) if project[id].key.is_empty() => {
            return Err(format!("`{id}` has no `key`, so the rule needs `by`"));
        }
        (Some(id), true) => project[id].key.clone(),
        (None, true) => {
            return Err(
                "this rule needs `by`: the dataset or the fields that it holds for each of".into(),
            );
        }
        (_, false) => by,
    };
    for dataset in rows_of.as_ref().map_or(&datasets[..], std::slice::from_ref) {
        if let Some(part) = by.iter().find(|part| project.counterpart(dataset, part).is_none()) {
            return Err(format!(
                "`{dataset}` has no join, `same_as` or field of the same name that leads to `{part}`"
            ));
        }
    }
    let is_single = |id: &&FieldId| {
        let (dataset, key) = (&project[*id].dataset, &project[&project[*id].dataset].key);
        let parts: Vec<_> = by.iter().filter_map(|it| project.counterpart(dataset, it)).collect();
        !key.is_empty() && key.iter().all(|part| parts.contains(&part))
    };
    match own.filter(|_| rows_of.is_none()).find(|id| !is_single(id)) {
        Some(id) => Err(format!(
            "`{id}` may have several values for one `by`, so it needs an aggregate, such as SUM({id})"
        )),
        None => Ok((by, rows_of)),
    }
}

fn claim(project: &Project, sql: &str, within: Option<&DatasetId>) -> Result<Claim, String> {
    let misshapen = || format!("`{sql}` must be one comparison with =, <, <=, > or >=");
    let Expr::BinaryOp { left, op, right } = expression::parse(sql)? else {
        return Err(misshapen());
    };
    let comparison = match op {
        BinaryOperator::Eq => Comparison::Equal,
        BinaryOperator::Lt => Comparison::Below,
        BinaryOperator::LtEq => Comparison::AtMost,
        BinaryOperator::Gt => Comparison::Above,
        BinaryOperator::GtEq => Comparison::AtLeast,
        _ => return Err(misshapen()),
    };
    let unit = match Portable::of(&left)? {
        Some(Portable::DateDiff { unit: DiffUnit::Seconds(seconds), .. }) => Some(seconds),
        _ => None,
    };
    let written = [left.to_string(), right.to_string()];
    let read = |tree: Expr| Inputs { project, within, found: Vec::new() }.read(tree);
    let sides = [read(*left.clone())?, read(*right.clone())?];
    let is_time = |input: &&Input| match input {
        Input::Today => true,
        Input::Measure(
            Measure::Own(id) | Measure::Aggregate(Function::Min | Function::Max, id),
        ) => project[id].role == FieldRole::Time,
        Input::Measure(_) => false,
    };
    let rest = [read(without_date_diff(*left))?, read(without_date_diff(*right))?];
    let are_times = rest.iter().any(|it| it.terms().iter().any(is_time));
    let is_a_time = |it: &Formula<Input>| matches!(it, Formula::Term(it) if is_time(&it));
    let is_one_time = |side: &Formula<Input>| match side {
        Formula::Apply(Operator::Coalesce, choices) => choices.iter().all(is_a_time),
        other => is_a_time(other),
    };
    if are_times && !rest.iter().all(is_one_time) {
        return Err(
            "a time is compared with another time, or stands in DATE_DIFF('day', start, end)"
                .into(),
        );
    }
    Ok(Claim { sides, written, comparison, tolerance: Tolerance::default(), unit, are_times })
}

fn without_date_diff(mut tree: Expr) -> Expr {
    let _ = walk::expressions_mut(&mut tree, |node| {
        if matches!(Portable::of(node), Ok(Some(_))) {
            *node = Expr::value(sqlparser::ast::Value::Number("0".into(), false));
        }
        ControlFlow::<()>::Continue(())
    });
    tree
}

struct Inputs<'a> {
    project: &'a Project,
    within: Option<&'a DatasetId>,
    found: Vec<Input>,
}

impl Inputs<'_> {
    fn read(mut self, mut tree: Expr) -> Result<Formula<Input>, String> {
        walk::rewrite(&mut tree, plain_arithmetic)?;
        let formula = formula::read(&tree, &mut self).map_err(|it| {
            it.replace(
                "in a metric, which combines",
                "in a rule, which combines fields, DATE_DIFF,",
            )
        })?;
        formula.expand(&mut |term| match term {
            Term::Aggregate(at) => Ok(Formula::Term(self.found[*at].clone())),
            Term::Metric(id) => Ok(Formula::Term(Input::Measure(Measure::Metric(id.clone())))),
        })
    }

    fn add(&mut self, input: Input) -> Term {
        self.found.push(input);
        Term::Aggregate(self.found.len() - 1)
    }
}

/// In arithmetic a time is its seconds, so `DATE_DIFF` is a subtraction.
fn plain_arithmetic(node: &mut Expr) -> Result<(), String> {
    *node = match (Portable::of(node)?, &*node) {
        (Some(Portable::DateDiff { unit: DiffUnit::Seconds(seconds), start, end }), _) => {
            expression::parse(&format!("((({end}) - ({start})) / {seconds})"))?
        }
        (Some(_), _) => {
            return Err(format!("`{node}` cannot stand in a rule; give a field this `expr`"));
        }
        (_, Expr::CompoundIdentifier(parts)) => {
            let parts: Vec<_> = parts.iter().map(|part| part.value.as_str()).collect();
            Expr::Identifier(Ident::with_quote('"', parts.join(".")))
        }
        (_, Expr::Function(call)) if call.to_string().eq_ignore_ascii_case(TODAY) => {
            Expr::Identifier(Ident::with_quote('"', TODAY))
        }
        _ => return Ok(()),
    };
    Ok(())
}

const TODAY: &str = "CURRENT_DATE";

impl Terms for Inputs<'_> {
    fn metric(&mut self, name: &str) -> Result<Term, String> {
        let (project, id) = (self.project, MetricId::new(name));
        match field(project, name, self.within) {
            _ if name == TODAY => Ok(self.add(Input::Today)),
            Ok(field) => Ok(self.add(Input::Measure(Measure::Own(field)))),
            Err(_) if project.metrics.contains_key(&id) => Ok(Term::Metric(id)),
            Err(mistake) if name.contains('.') || self.within.is_some() => Err(mistake),
            Err(_) => {
                let metrics = project.metrics.keys().map(ToString::to_string);
                let fields = project.fields.keys().map(ToString::to_string);
                Err(unknown("metric or field", name, metrics.chain(fields)))
            }
        }
    }

    fn aggregate(&mut self, function: Function, argument: &Expr) -> Result<Term, String> {
        let Expr::Identifier(name) = argument else {
            return Err(format!(
                "a rule aggregates one field at a time; make a metric of `{argument}`"
            ));
        };
        let field = field(self.project, &name.value, self.within)?;
        Ok(self.add(Input::Measure(Measure::Aggregate(function, field))))
    }

    fn served(&mut self, _: &[&Expr]) -> Result<Term, String> {
        Err("MEASURE cannot stand in a rule".into())
    }
}
