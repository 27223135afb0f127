//! A source's entry as it is saved: its password put away, and its path made whole.

use askgraph_sources::{
    Address, is_for_a_server, with_no_password, with_password, without_passwords,
};

use super::save::Edit;
use super::{ConfigError, Configuration, OriginKind, Tree, credentials};

impl Configuration<'_> {
    /// A definition may give the `password` apart from the address. A null takes it out.
    pub(super) fn source_entry(
        &self,
        edit: &mut Edit,
        id: &str,
        mut definition: Tree,
    ) -> Result<Tree, ConfigError> {
        let old = edit.file()?.at("sources").at(id).clone();
        let password = definition.remove("password");
        let is_removed = password == Some(Tree::Null);
        let password = password.filter(|it| it.text().is_some_and(|it| !it.is_empty()));
        for (key, address) in definition.entries_mut() {
            let was = if key == "address" { old.get(key).unwrap_or(&old) } else { old.at(key) };
            let Some(text) = address.text() else { continue };
            *address = match was.text().map(without_passwords).as_deref() == Some(text) {
                true => was.clone(),
                false => Tree::Text(self.located(text.trim())),
            };
        }
        if let Some(password) = password.as_ref().and_then(Tree::text) {
            let address = definition.at("address").text().filter(|it| is_for_a_server(it));
            let address = address.ok_or_else(|| {
                ConfigError::Invalid(
                    "Only the address of a database server takes a `password`.".into(),
                )
            })?;
            let reference =
                credentials::stored(&format!("source_{id}"), password, &mut edit.secrets)?;
            *definition.slot("address") = Tree::Text(with_password(address, &reference));
        }
        let has_one = |address: &Tree| address.text().is_some_and(|it| with_no_password(it) != it);
        if let Some(address) = definition.at("address").text().filter(|_| is_removed) {
            *definition.slot("address") = Tree::Text(with_no_password(address));
        } else if has_one(old.get("address").unwrap_or(&old)) && !has_one(definition.at("address"))
        {
            edit.notes.push(
                "The new address has no password. Give `password` with it if it needs one.".into(),
            );
        }
        let is_short = !matches!(old, Tree::Map(_)) && definition.keys().eq(["address"]);
        Ok(if is_short { definition.at("address").clone() } else { definition })
    }

    /// Without a project file, a path is taken from the server's folder. One to a SQLite database
    /// gets its scheme.
    fn located(&self, address: &str) -> String {
        let is_generated = self.live.origin.kind != OriginKind::File;
        let here = std::env::current_dir().ok().filter(|_| is_generated);
        let folder = here.as_deref().unwrap_or(self.live.origin.folder());
        let (scheme, path) = match Address::read(address, folder) {
            Ok(Address::Sqlite(_)) => {
                let path = address.split_once(':').unwrap_or_default().1;
                ("sqlite:", path.strip_prefix("//").unwrap_or(path))
            }
            Ok(Address::Files(path, _)) if askgraph_sources::is_sqlite(&path) => {
                ("sqlite:", address)
            }
            Ok(Address::Files(..)) => ("", address),
            _ => return address.to_owned(),
        };
        let base = here.map(|it| it.to_string_lossy().replace('$', "$$")).unwrap_or_default();
        format!("{scheme}{}", std::path::Path::new(&base).join(path).display())
    }
}
