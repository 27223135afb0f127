//! The keys that secrets are encrypted under.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use aes_gcm::aead::{Aead, Payload};
use aes_gcm::{Aes256Gcm, KeyInit};

use crate::ConfigError;

pub const KEY_VARIABLE: &str = "ASKGRAPH_SECRETS_KEY";
pub const KEY_FILE: &str = "secrets.key";
const NONCE_BYTES: usize = 12;

#[derive(Clone)]
pub struct Key([u8; 32]);

/// The environment's keys and the home's. The first encrypts, and all decrypt.
pub struct Ring {
    pub given: Vec<Key>,
    kept: Vec<Key>,
    file: PathBuf,
}

impl Key {
    fn new() -> Self {
        Self(random())
    }

    pub fn id(&self) -> String {
        blake3::keyed_hash(&self.0, b"askgraph secrets: key id").to_hex()[..12].to_owned()
    }

    /// The result opens only under the same name.
    pub fn close(&self, name: &str, value: &str) -> Vec<u8> {
        let (nonce, payload) =
            (random::<NONCE_BYTES>(), Payload { msg: value.as_bytes(), aad: name.as_bytes() });
        let closed = Aes256Gcm::new(&self.0.into()).encrypt(&nonce.into(), payload);
        [&nonce[..], &closed.expect("a secret is far below the cipher's limit")].concat()
    }

    pub fn open(&self, name: &str, cipher: &[u8]) -> Option<String> {
        let (nonce, msg) = cipher.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg, aad: name.as_bytes() };
        String::from_utf8(Aes256Gcm::new(&self.0.into()).decrypt(&(*nonce).into(), payload).ok()?)
            .ok()
    }
}

impl Ring {
    pub fn read(home: &Path) -> Result<Self, ConfigError> {
        let file = home.join(KEY_FILE);
        let given = std::env::var_os(KEY_VARIABLE).unwrap_or_default();
        let kept = match read_private(&file) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.map_err(|cause| unusable(&file, cause))?,
        };
        let given = keys_in(&given.to_string_lossy(), KEY_VARIABLE)?;
        Ok(Self { given, kept: keys_in(&kept, &file.to_string_lossy())?, file })
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.given.iter().chain(&self.kept)
    }

    /// The one that encrypts, which is made if there is none.
    pub fn first(&mut self) -> Result<Key, ConfigError> {
        let first = self.keys().next().cloned();
        first.map_or_else(|| self.renew(), Ok)
    }

    /// The key to move all secrets to. The old ones stay until `retire`, in case of a crash.
    pub fn renew(&mut self) -> Result<Key, ConfigError> {
        if let Some(given) = self.given.first() {
            return Ok(given.clone());
        }
        self.kept.insert(0, Key::new());
        self.write()?;
        Ok(self.kept[0].clone())
    }

    /// Drops the home's keys that no longer encrypt.
    pub fn retire(&mut self) -> Result<(), ConfigError> {
        if self.given.is_empty() {
            self.kept.truncate(1);
            self.write()
        } else if self.kept.is_empty() {
            Ok(())
        } else {
            std::fs::remove_file(&self.file).map_err(|cause| unusable(&self.file, cause))
        }
    }

    fn write(&self) -> Result<(), ConfigError> {
        let write = || {
            let folder = self.file.parent().unwrap_or(&self.file);
            // It is private from the start.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            self.kept
                .iter()
                .try_for_each(|key| writeln!(file, "{}", blake3::Hash::from_bytes(key.0)))?;
            crate::config::persist(file, &self.file)
        };
        write().map_err(|cause| unusable(&self.file, cause))
    }
}

fn read_private(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&file.metadata()?) & 0o077 != 0 {
        return Err(io::Error::other("others may read it; `chmod 600` makes it private"));
    }
    io::read_to_string(file)
}

fn keys_in(text: &str, place: &str) -> Result<Vec<Key>, ConfigError> {
    let words = text.split([',', ' ', '\r', '\n']).filter(|it| !it.is_empty());
    let keys: Result<_, _> =
        words.map(|it| blake3::Hash::from_hex(it).map(|it| Key(it.into()))).collect();
    keys.map_err(|_| {
        ConfigError::Conflict(format!(
            "{place} must hold keys of 64 hexadecimal digits, as from `openssl rand -hex 32`."
        ))
    })
}

fn unusable(path: &Path, cause: io::Error) -> ConfigError {
    ConfigError::Conflict(format!("The key file {} cannot be used: {cause}.", path.display()))
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a source of random bytes");
    bytes
}
