//! The functions that may be called. None reads a file, a setting, a catalog or chance.

use askgraph_semantic::project::Dialect;

/// What a function returns, which tells how long its value can be.
#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    /// A number or a truth value.
    Short,
    /// One of its arguments.
    Argument,
    /// Text no longer than its arguments.
    Part,
    /// Its arguments together.
    Joined,
    /// Its first argument with parts replaced.
    Replaced,
    /// The values of many rows together.
    Gathered,
    /// What [`Writer::date_call`](super::writer::Writer::date_call) says.
    Date,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Scalar,
    Aggregate,
    Window,
}

#[derive(Clone, Copy)]
pub struct Allowed {
    pub name: &'static str,
    pub class: Class,
    pub gives: Gives,
    pub fewest: usize,
    pub most: usize,
}

const MANY: usize = 100;

use Class::{Aggregate, Scalar, Window};
use Gives::{Argument, Date, Gathered, Joined, Part, Replaced, Short};

/// Names with the same class, result and numbers of arguments.
type Family = (&'static str, Class, Gives, usize, usize);

const EVERYWHERE: &[Family] = &[
    ("count sum avg", Aggregate, Short, 1, 1),
    ("min max", Aggregate, Argument, 1, 1),
    ("row_number rank dense_rank percent_rank cume_dist", Window, Short, 0, 0),
    ("ntile", Window, Short, 1, 1),
    ("lag lead", Window, Argument, 1, 3),
    ("first_value last_value", Window, Argument, 1, 1),
    ("nth_value", Window, Argument, 2, 2),
    ("abs sign floor ceil ceiling length char_length", Scalar, Short, 1, 1),
    ("round", Scalar, Short, 1, 2),
    ("mod instr", Scalar, Short, 2, 2),
    ("coalesce greatest least", Scalar, Argument, 2, MANY),
    ("nullif ifnull", Scalar, Argument, 2, 2),
    ("iif if", Scalar, Argument, 3, 3),
    ("lower upper", Scalar, Part, 1, 1),
    ("trim ltrim rtrim", Scalar, Part, 1, 2),
    ("substr substring", Scalar, Part, 2, 3),
    ("left right", Scalar, Part, 2, 2),
    ("concat", Scalar, Joined, 1, MANY),
    ("replace", Scalar, Replaced, 3, 3),
    ("current_date current_timestamp now curdate", Scalar, Date, 0, 0),
    ("year quarter month day hour minute", Scalar, Date, 1, 1),
    ("date_trunc date_part", Scalar, Date, 2, 2),
    ("date_diff", Scalar, Date, 3, 3),
];

/// MySQL cuts such a value off without an error.
const GATHERING: &[Family] = &[("group_concat string_agg", Aggregate, Gathered, 1, 2)];

const ALL_BUT_SQLITE: &[Family] = &[
    ("stddev_samp stddev_pop var_samp var_pop", Aggregate, Short, 1, 1),
    ("sqrt ln exp log10", Scalar, Short, 1, 1),
    ("power", Scalar, Short, 2, 2),
    ("date", Scalar, Date, 1, 1),
    ("strftime", Scalar, Date, 2, 2),
];

const SQLITE: &[Family] = &[
    ("total", Aggregate, Short, 1, 1),
    ("min max", Scalar, Argument, 2, MANY),
    ("typeof unicode", Scalar, Short, 1, 1),
    ("printf format", Scalar, Joined, 1, MANY),
    ("date time datetime julianday unixepoch", Scalar, Date, 0, MANY),
    ("strftime", Scalar, Date, 1, MANY),
];

pub fn allowed(dialect: Dialect) -> impl Iterator<Item = Allowed> + Clone {
    let own = match dialect {
        Dialect::Sqlite => [SQLITE, GATHERING],
        Dialect::MySql => [ALL_BUT_SQLITE, &[]],
        Dialect::Postgres | Dialect::DataFusion => [ALL_BUT_SQLITE, GATHERING],
    };
    EVERYWHERE.iter().chain(own.into_iter().flatten()).flat_map(
        |&(names, class, gives, fewest, most)| {
            names.split(' ').map(move |name| Allowed { name, class, gives, fewest, most })
        },
    )
}
