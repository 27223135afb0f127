//! The client against stand-ins for each provider, and against a real server.

mod scripted;
mod support;
