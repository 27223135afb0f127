//! MySQL and MariaDB, in words that Doris and StarRocks have too.

use askgraph_semantic::time::Grain;

use super::typed::Spelling;
use crate::{Traits, Type};

pub struct MySql;

impl Spelling for MySql {
    fn name(&self, name: &str) -> String {
        format!("`{}`", name.replace('`', "``"))
    }

    /// A quote is doubled, so the text ends where it should even under `NO_BACKSLASH_ESCAPES`.
    fn text(&self, text: &str) -> String {
        format!("'{}'", text.replace('\\', "\\\\").replace('\'', "''").replace('\0', "\\0"))
    }

    fn bytewise(&self, text: &str, traits: &Traits) -> String {
        match &traits.collation {
            Some(collation) => format!("CONVERT({text} USING utf8mb4) COLLATE {collation}"),
            None => text.to_owned(),
        }
    }

    fn equals_loosely(&self, traits: &Traits) -> bool {
        traits.collation.is_some()
    }

    /// Doris and StarRocks, which need no collation, have no IN over several columns.
    fn prefers_in(&self, traits: &Traits) -> bool {
        traits.collation.is_some()
    }

    fn to_text(&self, sql: &str) -> String {
        format!("CAST({sql} AS CHAR)")
    }

    fn to_float(&self, sql: &str) -> String {
        format!("CAST({sql} AS DOUBLE)")
    }

    /// As text, MySQL cuts a float to six digits, though it may need nine. Doris does not.
    fn shortest(&self, single: &str, traits: &Traits) -> String {
        if traits.collation.is_none() {
            return self.to_float(&self.to_text(single));
        }
        let double = self.to_float(single);
        let rounded =
            |digits: u8| format!("ROUND({double}, {} - FLOOR(LOG10(ABS({double}))))", digits - 1);
        let fits = |it: String| format!(" WHEN CAST({it} AS FLOAT) = {single} THEN {it}");
        let tries = [6, 7, 8].map(rounded).map(fits).concat();
        format!("CASE WHEN {single} = 0 THEN {double}{tries} ELSE {} END", rounded(9))
    }

    /// Doris has no more than 38 digits.
    fn to_decimal(&self, sql: &str) -> String {
        format!("CAST({sql} AS DECIMAL(38, 14))")
    }

    fn widened(&self, sql: &str) -> String {
        sql.to_owned()
    }

    fn truth_as_number(&self, sql: &str) -> String {
        format!("({sql})")
    }

    fn truncated(&self, sql: &str) -> String {
        format!("CAST(TRUNCATE({sql}, 0) AS SIGNED)")
    }

    fn hexadecimal(&self, bytes: &str) -> String {
        format!("LOWER(HEX({bytes}))")
    }

    /// Doris and StarRocks would read `||` as OR.
    fn concat(&self, parts: &[&str]) -> String {
        format!("CONCAT({})", parts.join(", "))
    }

    fn position(&self, text: &str, part: &str) -> String {
        format!("INSTR({text}, {part})")
    }

    fn to_position(&self, number: &str) -> String {
        number.to_owned()
    }

    fn trimmed(&self, text: &str, ends: &str, characters: &str) -> String {
        match (ends, characters) {
            ("BOTH", "' '") => format!("TRIM({text})"),
            ("LEADING", "' '") => format!("LTRIM({text})"),
            ("TRAILING", "' '") => format!("RTRIM({text})"),
            _ => format!("TRIM({ends} {characters} FROM {text})"),
        }
    }

    fn bytes(&self, text: &str) -> String {
        format!("LENGTH({text})")
    }

    fn matches(&self, text: &str, pattern: &str) -> String {
        format!("{text} REGEXP {pattern}")
    }

    /// Its decimals have a fixed point, which would cut very small or very large floats.
    fn sum(&self, sql: &str, kind: Type) -> String {
        match kind {
            Type::Float => format!(
                "CASE WHEN MAX(ABS({sql})) BETWEEN 1e-2 AND 1e15 THEN SUM({}) ELSE SUM({sql}) END",
                self.to_decimal(sql)
            ),
            _ => format!("SUM({sql})"),
        }
    }

    /// Its own average keeps only four more decimals than the column has.
    fn average(&self, sql: &str) -> String {
        format!("{} / COUNT({sql})", self.to_float(&format!("SUM({sql})")))
    }

    /// NULL is its smallest value.
    fn sorted(&self, by: &str, column: &str, descending: bool) -> String {
        if descending { format!("{by} DESC") } else { format!("{column} IS NULL, {by}") }
    }

    fn to_timestamp(&self, sql: &str) -> String {
        format!("CAST({sql} AS DATETIME)")
    }

    fn seconds(&self, time: &str) -> String {
        format!("TIMESTAMPDIFF(SECOND, '1970-01-01 00:00:00', {time})")
    }

    fn after_1970(&self, seconds: &str) -> String {
        format!("DATE_ADD({}, INTERVAL {seconds} SECOND)", self.to_timestamp("'1970-01-01'"))
    }

    fn months_later(&self, time: &str, months: i32) -> String {
        format!("DATE_ADD({time}, INTERVAL {months} MONTH)")
    }

    /// The date `0000-00-00` stands for none.
    fn bucket(&self, time: &str, grain: Grain) -> String {
        let written = |layout, none| format!("NULLIF(DATE_FORMAT({time}, '{layout}'), '{none}')");
        match grain {
            Grain::Day => written("%Y-%m-%d", "0000-00-00"),
            Grain::Week => {
                format!(
                    "DATE_FORMAT(DATE_SUB({time}, INTERVAL (DAYOFWEEK({time}) + 5) % 7 DAY), '%Y-%m-%d')"
                )
            }
            Grain::Month => written("%Y-%m", "0000-00"),
            Grain::Quarter | Grain::FiscalQuarter(_) => {
                format!("CONCAT({}, '-Q', QUARTER({time}))", written("%Y", "0000"))
            }
            Grain::Year | Grain::FiscalYear(_) => written("%Y", "0000"),
        }
    }

    fn label(&self, bucket: &str, _: Grain) -> String {
        bucket.to_owned()
    }
}
