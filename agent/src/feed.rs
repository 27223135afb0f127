//! A run's progress with its reply at the end, from the beginning or from any point.

use askgraph_runtime::{EventStream, RunId, RunRecord, Store};

use crate::pending::Source;
use crate::{AgentError, Pending, Progress, ProgressKind, Reply, StoredRun};

/// It reads from the store, so a slow reader holds up nothing.
pub struct Feed {
    stage: Stage,
    run_id: RunId,
    /// That of the last event given, or of the one before the first.
    seq: u64,
    /// The run will go on, so the last events must not take the `seq` of one that is still to come.
    is_cut_off: bool,
}

enum Stage {
    Own(Box<Pending>),
    Rejoined(Box<Rejoined>),
    Replied,
    Done,
}

struct Rejoined {
    store: Store,
    record: RunRecord,
    events: EventStream,
}

impl Pending {
    /// Ask with `watch`, or the feed holds only the reply.
    pub fn into_feed(self) -> Feed {
        match self.source {
            Source::Joined(store, record) => Feed::rejoin(store, *record, 0),
            _ => Feed {
                run_id: self.run_id(),
                seq: 0,
                is_cut_off: false,
                stage: Stage::Own(Box::new(self)),
            },
        }
    }
}

impl StoredRun<'_> {
    /// What happened after the event `after`, then what happens until the run stops.
    pub fn follow(&self, after: u64) -> Feed {
        Feed::rejoin(self.store.clone(), self.record.clone(), after)
    }
}

impl Feed {
    fn rejoin(store: Store, record: RunRecord, after: u64) -> Self {
        let (run_id, events) = (record.id, store.events(record.id, after));
        let stage = Stage::Rejoined(Box::new(Rejoined { store, record, events }));
        Self { stage, run_id, seq: after, is_cut_off: false }
    }

    pub fn run_id(&self) -> RunId {
        self.run_id
    }

    /// A reader who has had the final event already gets only `StreamDone`.
    pub async fn next(&mut self) -> Option<Progress> {
        let following = self.seq.saturating_add(1);
        let (kind, seq) = match std::mem::replace(&mut self.stage, Stage::Replied) {
            Stage::Own(mut pending) => match pending.progress().await {
                Some(Progress { kind, seq, .. }) if !matches!(kind, ProgressKind::RunStopped) => {
                    self.stage = Stage::Own(pending);
                    (kind, seq)
                }
                stopped => {
                    (last_word(pending.reply().await), stopped.map_or(following, |it| it.seq))
                }
            },
            Stage::Rejoined(mut rejoined) => match rejoined.next().await {
                Ok(Some(Progress { kind, seq, .. })) => {
                    if !matches!(kind, ProgressKind::Final(_)) {
                        self.stage = Stage::Rejoined(rejoined);
                    }
                    (kind, seq)
                }
                Ok(None) => self.done(following),
                Err(error) => (last_word(Reply::from(error).of_run(&rejoined.record)), following),
            },
            Stage::Replied => self.done(following),
            Stage::Done => {
                self.stage = Stage::Done;
                return None;
            }
        };
        self.is_cut_off |=
            matches!(&kind, ProgressKind::Final(it) if it.error == Some("interrupted"));
        if !self.is_cut_off {
            self.seq = seq;
        }
        Some(Progress { kind, seq: self.seq, run_id: self.run_id })
    }

    fn done(&mut self, seq: u64) -> (ProgressKind, u64) {
        self.stage = Stage::Done;
        (ProgressKind::StreamDone, seq)
    }
}

impl Rejoined {
    /// A pause that has been answered since stays a `RunStopped`. The last stop becomes the reply.
    async fn next(&mut self) -> Result<Option<Progress>, AgentError> {
        let Some(mut progress) = Progress::next(&mut self.events).await? else { return Ok(None) };
        if matches!(progress.kind, ProgressKind::RunStopped) {
            let reply = Reply::stored(&self.store, &self.record).await?;
            if let Some(reply) = reply
                && self.store.events(self.record.id, progress.seq).next().await?.is_none()
            {
                progress.kind = last_word(reply);
            }
        }
        Ok(Some(progress))
    }
}

fn last_word(reply: Reply) -> ProgressKind {
    ProgressKind::Final(Box::new(reply))
}
