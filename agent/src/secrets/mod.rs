//! Passwords and keys that are stored encrypted. Nothing public here gives a value back.

mod keys;

use std::path::PathBuf;

use askgraph_policies::Caller;
use askgraph_semantic::project::SECRET;
use askgraph_sources::Secrets;
use askgraph_store::{SecretRow, SecretRows};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

pub use self::keys::KEY_FILE;
use self::keys::{KEY_VARIABLE, Ring};
use crate::config::{hold, only_for};
use crate::{Agent, AgentError, ConfigError};

pub const LONGEST_SECRET: usize = 16 << 10;
const LONGEST_NAME: usize = 100;

#[derive(Debug, Serialize, JsonSchema)]
pub struct SecretInfo {
    pub name: String,
    /// What the project file has in the value's place.
    pub reference: String,
    #[schemars(with = "String")]
    pub saved_at: Timestamp,
    pub key_id: String,
    /// False where its key is not at hand. It must then be set again.
    pub is_readable: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Rotation {
    pub key_id: String,
    /// The key is the environment's first, and not a new one in the home.
    pub is_from_the_environment: bool,
    pub secrets: usize,
}

pub(crate) struct Vault {
    pub home: PathBuf,
    pub rows: SecretRows,
    /// Other machines read the rows, and they do not have this home.
    pub is_shared: bool,
}

pub(crate) fn reference(name: &str) -> String {
    format!("${{{SECRET}{name}}}")
}

pub(crate) fn check_value(value: &str) -> Result<(), ConfigError> {
    match (1..=LONGEST_SECRET).contains(&value.len()) && !value.contains('\0') {
        true => Ok(()),
        false => Err(ConfigError::Invalid(format!(
            "A secret has 1 to {LONGEST_SECRET} bytes, and no NUL."
        ))),
    }
}

impl Vault {
    fn ring_to_write(&self) -> Result<Ring, ConfigError> {
        let ring = Ring::read(&self.home)?;
        match self.is_shared && ring.given.is_empty() {
            true => Err(ConfigError::Conflict(format!(
                "With PostgreSQL, every server and worker needs the same {KEY_VARIABLE}."
            ))),
            false => Ok(ring),
        }
    }

    /// Those that a project's text refers to. One that is missing is missed where it is needed.
    pub async fn values_for(&self, text: &str) -> Result<Secrets, AgentError> {
        if !text.contains(&format!("${{{SECRET}")) {
            return Ok(Secrets::new());
        }
        let _held = hold(&self.home, "secrets").await?;
        let (rows, ring) = (self.rows.all().await?, Ring::read(&self.home)?);
        let wanted = rows.iter().filter(|row| text.contains(&reference(&row.name)));
        wanted.map(|row| Ok((row.name.clone(), opened(row, &ring)?))).collect()
    }

    /// Those that can be read and whose names begin so, newest first.
    pub async fn values_under(&self, prefix: &str) -> Result<Vec<String>, AgentError> {
        let _held = hold(&self.home, "secrets").await?;
        let (mut rows, ring) = (self.rows.all().await?, Ring::read(&self.home)?);
        rows.retain(|row| row.name.starts_with(prefix));
        rows.sort_by_key(|row| std::cmp::Reverse(row.saved_at));
        Ok(rows.iter().filter_map(|row| opened(row, &ring).ok()).collect())
    }

    pub async fn put(&self, name: &str, value: &str) -> Result<SecretInfo, AgentError> {
        let _held = hold(&self.home, "secrets").await?;
        let key = self.ring_to_write()?.first()?;
        let (cipher, key_id) = (key.close(name, value), key.id());
        let row = SecretRow { name: name.to_owned(), key_id, saved_at: Timestamp::now(), cipher };
        self.rows.put(&row).await?;
        Ok(info(row, true))
    }
}

impl Agent {
    pub async fn secrets(&self, caller: &Caller) -> Result<Vec<SecretInfo>, AgentError> {
        only_for(caller)?;
        let (rows, ring) = (self.projects.vault.rows.all().await?, Ring::read(&self.home)?);
        let described = |row: SecretRow| {
            let is_readable = opened(&row, &ring).is_ok();
            info(row, is_readable)
        };
        Ok(rows.into_iter().map(described).collect())
    }

    /// Stores a value, in place of any earlier one. Projects that use it take it up at once.
    pub async fn set_secret(
        &self,
        caller: &Caller,
        name: &str,
        value: &str,
    ) -> Result<SecretInfo, AgentError> {
        only_for(caller)?;
        let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        if !is_plain || !(1..=LONGEST_NAME).contains(&name.len()) {
            let rule = format!(
                "A secret's name has 1 to {LONGEST_NAME} letters from a to z, digits and underscores."
            );
            return Err(ConfigError::Invalid(rule).into());
        }
        check_value(value)?;
        let put = self.projects.vault.put(name, value);
        let info = self.audited(caller, ("secret.set", name, json!({})), put).await?;
        self.projects.look_again().await;
        Ok(info)
    }

    /// It is refused while an open project refers to it.
    pub async fn remove_secret(&self, caller: &Caller, name: &str) -> Result<(), AgentError> {
        only_for(caller)?;
        self.projects.look_again().await;
        if self.projects.serving().iter().any(|it| it.makings.secrets.contains_key(name)) {
            return Err(ConfigError::Conflict(format!(
                "The project file refers to the secret `{name}`."
            ))
            .into());
        } else if self.projects.vault.rows.all().await?.iter().all(|row| row.name != name) {
            return Err(ConfigError::Missing("secret", name.to_owned()).into());
        }
        let remove = async { Ok(self.projects.vault.rows.remove(name).await?) };
        self.audited(caller, ("secret.remove", name, json!({})), remove).await.map(drop)
    }

    /// Encrypts every secret under the environment's first key, or else under a new one in the home.
    pub async fn rotate_secrets_key(&self, caller: &Caller) -> Result<Rotation, AgentError> {
        only_for(caller)?;
        let _held = hold(&self.home, "secrets").await?;
        let (rows, mut ring) =
            (self.projects.vault.rows.all().await?, self.projects.vault.ring_to_write()?);
        let values: Vec<_> = rows.iter().map(|row| opened(row, &ring)).collect::<Result<_, _>>()?;
        let key = ring.renew()?;
        for (row, value) in rows.iter().zip(values) {
            self.projects.vault.rows.rewrap(row, &key.id(), key.close(&row.name, &value)).await?;
        }
        ring.retire()?;
        self.audit(caller, "secret.rotate_key", &key.id(), json!({"secrets": rows.len()})).await;
        let is_from_the_environment = !ring.given.is_empty();
        Ok(Rotation { key_id: key.id(), is_from_the_environment, secrets: rows.len() })
    }
}

fn info(SecretRow { name, key_id, saved_at, .. }: SecretRow, is_readable: bool) -> SecretInfo {
    SecretInfo { reference: reference(&name), name, saved_at, key_id, is_readable }
}

fn opened(
    SecretRow { name, key_id, cipher, .. }: &SecretRow,
    ring: &Ring,
) -> Result<String, ConfigError> {
    let Some(key) = ring.keys().find(|it| it.id() == *key_id) else {
        return Err(ConfigError::Conflict(format!(
            "The secret `{name}` was stored under the key {key_id}, which is neither in {KEY_VARIABLE} nor in the home. Bring that key back, or set the secret again."
        )));
    };
    let damaged =
        || ConfigError::Conflict(format!("The secret `{name}` is damaged. Set it again."));
    key.open(name, cipher).ok_or_else(damaged)
}
