//! Keeps a server under a mixed load, checks that nothing is lost or repeated, and prints its memory.
//!
//! ```sh
//! cargo build --release && cargo run --release --example soak -- --seconds 600
//! ```

mod load;
mod slow_model;
mod target;

use std::time::Duration;

use clap::Parser;

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// Streams that stay open. Each takes two file descriptors here, and two in the server
    #[arg(long, default_value_t = 1_000)]
    streams: usize,
    /// Users who ask plain questions beside them
    #[arg(long, default_value_t = 8)]
    chats: usize,
    /// How many seconds the stand-in model takes for each streamed question
    #[arg(long, default_value_t = 20)]
    delay: u64,
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let Arguments { seconds, streams, chats, delay } = Arguments::parse();
    let [length, delay] = [seconds, delay].map(Duration::from_secs);
    // Cargo puts the command one folder above its examples.
    let binary = std::env::current_exe()?.with_file_name("../askgraph");
    let runs = load::soak(&binary, load::Settings { streams, chats, length, delay }).await;
    println!("The server holds {runs} runs. No run or event was lost or repeated.");
    Ok(())
}
