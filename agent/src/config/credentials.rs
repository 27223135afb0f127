//! Keeps what comes through the API from putting a credential in the file, or drawing one out.

use std::path::Path;

use askgraph_semantic::project::{SECRET, from_yaml};
use askgraph_sources::{
    Address, MASK, PASSWORD_VARIABLE, Secrets, is_for_a_server, login_of, password_in,
    with_password,
};
use serde_json::Value;

use super::{ConfigError, Tree};
use crate::secrets::{check_value, reference};

/// askgraph's own variables that are meant for a source or a model.
const SHARED_VARIABLES: [&str; 3] =
    [PASSWORD_VARIABLE, "ASKGRAPH_LLM_KEY", "ASKGRAPH_LLM_EMBEDDING_KEY"];

/// Each address and replica, with its source's id.
fn addresses(file: &Value) -> impl Iterator<Item = (&String, &str)> {
    file["sources"].as_object().into_iter().flatten().flat_map(|(id, it)| {
        [it, &it["address"], &it["replica"]]
            .into_iter()
            .filter_map(move |it| Some((id, it.as_str()?)))
    })
}

fn models(file: &Value) -> impl Iterator<Item = (&String, &Value)> {
    file["models"].as_object().into_iter().flatten()
}

/// A new secret's reference. Each has a name of its own, so that older versions keep theirs.
pub fn stored(owner: &str, value: &str, secrets: &mut Secrets) -> Result<String, ConfigError> {
    check_value(value)?;
    let owner = owner.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_').take(60);
    let name = format!(
        "{}_{}",
        owner.collect::<String>(),
        &uuid::Uuid::new_v4().simple().to_string()[..8]
    );
    secrets.insert(name.clone(), value.to_owned());
    Ok(reference(&name))
}

/// Whether `new` has a password, a mask or a key that `old` has not.
pub fn are_entered(old: &Value, new: &Value) -> bool {
    addresses(new).any(|(_, it)| is_entered(it, old))
        || models(new)
            .any(|(_, it)| it["key"].as_str().is_some_and(is_a_key) || it["key"].is_number())
}

fn is_entered(address: &str, old: &Value) -> bool {
    password_in(address).is_some_and(|it| !it.is_empty())
        && !addresses(old).any(|(_, it)| it == address)
}

fn is_a_key(written: &str) -> bool {
    !written.trim_start().starts_with("${")
}

/// Moves the passwords and keys that were entered into `secrets`.
pub fn put_away(file: &mut Tree, old: &Value, secrets: &mut Secrets) -> Result<(), ConfigError> {
    for (id, source) in file.get_mut("sources").into_iter().flat_map(Tree::entries_mut) {
        let written: Vec<_> = match source {
            Tree::Map(map) => map.values_mut().collect(),
            other => vec![other],
        };
        for address in written {
            let Some(text) = address.text().filter(|it| is_entered(it, old)) else { continue };
            let password = password_in(text).filter(|it| it != MASK).or_else(|| {
                let same =
                    addresses(old).filter(|(its, it)| *its == id && login_of(it) == login_of(text));
                same.filter_map(|(_, it)| password_in(it)).find(|it| it != MASK)
            });
            let password = password.ok_or_else(|| {
                ConfigError::Invalid(format!(
                    "The password of `{id}` is masked, and none is known for its user and host. Type it again, in its definition or in the file's text."
                ))
            })?;
            *address = Tree::Text(with_password(
                text,
                &stored(&format!("source_{id}"), &password, secrets)?,
            ));
        }
    }
    for (id, model) in file.get_mut("models").into_iter().flat_map(Tree::entries_mut) {
        if let Some(key) = model.at("key").text().filter(|it| is_a_key(it)) {
            *model.slot("key") = Tree::Text(stored(&format!("model_{id}"), key, secrets)?);
        }
    }
    Ok(())
}

/// Messages repeat paths and hosts, and tables show what files hold. So a new address may neither
/// read the server's environment nor lead to its private files.
pub fn check_reach(old: &Value, new: &str, folder: &Path, home: &Path) -> Result<(), ConfigError> {
    let new: Value = from_yaml(new).map_err(ConfigError::Mistakes)?;
    let refuse = |id: &str, cause: &str| Err(ConfigError::Invalid(format!("`{id}` {cause}.")));
    let variable = "reads the server's environment, which through the API only a password or a key may do. Write `$$` for a dollar sign, or edit the file itself";
    let own = "names one of askgraph's own variables";
    for (id, address) in
        addresses(&new).filter(|(_, it)| !addresses(old).any(|(_, old)| old == *it))
    {
        let bare =
            if is_for_a_server(address) { with_password(address, "") } else { address.to_owned() };
        let path = match Address::read(&bare.replace("$$", "$"), folder) {
            Ok(Address::Sqlite(path) | Address::Files(path, _)) => {
                Some(path.canonicalize().unwrap_or(path))
            }
            _ => None,
        };
        if bare.contains(&format!("${{{SECRET}")) {
            return refuse(id, "can take a secret only as its whole password");
        } else if bare.replace("$$", "").contains('$') {
            return refuse(id, variable);
        } else if names_an_own_variable(address) {
            return refuse(id, own);
        } else if path.is_some_and(|it| {
            it.starts_with("/proc")
                || it.starts_with(home) && !it.starts_with(data_folder(folder, home))
        }) {
            return refuse(id, "leads to the server's private files");
        }
    }
    for (id, model) in models(&new) {
        let fresh = |key: &str| {
            model[key].as_str().filter(|_| !models(old).any(|(_, it)| it[key] == model[key]))
        };
        if ["url", "model"]
            .into_iter()
            .filter_map(fresh)
            .any(|it| it.replace("$$", "").contains('$'))
        {
            return refuse(id, variable);
        } else if fresh("key").is_some_and(names_an_own_variable) {
            return refuse(id, own);
        }
    }
    Ok(())
}

/// The part of the home that holds data: the demo's, or that of a project which lies in the home.
fn data_folder(folder: &Path, home: &Path) -> std::path::PathBuf {
    let own = folder.canonicalize().ok().filter(|it| it.starts_with(home) && it != home);
    own.unwrap_or_else(|| home.join(crate::projects::DEMO_FOLDER))
}

fn names_an_own_variable(text: &str) -> bool {
    let mut names = text.split("${").skip(1).filter_map(|it| it.split(['}', ':']).next());
    names.any(|it| it.starts_with("ASKGRAPH_") && !SHARED_VARIABLES.contains(&it))
}
