//! The built binary, used as people and HTTP clients use it.

mod command;
mod http;
mod place;
mod your_data;
