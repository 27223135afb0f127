//! Which readings fit every cell of a column. Surveys of its parts add up to that of the whole.

use super::number::PERCENT;
use super::{
    DateOrder, DecimalMark, Moment, Number, UNCALCULATED, is_error, is_missing, is_null, truth,
};

/// Past this many cells that are no numbers, and no fewer than those that are, a column is text.
const MOST_STRAYS: u64 = 100;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The cells that hold a value.
    pub filled: u64,
    pub errors: u64,
    /// Whether any cell says `n/a` or the like.
    pub has_marks: bool,
    pub not_truths: bool,
    /// For each of [`DecimalMark::ALL`].
    pub numbers: [Numbers; 2],
    pub dates: Dates,
    /// A cell that is one number with a decimal point, and another with a decimal comma.
    pub two_numbers: Option<Witness>,
    /// Such a cell ends in a zero, as `1.200` does.
    pub has_padding: bool,
    /// A whole number other than zero has no mark at all, as `950`.
    pub has_bare_number: bool,
    pub uncalculated: Option<Witness>,
}

/// What some numbers come to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub sum: f64,
    pub count: u64,
    pub zeros: u64,
}

/// Its value is never quoted, since whoever gets the message may have no right to its row.
#[derive(Clone, Debug)]
pub struct Witness {
    pub cell: String,
    pub place: String,
}

#[derive(Clone, Debug, Default)]
pub struct Numbers {
    pub count: u64,
    pub strays: u64,
    pub first_stray: Option<Witness>,
    pub whole_digits: i32,
    pub scale: i32,
    pub significant_digits: i32,
    pub has_exponent: bool,
    /// Each sign, and the lack of one, that a number other than zero has.
    pub signs: Vec<&'static str>,
    pub range: Option<(f64, f64)>,
    sum: f64,
    zeros: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Dates {
    /// For each of [`DateOrder::ALL`].
    pub misfits: [bool; 3],
    /// For each order, the first and the last day.
    pub spans: [Option<(i32, i32)>; 3],
    /// For each order, a cell that means another day in the next order.
    pub two_days: [Option<Witness>; 3],
    pub has_time: bool,
    pub has_zone: bool,
    pub lacks_zone: bool,
}

impl Survey {
    /// `place` says where the cell is.
    pub fn take(&mut self, cell: &str, place: &dyn Fn() -> String) {
        let witness =
            || Witness { cell: super::text(cell).chars().take(60).collect(), place: place() };
        if cell == UNCALCULATED {
            self.uncalculated.get_or_insert_with(witness);
            return;
        } else if is_missing(cell) {
            self.has_marks |= !is_null(cell);
            self.errors += u64::from(is_error(cell));
            return;
        }

        self.filled += 1;
        self.not_truths = self.not_truths || truth(cell).is_none();
        if self.dates.fit() {
            self.dates.take(cell, &witness);
        }
        let read = DecimalMark::ALL.map(|it| self.numbers[it as usize].take(cell, it, &witness));
        match read {
            [Some(one), Some(other)] if one != other => {
                self.two_numbers.get_or_insert_with(witness);
                self.has_padding |= one.scale.max(other.scale) < 3;
            }
            [Some(same), Some(_)] => self.has_bare_number |= same.scale == 0 && same.units != 0,
            _ => {}
        }
    }

    /// Adds the survey of later cells.
    pub fn merge(&mut self, later: Self) {
        self.filled += later.filled;
        self.errors += later.errors;
        self.has_marks |= later.has_marks;
        self.not_truths |= later.not_truths;
        self.has_padding |= later.has_padding;
        self.has_bare_number |= later.has_bare_number;
        self.numbers.iter_mut().zip(later.numbers).for_each(|(own, later)| own.merge(later));
        self.dates.merge(later.dates);
        keep_first(&mut self.two_numbers, later.two_numbers);
        keep_first(&mut self.uncalculated, later.uncalculated);
    }

    /// Whether it holds numbers or dates.
    pub fn is_typed(&self) -> bool {
        self.filled > 0 && (self.dates.fit() || self.numbers.iter().any(Numbers::fit))
    }

    pub fn sums(&self) -> [f64; 2] {
        self.tallies().map(|it| it.sum)
    }

    /// For each decimal mark.
    pub fn tallies(&self) -> [Tally; 2] {
        self.numbers.each_ref().map(|it| Tally { sum: it.sum, count: it.count, zeros: it.zeros })
    }

    /// Those that fit every cell.
    pub fn orders(&self) -> Vec<DateOrder> {
        let fits = |order: &DateOrder| self.dates.fit() && !self.dates.misfits[*order as usize];
        DateOrder::ALL.into_iter().filter(fits).collect()
    }

    pub fn marks(&self) -> Vec<DecimalMark> {
        DecimalMark::ALL.into_iter().filter(|mark| self.numbers[*mark as usize].fit()).collect()
    }
}

impl Numbers {
    /// Dollars and euros do not add up, and beside 12% a bare 15 may be either.
    pub fn fit(&self) -> bool {
        let is_uniform = match self.signs[..] {
            [] | [_] => true,
            ["", sign] | [sign, ""] => sign != PERCENT,
            _ => false,
        };
        self.strays == 0 && is_uniform
    }

    /// A currency, `%`, or nothing.
    pub fn sign(&self) -> &'static str {
        self.signs.iter().copied().max().unwrap_or_default()
    }

    fn take(
        &mut self,
        cell: &str,
        mark: DecimalMark,
        witness: &dyn Fn() -> Witness,
    ) -> Option<Number> {
        let is_hopeless = self.strays > MOST_STRAYS.max(self.count);
        let Some(number) = (!is_hopeless).then(|| Number::read(cell, mark)).flatten() else {
            self.strays += 1;
            self.first_stray.get_or_insert_with(witness);
            return None;
        };
        let (whole_digits, float) = (number.whole_digits(), number.float());
        self.count += 1;
        self.whole_digits = self.whole_digits.max(whole_digits);
        self.scale = self.scale.max(number.scale);
        self.significant_digits = self.significant_digits.max(whole_digits + number.scale);
        self.has_exponent |= number.scale < 0;
        self.sum += float;
        self.widen((float, float));
        if number.units != 0 {
            self.note(number.sign);
        } else {
            self.zeros += 1;
        }
        Some(number)
    }

    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.strays += later.strays;
        self.whole_digits = self.whole_digits.max(later.whole_digits);
        self.scale = self.scale.max(later.scale);
        self.significant_digits = self.significant_digits.max(later.significant_digits);
        self.has_exponent |= later.has_exponent;
        self.sum += later.sum;
        self.zeros += later.zeros;
        later.range.into_iter().for_each(|range| self.widen(range));
        later.signs.into_iter().for_each(|sign| self.note(sign));
        keep_first(&mut self.first_stray, later.first_stray);
    }

    fn widen(&mut self, (low, high): (f64, f64)) {
        self.range = Some(self.range.map_or((low, high), |it| (it.0.min(low), it.1.max(high))));
    }

    fn note(&mut self, sign: &'static str) {
        if !self.signs.contains(&sign) {
            self.signs.push(sign);
        }
    }
}

impl Dates {
    pub fn fit(&self) -> bool {
        self.misfits.contains(&false) && !(self.has_zone && self.lacks_zone)
    }

    fn take(&mut self, cell: &str, witness: &dyn Fn() -> Witness) {
        let read = Moment::read(cell);
        for (order, moment) in read.iter().enumerate() {
            self.misfits[order] |= moment.is_none();
            let Some(moment) = moment else { continue };
            self.widen(order, (moment.day, moment.day));
            self.has_time |= moment.time.is_some();
            self.has_zone |= moment.is_zoned;
            self.lacks_zone |= !moment.is_zoned;
            if read[(order + 1) % 3].is_some_and(|next| next != *moment) {
                self.two_days[order].get_or_insert_with(witness);
            }
        }
    }

    fn merge(&mut self, later: Self) {
        for (order, witness) in later.two_days.into_iter().enumerate() {
            self.misfits[order] |= later.misfits[order];
            later.spans[order].into_iter().for_each(|span| self.widen(order, span));
            keep_first(&mut self.two_days[order], witness);
        }
        self.has_time |= later.has_time;
        self.has_zone |= later.has_zone;
        self.lacks_zone |= later.lacks_zone;
    }

    fn widen(&mut self, order: usize, (first, last): (i32, i32)) {
        let span = self.spans[order].get_or_insert((first, last));
        *span = (span.0.min(first), span.1.max(last));
    }
}

fn keep_first(first: &mut Option<Witness>, later: Option<Witness>) {
    *first = first.take().or(later);
}
