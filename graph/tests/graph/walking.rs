use askgraph_graph::{END, NodeKind, START, Walk};

use crate::support::{Builder, Trail, sketch, trail, walk_with};

#[test]
fn a_join_fires_once_after_branches_of_unequal_length() {
    let graph = sketch("a1 a2 a3 b join", "^>a1 ^>b a1>a2 a2>a3 b>join a3>join join>$");
    assert_eq!(trail(graph), "a1:0 a2:1 a3:2 b:0 join:4");
}

#[test]
fn a_join_does_not_wait_for_a_branch_that_was_not_taken() {
    let graph = sketch("a b skipped join", "^>a ^>b skipped>join b>join join>$");
    assert_eq!(trail(graph.route("a", ["skipped", END], |_, _| END)), "a:0 b:0 join:1");
}

#[test]
fn an_update_that_arrives_by_two_routes_is_applied_once() {
    let graph = sketch("a b c d", "^>a ^>b a>c a>d b>d c>$ d>$");
    assert_eq!(trail(graph), "a:0 c:1 b:0 d:2");
}

#[test]
fn a_slow_sibling_does_not_hold_back_a_branch() {
    let graph = sketch("slow fast next", "^>slow ^>fast fast>next slow>$ next>$").build().unwrap();
    let mut walk = Walk::new(&graph, &(), Trail::default());
    let (_slow, fast) = (walk.next_task().unwrap(), walk.next_task().unwrap());
    walk.complete(fast.ticket, 1, "fast".to_owned());
    assert_eq!(walk.next_task().unwrap().ticket.path().to_string(), "next");
}

#[test]
fn a_fan_out_merges_in_item_order_and_may_be_empty() {
    let graph = |width| {
        let items = move |_: &Trail, _: &()| vec![(); width];
        sketch("sum", "^>each each>sum sum>$").fan_out("each", NodeKind::Pure, items, ())
    };
    assert_eq!(trail(graph(3)), "each[0]:0 each[1]:0 each[2]:0 sum:3");
    assert_eq!(trail(graph(0)), "sum:0");
}

#[test]
fn a_retry_falls_back_or_fails_when_its_bound_is_used_up() {
    let graph = sketch("try give_up", "^>try give_up>$").retry_or("try", "try", 2, "give_up");
    assert_eq!(trail(graph), "try:0 try#1:1 try#2:2 give_up:3");

    let graph = sketch("try", "^>try").route("try", [END], |_, _| "try").retry("try", "try", 1);
    let failure = walk_with(&graph.build().unwrap(), |_| 0).failure.unwrap();
    assert_eq!(failure.path.to_string(), "try#1");
    assert_eq!(failure.fault.message, "the retry edge to `try` has used up its bound of 1");
}

#[test]
fn a_loop_may_surround_a_fork_or_sit_inside_a_branch() {
    let around = sketch("f a b j", "^>f f>a f>b a>j b>j").retry_or("j", "f", 1, END);
    assert_eq!(trail(around), "f:0 a:1 b:1 j:3 f#1:4 a#1:5 b#1:5 j#1:7");
    let inside = sketch("a b j", "^>a ^>b b>j j>$").retry_or("a", "a", 1, "j");
    assert_eq!(trail(inside), "a:0 a#1:1 b:0 j:3");
}

#[test]
fn a_router_may_only_choose_a_declared_target() {
    let graph = sketch("a", "^>a").route("a", [END], |_, _| "elsewhere").build().unwrap();
    let failure = walk_with(&graph, |_| 0).failure.unwrap();
    assert_eq!(
        failure.fault.message,
        "the router chose `elsewhere`, which is not a declared target"
    );
}

/// Forks, routers that read the state, fan-outs and retries, wired at random.
fn random_graph(rng: &mut fastrand::Rng) -> Builder {
    let count = rng.usize(3..9);
    let name = move |index| if index == count { END.to_owned() } else { format!("n{index}") };
    let mut builder = Builder::new().edge(START, "n0");
    for index in 0..count {
        let node = name(index);
        builder = match rng.u8(..4) {
            0 => builder.fan_out(&node, NodeKind::Pure, |seen, _| vec![(); seen.0.len() % 3], ()),
            _ => builder.node(&node, NodeKind::Pure, ()),
        };
        let mut targets = vec![name(index + 1), name(rng.usize(index + 1..=count))];
        targets.dedup();
        rng.shuffle(&mut targets);
        builder = match rng.u8(..5) {
            0 => builder.retry_or(&node, &name(rng.usize(..=index)), 2, &name(index + 1)),
            1 => builder.route(&node, targets.clone(), move |seen, _| {
                targets[seen.0.concat().len() % targets.len()].clone()
            }),
            _ => targets.iter().fold(builder, |builder, target| builder.edge(&node, target)),
        };
    }
    builder
}

#[test]
fn the_result_of_any_accepted_graph_does_not_depend_on_timing() {
    let mut accepted = 0;
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let Ok(graph) = random_graph(&mut rng).build() else { continue };
        accepted += 1;
        let expected = walk_with(&graph, |_| 0);
        assert_eq!(expected.failure, None, "seed {seed}");
        for _ in 0..4 {
            let state = walk_with(&graph, |open| rng.usize(..open)).state;
            assert_eq!(state, expected.state, "seed {seed}\n{}", graph.to_mermaid());
        }
    }
    assert!(accepted > 750, "only {accepted} graphs were accepted");
}
