//! A number as integer expressions, each times a power of ten. SQLite adds integers exactly.

use std::collections::BTreeMap;

use askgraph_semantic::digits::Digits;
use askgraph_semantic::table::Decimal;

/// The digits in one part. Billions of such parts add up, and two multiply, within 64 bits.
const WIDTH: i32 = 9;

#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// By exponent.
    pub terms: BTreeMap<i32, String>,
    /// No value is further from zero.
    pub size: f64,
    /// How often the same computation in floats would round.
    pub roundings: u32,
    pub row_bits: u8,
    /// No one part is further from zero.
    pub part_size: f64,
    /// Some operand is stored as a float.
    pub has_reals: bool,
}

impl Parts {
    pub fn stored(sql: &str, digits: Digits) -> Self {
        let (size, unit) = (digits.size(), 10_f64.powi(WIDTH));
        let part_size = size.min(unit).max(size / unit);
        let part_size = part_size.max(10_f64.powi(digits.decimals().into()).min(unit));
        let (row_bits, has_reals) = (digits.row_bits, digits.of_reals.is_some());
        let of = |terms| Self { terms, size, roundings: 1, row_bits, part_size, has_reals };
        let is_large = size > unit;
        let number = of(of_number(sql, digits.of_reals, is_large));
        match digits.of_texts.map(|decimals| of(of_text(sql, decimals.into(), is_large))) {
            None => number,
            Some(text) if digits.of_reals.is_none() => text,
            Some(text) => Self::either(&format!("typeof({sql}) = 'text'"), text, number),
        }
    }

    pub fn constant(number: Decimal) -> Option<Self> {
        let number = number.normalize();
        let units = i64::try_from(number.mantissa()).ok()?;
        Some(Self {
            terms: BTreeMap::from([(-(number.scale() as i32), format!("({units})"))]),
            size: units.unsigned_abs() as f64 / 10_f64.powi(number.scale() as i32),
            roundings: u32::from(number.scale() > 0),
            part_size: units.unsigned_abs() as f64,
            ..Self::default()
        })
    }

    pub fn decimals(&self) -> u32 {
        self.terms.keys().next().map_or(0, |lowest| (-lowest).max(0) as u32)
    }

    pub fn plus(self, other: Self) -> Self {
        let mut sum =
            self.combined(&other, self.size + other.size, self.part_size + other.part_size);
        self.terms.into_iter().chain(other.terms).for_each(|(power, term)| sum.add(power, term));
        sum
    }

    pub fn times(self, other: Self) -> Self {
        let alike = self.terms.len().min(other.terms.len()) as f64;
        let mut product =
            self.combined(&other, self.size * other.size, self.part_size * other.part_size * alike);
        for (power, term) in &self.terms {
            for (other_power, other_term) in &other.terms {
                product.add(power + other_power, format!("({term} * {other_term})"));
            }
        }
        product
    }

    pub fn negated(mut self) -> Self {
        self.terms.values_mut().for_each(|term| *term = format!("(0 - {term})"));
        self
    }

    pub fn shifted(self, places: i32) -> Self {
        let terms = self.terms.into_iter().map(|(power, term)| (power + places, term)).collect();
        Self { terms, size: self.size * 10_f64.powi(places), roundings: self.roundings + 1, ..self }
    }

    pub fn either(condition: &str, then: Self, otherwise: Self) -> Self {
        let term = |parts: &Self, power| parts.terms.get(power).cloned().unwrap_or("0".into());
        let terms = then.terms.keys().chain(otherwise.terms.keys()).map(|power| {
            (
                *power,
                format!("iif({condition}, {}, {})", term(&then, power), term(&otherwise, power)),
            )
        });
        Self {
            terms: terms.collect(),
            roundings: then.roundings.max(otherwise.roundings),
            ..then.combined(
                &otherwise,
                then.size.max(otherwise.size),
                then.part_size.max(otherwise.part_size),
            )
        }
    }

    fn combined(&self, other: &Self, size: f64, part_size: f64) -> Self {
        let (roundings, row_bits) =
            (self.roundings + other.roundings + 1, self.row_bits.max(other.row_bits));
        let has_reals = self.has_reals || other.has_reals;
        Self { terms: BTreeMap::new(), size, roundings, row_bits, part_size, has_reals }
    }

    fn add(&mut self, power: i32, term: String) {
        let known = self.terms.remove(&power);
        self.terms.insert(power, known.map(|it| format!("({it} + {term})")).unwrap_or(term));
    }
}

fn of_number(sql: &str, decimals: Option<u8>, is_large: bool) -> BTreeMap<i32, String> {
    let whole = format!("CAST({sql} AS INTEGER)");
    let fraction = decimals.map(|decimals| {
        (-i32::from(decimals), format!("CAST(ROUND(({sql} - {whole}) * 1e{decimals}) AS INTEGER)"))
    });
    let billion = 10_i64.pow(WIDTH as u32);
    let wholes = match is_large {
        true => {
            vec![(WIDTH, format!("({whole} / {billion})")), (0, format!("({whole} % {billion})"))]
        }
        false => vec![(0, whole)],
    };
    wholes.into_iter().chain(fraction).collect()
}

fn of_text(sql: &str, decimals: i32, is_large: bool) -> BTreeMap<i32, String> {
    let signed =
        |digits: String| format!("(CAST({digits} AS INTEGER) * iif(instr({sql}, '-'), -1, 1))");
    let point = format!("instr({sql} || '.', '.')");
    let whole = format!("trim(substr({sql}, 1, {point} - 1), ' +-')");
    let mut terms = BTreeMap::from([(0, format!("CAST({sql} AS INTEGER)"))]);
    if is_large {
        let high = format!("substr({whole}, 1, max(length({whole}) - {WIDTH}, 0))");
        // A cast would stop at the largest integer. A sum that is a float is seen to overflow.
        terms.insert(WIDTH, format!("iif(length({whole}) > 27, 0.5, {})", signed(high)));
        terms.insert(0, signed(format!("substr({whole}, -{WIDTH})")));
    }
    for done in (0..decimals).step_by(WIDTH as usize) {
        let width = WIDTH.min(decimals - done);
        let rest = format!("rtrim(substr({sql}, {point} + {})) || '000000000'", done + 1);
        terms.insert(-done - width, signed(format!("substr({rest}, 1, {width})")));
    }
    terms
}
