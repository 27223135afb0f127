//! One open file, or a buffer, that many readers share.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use bytes::Bytes;
use datafusion::parquet::errors::{ParquetError, Result};
use datafusion::parquet::file::reader::{ChunkReader, Length};
use parking_lot::Mutex;

pub trait Stored: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stored for T {}

/// A clone has a position of its own.
#[derive(Clone)]
pub struct Shared {
    stored: Arc<Mutex<Box<dyn Stored>>>,
    length: u64,
    position: u64,
}

impl Shared {
    pub fn new(mut stored: Box<dyn Stored>) -> io::Result<Self> {
        let length = stored.seek(SeekFrom::End(0))?;
        Ok(Self { stored: Arc::new(Mutex::new(stored)), length, position: 0 })
    }
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut stored = self.stored.lock();
        stored.seek(SeekFrom::Start(self.position))?;
        stored.read(buffer).inspect(|length| self.position += *length as u64)
    }
}

impl Length for Shared {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Shared {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(512, Self { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<Bytes> {
        if position.saturating_add(length as u64) > self.length {
            return Err(ParquetError::EOF("the file is cut off".into()));
        }
        let mut bytes = vec![0; length];
        Self { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
