//! Tries one input for each seed, and reports the shortest of each kind that fails.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use fastrand::Rng;
use futures_util::FutureExt;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

/// `check` panics where a property is broken, and else says whether the input was accepted.
pub async fn fuzz(
    name: &str,
    usual_rounds: u64,
    generate: impl Fn(&mut Rng) -> String,
    check: impl AsyncFn(&str) -> bool,
) {
    let (first, began) = (setting("ASKGRAPH_FUZZ_SEED").unwrap_or(0), Instant::now());
    let time = setting("ASKGRAPH_FUZZ_SECONDS").map(Duration::from_secs);
    // A stack overflow or a hang leaves no chance to print the input.
    let latest = std::env::temp_dir().join(format!("askgraph-fuzz-{name}.txt"));
    let mut findings: BTreeMap<String, String> = BTreeMap::new();
    let (mut tried, mut accepted, mut slowest) = (0, 0, (Duration::ZERO, 0));
    while time.map_or(tried < usual_rounds, |time| began.elapsed() < time) {
        let seed = first + tried;
        let input = generate(&mut Rng::with_seed(seed));
        if time.is_some() {
            std::fs::write(&latest, &input).unwrap();
        }
        let start = Instant::now();
        match AssertUnwindSafe(check(&input)).catch_unwind().await {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(panic) => {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                let kind = message.chars().filter(char::is_ascii_alphabetic).take(50).collect();
                let finding = format!("seed {seed}: {message:.600}\n{input:?}");
                let known = findings.entry(kind).or_insert_with(|| finding.clone());
                if finding.len() < known.len() {
                    *known = finding;
                }
            }
        }
        (tried, slowest) = (tried + 1, slowest.max((start.elapsed(), seed)));
    }
    let (longest, seed) = slowest;
    println!("{name}: {tried} inputs, {accepted} accepted; seed {seed} took {longest:.0?}");
    assert!(findings.is_empty(), "\n{}", Vec::from_iter(findings.into_values()).join("\n\n"));
    assert!(0 < accepted && accepted < tried, "the inputs must lie on both sides");
}
