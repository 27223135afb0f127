//! Retries, timeouts, limits, error edges, the cache and shared values, under a paused clock.

use std::time::Duration;

use askgraph_runtime::{BuildError, Context, END, Fault, NodeResult, RetryPolicy, START, TestKit};

use crate::support::*;

const SECOND: Duration = Duration::from_secs(1);

async fn start(kit: &TestKit, flow: &Flow) -> askgraph_runtime::Outcome<Trail> {
    kit.run(flow, ()).start(Trail::default()).outcome().await.unwrap()
}

fn seconds(kit: &TestKit) -> Vec<u64> {
    kit.calls().iter().map(|call| call.after.as_secs()).collect()
}

fn busy() -> Fault {
    Fault::new("busy", "try later")
}

fn steady(attempts: u32) -> RetryPolicy {
    RetryPolicy::attempts(attempts).backoff(SECOND, 2.0).jitter(false)
}

#[tokio::test(start_paused = true)]
async fn attempts_back_off_and_reuse_the_effects_that_succeeded() {
    async fn pay(_: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
        let paid: String = ctx.effect("pay", &(), async |_| String::new()).await?;
        Ok(paid + &call(ctx, "receipt").await?)
    }
    let builder =
        Flow::builder().node("pay", pay).retry_policy("pay", steady(5).longest_delay(3 * SECOND));
    let (flow, kit) = (chain(builder, &["pay"]), TestKit::new());
    kit.reply("pay", "paid ")
        .fail("call", busy())
        .fail("call", busy())
        .fail("call", busy())
        .reply("call", "ok");
    let outcome = start(&kit, &flow).await;
    assert_eq!((outcome.state.text(), seconds(&kit)), ("paid ok".into(), vec![0, 0, 1, 3, 6]));
    assert_eq!(
        kit.store().steps(outcome.run_id).await.unwrap()[0].failures,
        [busy(), busy(), busy()]
    );
    check_record(&flow, kit.store(), &outcome).await;
}

#[tokio::test(start_paused = true)]
async fn only_the_named_classes_are_retried_and_attempts_run_out() {
    let cases = [
        (steady(3), "busy", 3),
        (steady(3), Fault::PERMANENT, 1),
        (steady(3).only(["quota"]), "busy", 1),
        (steady(3).only(["quota"]), "quota", 3),
    ];
    for (policy, class, attempts) in cases {
        let (flow, kit) = (
            chain(Flow::builder().node("a", fetch).retry_policy("a", policy), &["a"]),
            TestKit::new(),
        );
        kit.reply_with("call", move |_| Err(Fault::new(class, "no")));
        let outcome = start(&kit, &flow).await;
        assert_eq!((failure(&outcome), kit.calls().len()), ("a: no".into(), attempts));
        check_record(&flow, kit.store(), &outcome).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_timeout_is_retried_and_then_takes_the_error_edge() {
    let builder = (Flow::builder().node("slow", fetch).timeout("slow", 10 * SECOND))
        .retry_policy("slow", steady(2))
        .on_error("slow", "instead", |_, _, fault| {
            (fault.class == Fault::TIMEOUT).then(|| fault.to_string())
        });
    let flow = chain(builder.pure("instead", says("instead")).edge("instead", END), &["slow"]);
    let kit = TestKit::new();
    kit.reply_after("call", 60 * SECOND, "late").reply_after("call", 60 * SECOND, "late");
    let outcome = start(&kit, &flow).await;
    assert_eq!(
        (outcome.state.text(), seconds(&kit)),
        ("it took longer than 10s instead".into(), vec![0, 11])
    );
    check_record(&flow, kit.store(), &outcome).await;

    let unscripted = start(&kit, &flow).await;
    assert_eq!(
        failure(&unscripted),
        "slow: the script's `call` effect has no reply left for \"slow\""
    );
}

#[tokio::test(start_paused = true)]
async fn limits_hold_within_a_run_and_across_runs() {
    async fn task(_: &Trail, _: &(), (): (), ctx: &Context<World>) -> NodeResult<Trail> {
        call(ctx, "").await
    }
    let builder = || Flow::builder().fan_out("each", |_, _| vec![(); 3], task);
    let slow_kit = || {
        let kit = TestKit::new();
        (0..6).fold(&kit, |kit, _| kit.reply_after("call", SECOND, ""));
        kit
    };
    let (flow, kit) = (chain(builder().concurrency("each", 2), &["each"]), slow_kit());
    tokio::join!(start(&kit, &flow), start(&kit, &flow));
    assert_eq!(seconds(&kit), [0, 0, 1, 1, 2, 2]);

    let (outer, kit) = (
        chain(Flow::builder().subgraph("inner", &chain(builder(), &["each"])), &["inner"]),
        slow_kit(),
    );
    kit.run(&outer, ()).max_concurrency(1).start(Trail::default()).outcome().await.unwrap();
    assert_eq!(seconds(&kit), [0, 1, 2]);
}

#[tokio::test(start_paused = true)]
async fn the_cache_answers_the_same_key_and_scope_until_it_expires() {
    async fn task(_: &Trail, _: &(), item: u8, ctx: &Context<World>) -> NodeResult<Trail> {
        call(ctx, &item.to_string()).await
    }
    let builder = Flow::builder().fan_out("each", |_, _| vec![1, 2], task);
    let flow =
        chain(builder.cache_items("each", Some(60 * SECOND), |_, _, item: &u8| *item), &["each"]);
    let kit = TestKit::new();
    kit.reply_with("call", |request| Ok(request.clone()));
    start(&kit, &flow).await;
    let cached = start(&kit, &flow).await;
    assert_eq!((cached.state.text(), kit.calls().len()), ("1 2".into(), 2));
    assert!(kit.store().steps(cached.run_id).await.unwrap().iter().all(|step| step.cached));
    check_record(&flow, kit.store(), &cached).await;

    kit.run(&flow, ()).scope("other").start(Trail::default()).outcome().await.unwrap();
    tokio::time::sleep(60 * SECOND).await;
    start(&kit, &flow).await;
    assert_eq!(seconds(&kit), [0, 0, 0, 0, 60, 60]);
}

#[tokio::test(start_paused = true)]
async fn runs_share_values_and_replay_what_they_read() {
    async fn visit(_: &Trail, _: &(), ctx: &Context<World>) -> NodeResult<Trail> {
        let ann = ctx.memory("ann");
        let visits = ann.get::<u32>("visits").await?.unwrap_or(0) + 1;
        ann.put("visits", &visits, Some(100 * SECOND)).await?;
        Ok(format!("{:?} at {}", ann.list::<u32>("vis").await?, ctx.now().await?.as_second()))
    }
    let (flow, kit) = (chain(Flow::builder().node("visit", visit), &["visit"]), TestKit::new());
    let first = start(&kit, &flow).await;
    assert_eq!(start(&kit, &flow).await.state.text(), r#"[("visits", 2)] at 0"#);
    check_record(&flow, kit.store(), &first).await;
    assert_eq!(kit.store().memory("ann").get("visits").await.unwrap(), Some(2));
    tokio::time::sleep(100 * SECOND).await;
    assert_eq!(start(&kit, &flow).await.state.text(), r#"[("visits", 1)] at 100"#);
}

#[test]
fn an_option_that_a_node_could_not_honour_is_refused() {
    let base =
        || with_gate(Flow::builder(), "ask").pure("a", says("a")).chain([START, "ask", "a", END]);
    for builder in [
        base().timeout("a", SECOND),
        base().retry_policy("ask", steady(2)),
        base().retry_policy("a", steady(0)),
        base().concurrency("a", 0),
        base().cache_items("a", None, |_, _, item: &u8| *item),
    ] {
        assert!(matches!(builder.build(), Err(BuildError::InvalidOption { .. })));
    }
    assert!(matches!(base().concurrency("b", 1).build(), Err(BuildError::UnknownNode { .. })));
}
