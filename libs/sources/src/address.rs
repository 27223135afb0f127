//! Where a source is, and the engine that reads it. No message repeats an address, which may hold
//! a password.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use askgraph_semantic::project::Dialect;
use jiff::tz::TimeZone;

use crate::server::{Login, Server};
use crate::sqlite::Sqlite;
use crate::supersonic::SuperSonic;
use crate::{Engine, Fault, SourceError};

pub enum Address {
    Sqlite(PathBuf),
    /// A CSV, Excel or Parquet file or a folder of them, and the options after its `?`.
    Files(PathBuf, String),
    /// `postgres://`, `mysql://` and their kin.
    Server(Login),
    /// What follows `supersonic:`.
    SuperSonic(String),
}

/// What an engine is told besides its address.
#[derive(Clone)]
pub struct Setting {
    /// `None` where no project names the source.
    pub name: Option<String>,
    pub timeout: Duration,
    /// `None` stands for the machine's.
    pub zone: Option<TimeZone>,
}

impl Address {
    /// `${NAME}` is filled in already. Paths are relative to `folder`. The error is a predicate
    /// for "The source".
    pub fn read(address: &str, folder: &Path) -> Result<Self, String> {
        let (scheme, rest) = address.split_once(':').unwrap_or_default();
        Ok(match Dialect::of(address) {
            Dialect::Sqlite => Self::Sqlite(folder.join(rest.strip_prefix("//").unwrap_or(rest))),
            _ if scheme.eq_ignore_ascii_case("supersonic") => Self::SuperSonic(rest.to_owned()),
            Dialect::Postgres | Dialect::MySql if rest.starts_with("//") => {
                Self::Server(Login::read(address, folder)?)
            }
            Dialect::DataFusion if !may_be_a_login(address) || folder.join(address).exists() => {
                let are_options =
                    |(_, it): &(_, &str)| it.contains('=') && !it.contains(['/', '\\']);
                let (path, options) =
                    address.rsplit_once('?').filter(are_options).unwrap_or((address, ""));
                Self::Files(folder.join(path), options.to_owned())
            }
            _ => return Err("must be a path, sqlite:PATH, or like postgres://user:password@host:5432/database (also mysql://, doris:// and starrocks://)".into()),
        })
    }

    /// Touches neither the disk nor the network.
    pub fn engine(&self, setting: Setting) -> Result<Arc<dyn Engine>, SourceError> {
        match self {
            Self::Sqlite(path) => Ok(Arc::new(Sqlite::new(path, setting))),
            #[cfg(feature = "files")]
            Self::Files(path, options) => Ok(Arc::new(crate::files::FileEngine::new(path, options, setting)?)),
            #[cfg(not(feature = "files"))]
            Self::Files(..) => Err(setting.invalid("is a file, and this askgraph was built without the feature `files`, which reads those. A SQLite database is written `sqlite:PATH`")),
            Self::SuperSonic(address) => Ok(Arc::new(SuperSonic::new(address, setting)?)),
            Self::Server(login) => Ok(Arc::new(Server::new(login, setting)?)),
        }
    }
}

impl Setting {
    /// The address with each `${NAME}` read from the environment.
    pub fn filled(&self, address: &str) -> Result<String, SourceError> {
        crate::passwords::filled_in(address).map_err(|cause| self.invalid(&cause))
    }

    pub fn invalid(&self, cause: &str) -> SourceError {
        let name = self.name.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
        SourceError::new(Fault::Address, format!("The source{name} {cause}."))
    }
}

/// Other clients' ways to name a server. A message about a missing file would repeat the password.
fn may_be_a_login(address: &str) -> bool {
    let bare = address.to_lowercase().replace(' ', "");
    let has_a_user =
        bare.split_once(':').is_some_and(|(user, it)| user.len() > 1 && it.contains('@'));
    has_a_user || ["://", "password=", "pwd="].iter().any(|it| bare.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_clients_address_is_refused_without_its_password() {
        for address in [
            "host=db user=me password=hush dbname=shop",
            "Server=db;Uid=me;Pwd=hush;",
            "me:hush@tcp(db:3306)/shop",
            "postgres:/me:hush@db/shop",
            "mysql:me:hush@db",
        ] {
            let error = Address::read(address, Path::new("")).err().unwrap();
            assert!(!error.contains("hush"), "{error}");
        }
        assert!(Address::read(r"C:\me@work\sales.csv", Path::new("")).is_ok());
    }
}
