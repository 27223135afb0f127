//! Tests of the runtime through its public API.

mod agent_shape;
mod durability;
mod gates;
mod processes;
mod reading;
mod recovery;
mod replaying;
mod running;
mod store_file;
mod support;
mod timing;
