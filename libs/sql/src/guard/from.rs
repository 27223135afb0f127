//! The FROM clause: its tables, and how they are joined.

use askgraph_semantic::project::Dialect;
use sqlparser::ast::{
    Join, JoinConstraint, JoinOperator, ObjectName, TableAlias, TableFactor, TableWithJoins,
};

use super::names::{Column, Table, position, same};
use super::problem::Problem;
use super::query::renamed;
use super::term::Place;
use super::writer::{Step, Writer, check_length};

/// MySQL joins 61 at most.
const MOST_TABLES: usize = 60;
/// Over all the tables of a statement.
const MOST_COLUMNS: usize = 50_000;

impl Writer<'_> {
    pub fn from(&mut self, from: &[TableWithJoins]) -> Step<String> {
        let mut each = Vec::new();
        for tables in from {
            each.push(self.joined(tables)?);
            check_length(each.iter().map(String::len).sum())?;
        }
        Ok(if each.is_empty() { String::new() } else { format!("\nFROM {}", each.join(",\n")) })
    }

    fn joined(&mut self, tables: &TableWithJoins) -> Step<String> {
        let left = self.frame().star.len();
        let mut sql = self.factor(&tables.relation)?;
        for join in &tables.joins {
            let (words, constraint) = kind_of(join)?;
            if words == "FULL JOIN" {
                let advice = [
                    "this source has none; write a UNION of two LEFT JOINs",
                    "这个数据源不支持，请写成两个LEFT JOIN的UNION",
                ];
                self.not_in(Dialect::MySql, words, advice)?;
            }
            let right = self.frame().star.len();
            let table = self.factor(&join.relation)?;
            let on = match constraint {
                JoinConstraint::On(condition) => self.condition(condition)?,
                JoinConstraint::Using(names) => {
                    let names = names.iter().map(|name| {
                        sole_name(name).map(str::to_owned).ok_or_else(|| Problem::not_allowed(name))
                    });
                    self.using(&names.collect::<Step<Vec<_>>>()?, left, right, words)?
                }
                JoinConstraint::Natural => {
                    let names = self.shared_names(left, right)?;
                    self.using(&names, left, right, words)?
                }
                JoinConstraint::None => "1 = 1".into(),
            };
            sql += &format!("\n{words} {table} ON {on}");
            check_length(sql.len())?;
        }
        Ok(sql)
    }

    /// Leaving a withheld column out of a NATURAL JOIN would silently join other rows.
    fn shared_names(&mut self, left: usize, right: usize) -> Step<Vec<String>> {
        let frame = self.frame();
        for table in &frame.tables {
            let others = || frame.tables.iter().filter(|other| other.number != table.number);
            let is_shared = |name: &String| {
                others().any(|it| {
                    it.withholds(name) || it.columns.iter().any(|it| same(&it.name, name))
                })
            };
            if table.withheld.iter().any(is_shared) {
                return Err(Problem::Forbidden("NATURAL JOIN".into()));
            }
        }
        let names = frame.star[left..right].iter().map(|column| column.name.clone());
        Ok(names.filter(|name| frame.star[right..].iter().any(|it| same(&it.name, name))).collect())
    }

    /// The two sides' columns begin at `left` and at `right`.
    fn using(&mut self, names: &[String], left: usize, right: usize, join: &str) -> Step<String> {
        let mut tests = Vec::new();
        for name in names {
            let frame = self.frame();
            let sides =
                (position(&frame.star[left..right], name)?, position(&frame.star[right..], name)?);
            let (Some(first), Some(second)) = sides else {
                return Err(match frame.tables.iter().any(|table| table.withholds(name)) {
                    true => Problem::Forbidden(name.clone()),
                    false => self.unknown_column(name.clone(), false),
                });
            };
            let one = frame.star[left + first].term.clone();
            let other = frame.star.remove(right + second).term;
            let (one, other) = (self.read(one), self.read(other));
            one.unmasked().and(other.unmasked())?;
            self.frame().grain.equate(&one, &other);
            tests.push(self.spell("$0 = $1", &[&one, &other]).sql);
            self.frame().star[left + first].term = match join {
                "RIGHT JOIN" => other,
                "FULL JOIN" => self.spell("coalesce($0, $1)", &[&one, &other]).being(one.kind),
                _ => one,
            };
        }
        Ok(if tests.is_empty() { "1 = 1".into() } else { tests.join(" AND ") })
    }

    fn factor(&mut self, factor: &TableFactor) -> Step<String> {
        match factor {
            TableFactor::Table {
                name,
                alias,
                args: None,
                with_hints,
                version: None,
                with_ordinality: false,
                partitions,
                json_path: None,
                sample: None,
                index_hints,
            } if with_hints.is_empty() && partitions.is_empty() && index_hints.is_empty() => {
                let Some(name) = sole_name(name) else {
                    return Err(self.unknown_dataset(&name.to_string()));
                };
                let Some(cte) = self.ctes.iter_mut().rfind(|cte| same(&cte.name, name)) else {
                    return self.dataset(name, alias.as_ref());
                };
                cte.is_read = true;
                let (sql, columns) = (cte.sql_name.clone(), cte.columns.clone());
                self.derived(&sql, columns, name, alias.as_ref())
            }
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => {
                // It cannot see the tables beside it.
                let beside = std::mem::take(self.frame());
                let written = self.query(subquery)?;
                *self.frame() = beside;
                self.derived(&format!("(\n{}\n)", written.sql), written.columns, "", alias.as_ref())
            }
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                Ok(format!("({})", self.deeper(|writer| writer.joined(table_with_joins))?))
            }
            _ => Err(Problem::not_allowed(factor)),
        }
    }

    fn derived(
        &mut self,
        sql: &str,
        columns: Vec<Column>,
        name: &str,
        alias: Option<&TableAlias>,
    ) -> Step<String> {
        let table = Table {
            number: self.number(),
            name: name.to_owned(),
            columns,
            dataset: None,
            fields: Vec::new(),
            withheld: Vec::new(),
        };
        self.add(sql, table, alias)
    }

    /// Brings a table's columns into scope, and returns its entry in the FROM clause.
    pub fn add(&mut self, sql: &str, mut table: Table, alias: Option<&TableAlias>) -> Step<String> {
        if let Some(alias) = alias {
            table.columns = renamed(table.columns, alias)?;
            table.name.clone_from(&alias.name.value);
        }
        self.columns += table.columns.len();
        let is_too_wide = self.columns > MOST_COLUMNS;
        let (sql_name, frame) = (self.generated(&table.name, table.number), self.frame());
        if !table.name.is_empty() && frame.table(&table.name).is_some() {
            return Err(Problem::DefinedTwice(table.name));
        } else if frame.tables.len() == MOST_TABLES {
            return Err(Problem::too_many(MOST_TABLES, "tables in one FROM", "一个FROM里的表"));
        } else if is_too_wide {
            return Err(Problem::too_many(MOST_COLUMNS, "columns in its tables", "各表的列"));
        }
        for (at, column) in table.columns.iter_mut().enumerate() {
            *column = column.read_through(&sql_name, Place { table: table.number, column: at });
        }
        frame.star.extend(table.columns.iter().cloned());
        frame.tables.push(table);
        Ok(format!("{sql} AS {sql_name}"))
    }
}

fn kind_of(join: &Join) -> Step<(&'static str, &JoinConstraint)> {
    use JoinOperator as Kind;
    match &join.join_operator {
        _ if join.global => Err(Problem::not_allowed(join)),
        Kind::Join(on) | Kind::Inner(on) | Kind::CrossJoin(on) => Ok(("JOIN", on)),
        Kind::Left(on) | Kind::LeftOuter(on) => Ok(("LEFT JOIN", on)),
        Kind::Right(on) | Kind::RightOuter(on) => Ok(("RIGHT JOIN", on)),
        Kind::FullOuter(on) => Ok(("FULL JOIN", on)),
        _ => Err(Problem::not_allowed(join)),
    }
}

/// `None` for a name with a schema or a catalog before it.
pub fn sole_name(name: &ObjectName) -> Option<&str> {
    let [only] = &name.0[..] else { return None };
    Some(&only.as_ident()?.value)
}
