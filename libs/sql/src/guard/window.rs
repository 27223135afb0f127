//! What follows OVER. A named window is written out wherever it is used.

use sqlparser::ast::{
    Ident, NamedWindowExpr, OrderByExpr, WindowFrameBound, WindowSpec, WindowType,
};

use super::names::same;
use super::problem::Problem;
use super::term::{Term, listed};
use super::writer::{Step, Writer};

impl Writer<'_> {
    pub fn window(&mut self, over: &WindowType) -> Step<Term> {
        let spec = match over {
            WindowType::WindowSpec(spec) => self.completed(spec.clone())?,
            WindowType::NamedWindow(name) => self.window_named(name)?,
        };
        let (partitions, order) =
            (self.operands(&spec.partition_by)?, self.sorted(&spec.order_by)?);
        partitions.iter().zip(&spec.partition_by).try_for_each(|(it, by)| it.check_whole(by))?;
        let mut sql = match listed(&partitions) {
            none if none.is_empty() => none,
            list => format!("PARTITION BY {list}"),
        };
        sql += &order.sql;
        if let Some(frame) = &spec.window_frame {
            let start = self.bound(&frame.start_bound)?;
            let end =
                self.bound(frame.end_bound.as_ref().unwrap_or(&WindowFrameBound::CurrentRow))?;
            sql += &format!(" {} BETWEEN {start} AND {end}", frame.units);
        }
        Ok(Term::of(sql.trim_start().to_owned(), partitions.iter().chain([&order])))
    }

    /// The ORDER BY of a window or an aggregate, with a space before it, or nothing.
    pub fn sorted(&mut self, order: &[OrderByExpr]) -> Step<Term> {
        let terms = self.operands(order.iter().map(|by| &by.expr))?;
        let parts =
            terms.iter().zip(order).map(|(term, by)| self.sort_item(&term.sql, &term.sql, by));
        let parts = parts.collect::<Step<Vec<_>>>()?.join(", ");
        let sql = if parts.is_empty() { parts } else { format!(" ORDER BY {parts}") };
        Ok(Term::of(sql, &terms).short())
    }

    fn window_named(&mut self, name: &Ident) -> Step<WindowSpec> {
        let found = self.frame().windows.iter().find(|it| same(&it.0.value, &name.value)).cloned();
        let found = found.ok_or_else(|| {
            Problem::misused(
                name,
                "no WINDOW clause defines this name",
                "没有WINDOW子句定义这个名字",
            )
        })?;
        self.deeper(|writer| match found.1 {
            NamedWindowExpr::NamedWindow(other) => writer.window_named(&other),
            NamedWindowExpr::WindowSpec(spec) => writer.completed(spec),
        })
    }

    /// With what it takes over from the window that it names.
    fn completed(&mut self, spec: WindowSpec) -> Step<WindowSpec> {
        let Some(name) = &spec.window_name else { return Ok(spec) };
        let base = self.window_named(name)?;
        Ok(WindowSpec {
            window_name: None,
            partition_by: [base.partition_by, spec.partition_by].concat(),
            order_by: [base.order_by, spec.order_by].concat(),
            window_frame: spec.window_frame.or(base.window_frame),
        })
    }

    fn bound(&mut self, bound: &WindowFrameBound) -> Step<String> {
        let (distance, side) = match bound {
            WindowFrameBound::CurrentRow => return Ok("CURRENT ROW".into()),
            WindowFrameBound::Preceding(distance) => (distance, "PRECEDING"),
            WindowFrameBound::Following(distance) => (distance, "FOLLOWING"),
        };
        let Some(distance) = distance else { return Ok(format!("UNBOUNDED {side}")) };
        let rows = self.operand(distance)?.whole_number();
        Ok(format!("{} {side}", rows.ok_or_else(|| Problem::not_allowed(bound))?))
    }
}
