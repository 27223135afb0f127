//! A project's expressions in Ossie's own SQL, which every tool reads the same way.

use askgraph_semantic::project::{
    Expression, FieldId, Formula, MetricId, Operator, Project, Reference, Term,
};
use askgraph_semantic::walk;
use sqlparser::ast::{BinaryOperator, Expr};

use crate::model::{Carried, reference};
use crate::sql;
use crate::sql::quoted;

/// Those of Ossie's functions that mean the same in every database that askgraph reads.
const FUNCTIONS: &str = "abs|round|floor|ceil|ceiling|sign|mod|power|sqrt|exp|ln|coalesce|nullif|\
    ifnull|length|lower|upper|trim|ltrim|rtrim|left|right|substr|substring|replace|split_part|\
    year|quarter|month|day|hour|minute|second|date_trunc|date_part|current_date|current_timestamp";

/// As the project file has it.
pub fn as_written(expression: &Expression, project: &Project) -> String {
    let tree = expression.with_names(|name| match name {
        Reference::Column(column) => sql::exact(column).to_string(),
        Reference::Field(id) => reference(project[id].dataset.as_str(), &project[id].naming.id),
    });
    tree.to_string()
}

/// Over the table's columns, with each field spelled out.
pub fn over_columns(expression: &Expression, project: &Project) -> Carried<Expr> {
    let tree = expression.with_names(|name| match name {
        Reference::Column(column) => sql::exact(column).to_string(),
        Reference::Field(id) => format!("({})", as_written(&project[id].expression, project)),
    });
    standard(&tree.to_string())
}

pub fn holds(project: &Project, field: &FieldId) -> bool {
    over_columns(&project[field].expression, project).is_ok()
}

fn over_fields(expression: &Expression, project: &Project) -> Carried<Expr> {
    match expression.fields.iter().find(|field| !holds(project, field)) {
        Some(field) => Err(format!("it needs the field {field}")),
        None => standard(&as_written(expression, project)),
    }
}

fn standard(text: &str) -> Carried<Expr> {
    let mut tree = sql::parse(text)?;
    walk::rewrite(&mut tree, |node| match node {
        Expr::Function(call) if sql::name_of(call) == "date" => {
            let arguments = sql::arguments(call).filter(|it| it.len() == 1);
            let only = arguments.ok_or("Ossie's dates take no modifiers")?[0];
            *node = sql::parse(&format!("CAST({only} AS DATE)"))?;
            Ok(())
        }
        Expr::Function(call) if !FUNCTIONS.split('|').any(|it| it == sql::name_of(call)) => {
            Err(format!("Ossie has no {} with this meaning", call.name.to_string().to_uppercase()))
        }
        Expr::Like { negated, expr, pattern, escape_char: None, .. } => {
            *node = sql::parse(&format!(
                "{expr} {}ILIKE {pattern}",
                if *negated { "NOT " } else { "" }
            ))?;
            Ok(())
        }
        Expr::Like { .. } => Err("Ossie's LIKE has no ESCAPE".into()),
        Expr::Cast { data_type, .. } if data_type.to_string().contains("INT") => {
            Err("Ossie does not say whether a cast to an integer rounds".into())
        }
        Expr::Nested(inner) if sql::column(inner).is_some() => {
            *node = (**inner).clone();
            Ok(())
        }
        Expr::BinaryOp { left, op: BinaryOperator::Divide, right } => {
            *node = sql::parse(&divided(&left.to_string(), &right.to_string()))?;
            Ok(())
        }
        _ => Ok(()),
    })?;
    Ok(tree)
}

fn divided(dividend: &str, divisor: &str) -> String {
    format!("{dividend} * 1.0 / NULLIF({divisor}, 0)")
}

/// Ossie's metrics have no filter and do not build on each other, so all of that is spelled out.
pub fn metric(project: &Project, id: &MetricId, inherited: &[&Expression]) -> Carried<String> {
    let metric = &project[id];
    if metric.balance {
        return Err("Ossie has no balances, and another tool would add up its days".into());
    }
    let conditions: Vec<_> = inherited.iter().copied().chain(&metric.condition).collect();
    formula(&metric.formula, false, &|term| {
        let aggregate = match term {
            Term::Metric(inner) => {
                let inner = self::metric(project, inner, &conditions)?;
                return Ok(sql::bracketed(sql::parse(&inner)?).to_string());
            }
            Term::Aggregate(at) => &metric.aggregates[*at],
        };
        let mut fields = conditions.iter().flat_map(|condition| &condition.fields);
        if fields.any(|field| !project.belongs_to(&aggregate.dataset, &project[field].dataset)) {
            return Err("its `where` is about other rows than those it aggregates".into());
        }
        let argument = over_fields(&aggregate.argument, project)?;
        let conditions = conditions.iter().map(|condition| over_fields(condition, project));
        Ok(aggregate.function.call(&match sql::all_of(conditions.collect::<Carried<_>>()?) {
            Some(condition) => format!("CASE WHEN {condition} THEN {argument} END"),
            None => argument.to_string(),
        }))
    })
}

fn formula(
    tree: &Formula<Term>,
    is_operand: bool,
    term: &dyn Fn(&Term) -> Carried<String>,
) -> Carried<String> {
    let (operator, operands) = match tree {
        Formula::Term(it) => return term(it),
        Formula::Constant(value) => return Ok(value.to_string()),
        Formula::Apply(operator, operands) => (operator, operands),
    };
    let operands =
        operands.iter().map(|it| formula(it, true, term)).collect::<Carried<Vec<_>>>()?;
    let call = |name: &str| Ok(format!("{name}({})", operands.join(", ")));
    let text = match operator {
        Operator::Add => operands.join(" + "),
        Operator::Subtract => operands.join(" - "),
        Operator::Multiply => operands.join(" * "),
        Operator::Divide => divided(&operands[0], &operands[1]),
        Operator::Abs => return call("ABS"),
        Operator::Coalesce => return call("COALESCE"),
        Operator::NullIf => return call("NULLIF"),
        Operator::Round => return call("ROUND"),
    };
    Ok(if is_operand { format!("({text})") } else { text })
}

/// A table's name, which may hold its schema.
pub fn table(name: &str) -> String {
    name.split('.').map(quoted).collect::<Vec<_>>().join(".")
}
