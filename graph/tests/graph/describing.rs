use askgraph_graph::{END, NodeKind, StepPath};

use crate::support::{Builder, sketch};

#[test]
fn mermaid_shows_each_kind_of_edge() {
    let graph = sketch("plan", "^>plan each>end")
        .fan_out("each", NodeKind::Reading, |_, _| vec![1], ())
        .node("end", NodeKind::Gate, ())
        .route("plan", ["each", END], |_, _| END)
        .retry_or("end", "plan", 2, END);
    let expected = r#"flowchart TD
    __start__(["start"])
    __end__(["end"])
    plan["plan"]
    each[["each"]]
    __node4{{"end"}}
    __start__ --> plan
    plan -.->|"fan out ×N"| each
    plan -.-> __end__
    each --> __node4
    __node4 -->|"answer, retry ≤ 2"| plan
    __node4 -.->|"answer, retries used up"| __end__
"#;
    assert_eq!(graph.build().unwrap().to_mermaid(), expected);
}

#[test]
fn the_fingerprint_follows_the_shape() {
    let print = |builder: Builder| builder.build().unwrap().fingerprint().to_owned();
    let forked = print(sketch("a b", "^>a ^>b a>$ b>$"));
    assert_eq!(forked, print(sketch("b a", "b>$ a>$ ^>a ^>b")));
    assert_ne!(forked, print(sketch("a b", "^>b ^>a a>$ b>$")));
    let bounded = |max| print(sketch("a", "^>a").retry_or("a", "a", max, END));
    assert_ne!(bounded(1), bounded(2));
}

#[test]
fn paths_read_back_as_they_are_written() {
    for text in ["plan", "plan#1", "execute[0]", "execute[2]#1"] {
        assert_eq!(text.parse::<StepPath>().unwrap().to_string(), text);
    }
    for text in ["", "plan#", "execute[2", "execute[x]"] {
        assert!(text.parse::<StepPath>().is_err(), "{text}");
    }
}
