//! Bytes that are kept with a run but are not part of its state.

use std::fmt;
use std::sync::Arc;

/// Bytes with their hash. Make one once and clone it for each run: the store keeps a single copy.
#[derive(Clone, PartialEq, Eq)]
pub struct Attachment {
    pub(crate) hash: blake3::Hash,
    pub(crate) bytes: Arc<[u8]>,
}

impl Attachment {
    /// Copies and hashes `bytes`.
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        Self { hash: blake3::hash(bytes), bytes: bytes.into() }
    }

    /// The content.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The content's BLAKE3 hash, in hexadecimal.
    pub fn hash(&self) -> String {
        self.hash.to_string()
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Attachment({}, {} bytes)", self.hash, self.bytes.len())
    }
}
