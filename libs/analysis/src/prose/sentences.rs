//! Holds streamed text back until a sentence is whole, so that half a number is never shown.

#[derive(Default)]
pub struct Sentences {
    pending: String,
}

impl Sentences {
    /// The sentences that this piece completes.
    pub fn push(&mut self, piece: &str) -> Vec<String> {
        self.pending += piece;
        let mut whole = Vec::new();
        while let Some(end) = end(&self.pending) {
            whole.push(self.pending.drain(..end).collect());
        }
        whole
    }

    pub fn rest(self) -> Option<String> {
        Some(self.pending).filter(|rest| !rest.trim().is_empty())
    }
}

fn end(text: &str) -> Option<usize> {
    text.char_indices().find_map(|(at, character)| {
        let after = at + character.len_utf8();
        let ends = match character {
            '。' | '！' | '？' | '\n' => true,
            '.' | '!' | '?' => text[after..].starts_with(char::is_whitespace),
            _ => false,
        };
        ends.then_some(after)
    })
}
