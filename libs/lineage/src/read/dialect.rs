//! The kinds of SQL that can be read.

use std::any::TypeId;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sqlparser::dialect::{self, HiveDialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Postgres,
    MySql,
    Hive,
    Sqlite,
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match &*name.to_lowercase() {
            "postgres" | "postgresql" | "hologres" => Ok(Self::Postgres),
            "mysql" | "mariadb" => Ok(Self::MySql),
            "hive" | "maxcompute" | "odps" | "spark" => Ok(Self::Hive),
            "sqlite" => Ok(Self::Sqlite),
            _ => Err("the dialects are postgres, mysql, hive, maxcompute and sqlite".into()),
        }
    }
}

impl Dialect {
    /// The parser takes much of one dialect in another, so telltale words set the order.
    pub(super) fn likeliest_first(text: &str) -> [Self; 4] {
        let text = text.to_ascii_lowercase();
        let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        if has(&[
            "insert overwrite",
            "lateral view",
            "partitioned by",
            "stored as",
            "set odps.",
            "set hive.",
        ]) {
            [Self::Hive, Self::MySql, Self::Postgres, Self::Sqlite]
        } else if has(&["engine=", "/*!", "on duplicate key", "delimiter $$", "delimiter //"]) {
            [Self::MySql, Self::Postgres, Self::Hive, Self::Sqlite]
        } else {
            [Self::Postgres, Self::MySql, Self::Hive, Self::Sqlite]
        }
    }

    pub(super) fn grammar(self) -> &'static dyn dialect::Dialect {
        match self {
            Self::Postgres => &PostgreSqlDialect {},
            Self::MySql => &MySqlDialect {},
            Self::Hive => &Warehouse,
            Self::Sqlite => &SQLiteDialect {},
        }
    }
}

/// Hive with what MaxCompute and Spark add to it. The parser's own takes `"text"` for a name.
#[derive(Debug)]
struct Warehouse;

macro_rules! yes {
    ($($feature:ident)*) => { $(fn $feature(&self) -> bool { true })* };
}

impl dialect::Dialect for Warehouse {
    fn dialect(&self) -> TypeId {
        TypeId::of::<HiveDialect>()
    }

    fn is_delimited_identifier_start(&self, character: char) -> bool {
        character == '`'
    }

    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic() || matches!(character, '_' | '@')
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_alphanumeric() || matches!(character, '_' | '$')
    }

    yes! {
        supports_bang_not_operator supports_bitwise_shift_operators supports_filter_during_aggregation
        supports_group_by_expr supports_group_by_with_modifier supports_lambda_functions
        supports_limit_comma supports_map_literal_with_angle_brackets supports_numeric_prefix
        supports_parens_around_table_factor supports_select_item_multi_column_alias
        supports_select_wildcard_except supports_select_wildcard_replace
        supports_string_literal_backslash_escape supports_table_sample_before_alias
        supports_values_as_table_factor supports_window_clause_named_window_reference
    }
}
