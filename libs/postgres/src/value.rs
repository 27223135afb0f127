//! A value that SQLite and PostgreSQL can both keep.

use sqlx::Arguments;
use sqlx::error::BoxDynError;
use sqlx::postgres::PgArguments;
use sqlx::sqlite::SqliteArguments;

/// PostgreSQL wants to know the type of a null too.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(Option<bool>),
    Integer(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! values_from {
    ($($variant:ident: $($type:ty),+;)+) => {$($(
        impl From<Option<$type>> for Value {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map(Into::into))
            }
        }

        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }
    )+)+};
}

values_from! {
    Bool: bool;
    Integer: i64, i32, u32;
    Real: f64;
    Text: String, &String, &str;
    Bytes: Vec<u8>, &[u8];
}

impl From<&Option<String>> for Value {
    fn from(value: &Option<String>) -> Self {
        Self::Text(value.clone())
    }
}

impl From<&Vec<u8>> for Value {
    fn from(value: &Vec<u8>) -> Self {
        value.as_slice().into()
    }
}

impl Value {
    pub fn for_postgres(values: &[Self]) -> Result<PgArguments, sqlx::Error> {
        arguments(values, |to: &mut PgArguments, value| match value {
            Self::Bool(it) => to.add(it),
            Self::Integer(it) => to.add(it),
            Self::Real(it) => to.add(it),
            Self::Text(it) => to.add(it.as_deref().map(escaped)),
            Self::Bytes(it) => to.add(it),
        })
    }

    pub fn for_sqlite(values: &[Self]) -> Result<SqliteArguments, sqlx::Error> {
        arguments(values, |to: &mut SqliteArguments, value| match value {
            Self::Bool(it) => to.add(it),
            Self::Integer(it) => to.add(it),
            Self::Real(it) => to.add(it),
            Self::Text(it) => to.add(it),
            Self::Bytes(it) => to.add(it),
        })
    }
}

fn arguments<A: Default>(
    values: &[Value],
    add: impl Fn(&mut A, &Value) -> Result<(), BoxDynError>,
) -> Result<A, sqlx::Error> {
    let mut all = A::default();
    values.iter().try_for_each(|value| add(&mut all, value)).map_err(sqlx::Error::Encode)?;
    Ok(all)
}

/// PostgreSQL's text cannot hold U+0000. This spelling keeps the order and the prefixes of texts.
pub(crate) fn escaped(text: &str) -> String {
    text.replace('\u{1}', "\u{1}1").replace('\0', "\u{1}0")
}

pub(crate) fn unescaped(text: String) -> String {
    match text.contains('\u{1}') {
        true => text.replace("\u{1}0", "\0").replace("\u{1}1", "\u{1}"),
        false => text,
    }
}
