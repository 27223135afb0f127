//! Causes planted in seeded noise, and noise with nothing planted.

use fastrand::Rng;

use super::*;

const TRIALS: u64 = 100;

#[derive(Clone, Copy, Debug)]
enum Data {
    /// Each cell is off by about a tenth.
    Percentages,
    /// Each cell is a sum of a random number of random amounts.
    Purchases,
    /// Each cell has a random number of successes in its trials.
    Rates,
}

const KINDS: [Data; 3] = [Data::Percentages, Data::Purchases, Data::Rates];

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

fn count(rng: &mut Rng, mean: f64) -> f64 {
    (mean + mean.sqrt() * normal(rng)).round().max(0.0)
}

/// Four dimensions of 2 to 8 uneven values. The cause falls by 40 to 80%, or rises by 60 to 150%.
/// With no cause, everything moves alike by up to 30%.
fn planted(seed: u64, data: Data, conditions: usize) -> (Vec<Leaf>, Conditions) {
    let rng = &mut Rng::with_seed(seed);
    let mut sizes = vec![(Vec::new(), 1.0)];
    let mut cause = Conditions::new();
    for dimension in 0..4 {
        let shares: Vec<_> =
            (0..rng.u32(2..=8)).map(|it| (it, (normal(rng) / 2.0).exp())).collect();
        cause.push((dimension, rng.u32(..shares.len() as u32)));
        let split = |(codes, size): &(Vec<u32>, f64)| -> Vec<_> {
            shares.iter().map(|(code, it)| ([&codes[..], &[*code]].concat(), size * it)).collect()
        };
        sizes = sizes.iter().flat_map(split).collect();
    }
    rng.shuffle(&mut cause);
    cause.truncate(conditions);
    cause.sort_unstable();
    let factor = match (conditions, rng.bool()) {
        (0, _) => 0.7 + 0.6 * rng.f64(),
        (_, true) => 0.2 + 0.4 * rng.f64(),
        (_, false) => 1.6 + 0.9 * rng.f64(),
    };
    let leaf = |(codes, size): (Vec<u32>, f64)| {
        let mut leaf = Leaf { codes, parts: Parts::default() };
        let usual = 0.05 + 0.01 * f64::from(leaf.codes[0]);
        for (at, level) in [1.0, if leaf.meets(&cause) { factor } else { 1.0 }].iter().enumerate() {
            (leaf.parts.amount[at], leaf.parts.weight[at]) = match data {
                Data::Percentages => (size * level * (normal(rng) / 10.0).exp(), 1.0),
                Data::Purchases => {
                    let purchases = 0..count(rng, 20.0 * size * level) as u32;
                    (purchases.map(|_| (normal(rng) / 2.0).exp()).sum(), 1.0)
                }
                Data::Rates => {
                    let trials = count(rng, 400.0 * size);
                    (count(rng, trials * usual * level), trials)
                }
            };
        }
        leaf
    };
    (sizes.into_iter().map(leaf).collect(), cause)
}

fn found(leaves: &[Leaf], is_ratio: bool) -> Vec<Conditions> {
    causes(&leaves.iter().collect::<Vec<_>>(), is_ratio).causes
}

#[test]
fn ranks_a_planted_cause_first() {
    for (data, conditions) in KINDS.into_iter().flat_map(|data| [(data, 1), (data, 2)]) {
        let is_ratio = matches!(data, Data::Rates);
        // Where noise outweighs the cause and the total moves the other way, it caused nothing.
        let moved_the_total = |(leaves, cause): &(Vec<Leaf>, Conditions)| {
            let own: Parts = leaves.iter().filter(|it| it.meets(cause)).map(|it| it.parts).sum();
            own.share(&leaves.iter().map(|it| it.parts).sum(), is_ratio) > 0.0
        };
        let cases = (0..).map(|seed| planted(seed, data, conditions)).filter(moved_the_total);
        let first = (cases.take(TRIALS as usize))
            .filter(|(leaves, cause)| found(leaves, is_ratio).first() == Some(cause))
            .count();
        println!("{data:?}, {conditions} conditions: first in {first} of {TRIALS}");
        assert!(first >= 95, "{data:?}, {conditions} conditions: {first}");
    }
}

#[test]
fn seldom_names_a_slice_where_everything_moved_alike() {
    for data in KINDS {
        let alarms = (0..TRIALS)
            .filter(|seed| {
                !found(&planted(*seed, data, 0).0, matches!(data, Data::Rates)).is_empty()
            })
            .count();
        println!("{data:?}: {alarms} false alarms in {TRIALS}");
        assert!(alarms <= 5, "{data:?}: {alarms}");
    }
}

/// 600 orders a day over six dimensions, so that hardly a leaf has an order on both days.
fn sparse(seed: u64, cause: &Conditions, fewer: f64, cheaper: f64) -> Vec<Leaf> {
    let rng = &mut Rng::with_seed(seed);
    let order = |at: usize| {
        let codes = [3, 4, 5, 12, 30, 40].map(|values| rng.u32(..values)).to_vec();
        let mut leaf = Leaf { codes, parts: Parts { amount: [0.0; 2], weight: [1.0; 2] } };
        let is_hit = at % 2 == 1 && leaf.meets(cause);
        leaf.parts.amount[at % 2] = (normal(rng) / 2.0).exp() * if is_hit { cheaper } else { 1.0 };
        (!is_hit || rng.f64() < fewer).then_some(leaf)
    };
    (0..1200).filter_map(order).collect()
}

#[test]
fn finds_a_cause_among_single_orders() {
    for (fewer, cheaper) in [(0.2, 1.0), (1.0, 0.2)] {
        let cause = vec![(0, 1)];
        let is_first = |seed: &u64| {
            found(&sparse(*seed, &cause, fewer, cheaper), false).first() == Some(&cause)
        };
        assert!((0..20).filter(is_first).count() >= 19, "{fewer} as many, at {cheaper} the price");
    }
}

fn amounts(rows: &[(&[u32], f64, f64)]) -> Vec<Leaf> {
    let leaf = |(codes, before, after): &(&[u32], f64, f64)| Leaf {
        codes: codes.to_vec(),
        parts: Parts { amount: [*before, *after], weight: [1.0; 2] },
    };
    rows.iter().map(leaf).collect()
}

#[test]
fn does_not_name_a_slice_for_being_large() {
    let rows = amounts(&[(&[0], 9000.0, 7100.0), (&[1], 500.0, 405.0), (&[2], 300.0, 243.0)]);
    assert!(found(&rows, false).is_empty());
}

#[test]
fn names_one_of_only_three_slices() {
    let rows = amounts(&[(&[0], 900.0, 910.0), (&[1], 500.0, 250.0), (&[2], 300.0, 290.0)]);
    assert_eq!(found(&rows, false), [[(0, 1)]]);
}

#[test]
fn names_a_town_without_its_county_and_a_county_without_its_towns() {
    let with = |fell: &dyn Fn(u32) -> bool| {
        let leaf = |town: u32| {
            let after = if fell(town) { 30.0 } else { 98.0 } + f64::from(town % 5);
            Leaf {
                codes: vec![town / 3, town],
                parts: Parts { amount: [100.0, after], weight: [1.0; 2] },
            }
        };
        found(&(0..12).map(leaf).collect::<Vec<_>>(), false)
    };
    assert_eq!(with(&|town| town == 4), [[(1, 4)]]);
    assert_eq!(with(&|town| town / 3 == 1), [[(0, 1)]]);
}

#[test]
fn finds_two_causes_in_different_dimensions() {
    let rng = &mut Rng::with_seed(0);
    let leaf = |at: u32| {
        let codes = vec![at % 5, at / 5 % 4, at / 20];
        let after = if codes[0] == 1 || codes[2] == 0 { 20.0 } else { 100.0 };
        let amount = [100.0, after].map(|it| it * (normal(rng) / 20.0).exp());
        Leaf { codes, parts: Parts { amount, weight: [1.0; 2] } }
    };
    let leaves: Vec<_> = (0..100).map(leaf).collect();
    let mut causes = found(&leaves, false);
    causes.sort();
    assert_eq!(causes, [[(0, 1)], [(2, 0)]]);
}

#[test]
fn a_slice_that_takes_anothers_place_is_no_cause() {
    let leaf = |at: u32| {
        let size = 100.0 + f64::from(at % 7);
        let amount = [[size, 0.0], [0.0, size * 1.1], [size, 114.0]][at as usize % 3];
        Leaf { codes: vec![at % 3, at / 3], parts: Parts { amount, weight: [1.0; 2] } }
    };
    assert!(!found(&(0..30).map(leaf).collect::<Vec<_>>(), false).contains(&vec![(0, 1)]));
}
