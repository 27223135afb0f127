//! The columns of a table, a subquery or a CTE, each with the stored columns behind it.

use std::rc::Rc;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::step::{Kind, Name, Stored, UNLISTED};

/// Places in the script's blocks, each once and in order.
#[derive(Clone, Default, PartialEq)]
pub struct Blocks(pub SmallVec<[u32; 6]>);

impl Blocks {
    pub fn add(&mut self, block: usize) {
        if let Err(at) = self.0.binary_search(&(block as u32)) {
            self.0.insert(at, block as u32);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|it| *it as usize)
    }

    pub fn join(&mut self, others: &Self) {
        others.iter().for_each(|it| self.add(it));
    }
}

/// An expression, and those that were applied before it.
pub struct Formula {
    pub sql: Arc<str>,
    pub inner: Option<Rc<Formula>>,
}

#[derive(Clone)]
pub struct Origin {
    pub stored: Stored,
    pub kind: Kind,
    pub through: Blocks,
    pub formula: Option<Rc<Formula>>,
}

#[derive(Clone, Default)]
pub struct Value {
    /// In the order of what is stored, each once.
    pub origins: Vec<Origin>,
    pub has_gaps: bool,
}

impl Value {
    pub fn stored(table: &Name, column: Option<Name>) -> Self {
        let stored = Stored { table: table.clone(), column };
        let origin =
            Origin { stored, kind: Kind::Direct, through: Blocks::default(), formula: None };
        Self { origins: vec![origin], has_gaps: false }
    }

    pub fn unknown() -> Self {
        Self { origins: Vec::new(), has_gaps: true }
    }

    pub fn merge(&mut self, other: Self) {
        self.has_gaps |= other.has_gaps;
        for origin in other.origins {
            match self.origins.binary_search_by(|it| it.stored.cmp(&origin.stored)) {
                Err(at) => self.origins.insert(at, origin),
                Ok(at) => {
                    let held = &mut self.origins[at];
                    held.through.join(&origin.through);
                    if origin.kind > held.kind {
                        (held.kind, held.formula) = (origin.kind, origin.formula);
                    }
                }
            }
        }
    }

    pub fn at_least(mut self, kind: Kind) -> Self {
        self.origins.iter_mut().for_each(|it| it.kind = it.kind.max(kind));
        self
    }

    pub fn by(mut self, sql: impl FnOnce() -> Arc<str>) -> Self {
        if !self.origins.is_empty() {
            let sql = sql();
            for origin in &mut self.origins {
                origin.formula =
                    Some(Rc::new(Formula { sql: sql.clone(), inner: origin.formula.take() }));
            }
        }
        self
    }

    pub fn pass(&mut self, block: usize) {
        self.origins.iter_mut().for_each(|it| it.through.add(block));
    }
}

/// The columns of a table whose columns are not known. They are found by name, never by place.
#[derive(Clone)]
pub struct Unlisted {
    /// What the table is called in a problem.
    pub of: Name,
    /// That of the column `*`.
    pub value: Value,
    pub except: Vec<Name>,
}

impl Unlisted {
    pub fn column(&self, name: &Name) -> Value {
        let mut value = self.value.clone();
        let stars =
            value.origins.iter_mut().filter(|it| it.stored.column.as_deref() == Some(UNLISTED));
        stars.for_each(|it| it.stored.column = Some(name.clone()));
        value
    }
}

#[derive(Clone, Default)]
pub struct Relation {
    pub columns: Vec<(Name, Value)>,
    pub unlisted: Vec<Unlisted>,
    /// The tables whose rows it has, which `COUNT(*)` counts.
    pub rows: Value,
}

impl Relation {
    pub fn table(name: &Name, columns: Option<&[Name]>) -> Self {
        let stored = |column: &Name| (column.clone(), Value::stored(name, Some(column.clone())));
        let value = Value::stored(name, Some(UNLISTED.into()));
        let unlisted =
            columns.is_none().then(|| Unlisted { of: name.clone(), value, except: Vec::new() });
        Self {
            columns: columns.into_iter().flatten().map(stored).collect(),
            unlisted: unlisted.into_iter().collect(),
            rows: Value::stored(name, None),
        }
    }

    /// With columns of any name, each of this value.
    pub fn opaque(of: &str, value: Value) -> Self {
        Self {
            unlisted: vec![Unlisted { of: of.into(), value, except: Vec::new() }],
            ..Self::default()
        }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.columns.iter().find(|(held, _)| **held == *name).map(|(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.columns.iter().map(|(_, value)| value).chain(self.unlisted.iter().map(|it| &it.value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let columns = self.columns.iter_mut().map(|(_, value)| value);
        columns.chain(self.unlisted.iter_mut().map(|it| &mut it.value)).chain([&mut self.rows])
    }

    pub fn whole_row(&self) -> Value {
        let mut all = Value::default();
        self.values().for_each(|value| all.merge(value.clone()));
        all
    }

    /// Merges by name, and adds the columns that are new.
    pub fn absorb(&mut self, other: Self) {
        for (name, value) in other.columns {
            match self.columns.iter_mut().find(|(held, _)| *held == name) {
                Some((_, held)) => held.merge(value),
                None => self.columns.push((name, value)),
            }
        }
        self.unlisted.extend(other.unlisted);
        self.rows.merge(other.rows);
    }
}
