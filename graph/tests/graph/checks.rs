use askgraph_graph::END;

use crate::support::{Builder, sketch};

#[track_caller]
fn refused(builder: Builder, expected: &str) {
    let message = builder.build().err().expect("the graph should be refused").to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn names_must_be_valid_known_and_unique() {
    refused(sketch("a[0]", ""), "`a[0]` cannot name a node");
    refused(sketch(END, ""), "`__end__` cannot name a node");
    refused(sketch("a a", "^>a a>$"), "node `a` is declared twice");
    refused(sketch("a", "^>a a>b"), "names `b`, which is not a node");
    refused(sketch("a", "^>a").retry_or("a", "a", 1, "c"), "names `c`");
}

#[test]
fn edges_must_not_repeat_or_conflict() {
    refused(sketch("a", "^>a a>$ a>$"), "from `a` to `__end__` is declared twice");
    refused(sketch("a", "^>a a>^"), "enters the start");
    refused(sketch("a", "^>a a>$").route("a", [END], |_, _| END), "`a` must leave by");
    refused(sketch("a", "^>a a>$").retry("a", "a", 1), "`a` must leave by");
}

#[test]
fn every_node_lies_between_the_start_and_the_end() {
    refused(sketch("", ""), "from `__start__` to the end");
    refused(sketch("a b", "^>a a>$ b>$"), "from the start to `b`");
    refused(sketch("a b c", "^>a a>b b>c"), "from `c` to the end");
    refused(sketch("a b", "^>a a>b").retry("b", "a", 3), "from `b` to the end");
}

#[test]
fn cycles_must_be_declared() {
    let looping = || sketch("a b c", "^>a a>b c>$").route("b", ["a", "c"], |_, _| "c");
    refused(looping(), "the cycle through `a`, `b` has no bound");
    assert!(looping().retry("b", "a", 1).build().is_ok());
    let sideways = sketch("a b", "b>$").route(askgraph_graph::START, ["a", "b"], |_, _| "a");
    refused(sideways.retry_or("a", "b", 1, END), "from `a` to `b` does not lead backward");
}

#[test]
fn a_retry_cannot_leave_its_parallel_branch() {
    let forked = || sketch("fork a b join", "^>fork fork>a fork>b b>join join>$");
    refused(forked().retry_or("a", "fork", 1, "join"), "so `b` could fire twice");
    assert!(forked().retry_or("a", "a", 1, "join").build().is_ok());
}
