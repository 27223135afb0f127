//! Tests of the runtime through its public API.

mod agent_shape;
mod cancelling;
mod durability;
mod gates;
mod inspecting;
mod kills;
mod langgraph_faults;
mod policies;
mod processes;
mod reading;
mod recovery;
mod replaying;
mod retention;
mod running;
mod store_file;
mod streams;
mod subgraphs;
mod supervised;
mod support;
mod time_travel;
mod timelines;
mod timing;
