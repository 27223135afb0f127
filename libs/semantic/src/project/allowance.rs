//! What one person may ask of a server.

use std::num::{NonZeroU32, NonZeroU64};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Limits;

/// As written under `limits.user` or `limits.admin`.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenAllowance {
    /// The largest body of a request.
    body_bytes: Option<NonZeroU32>,
    /// A second's worth may come at once.
    requests_per_second: Option<NonZeroU32>,
    /// The most runs in progress at once.
    runs: Option<NonZeroU32>,
    /// The most streams open at once.
    streams: Option<NonZeroU32>,
    /// Sent to models and received from them.
    tokens_per_day: Option<NonZeroU64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    pub body_bytes: u32,
    pub requests_per_second: u32,
    /// In progress at once.
    pub runs: u32,
    /// Open at once.
    pub streams: u32,
    /// Sent to models and received from them.
    pub tokens_per_day: u64,
}

const USER: Allowance = Allowance {
    body_bytes: 1 << 20,
    requests_per_second: 1_000,
    runs: 256,
    streams: 256,
    tokens_per_day: 20_000_000,
};
const ADMIN: Allowance = Allowance {
    requests_per_second: 50_000,
    runs: 10_000,
    streams: 10_000,
    tokens_per_day: 200_000_000,
    ..USER
};

impl Limits {
    pub fn allowance(&self, is_admin: bool) -> Allowance {
        let (written, usual) = if is_admin { (self.admin, ADMIN) } else { (self.user, USER) };
        Allowance {
            body_bytes: written.body_bytes.map_or(usual.body_bytes, u32::from),
            requests_per_second: (written.requests_per_second)
                .map_or(usual.requests_per_second, u32::from),
            runs: written.runs.map_or(usual.runs, u32::from),
            streams: written.streams.map_or(usual.streams, u32::from),
            tokens_per_day: written.tokens_per_day.map_or(usual.tokens_per_day, u64::from),
        }
    }
}
