//! Exact sums on a source that has only floats and 64-bit integers.
//!
//! A look at each stored operand gives its decimals and its size. Where those prove that the
//! plain `SUM` is off by less than half of its last decimal, the statement stays plain and its
//! result is rounded. Otherwise the numbers are taken apart into integers.

mod arithmetic;
mod cell;
mod parts;

use askgraph_semantic::digits::{Digits, FLOATING, MOST_FLOAT_UNITS, NumberStorage, UNREADABLE};
use askgraph_semantic::project::{Dialect, FieldId, FieldRole, Function};
use askgraph_semantic::query::Aggregated;

use crate::layer::{Term, Terms};
use crate::rows::Rows;
use crate::{Type, figure};
pub use cell::{Cell, Overflow};
use parts::Parts;

/// A column of a field, or the whole field where its expression is no arithmetic.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub field: FieldId,
    sql: String,
}

type Known<'a> = dyn FnMut(Operand) -> Option<Digits> + 'a;

/// How one aggregate is made exact.
pub enum Exact {
    Plain(Cell),
    /// The integers to sum, each with its power of ten.
    InParts(Vec<(i32, String)>),
    /// The stored text of a wide number, after a prefix by which such texts sort as numbers.
    AsText {
        text: String,
        prefix: Vec<String>,
    },
}

/// The characters that each part adds to a prefix.
pub const PREFIX_WIDTH: usize = 19;

/// What must be known to make this aggregate exact.
pub fn operands(rows: &Rows, aggregated: &Aggregated) -> Vec<Operand> {
    if rows.dialect != Dialect::Sqlite {
        return texts_among(rows, aggregated);
    }
    let mut wanted = Vec::new();
    let small = Digits { of_reals: None, of_texts: None, size_bits: 0, row_bits: 0 };
    plan(rows, aggregated, &mut |operand| {
        wanted.push(operand);
        Some(small)
    });
    wanted
}

/// A source with typed columns adds exactly, so only its numbers in text need a look.
fn texts_among(rows: &Rows, aggregated: &Aggregated) -> Vec<Operand> {
    let read = figure::argument(rows, aggregated).map(|it| it.digits).unwrap_or_default();
    let of_field = |id: &FieldId| {
        let field = &rows.project[id];
        let own = rows.layer.number(&rows.translated(&field.expression, &field.dataset)).digits;
        let is_read = |sql: &String| read.iter().any(|it| it.contains(sql));
        own.into_iter()
            .filter(is_read)
            .map(|sql| Operand { field: id.clone(), sql })
            .collect::<Vec<_>>()
    };
    aggregated.fields(rows.project).iter().flat_map(of_field).collect()
}

pub fn plan(rows: &Rows, aggregated: &Aggregated, known: &mut Known) -> Exact {
    let function = aggregated.function(rows.project);
    let found = match sole_measure(rows, aggregated) {
        _ if function == Function::Sum => sum(rows, aggregated, known),
        Some(field) if !function.counts() && !rows.plan.masks(field) => {
            let digits = known(whole_field(rows, field));
            let digits = digits.filter(|it| it.of_texts.is_some() && it.is_wide());
            digits
                .filter(|_| function != Function::Average)
                .map(|it| as_text(rows.field(field), it))
        }
        _ => None,
    };
    found.unwrap_or(Exact::Plain(Cell::AsItIs))
}

/// The measure field that is the aggregate's whole argument.
pub fn sole_measure<'a>(rows: &Rows<'a>, aggregated: &'a Aggregated) -> Option<&'a FieldId> {
    let field = match aggregated {
        Aggregated::OfMetric(id, at) => rows.project[id].aggregates[*at].argument.sole_field()?,
        Aggregated::Field(_, field) | Aggregated::Own(field) => field,
        Aggregated::Rows | Aggregated::CountIn(_) => return None,
    };
    (rows.project[field].role == FieldRole::Measure).then_some(field)
}

fn sum(rows: &Rows, aggregated: &Aggregated, known: &mut Known) -> Option<Exact> {
    let fields = aggregated.fields(rows.project);
    let (parts, whole) = match aggregated {
        Aggregated::OfMetric(id, at) => {
            let argument = &rows.project[id].aggregates[*at].argument;
            let parts = arithmetic::parts(
                &rows.tree(argument, rows.dataset, &Terms::default()),
                &mut |sql| of_field(rows, fields.iter().find(|it| rows.field(it) == sql)?, known),
            );
            (parts?, rows.expression(argument, rows.dataset))
        }
        _ => (of_field(rows, fields.first()?, known)?, rows.field(fields.first()?)),
    };
    // Only an operand of the rows' own dataset tells how many of them there are.
    let count = 2_f64.powi(if parts.row_bits == 0 { 32 } else { parts.row_bits.into() });
    let units = parts.size * count * 10_f64.powi(parts.decimals() as i32);
    // SQLite compensates as it sums, so that adds two roundings however many rows there are.
    if units * f64::from(parts.roundings + 3) < MOST_FLOAT_UNITS {
        return Some(Exact::Plain(Cell::Rounded(parts.decimals())));
    }
    // A product of floats with many decimals is a measurement, and must not fail as too long.
    if parts.has_reals && (parts.part_size * count > i64::MAX as f64 || units > 1e28) {
        return None;
    }
    let terms = parts.terms.into_iter().rev();
    let terms = terms.map(|(power, term)| (power, format!("iif({whole} IS NULL, NULL, {term})")));
    Some(Exact::InParts(terms.collect()))
}

fn of_field(rows: &Rows, id: &FieldId, known: &mut Known) -> Option<Parts> {
    let field = &rows.project[id];
    let tree = rows.tree(&field.expression, &field.dataset, &Terms::default());
    let is_own = field.dataset == *rows.dataset;
    let mut known = |operand| {
        known(operand).map(|it| Digits { row_bits: if is_own { it.row_bits } else { 0 }, ..it })
    };
    if arithmetic::parts(&tree, &mut |_| Some(Parts::default())).is_none() {
        return Some(Parts::stored(&rows.field(id), known(whole_field(rows, id))?));
    }
    arithmetic::parts(&tree, &mut |sql| {
        Some(Parts::stored(sql, known(Operand { field: id.clone(), sql: sql.to_owned() })?))
    })
}

fn whole_field(rows: &Rows, id: &FieldId) -> Operand {
    let field = &rows.project[id];
    Operand { field: id.clone(), sql: rows.expression(&field.expression, &field.dataset) }
}

/// All parts of a number have its sign, so they sort as it does once none is negative.
fn as_text(stored: String, digits: Digits) -> Exact {
    let text = format!("iif({stored} GLOB '*[0-9]*', {stored}, NULL)");
    let parts = Parts::stored(&stored, digits).terms.into_values().rev();
    let prefix = parts.map(|it| format!("printf('%0{PREFIX_WIDTH}d', {it} + 1000000000000000000)"));
    Exact::AsText { text, prefix: prefix.collect() }
}

/// The statement whose one row [`NumberStorage::of`] reads.
pub fn look_at(rows: &Rows, Operand { sql, .. }: &Operand) -> String {
    if rows.dialect != Dialect::Sqlite {
        let text = Term::new(sql, Type::Text);
        let from = rows.clauses([rows.layer.is_no_number(&text), rows.layer.has_any(&text, "0-9")]);
        return format!("SELECT 1, 2, NULL, {UNREADABLE}\n{from}\nLIMIT 1");
    }
    let fits: String = [2, 4, 6, 8]
        .map(|it| format!("WHEN ROUND({sql} * 1e{it}) / 1e{it} = {sql} THEN {it} "))
        .concat();
    let of_real = format!(
        "CASE WHEN ABS({sql}) > {:e} THEN {FLOATING} {fits}ELSE {FLOATING} END",
        MOST_FLOAT_UNITS / 100.0
    );
    // Beside a number, SQLite compares text as a number only if all of it is one.
    let of_text = format!(
        "CASE WHEN CAST({sql} AS NUMERIC) <> {sql} THEN iif({sql} GLOB '*[0-9]*', {UNREADABLE}, 0) \
         WHEN {sql} GLOB '*[^0-9. +-]*' THEN {FLOATING} \
         WHEN instr({sql}, '.') THEN length(rtrim({sql}, ' 0')) - instr({sql}, '.') ELSE 0 END"
    );
    format!(
        "SELECT COUNT(*), MAX(ABS({sql} + 0.0)),\n  MAX(CASE WHEN typeof({sql}) = 'real' THEN {of_real} END),\n  \
         MAX(CASE WHEN typeof({sql}) = 'text' THEN {of_text} END)\n{}",
        rows.clauses([])
    )
}

pub fn digits_of(operand: &Operand, known: &[(Operand, NumberStorage)]) -> Option<Digits> {
    match known.iter().find(|(it, _)| it == operand)? {
        (_, NumberStorage::Decimal(digits)) => Some(*digits),
        _ => None,
    }
}
