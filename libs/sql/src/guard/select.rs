//! One SELECT, clause by clause in the order in which names come into scope.

use sqlparser::ast::{
    Distinct, Expr, GroupByExpr, OrderByExpr, Select, SelectFlavor, SelectItem,
    SelectItemQualifiedWildcardKind, Value, WildcardAdditionalOptions,
};

use super::from::sole_name;
use super::names::{Clause, Column, Frame, named, same};
use super::problem::Problem;
use super::term::Term;
use super::writer::{Step, Writer, Written, check_length, refuse_any};

/// The fewest that any source takes is 1,664.
const MOST_COLUMNS: usize = 1_600;

impl Writer<'_> {
    pub fn select(&mut self, select: &Select, order: &[OrderByExpr]) -> Step<Written> {
        check_clauses(select)?;
        self.frames.push(Frame { windows: select.named_window.clone(), ..Frame::default() });
        let mut rest = self.from(&select.from)?;
        self.frame().clause = Clause::Output;
        let shown = self.projection(&select.projection)?;
        self.frame().clause = Clause::Row;
        if let Some(condition) = &select.selection {
            rest += &format!("\nWHERE {}", self.condition(condition)?);
        }
        let (group_by, keys) = self.groups(&select.group_by, &shown)?;
        rest += &group_by;
        self.frame().clause = Clause::Having;
        if let Some(condition) = &select.having {
            let term = self.operand(condition)?;
            rest += &format!("\nHAVING {}", self.truth_of(&term));
        }
        self.frame().clause = Clause::Output;
        rest += &self.order(order, &shown)?;
        let is_distinct = select.distinct == Some(Distinct::Distinct);
        if is_distinct {
            self.check_keys(&shown.iter().map(|it| it.term.clone()).collect::<Vec<_>>())?;
        }
        self.review_grain(&keys, &shown);
        self.frames.pop();
        let (list, columns) = self.outputs(&shown);
        let sql = format!("SELECT {}{list}{rest}", if is_distinct { "DISTINCT " } else { "" });
        Ok(Written { sql, columns })
    }

    /// The select list, and its columns under their generated names.
    pub fn outputs(&mut self, shown: &[Column]) -> (String, Vec<Column>) {
        let (mut list, mut columns) = (Vec::new(), shown.to_vec());
        for Column { name, term } in &mut columns {
            let sql_name = self.fresh(name);
            *term = self.value(std::mem::take(term));
            list.push(format!("{} AS {sql_name}", term.sql));
            term.sql = sql_name;
        }
        (list.join(", "), columns)
    }

    fn projection(&mut self, items: &[SelectItem]) -> Step<Vec<Column>> {
        let (mut shown, mut aliases) = (Vec::new(), Vec::new());
        for item in items {
            match item {
                SelectItem::UnnamedExpr(expr) => {
                    let term = self.term(expr)?;
                    shown.push(Column { name: title(expr), term });
                }
                SelectItem::ExprWithAlias { expr, alias } => {
                    let column = Column { name: alias.value.clone(), term: self.term(expr)? };
                    aliases.push(column.clone());
                    shown.push(column);
                }
                _ => {
                    for Column { name, term } in self.wildcard(item)? {
                        shown.push(Column { name, term: self.read(term) });
                    }
                }
            }
            check_length(shown.iter().map(|it| it.term.sql.len()).sum())?;
            if shown.len() > MOST_COLUMNS {
                return Err(Problem::too_many(
                    MOST_COLUMNS,
                    "columns in a SELECT",
                    "一个SELECT的列",
                ));
            }
        }
        self.frame().aliases = aliases;
        Ok(shown)
    }

    fn wildcard(&mut self, item: &SelectItem) -> Step<Vec<Column>> {
        use SelectItemQualifiedWildcardKind::ObjectName;
        let is_plain =
            |options: &WildcardAdditionalOptions| *options == WildcardAdditionalOptions::default();
        let columns = match item {
            SelectItem::Wildcard(options) if is_plain(options) => self.frame().star.clone(),
            SelectItem::QualifiedWildcard(ObjectName(name), options) if is_plain(options) => {
                let name = sole_name(name).ok_or_else(|| Problem::not_allowed(item))?;
                let columns = self.frame().table(name).map(|table| table.columns.clone());
                columns.ok_or_else(|| self.unknown_alias(name))?
            }
            _ => return Err(Problem::not_allowed(item)),
        };
        match (columns.is_empty(), self.frame().tables.is_empty()) {
            (false, _) => Ok(columns),
            (true, true) => Err(Problem::misused(item, "add a FROM clause", "请加上FROM子句")),
            (true, false) => Err(Problem::Forbidden(item.to_string())),
        }
    }

    fn groups(&mut self, group_by: &GroupByExpr, shown: &[Column]) -> Step<(String, Vec<Term>)> {
        let by = match group_by {
            GroupByExpr::Expressions(by, modifiers) if modifiers.is_empty() => by,
            _ => return Err(Problem::not_allowed(group_by)),
        };
        let (mut parts, mut keys) = (Vec::new(), Vec::new());
        for expr in by {
            // A name is a column before it is an alias, unless only the alias tells which column.
            let is_output = match unbracketed(expr) {
                Expr::Identifier(name) => named(&self.frame().star, &name.value).is_err(),
                _ => true,
            };
            let at = if is_output { output_at(expr, shown)? } else { None };
            let term = at.map_or_else(|| self.term(expr), |at| Ok(shown[at].term.clone()))?;
            self.check_place(&term, expr)?;
            term.check_whole(expr)?;
            parts.push(by_position(&term, shown));
            check_length(parts.iter().map(String::len).sum())?;
            keys.push(term);
        }
        self.check_keys(&keys)?;
        Ok((clause("GROUP BY", &parts), keys))
    }

    /// A mask may stand beside its dataset's whole key, where it splits no group.
    fn check_keys(&mut self, keys: &[Term]) -> Step<()> {
        let (project, frame) = (self.rights.project(), &*self.frame());
        for term in keys.iter().filter(|term| term.masked.is_some()) {
            let is_beside_key = term.column.is_some_and(|own| {
                let open = keys.iter().filter(|it| it.masked.is_none()).filter_map(|it| it.column);
                let beside: Vec<_> = open
                    .filter(|it| it.table == own.table)
                    .filter_map(|it| frame.field(it))
                    .collect();
                let key = frame.field(own).map(|field| &project[&project[field].dataset].key);
                key.is_some_and(|key| !key.is_empty() && key.iter().all(|it| beside.contains(&it)))
            });
            if !is_beside_key {
                term.unmasked()?;
            }
        }
        Ok(())
    }

    fn order(&mut self, order: &[OrderByExpr], shown: &[Column]) -> Step<String> {
        let mut parts = Vec::new();
        for by in order {
            let term = match output_at(&by.expr, shown)? {
                Some(at) => shown[at].term.clone(),
                None => self.term(&by.expr)?,
            };
            term.unmasked()?;
            parts.push(self.sort_item(&by_position(&term, shown), &term.sql, by)?);
            check_length(parts.iter().map(String::len).sum())?;
        }
        Ok(clause("ORDER BY", &parts))
    }
}

fn check_clauses(select: &Select) -> Step<()> {
    let Select {
        select_token: _,
        optimizer_hints: _,
        distinct,
        select_modifiers,
        top,
        top_before_distinct: _,
        projection,
        exclude,
        into,
        from: _,
        lateral_views,
        prewhere,
        selection: _,
        connect_by,
        group_by: _,
        cluster_by,
        distribute_by,
        sort_by,
        having: _,
        named_window: _,
        qualify,
        window_before_qualify: _,
        value_table_mode,
        flavor,
    } = select;
    refuse_any([
        (into.is_some(), "INTO"),
        (matches!(distinct, Some(Distinct::On(_))), "DISTINCT ON"),
        (select_modifiers.is_some() || value_table_mode.is_some(), "SELECT modifier"),
        (projection.is_empty() || *flavor != SelectFlavor::Standard, "FROM with no SELECT list"),
        (top.is_some(), "TOP"),
        (exclude.is_some(), "EXCLUDE"),
        (!lateral_views.is_empty(), "LATERAL VIEW"),
        (prewhere.is_some(), "PREWHERE"),
        (!connect_by.is_empty(), "CONNECT BY"),
        (!cluster_by.is_empty(), "CLUSTER BY"),
        (!distribute_by.is_empty(), "DISTRIBUTE BY"),
        (!sort_by.is_empty(), "SORT BY"),
        (qualify.is_some(), "QUALIFY"),
    ])
}

fn clause(words: &str, parts: &[String]) -> String {
    if parts.is_empty() { String::new() } else { format!("\n{words} {}", parts.join(", ")) }
}

fn by_position(term: &Term, shown: &[Column]) -> String {
    let at = shown.iter().position(|it| it.term.sql == term.sql);
    at.map_or_else(|| term.sql.clone(), |at| (at + 1).to_string())
}

fn title(expr: &Expr) -> String {
    match unbracketed(expr) {
        Expr::Identifier(name) => name.value.clone(),
        Expr::CompoundIdentifier(parts) if parts.len() == 2 => parts[1].value.clone(),
        _ => expr.to_string(),
    }
}

pub fn unbracketed(mut expr: &Expr) -> &Expr {
    while let Expr::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

/// The output column that a position or a bare name stands for.
pub fn output_at(by: &Expr, shown: &[Column]) -> Step<Option<usize>> {
    match unbracketed(by) {
        Expr::Identifier(name) => {
            let mut fitting = (0..shown.len()).filter(|at| same(&shown[*at].name, &name.value));
            let first = fitting.next();
            match first.is_some_and(|it| fitting.any(|at| shown[at].term.sql != shown[it].term.sql))
            {
                true => Err(Problem::Ambiguous(name.value.clone())),
                false => Ok(first),
            }
        }
        Expr::Value(literal) => {
            let Value::Number(digits, _) = &literal.value else { return Ok(None) };
            let position = digits.parse().ok().filter(|it| (1..=shown.len()).contains(it));
            position.map(|it| Some(it - 1)).ok_or_else(|| {
                Problem::misused(by, "no column has this position", "没有这个位置的列")
            })
        }
        _ => Ok(None),
    }
}
