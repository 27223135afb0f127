//! "Why" questions. Today is 2024-03-15.

mod causes;
mod demo;
mod reading;

use askgraph_agent::{Reply, Status};
use askgraph_attribution::Node;

use crate::fixture::Fixture;

const YESTERDAY: &str = "at >= '2024-03-14'";

/// The cafés, after these statements.
async fn cafe(changes: &str) -> Fixture {
    let changes = changes.replace("YESTERDAY", YESTERDAY);
    Fixture::new(include_str!("cafe.yaml"), &[include_str!("cafe.sql"), &changes].concat()).await
}

/// `a=1 b=2; c=3`, or the verdict where there is none. It checks that the tree adds up.
fn causes(reply: &Reply) -> String {
    let Some(attribution) = reply.attribution.as_ref().filter(|_| reply.status == Status::Answered)
    else {
        return format!("{:?}: {}", reply.status, reply.answer);
    };
    adds_up(&attribution.tree);
    let causes = attribution.causes.iter().map(|cause| {
        let mut all: Vec<_> =
            cause.slice.iter().map(|(field, it)| format!("{field}={it}")).collect();
        all.sort();
        all.join(" ")
    });
    causes
        .reduce(|all, next| format!("{all}; {next}"))
        .unwrap_or(format!("{:?}", attribution.verdict))
}

fn adds_up(node: &Node) {
    for split in &node.splits {
        let sum: f64 = split.parts.iter().map(|part| part.contribution).sum();
        let size: f64 = split.parts.iter().map(|part| part.contribution.abs()).sum();
        assert!((sum - node.contribution).abs() <= 1e-10 * size, "{node:#?}");
        split.parts.iter().for_each(adds_up);
    }
}
