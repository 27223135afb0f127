//! Protects stored bytes: with a checksum, or with AES-256-GCM when the store has a key.
//!
//! Both cover the place where the bytes belong, so bytes that were moved count as damaged.

use std::sync::Arc;

use aes_gcm::aead::Aead;
use aes_gcm::{Aes256Gcm, KeyInit};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::key::{Key, random_bytes};
use crate::backend::{Backend, Blob, BlobId};
use crate::error::RuntimeError;
use crate::run_id::RunId;

const CHECKSUM_BYTES: usize = 8;
const NONCE_BYTES: usize = 12;
const NO_KEY: &str = "none";

#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Entry(RunId, u64),
    Title(RunId),
    Blob(&'a BlobId),
    Item { namespace: &'a str, key: &'a str },
}

impl Place<'_> {
    fn write(self, hasher: &mut blake3::Hasher) -> &mut blake3::Hasher {
        match self {
            Self::Entry(run, seq) => {
                hasher.update(b"e").update(run.bytes()).update(&seq.to_le_bytes())
            }
            Self::Title(run) => hasher.update(b"t").update(run.bytes()),
            Self::Blob(id) => hasher.update(b"b").update(id),
            // No UTF-8 text holds the byte FF, so the parts cannot run into each other.
            Self::Item { namespace, key } => {
                hasher.update(b"i").update(namespace.as_bytes()).update(b"\xff");
                hasher.update(key.as_bytes()).update(b"\xff")
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Seal(Option<Keys>);

struct Keys {
    ciphers: [u8; 32],
    /// Keyed ids do not tell a reader of the file whether it holds some known value.
    ids: [u8; 32],
}

impl Seal {
    /// The first opening decides whether a store is encrypted, and with which key.
    pub async fn for_store(backend: &dyn Backend, key: Option<Key>) -> Result<Self, RuntimeError> {
        let derive = |purpose| key.as_ref().map(|key| blake3::derive_key(purpose, &key.0));
        let check = derive("askgraph run store 1: key check").map(|it| BASE64_STANDARD.encode(it));
        let check = check.as_deref().unwrap_or(NO_KEY);
        match &*backend.setting_or("key_check", check).await? {
            stored if stored == check => {}
            NO_KEY => return Err(RuntimeError::NotEncrypted),
            _ if key.is_none() => return Err(RuntimeError::KeyNeeded),
            _ => return Err(RuntimeError::WrongKey),
        }
        let keys = derive("askgraph run store 1: ciphers").zip(derive("askgraph run store 1: ids"));
        Ok(Self(keys.map(|(ciphers, ids)| Keys { ciphers, ids })))
    }

    pub fn close(&self, place: Place<'_>, mut bytes: Vec<u8>) -> Vec<u8> {
        let Some(keys) = &self.0 else {
            bytes.extend(checksum(place, &bytes));
            return bytes;
        };
        // A blob's key follows from its content and meets no other text, so it needs no nonce, and
        // equal blobs stay equal.
        let nonce = if matches!(place, Place::Blob(_)) { [0; NONCE_BYTES] } else { random_bytes() };
        let sealed = keys.cipher(place).encrypt(&nonce.into(), &*bytes);
        let mut sealed = sealed.expect("no value reaches AES-GCM's limit of 64 GiB");
        sealed.extend(nonce);
        sealed
    }

    /// The bytes that were closed, unless they have been changed or moved.
    pub fn open(&self, place: Place<'_>, mut bytes: Vec<u8>) -> Option<Vec<u8>> {
        let Some(keys) = &self.0 else {
            let (content, sum) = bytes.split_last_chunk()?;
            let length = (*sum == checksum(place, content)).then_some(content.len())?;
            bytes.truncate(length);
            return Some(bytes);
        };
        let (sealed, nonce) = bytes.split_last_chunk::<NONCE_BYTES>()?;
        keys.cipher(place).decrypt(&(*nonce).into(), sealed).ok()
    }

    /// A hash that can be stored in the clear.
    pub fn id(&self, hash: blake3::Hash) -> blake3::Hash {
        self.0.as_ref().map_or(hash, |keys| blake3::keyed_hash(&keys.ids, hash.as_bytes()))
    }

    /// Without a key, the blob's id is its checksum already.
    pub fn close_blob(&self, hash: blake3::Hash, bytes: Arc<[u8]>, name: Option<String>) -> Blob {
        let id = self.id(hash).into();
        let bytes = match self.0 {
            Some(_) => self.close(Place::Blob(&id), bytes.to_vec()).into(),
            None => bytes,
        };
        Blob { id, name, bytes }
    }

    pub fn open_blob(&self, id: &BlobId, bytes: Vec<u8>) -> Option<Vec<u8>> {
        match self.0 {
            Some(_) => self.open(Place::Blob(id), bytes),
            None => (blake3::hash(&bytes) == *id).then_some(bytes),
        }
    }

    pub fn close_title(&self, run: RunId, title: String) -> String {
        match self.0 {
            Some(_) => BASE64_STANDARD.encode(self.close(Place::Title(run), title.into())),
            None => title,
        }
    }

    pub fn open_title(&self, run: RunId, title: String) -> Option<String> {
        if self.0.is_none() {
            return Some(title);
        }
        String::from_utf8(self.open(Place::Title(run), BASE64_STANDARD.decode(title).ok()?)?).ok()
    }
}

impl Keys {
    /// Each place has a key of its own, so random nonces stay safe however much a store holds.
    fn cipher(&self, place: Place<'_>) -> Aes256Gcm {
        let key = place.write(&mut blake3::Hasher::new_keyed(&self.ciphers)).finalize();
        Aes256Gcm::new(&(*key.as_bytes()).into())
    }
}

fn checksum(place: Place<'_>, bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let hash = place.write(&mut blake3::Hasher::new()).update(bytes).finalize();
    std::array::from_fn(|index| hash.as_bytes()[index])
}
