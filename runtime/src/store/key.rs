//! The secret that encrypts a store.

use std::fmt;
use std::str::FromStr;

use crate::error::RuntimeError;

/// A 256-bit key. It must be random, not a password. Its `Debug` form hides it.
///
/// ```
/// use askgraph_runtime::Key;
///
/// let written_down = Key::generate().to_hex();
/// let key: Key = written_down.parse()?;
/// assert_eq!(format!("{key:?}"), "Key(..)");
/// # Ok::<(), askgraph_runtime::RuntimeError>(())
/// ```
#[derive(Clone)]
pub struct Key(pub(super) [u8; 32]);

impl Key {
    /// A new key from the operating system's random source.
    pub fn generate() -> Self {
        Self(random_bytes())
    }

    /// The key as 64 hexadecimal digits, which `parse` reads back.
    pub fn to_hex(&self) -> String {
        blake3::Hash::from_bytes(self.0).to_string()
    }
}

pub(super) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a source of random bytes");
    bytes
}

impl From<[u8; 32]> for Key {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl FromStr for Key {
    type Err = RuntimeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = blake3::Hash::from_hex(text.trim()).map_err(|_| RuntimeError::InvalidKey)?;
        Ok(Self(bytes.into()))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}
