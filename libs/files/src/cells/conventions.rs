//! Which decimal mark and which order of day and month a file uses, or why that is open.

use super::number::PERCENT;
use super::survey::Witness;
use super::{DateOrder, DecimalMark, Moment, Survey};
use crate::Options;

/// Money seldom has three decimals.
const MONEY: [&str; 17] = [
    "amount", "revenue", "sales", "salary", "total", "cost", "profit", "budget", "betrag",
    "umsatz", "importe", "importo", "montant", "valor", "bedrag", "ventas", "金额",
];

/// One file or sheet of a table.
pub struct Written<'a> {
    pub columns: &'a [Survey],
    pub delimiter: u8,
    /// Those that the file's name may stand for, from 1 to 12.
    pub months: Vec<i8>,
}

/// What decides a column of one file, where its own cells fit several readings.
pub struct Conventions {
    /// The option, and then what the file's other columns or the other files show.
    orders: [Option<DateOrder>; 2],
    /// The option, and then what the file's other columns show.
    marks: [Option<DecimalMark>; 2],
    /// That of the other files with this delimiter.
    lent_mark: Option<DecimalMark>,
    delimiter: u8,
}

/// How one file writes one column.
pub struct Spelling {
    pub mark: DecimalMark,
    pub order: DateOrder,
    /// Why it is only one of several, and what settles that.
    pub doubt: Option<String>,
    /// Later cells may overturn it and still fit.
    pub is_tentative: bool,
}

impl Conventions {
    /// One for each file. They may come from different programs, so a file's own cells come first.
    pub fn of(files: &[Written], options: &Options) -> Vec<Self> {
        let (orders, marks) = (shown(files, Survey::orders), shown(files, Survey::marks));
        let of_file = |file: &Written| {
            let alone = std::slice::from_ref(file);
            let lent_order = agreed(&orders, Some(file.delimiter))
                .filter(|it| agreed(&orders, None).is_some() && !file.speaks_against(*it))
                .or(agreed(&orders, None).filter(|it| file.is_named_for_its_month(*it)));
            Self {
                orders: [options.dates, agreed(&shown(alone, Survey::orders), None).or(lent_order)],
                marks: [options.decimal, agreed(&shown(alone, Survey::marks), None)],
                lent_mark: agreed(&marks, Some(file.delimiter)),
                delimiter: file.delimiter,
            }
        };
        files.iter().map(of_file).collect()
    }

    /// Leaves the survey with the one reading in every place, so that it merges with those of files
    /// that are spelled in another way.
    pub fn settle(&self, name: &str, column: &mut Survey) -> Spelling {
        let mut spelling = Spelling {
            mark: self.marks[0].or(self.marks[1]).or(self.lent_mark).unwrap_or(DecimalMark::Point),
            order: self.orders[0].or(self.orders[1]).unwrap_or(DateOrder::Day),
            doubt: None,
            is_tentative: false,
        };
        if column.filled > 0 && column.dates.fit() {
            self.choose_order(name, column, &mut spelling);
            column.dates.misfits = [false; 3];
        } else if column.filled > 0 && !column.marks().is_empty() {
            self.choose_mark(name, column, &mut spelling);
            let numbers = column.numbers[spelling.mark as usize].clone();
            column.numbers = [numbers.clone(), numbers];
        }
        spelling
    }

    fn choose_order(&self, name: &str, column: &Survey, spelling: &mut Spelling) {
        let fitting = column.orders();
        let chosen = self.orders.into_iter().flatten().find(|it| fitting.contains(it));
        spelling.order = chosen.unwrap_or(fitting[0]);
        spelling.doubt = two_days(column).filter(|_| chosen.is_none()).map(|Witness { place, .. }| {
            let options: Vec<_> = fitting.iter().map(|it| format!("`?dates={}`", it.name())).collect();
            format!(
                "Day and month are ambiguous in the column `{name}`: the date in {place} can be read in more than one way, as 03/04/2024 can, and no other date of that file settles it. Add {} to the end of the path.",
                options.join(" or ")
            )
        });
        spelling.is_tentative = spelling.doubt.is_some();
    }

    fn choose_mark(&self, name: &str, column: &Survey, spelling: &mut Spelling) {
        let fitting = column.marks();
        let chosen = self.marks.into_iter().flatten().find(|it| fitting.contains(it));
        let two_numbers = column.two_numbers.as_ref().filter(|_| fitting.len() > 1);
        let (None, Some(Witness { cell, place })) = (chosen, two_numbers) else {
            let usual = Some(spelling.mark).filter(|it| fitting.contains(it));
            spelling.mark = chosen.or(usual).unwrap_or(fitting[0]);
            return;
        };
        let mark = match (self.suggested_mark(name, column, cell), self.lent_mark) {
            (Some(own), Some(lent)) if own != lent => None,
            (own, lent) => own.or(lent),
        };
        spelling.mark = mark.unwrap_or(DecimalMark::Point);
        spelling.is_tentative = mark.is_none() || self.lent_mark.is_none();
        spelling.doubt = mark.is_none().then(|| format!(
            "The decimal mark is ambiguous in the column `{name}`: the number in {place} may have decimals or thousands, as 1.234 may, and no other number of that file settles it. Add `?decimal=point` or `?decimal=comma` to the end of the path."
        ));
    }

    /// For a column in which every mark has three digits after it, as in `cell`.
    fn suggested_mark(&self, name: &str, column: &Survey, cell: &str) -> Option<DecimalMark> {
        if !cell.contains('.') {
            return (self.delimiter == b',').then_some(DecimalMark::Point);
        }
        let has_currency = !["", PERCENT].contains(&column.numbers[0].sign());
        // Whoever pads an amount to 1.200 € would also write 950.000 €.
        if has_currency && column.has_padding && column.has_bare_number {
            return Some(DecimalMark::Comma);
        }
        let name = name.to_lowercase();
        let is_money = has_currency || MONEY.iter().any(|word| name.contains(word));
        // Where commas mark decimals, spreadsheets put semicolons between the fields.
        let may_group = self.delimiter == b';' || is_money || column.has_bare_number;
        (!may_group).then_some(DecimalMark::Point)
    }
}

impl Written<'_> {
    fn is_named_for_its_month(&self, order: DateOrder) -> bool {
        let month = |column| sole_month(column, order);
        self.open_dates().filter_map(month).any(|it| self.months.contains(&it))
    }

    /// Whether only another order puts its dates in one month, or in the one that it is named for.
    fn speaks_against(&self, order: DateOrder) -> bool {
        let is_scattered = |column: &Survey| {
            sole_month(column, order).is_none()
                && column.orders().into_iter().any(|it| sole_month(column, it).is_some())
        };
        self.open_dates().next().is_some() && self.open_dates().all(is_scattered)
            || DateOrder::ALL.into_iter().any(|it| it != order && self.is_named_for_its_month(it))
    }

    fn open_dates(&self) -> impl Iterator<Item = &Survey> {
        self.columns.iter().filter(|it| it.dates.fit() && two_days(it).is_some())
    }
}

fn sole_month(column: &Survey, order: DateOrder) -> Option<i8> {
    let (first, last) =
        column.dates.spans[order as usize].filter(|_| !column.dates.misfits[order as usize])?;
    Moment::month(first).filter(|it| last - first < 31 && Moment::month(last) == Some(*it))
}

/// A cell that is another day in another order that fits.
fn two_days(column: &Survey) -> Option<&Witness> {
    let fits = |order: usize| !column.dates.misfits[order % 3];
    (0..3).filter(|&it| fits(it) && fits(it + 1)).find_map(|it| column.dates.two_days[it].as_ref())
}

/// What the columns that leave no choice show, each once with its file's delimiter.
fn shown<T: Copy + PartialEq>(files: &[Written], fitting: fn(&Survey) -> Vec<T>) -> Vec<(u8, T)> {
    let mut all = Vec::new();
    for file in files {
        for column in file.columns.iter().filter(|it| it.filled > 0) {
            if let [only] = fitting(column)[..]
                && !all.contains(&(file.delimiter, only))
            {
                all.push((file.delimiter, only));
            }
        }
    }
    all
}

/// Among the files with this delimiter, or among all.
fn agreed<T: Copy + PartialEq>(shown: &[(u8, T)], delimiter: Option<u8>) -> Option<T> {
    let mut all = shown.iter().filter(|it| delimiter.is_none_or(|own| it.0 == own)).map(|it| it.1);
    all.next().filter(|first| all.all(|it| it == *first))
}
