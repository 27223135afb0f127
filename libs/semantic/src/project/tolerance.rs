//! How far apart two numbers may be and still agree.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::table::Decimal;

/// Two numbers differ only if their distance is beyond both of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tolerance {
    #[serde(with = "as_text")]
    pub absolute: Decimal,
    /// A fraction of the left number.
    #[serde(with = "as_text")]
    pub relative: Decimal,
    /// A distance of just so much is a difference too.
    pub is_strict: bool,
}

mod as_text {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::table::Decimal;

    pub fn serialize<S: Serializer>(number: &Decimal, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Decimal, D::Error> {
        String::deserialize(from)?.parse().map_err(Error::custom)
    }
}

/// From `0.01`, `5%`, or both with a comma between them.
impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut tolerance = Self::default();
        for part in text.split(", ").flat_map(|it| it.split_inclusive('%')) {
            let part = part.trim_matches([' ', ',']);
            let (digits, slot, divisor) = match part.strip_suffix('%') {
                Some(digits) => (digits, &mut tolerance.relative, Decimal::ONE_HUNDRED),
                None => (part, &mut tolerance.absolute, Decimal::ONE),
            };
            let number = Decimal::from_str_exact(digits).or(Decimal::from_scientific(digits)).ok();
            *slot = (number.filter(|it| it.is_sign_positive() && slot.is_zero()))
                .map(|it| (it / divisor).normalize())
                .ok_or_else(|| {
                    format!("`{text}` is no tolerance; write 0.01, 5% or \"0.01, 5%\"")
                })?;
        }
        Ok(tolerance)
    }
}
