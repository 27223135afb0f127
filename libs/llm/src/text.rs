//! Parts streamed content into reasoning and text, and keeps back what may turn out to be a call.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";
/// How a call that is written in the text may start.
pub const CALL_MARKS: [&str; 4] = ["{", "[{", "```", "<tool_call>"];

#[derive(Default)]
pub struct Text {
    pub said: String,
    pub thought: String,
    /// Reasoning ended that had not been opened.
    pub started_thinking: bool,
    /// Its end may be the start of a tag.
    undecided: String,
    is_thinking: bool,
    /// The bytes of `said` that were handed out.
    shown: usize,
    is_held: bool,
    has_shown: bool,
}

impl Text {
    /// With `is_held`, nothing is shown before the reply is complete.
    pub fn new(is_held: bool) -> Self {
        Self { is_held, ..Self::default() }
    }

    pub fn push(&mut self, piece: &str) {
        let all = std::mem::take(&mut self.undecided) + piece;
        let mut rest = all.as_str();
        while let Some((at, tag)) = first_of(rest, &[OPEN, CLOSE]) {
            self.keep(&rest[..at]);
            if tag == CLOSE && !self.is_thinking {
                self.thought += &std::mem::take(&mut self.said);
                (self.shown, self.is_held, self.started_thinking) = (0, true, true);
            }
            self.is_thinking = tag == OPEN;
            rest = &rest[at + tag.len()..];
        }
        let (decided, undecided) = rest.split_at(before_partial(rest, &[OPEN, CLOSE]));
        self.keep(decided);
        self.undecided = undecided.into();
    }

    /// The text that has become safe to show.
    pub fn fresh(&mut self, may_hold_calls: bool) -> &str {
        if self.is_held {
            return "";
        }
        let marks: &[&str] = if may_hold_calls { &CALL_MARKS } else { &[] };
        let unseen = &self.said[self.shown..];
        let mark = first_of(unseen, marks).map(|(at, _)| at);
        self.is_held = mark.is_some();
        let fresh = unseen[..mark.unwrap_or_else(|| before_partial(unseen, marks))].trim_end();
        self.shown += fresh.len();
        self.has_shown |= !fresh.is_empty();
        fresh
    }

    pub fn has_shown(&self) -> bool {
        self.has_shown
    }

    /// What the final text adds to what was shown.
    pub fn unseen<'a>(&self, text: &'a str) -> &'a str {
        text.get(self.shown..).unwrap_or_default()
    }

    pub fn close(&mut self) {
        let rest = std::mem::take(&mut self.undecided);
        self.keep(&rest);
    }

    fn keep(&mut self, piece: &str) {
        match self.is_thinking {
            true => self.thought += piece,
            false if self.said.is_empty() => self.said += piece.trim_start(),
            false => self.said += piece,
        }
    }
}

pub fn first_of<'a>(text: &str, marks: &[&'a str]) -> Option<(usize, &'a str)> {
    marks.iter().filter_map(|mark| Some((text.find(mark)?, *mark))).min()
}

/// The length of the text without an ending that more text could complete to a mark.
fn before_partial(text: &str, marks: &[&str]) -> usize {
    let starts = marks.iter().flat_map(|mark| (1..mark.len()).map(|length| &mark[..length]));
    text.len() - starts.filter(|start| text.ends_with(start)).map(str::len).max().unwrap_or(0)
}
