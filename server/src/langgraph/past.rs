//! The messages of ended runs. Every reply repeats them, and opening their runs again is most of
//! what a long thread would cost.

use askgraph_agent::{Footing, StoredRun};
use askgraph_protocol::{Memo, Message, Place};
use askgraph_runtime::{Ending, RunId, RunStatus};

const MOST_BYTES: usize = 64 << 20;
/// About what an entry takes besides its messages.
const ENTRY_BYTES: usize = 512;

/// All that a [`Place`] says.
#[derive(Hash, PartialEq, Eq)]
struct Spot {
    run: RunId,
    step: String,
    message_id: Option<String>,
    flags: [bool; 5],
}

/// Messages are given again only to a reader who stands as when their rights were checked.
pub struct Past(Memo<Spot, (Footing, Vec<Message>)>);

impl Past {
    pub fn new() -> Self {
        Self(Memo::new(MOST_BYTES))
    }

    pub fn get(&self, place: Place<'_>, today: &Footing) -> Option<Vec<Message>> {
        self.0.get(&place.into()).filter(|(then, _)| then == today).map(|(_, messages)| messages)
    }

    /// `footing` is from before the run was opened.
    pub async fn keep(
        &self,
        (run, place): (&StoredRun<'_>, Place<'_>),
        footing: Footing,
        messages: &[Message],
    ) {
        if matches!(run.record().status, RunStatus::Finished | RunStatus::Cancelled)
            && run.is_open_by(&footing).await
        {
            let bytes = ENTRY_BYTES + messages.iter().map(Message::bytes).sum::<usize>();
            self.0.put(place.into(), (footing, messages.to_vec()), bytes);
        }
    }
}

impl From<Place<'_>> for Spot {
    fn from(place: Place<'_>) -> Self {
        let Place { run, step, opens_turn, is_repeat, message_id, ending, is_end } = place;
        let is_pause = matches!(ending, Some(Ending::Paused(_)));
        let flags = [opens_turn, is_repeat, ending.is_some(), is_pause, is_end];
        Self { run, step: step.to_string(), message_id: message_id.map(Into::into), flags }
    }
}
