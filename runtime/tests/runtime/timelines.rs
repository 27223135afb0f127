//! When each attempt took place, as an observer hears it and as the store tells it.

use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use askgraph_runtime::{Fault, Observer, RetryPolicy, RunId, TestKit, Timeline};

use crate::support::*;

struct Listener(Sender<Timeline>);

impl Observer for Listener {
    fn began(&self, _: RunId) {}

    fn stopped(self: Box<Self>, timeline: Timeline) {
        self.0.send(timeline).unwrap();
    }
}

fn sketch(timeline: &Timeline) -> String {
    let steps = timeline.steps.iter().map(|step| {
        let attempts = step.attempts.iter().map(|it| {
            let second = it.period.start.duration_since(timeline.period.start).as_secs();
            let class = it.fault.as_ref().map_or("ok", |fault| &fault.class);
            format!(" {}@{second}:{class}+{}", it.number, it.effects.len())
        });
        format!("{}{}", step.path, attempts.collect::<String>())
    });
    format!("{}: {}", timeline.cause, steps.collect::<Vec<_>>().join(", "))
}

#[tokio::test(start_paused = true)]
async fn attempts_are_timed_inside_subgraphs_and_across_a_retry_of_the_run() {
    let twice = RetryPolicy::attempts(2).backoff(Duration::from_secs(5), 1.0).jitter(false);
    let inner = chain(Flow::builder().node("b", fetch).retry_policy("b", twice), &["b"]);
    let flow = chain(Flow::builder().pure("a", says("a")).subgraph("sub", &inner), &["a", "sub"]);
    let (kit, (sender, heard)) = (TestKit::new(), channel());
    let busy = || Fault::new("busy", "later");
    kit.fail("call", busy()).fail("call", busy()).fail("call", busy()).reply("call", "ok");
    let launch = || kit.run(&flow, ()).observe(Some(Listener(sender.clone())));
    let run = launch().start(Trail::default()).outcome().await.unwrap().run_id;
    done(launch().retry(run).await).await;

    let expected = [
        "start: a 1@0:ok+0, sub, sub/b 1@0:busy+1 2@5:busy+1",
        "retry: sub, sub/b 3@0:busy+1 4@5:ok+1",
    ];
    assert_eq!(heard.try_iter().map(|it| sketch(&it)).collect::<Vec<_>>(), expected);
    let stored = kit.store().timelines(run).await.unwrap();
    assert_eq!(stored.iter().map(sketch).collect::<Vec<_>>(), expected);
}
