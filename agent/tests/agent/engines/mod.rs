//! Every kind of source gives the same rows.

mod alike;
mod columns;
mod exploring;
mod relay;
mod servers;
mod several;
mod warehouse;

use crate::fixture::Fixture;
use crate::stores::{Store, Table};

/// A project whose one source is written `ADDRESS`, over a database of its own.
pub struct Loaded {
    pub fixture: Fixture,
    pub address: String,
    _folder: tempfile::TempDir,
}

impl Loaded {
    pub async fn new(store: Store, project: &str, data: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let address = store.load(folder.path(), &tables(data)).await;
        let fixture = Fixture::new(&project.replace("ADDRESS", &address), "").await;
        Self { fixture, address, _folder: folder }
    }

    pub async fn club(store: Store) -> Self {
        Self::new(store, include_str!("club.yaml"), include_str!("club.txt")).await
    }
}

impl std::ops::Deref for Loaded {
    type Target = Fixture;

    fn deref(&self) -> &Fixture {
        &self.fixture
    }
}

/// Each paragraph is a name, a line of `column type`, and rows. `-` is NULL, and `␣` a space.
fn tables(text: &str) -> Vec<Table> {
    let cells =
        |line: &str| line.split('|').map(|it| it.trim().replace('␣', " ")).collect::<Vec<_>>();
    let table = |paragraph: &str| {
        let mut lines = paragraph.trim().lines();
        let name = lines.next().unwrap().to_owned();
        let column = |it: String| {
            it.rsplit_once(' ').map(|(name, kind)| (name.into(), kind.into())).unwrap()
        };
        let columns = cells(lines.next().unwrap()).into_iter().map(column).collect();
        let row =
            |line| cells(line).into_iter().map(|it| Some(it).filter(|it| it != "-")).collect();
        Table { name, columns, rows: lines.map(row).collect() }
    };
    text.split("\n\n").filter(|it| !it.trim().is_empty()).map(table).collect()
}
