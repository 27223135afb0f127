//! Counts tokens without a tokenizer, since each model has its own.

use std::borrow::Cow;

use crate::{Message, Request};

/// What a chat template puts around a message.
const FRAME: u64 = 4;

/// About what a current model counts: four letters, two digits or signs, or one Chinese character.
pub fn estimate_tokens(text: &str) -> u64 {
    let quarters = text.chars().map(|it| match it {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ if it.len_utf8() <= 2 => 2,
        _ => 4,
    });
    quarters.sum::<u64>().div_ceil(4)
}

impl Request {
    /// The prompt with its tools, by [`estimate_tokens`].
    pub fn estimate_tokens(&self) -> u64 {
        let tools = (self.tools.iter())
            .map(|tool| format!("{} {} {}", tool.name, tool.description, tool.parameters).into());
        self.texts().chain(tools).map(|text| estimate_tokens(&text) + FRAME).sum()
    }

    /// What any tokenizer counts for the messages: none joins two words, or many characters.
    pub(crate) fn fewest_tokens(&self) -> u64 {
        let fewest = |text: Cow<'_, str>| {
            let words = text.split(|it: char| it.is_ascii() && !it.is_ascii_alphanumeric());
            let words = words.filter(|word| word.bytes().any(|it| it.is_ascii()));
            (words.count() + text.chars().filter(|it| it.len_utf8() > 2).count() / 3) as u64
        };
        self.texts().map(fewest).sum::<u64>() * 9 / 10
    }

    fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let said = self.messages.iter().map(|message| match message {
            Message::System(text) | Message::User(text) => text.into(),
            Message::Tool { content, .. } => content.into(),
            Message::Assistant(turn) => (&turn.text).into(),
        });
        said.chain(self.calls().map(|call| format!("{} {}", call.name, call.arguments).into()))
    }
}
