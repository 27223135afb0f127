//! Lays an entry out as bytes: its times, its two values, and its head as JSON.

use jiff::Timestamp;

use super::seal::{Place, Seal};
use crate::backend::{BlobId, LogRow, RunWrite};
use crate::clock::Timing;
use crate::entry::{Entry, Head};
use crate::json::Json;
use crate::run_id::RunId;

/// From this size on, a value is stored once under its hash.
const LARGE_VALUE_BYTES: usize = 4096;
/// A value begins with its length in two bytes, or with one of these.
const ABSENT: u16 = 0;
const IN_BLOB: u16 = u16::MAX;
/// Room for the times, a usual head and the seal, so that the buffer is allocated once.
const USUAL_OVERHEAD: usize = 160;

/// Adds `entry` to `write` as the row `seq`, with the blobs for its large values.
pub(super) fn encode(seal: &Seal, write: &mut RunWrite, seq: u64, entry: &Entry) {
    let values = [&entry.input, &entry.output].map(|json| json.as_ref().map(Json::bytes));
    let inline = values.iter().flatten().map(|it| it.len()).filter(|&it| it < LARGE_VALUE_BYTES);
    let mut body = Vec::with_capacity(USUAL_OVERHEAD + inline.sum::<usize>());
    body.extend(entry.timing.started_at.as_microsecond().to_le_bytes());
    body.extend(entry.timing.duration_us.to_le_bytes());
    for value in values {
        match value {
            None => body.extend(ABSENT.to_le_bytes()),
            Some(bytes) if bytes.len() < LARGE_VALUE_BYTES => {
                body.extend((bytes.len() as u16).to_le_bytes());
                body.extend(bytes);
            }
            Some(bytes) => {
                let blob = seal.close_blob(blake3::hash(bytes), bytes.into(), None);
                body.extend(IN_BLOB.to_le_bytes());
                body.extend(blob.id);
                write.blobs.push(blob);
            }
        }
    }
    serde_json::to_writer(&mut body, &entry.head).expect("a head holds only text and numbers");
    let body = seal.close(Place::Entry(write.run, seq), body);
    write.rows.push(LogRow { seq, label: entry.head.label(), body });
}

/// An entry whose large values are still to be fetched.
pub(super) struct Frame {
    pub head: Head,
    pub timing: Timing,
    pub values: [Option<Stored>; 2],
}

pub(super) enum Stored {
    Inline(Json),
    InBlob(BlobId),
}

/// The row's entry, unless the row is damaged.
pub(super) fn decode(seal: &Seal, run: RunId, row: LogRow) -> Option<Frame> {
    let body = seal.open(Place::Entry(run, row.seq), row.body)?;
    let mut rest = &body[..];
    let started_at = Timestamp::from_microsecond(i64::from_le_bytes(take(&mut rest)?)).ok()?;
    let timing = Timing { started_at, duration_us: u64::from_le_bytes(take(&mut rest)?) };
    let mut value = || match u16::from_le_bytes(take(&mut rest)?) {
        ABSENT => Some(None),
        IN_BLOB => Some(Some(Stored::InBlob(take(&mut rest)?))),
        length => {
            let json = Json::from_bytes(rest.split_off(..length as usize)?.to_vec())?;
            Some(Some(Stored::Inline(json)))
        }
    };
    let values = [value()?, value()?];
    let head: Head = serde_json::from_slice(rest).ok()?;
    (head.label() == row.label).then_some(Frame { head, timing, values })
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}
