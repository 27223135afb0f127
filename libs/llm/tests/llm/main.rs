//! The client against stand-ins for each provider, and against a real server.

mod budgets;
mod embeddings;
mod hosted;
mod keys;
mod outages;
mod real_server;
mod scripted;
mod self_hosted;
mod settings;
mod support;
mod text;
mod wire;
