//! Filters such as `{{ Dimension('customer__region') }} = 'East'`, as a metric's `where`.

use askgraph_semantic::walk;
use jiff::ToSpan;
use jiff::civil::Date;
use regex::Regex;
use sqlparser::ast::{BinaryOperator, Expr};

use super::field_of;
use super::file::{Manifest, SemanticModel};
use crate::model::{Carried, Metric, Model, reference};
use crate::sql;

const GRAINS: [&str; 5] = ["day", "week", "month", "quarter", "year"];
/// Stands for a template's object while the SQL around it is parsed.
const MARK: &str = "askgraph_object_";

pub struct Filters<'a> {
    file: &'a Manifest,
    object: Regex,
    call: Regex,
    quoted: Regex,
}

/// A field, and for a time the unit that MetricFlow truncates it to.
struct Object {
    sql: String,
    grain: Option<String>,
}

impl<'a> Filters<'a> {
    pub fn of(file: &'a Manifest) -> Self {
        let regex = |pattern| Regex::new(pattern).expect("the patterns are fixed");
        Self {
            file,
            object: regex(r"(?s)\{\{(.*?)\}\}"),
            call: regex(
                r#"(?s)^\s*(\w+)\(([^()\[]*)(?:\[([^\]]*)\])?\s*\)(?:\.grain\(([^()]*)\))?\s*$"#,
            ),
            quoted: regex(r#"['"]([^'"]*)['"]"#),
        }
    }

    /// `time` is the dimension that `metric_time` stands for.
    pub fn apply(
        &self,
        entry: &SemanticModel,
        time: Option<&str>,
        templates: &[&String],
        model: &Model,
        metric: &mut Metric,
    ) -> Carried<()> {
        let mut conditions = Vec::new();
        for template in templates {
            let mut objects = Vec::new();
            let text = self.object.replace_all(template, |found: &regex::Captures| {
                objects.push(self.object(found[1].trim(), entry, time, model, &mut metric.paths));
                format!("{MARK}{}", objects.len() - 1)
            });
            let objects = objects.into_iter().collect::<Carried<Vec<_>>>()?;
            conditions.push(condition(&text, &objects).map_err(
                |cause| match cause.contains(MARK) {
                    true => {
                        format!("its filter `{}` is not SQL that askgraph reads", template.trim())
                    }
                    false => cause,
                },
            )?);
        }
        metric.condition = sql::all_of(conditions);
        Ok(())
    }

    fn object(
        &self,
        text: &str,
        entry: &SemanticModel,
        time: Option<&str>,
        model: &Model,
        paths: &mut Vec<Vec<String>>,
    ) -> Carried<Object> {
        let unread = || format!("askgraph cannot filter by `{text}`");
        let call = self.call.captures(text).ok_or_else(unread)?;
        let strings = |at: usize| -> Vec<String> {
            let inside = call.get(at).map_or("", |it| it.as_str());
            self.quoted.captures_iter(inside).map(|it| it[1].to_lowercase()).collect()
        };
        let (kind, arguments) = (&call[1], strings(2));
        let mut links = strings(3);
        links
            .extend(arguments.first().into_iter().flat_map(|it| it.split("__")).map(str::to_owned));
        let suffix = links.pop_if(|last| {
            kind != "Entity"
                && GRAINS.contains(&last.as_str())
                && arguments[0].matches("__").count()
                    > usize::from(!arguments[0].starts_with("metric_time"))
        });
        let grain = strings(4).pop().or(arguments.get(1).cloned()).or(suffix);
        let name = links.pop().ok_or_else(unread)?;
        let is_known = ["Dimension", "TimeDimension", "Entity"].contains(&kind);
        if !is_known || arguments.len() > 2 || call[2].contains("date_part") {
            return Err(unread());
        }
        let name = if name == "metric_time" { time.ok_or_else(unread)? } else { &name };
        let mut found = Vec::new();
        self.reach(entry, &links, &mut vec![model.dataset(&entry.common.name)?], model, &mut found);
        found.retain(|(entry, _)| {
            if kind == "Entity" { entry.entity(name) } else { entry.dimension(name) }.is_some()
        });
        let shortest = found.iter().map(|(_, path)| path.len()).min();
        found.retain(|(_, path)| Some(path.len()) == shortest);
        let [(owner, path)] = &found[..] else {
            return Err(format!("its filter `{text}` is reached by no join, or by several"));
        };
        let (dataset, dimension) = (&path[path.len() - 1], owner.dimension(name));
        let field = match owner.entity(name).filter(|_| kind == "Entity") {
            Some(entity) => field_of(owner, entity, &model.datasets[dataset]).ok_or_else(unread)?,
            None => model.field(dataset, name)?,
        };
        let time = dimension.filter(|it| it.is("time") && kind != "Entity");
        paths.push(path.clone());
        Ok(Object {
            sql: reference(dataset, &field),
            grain: time.map(|it| grain.unwrap_or(it.granularity())),
        })
    }

    /// Each model that these entities lead to, with the datasets on the way.
    fn reach<'e>(
        &self,
        entry: &'e SemanticModel,
        links: &[String],
        path: &mut Vec<String>,
        model: &Model,
        found: &mut Vec<(&'e SemanticModel, Vec<String>)>,
    ) where
        'a: 'e,
    {
        let Some((link, rest)) = links.split_first() else {
            return found.push((entry, path.clone()));
        };
        if rest.is_empty()
            && (entry.entity(link).is_some_and(|it| !it.is("foreign"))
                || entry.primary_entity.as_ref() == Some(link))
        {
            found.push((entry, path.clone()));
        }
        let here = path[path.len() - 1].clone();
        for join in model.joins.iter().filter(|join| join.name.eq_ignore_ascii_case(link)) {
            let is_one_to_one = || {
                let mut many = self
                    .file
                    .semantic_models
                    .iter()
                    .filter(|it| it.common.name == model.datasets[&join.from].written);
                many.any(|it| it.entity(link).is_some_and(|it| it.is_unique()))
            };
            let next = match () {
                () if join.from == here => &join.to,
                () if join.to == here && is_one_to_one() => &join.from,
                () => continue,
            };
            let written = &model.datasets[next].written;
            for other in self.file.semantic_models.iter().filter(|it| it.common.name == *written) {
                path.push(next.clone());
                self.reach(other, rest, path, model, found);
                path.pop();
            }
        }
    }
}

fn condition(text: &str, objects: &[Object]) -> Carried<Expr> {
    let object = |tree: &Expr| {
        objects.get(sql::column(tree)?.value.strip_prefix(MARK)?.parse::<usize>().ok()?)
    };
    let mut tree = sql::parse(text)?;
    let mut bounded = Vec::new();
    walk::rewrite(&mut tree, |node| {
        let range = match &*node {
            Expr::BinaryOp { left, op, right } => {
                object(left).and_then(|it| compared(it, op, right))
            }
            Expr::Between { expr, negated: false, low, high } => object(expr).and_then(|it| {
                let (low, high) = (
                    compared(it, &BinaryOperator::GtEq, low)?,
                    compared(it, &BinaryOperator::LtEq, high)?,
                );
                Some(format!("({low} AND {high})"))
            }),
            Expr::IsNull(inner) => object(inner).map(|it| format!("{} IS NULL", it.sql)),
            Expr::IsNotNull(inner) => object(inner).map(|it| format!("{} IS NOT NULL", it.sql)),
            _ => None,
        };
        if let Some(range) = range {
            *node = sql::raw(format!("{MARK}{}", objects.len() + bounded.len()));
            bounded.push(range);
        }
        Ok(())
    })?;
    sql::with_names(tree, |name| {
        let at = name[0].value.strip_prefix(MARK).and_then(|it| it.parse::<usize>().ok());
        let at = at.ok_or_else(|| {
            format!("its filter names the column `{}` and no dimension", sql::dotted(name))
        })?;
        Ok(sql::raw(match objects.get(at) {
            Some(Object { sql, grain: Some(grain) }) => format!("DATE_TRUNC('{grain}', {sql})"),
            Some(Object { sql, grain: None }) => sql.clone(),
            None => bounded.get(at - objects.len()).cloned().unwrap_or_default(),
        }))
    })
}

/// A truncated time against a day, as bounds on the time itself, which every database reads alike.
fn compared(object: &Object, operator: &BinaryOperator, day: &Expr) -> Option<String> {
    let day: Date = sql::text_of(day).filter(|it| it.len() == 10)?.parse().ok()?;
    let (start, length) = match object.grain.as_deref()? {
        "day" => (day, 1.day()),
        "week" => (day.checked_sub(day.weekday().to_monday_zero_offset().days()).ok()?, 1.week()),
        "month" => (day.first_of_month(), 1.month()),
        "quarter" => (Date::new(day.year(), (day.month() - 1) / 3 * 3 + 1, 1).ok()?, 3.months()),
        "year" => (day.first_of_year(), 1.year()),
        _ => return None,
    };
    let next = start.checked_add(length).ok()?;
    let (first, time) = (if start == day { day } else { next }, &object.sql);
    Some(match operator {
        BinaryOperator::GtEq => format!("{time} >= '{first}'"),
        BinaryOperator::Gt => format!("{time} >= '{next}'"),
        BinaryOperator::Lt => format!("{time} < '{first}'"),
        BinaryOperator::LtEq => format!("{time} < '{next}'"),
        BinaryOperator::Eq => format!("({time} >= '{first}' AND {time} < '{next}')"),
        BinaryOperator::NotEq => format!("({time} < '{first}' OR {time} >= '{next}')"),
        _ => return None,
    })
}
