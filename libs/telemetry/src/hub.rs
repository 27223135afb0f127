//! Takes timelines from runs, and makes traces, metrics and logs of them on a thread of its own.

use std::process::Command;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use askgraph_runtime::{Observer, RunId, Timeline};
use tokio::sync::oneshot;

use crate::logs::{self, Logs};
use crate::metrics::Metrics;
use crate::otlp::{Export, Settings};
use crate::parent::Parent;
use crate::spans::{Detail, Subject, spans, trace_id};

/// Runs that may wait for the thread. Any more are dropped, so that none is slowed.
const BACKLOG: usize = 4096;

/// What kind of process this is.
pub enum Process {
    /// It keeps metrics, and sends its own spans.
    Server,
    /// It soon exits, so it leaves its spans with another process, which calls
    /// [`deliver`](crate::deliver).
    Command { courier: Command },
}

/// Clones share it.
#[derive(Clone)]
pub struct Telemetry {
    inbox: SyncSender<Message>,
    metrics: Arc<Metrics>,
    /// From the environment, for the runs that no request gives one.
    parent: Option<Parent>,
}

/// Observes one stretch of one run.
pub struct Watcher {
    telemetry: Telemetry,
    subject: Subject,
    parent: Option<Parent>,
}

enum Message {
    Stopped(Box<(Timeline, Subject, Option<Parent>)>),
    /// Each is answered once all before it are dealt with.
    CatchUp(oneshot::Sender<()>),
    Close(oneshot::Sender<()>),
}

impl Telemetry {
    /// `None` where the environment asks for nothing. A setting that cannot be followed turns its
    /// own part off and is told to `complain`, since other programs may share the variable.
    pub fn from_environment(process: Process, complain: fn(&str)) -> Option<Self> {
        let logs = Logs::from_environment().inspect_err(|it| complain(it)).ok().flatten();
        let settings = Settings::from_environment().inspect_err(|it| complain(it)).ok().flatten();
        let is_server = matches!(process, Process::Server);
        if logs.is_none() && settings.is_none() && !is_server {
            return None;
        }
        let is_sending = settings.as_ref().is_some_and(|it| is_server || it.waits);
        if let Some(logs) = logs.or(is_sending.then_some(Logs::WARNINGS)) {
            logs.install();
        }
        let (metrics, (inbox, messages)) = (Arc::new(Metrics::new()), sync_channel(BACKLOG));
        let shared = metrics.clone();
        std::thread::spawn(move || {
            let export = settings.map(|it| Export::new(it, process, shared.dropped.clone()));
            work(messages, &shared, export);
        });
        let inherited = || Parent::read(|name| crate::variable(&name.to_uppercase()));
        Some(Self { inbox, metrics, parent: (!is_server).then(inherited).flatten() })
    }

    pub fn watcher(&self, subject: Subject) -> Watcher {
        let parent = Parent::current().or_else(|| self.parent.clone());
        Watcher { telemetry: self.clone(), subject, parent }
    }

    pub fn count_request(&self, method: &str, status: u16, took: Duration) {
        self.metrics.count_request(method, status, took);
    }

    /// For Prometheus. They include every run that has replied.
    pub async fn metrics(&self) -> String {
        self.ask(Message::CatchUp).await;
        self.metrics.text()
    }

    /// Hands on what is left. Call it after the last run has stopped.
    pub async fn close(&self) {
        self.ask(Message::Close).await;
    }

    async fn ask(&self, message: fn(oneshot::Sender<()>) -> Message) {
        let (inbox, (done, is_done)) = (self.inbox.clone(), oneshot::channel());
        tokio::task::spawn_blocking(move || drop(inbox.send(message(done))));
        // An error means that it has closed.
        let _ = is_done.await;
    }
}

impl Observer for Watcher {
    fn began(&self, run: RunId) {
        self.telemetry.metrics.active.inc();
        tracing::info!(run_id = %run, agent = self.subject.agent, "run began");
    }

    fn stopped(self: Box<Self>, timeline: Timeline) {
        let Self { telemetry: Telemetry { inbox, metrics, .. }, subject, parent } = *self;
        metrics.active.dec();
        if inbox.try_send(Message::Stopped(Box::new((timeline, subject, parent)))).is_err() {
            metrics.dropped.inc();
        }
    }
}

fn work(messages: Receiver<Message>, metrics: &Metrics, mut export: Option<Export>) {
    for message in messages {
        let (timeline, subject, parent) = match message {
            Message::Stopped(stopped) => *stopped,
            Message::CatchUp(done) => {
                let _ = done.send(());
                continue;
            }
            Message::Close(done) => {
                export.into_iter().for_each(Export::close);
                let _ = done.send(());
                return;
            }
        };
        let trace = parent.as_ref().map_or_else(|| trace_id(timeline.run), |it| it.0.trace_id());
        let export = export.as_mut().filter(|export| export.samples(trace, parent.as_ref()));
        let detail = export.as_ref().map_or(Detail::Counts, |export| export.detail);
        let spans = spans(&timeline, &subject, trace, detail);
        spans.iter().for_each(|span| metrics.count(span));
        logs::write(timeline.run, &spans);
        if let Some(export) = export {
            export.send(spans, parent);
        }
    }
}
