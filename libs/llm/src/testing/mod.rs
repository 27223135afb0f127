//! Servers on a loopback port that stand in for a provider.

mod requests;
mod scripted;
mod stand_in;

pub use requests::read_request;
pub use scripted::{Scripted, ScriptedModel};
pub use stand_in::{Received, StandIn, error_response, event_stream};
