//! The id by which a client rejoins a stream.

use std::str::FromStr;

use crate::error::{Error, Result};

/// The place of an event in the log, and of a frame among those that the event gives in any mode.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct FrameId {
    pub seq: u64,
    pub part: u32,
}

impl FrameId {
    /// `-1`, with which clients ask for everything, is no id.
    pub fn heard(text: &str) -> Result<Option<Self>> {
        if matches!(text, "" | "-1" | "-") { Ok(None) } else { text.parse().map(Some) }
    }
}

impl FromStr for FrameId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (seq, part) = text.trim().split_once('-').unwrap_or((text, "0"));
        let id = seq.parse().and_then(|seq| Ok(Self { seq, part: part.parse()? }));
        id.map_err(|_| Error::invalid("Last-Event-ID must be the id of one of the run's events."))
    }
}
