//! Numbers as people write them: `1,204.50`, `1.204,5 €`, `(15)`, `12%`.

use unicode_normalization::UnicodeNormalization;

use super::STORED_NUMBER;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// `units` × 10^-`scale`, with no trailing zero among its decimals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub units: i128,
    pub scale: i32,
    /// A currency, `%`, or nothing.
    pub sign: &'static str,
}

pub const PERCENT: &str = "%";
const SIGNS: [&str; 30] = [
    PERCENT, "US$", "HK$", "NT$", "R$", "A$", "C$", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "元",
    "円", "zł", "kr", "USD", "EUR", "GBP", "CNY", "RMB", "JPY", "CHF", "CAD", "AUD", "HKD", "INR",
];
const LONGEST: usize = 80;

impl DecimalMark {
    pub const ALL: [Self; 2] = [Self::Point, Self::Comma];

    fn byte(self) -> u8 {
        b".,"[self as usize]
    }
}

impl Number {
    /// `None` also for a code, such as `007`.
    #[inline]
    pub fn read(cell: &str, mark: DecimalMark) -> Option<Self> {
        let Some((mut units, mut scale)) = Self::plain(cell, mark) else {
            return dressed(cell, mark);
        };
        while scale > 0 && units % 10 == 0 {
            (units, scale) = (units / 10, scale - 1);
        }
        Some(Self { units: units.into(), scale, sign: "" })
    }

    /// The units and scale of the usual cell, in one quick pass: a minus, digits and a decimal mark.
    #[inline]
    pub fn plain(cell: &str, mark: DecimalMark) -> Option<(i64, i32)> {
        let digits = cell.strip_prefix('-').unwrap_or(cell).as_bytes();
        if digits.len() > 18
            || !matches!(digits, [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.' | b',', ..])
        {
            return None;
        }
        let (mut units, mut point) = (0_i64, None);
        for (at, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => units = units * 10 + i64::from(byte - b'0'),
                _ if byte == mark.byte() && point.is_none() => point = Some(at + 1),
                _ => return None,
            }
        }
        let scale = point.map_or(0, |at| (digits.len() - at) as i32);
        Some((if digits.len() < cell.len() { -units } else { units }, scale))
    }

    /// How many digits stand before the point.
    pub fn whole_digits(self) -> i32 {
        self.units.unsigned_abs().checked_ilog10().map_or(0, |it| it as i32 + 1) - self.scale
    }

    /// As a count of 10^-`scale`, if that is exact.
    #[inline]
    pub fn in_units(self, scale: i32) -> Option<i128> {
        match u32::try_from(scale - self.scale).ok()? {
            0 => Some(self.units),
            zeros => self.units.checked_mul(10_i128.checked_pow(zeros)?),
        }
    }

    /// The nearest float.
    pub fn float(self) -> f64 {
        if self.units.abs() < 1 << 53 && (0..=22).contains(&self.scale) {
            return self.units as i64 as f64 / 10_f64.powi(self.scale);
        }
        format!("{}e{}", self.units, -self.scale).parse().unwrap_or(f64::NAN)
    }
}

fn dressed(cell: &str, mark: DecimalMark) -> Option<Number> {
    if let Some(stored) = cell.strip_prefix(STORED_NUMBER) {
        return Number::read(stored, DecimalMark::Point);
    }
    if cell.len() > LONGEST || !cell.contains(|it| matches!(it, '0'..='9' | '０'..='９')) {
        return None;
    }
    let narrow: String;
    let mut rest = cell;
    if !cell.is_ascii() {
        // Folding would make 10² a hundred and two.
        if cell.contains(|it: char| it.is_numeric() && !matches!(it, '0'..='9' | '０'..='９')) {
            return None;
        }
        narrow = cell.nfkc().collect::<String>().replace(['−', '–'], "-").replace('’', "'");
        rest = &narrow;
    }
    let (mut is_negative, mut sign) = (false, "");
    loop {
        let in_brackets = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        let negated = in_brackets.or(rest.strip_prefix('-')).or(rest.strip_suffix('-'));
        let signed =
            |it: &'static str| Some((it, rest.strip_prefix(it).or(rest.strip_suffix(it))?));
        if let Some(inner) = negated.filter(|_| !is_negative) {
            (rest, is_negative) = (inner.trim(), true);
        } else if let Some((found, inner)) = SIGNS.into_iter().find_map(signed)
            && sign.is_empty()
        {
            (rest, sign) = (inner.trim(), found);
        } else {
            break;
        }
    }
    // A long run of digits after a plus is a telephone number.
    let is_amount = |it: &&str| it.len() < 8 || it.contains(['.', ',']);
    let (units, scale) = digits(rest.strip_prefix('+').filter(is_amount).unwrap_or(rest), mark)?;
    let (mut units, mut scale) = (units, scale + if sign == PERCENT { 2 } else { 0 });
    while scale > 0 && units % 10 == 0 {
        (units, scale) = (units / 10, scale - 1);
    }
    let number = Number { units: if is_negative { -units } else { units }, scale, sign };
    (number.whole_digits() < 300).then_some(number)
}

fn digits(text: &str, mark: DecimalMark) -> Option<(i128, i32)> {
    let (text, exponent) = match text.split_once(['e', 'E']) {
        // Programs write `1.2E4` or `12e+3`, and `12E3` is a code.
        Some((text, exponent))
            if [text, exponent].concat().bytes().all(|it| it.is_ascii_digit()) =>
        {
            return None;
        }
        Some((text, exponent)) => (text, exponent.parse::<i16>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = text.split_once(char::from(mark.byte())).unwrap_or((text, ""));
    if let Some(separator) = whole.chars().find(|it| !it.is_ascii_digit()) {
        let groups: Vec<_> = whole.split(separator).map(str::len).collect();
        let [first, middle @ .., 3] = &groups[..] else { return None };
        let are_all =
            |length| (1..=length).contains(first) && middle.iter().all(|it| *it == length);
        // India groups by two above the thousands.
        let is_grouped = are_all(3) || separator == ',' && are_all(2);
        let has_one_separator = whole.chars().all(|it| it.is_ascii_digit() || it == separator);
        (is_grouped && has_one_separator && ",.' ".contains(separator)).then_some(())?;
    }
    let is_code = whole.len() > 1 && whole.starts_with('0');
    if is_code || whole.len() + fraction.len() == 0 {
        return None;
    }
    let mut all = whole.chars().filter(char::is_ascii_digit).chain(fraction.chars());
    let units = all.try_fold(0_i128, |units, digit| {
        units.checked_mul(10)?.checked_add(digit.to_digit(10)?.into())
    })?;
    Some((units, if units == 0 { 0 } else { fraction.len() as i32 - i32::from(exponent) }))
}
