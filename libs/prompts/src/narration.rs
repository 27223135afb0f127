//! Asks for a few sentences about locked results.

use askgraph_llm::{Message, Request};

pub fn request(question: &str, results: &[String], notes: &str) -> Request {
    let notes = if notes.is_empty() { String::new() } else { format!("\n\nNotes: {notes}") };
    let asked = format!("{}{notes}\n\nQuestion: {question}", results.join("\n\n"));
    let instructions = Message::System(include_str!("text/narration.md").into());
    Request { messages: vec![instructions, Message::User(asked)], tools: Vec::new() }
}
