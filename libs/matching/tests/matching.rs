//! Random tables, spelt as different engines spell them, against a naive reconciler.

use std::collections::{BTreeMap, BTreeSet};

use askgraph_matching::{Counts, Finding, Heap, Holds, Judge, Kind, Matching, Outcome};
use askgraph_semantic::project::Tolerance;
use askgraph_semantic::table::{Decimal, Row, Value};
use fastrand::Rng;
use jiff::tz::{TimeZone, TimeZoneDatabase};

/// Two parts of a key, an amount in cents and a word.
type Truth = (Option<i64>, Option<i64>, Option<i64>, Option<&'static str>);

fn pair(key: usize, compared: usize, tolerance: &str, most_listed: usize) -> Matching {
    Matching {
        key,
        streams: vec![vec![Holds::Anything; key + compared]; 2],
        narrowed: Vec::new(),
        judge: Judge::Rows { compared, tolerance: tolerance.parse().unwrap() },
        is_partial: [false; 2],
        listed: Kind::all(),
        most_listed,
    }
}

fn run(
    matching: &Matching,
    zone: TimeZone,
    room: usize,
    sides: &[Vec<Row>; 2],
) -> (Outcome, Vec<Finding>) {
    let heap = Heap::new(matching.clone(), zone, room);
    for (stream, rows) in sides.iter().enumerate() {
        for rows in rows.chunks(rows.len() / 3 + 1) {
            let mut writer = heap.writer(stream);
            rows.iter().for_each(|row| writer.push_row(row).unwrap());
            writer.finish().unwrap();
        }
    }
    let mut all = Vec::new();
    let mut export = |some: &[Finding]| {
        all.extend_from_slice(some);
        Ok(())
    };
    let outcome = heap.judge(if room == 0 { Some(&mut export) } else { None }).unwrap();
    (outcome, all)
}

fn spelt(rng: &mut Rng, (first, second, cents, word): &Truth) -> Row {
    let text = Value::Text;
    let none = |rng: &mut Rng| if rng.bool() { Value::Null } else { text(" ".into()) };
    let first = match (first, rng.u8(..3)) {
        (None, _) => none(rng),
        (Some(it), 0) => Value::Integer(*it),
        (Some(it), 1) => text(it.to_string()),
        (Some(it), _) => Value::Decimal(Decimal::from(*it) * Decimal::new(100, 2)),
    };
    let day = match (second, rng.u8(..3)) {
        (None, _) => none(rng),
        (Some(it), 0) => text(format!("2024-03-1{it}")),
        (Some(it), 1) => text(format!("2024-03-1{it} 00:00:00")),
        (Some(it), _) => text(format!("2024-03-1{it}T08:00:00+08:00")),
    };
    let amount = match (cents, rng.u8(..3)) {
        (None, _) => none(rng),
        (Some(it), 0) => Value::Real(*it as f64 / 100.0),
        (Some(it), 1) => Value::Decimal(Decimal::new(it * 10, 3)),
        (Some(it), _) => text(Decimal::new(*it, 2).to_string()),
    };
    let word = word.map(|it| text(format!("{it}{}", if rng.bool() { " " } else { "" })));
    vec![first, day, amount, word.unwrap_or_else(|| none(rng))]
}

fn naive(sides: &[Vec<Truth>; 2], cents: i64, percent: i64) -> (Counts, BTreeSet<(Kind, i64)>) {
    let (mut counts, mut found) =
        (Counts { by_column: vec![0; 2], ..Counts::default() }, BTreeSet::new());
    let mut keys = BTreeMap::<_, [Vec<&Truth>; 2]>::new();
    for (side, rows) in sides.iter().enumerate() {
        counts.rows[side] = rows.len() as u64;
        for row in rows {
            match row.0.zip(row.1) {
                Some(key) => keys.entry(key).or_default()[side].push(row),
                None => {
                    (counts.null_keys[side], counts.findings) =
                        (counts.null_keys[side] + 1, counts.findings + 1)
                }
            }
        }
    }
    counts.keys = keys.len() as u64;
    for ((first, _), rows) in keys {
        counts.duplicate_keys += u64::from(rows.iter().any(|it| it.len() > 1));
        for (side, own) in rows.iter().enumerate() {
            let faults = [
                (own.len() > 1, Kind::DUPLICATE, &mut counts.duplicates),
                (rows[1 - side].is_empty(), Kind::ONLY, &mut counts.only),
            ];
            for (_, kinds, count) in faults.into_iter().filter(|it| it.0) {
                count[side] += 1;
                counts.findings += own.len() as u64;
                found.insert((kinds[side], first));
            }
        }
        let ([left], [right]) = (&rows[0][..], &rows[1][..]) else { continue };
        let is_far = |(left, right): (i64, i64)| {
            (left - right).abs() > cents && (left - right).abs() * 100 > percent * left.abs()
        };
        let differs = [left.2.zip(right.2).map_or(left.2 != right.2, is_far), left.3 != right.3];
        counts.by_column.iter_mut().zip(differs).for_each(|(count, it)| *count += u64::from(it));
        if differs.contains(&true) {
            (counts.different, counts.findings) = (counts.different + 1, counts.findings + 1);
            found.insert((Kind::Different, first));
        } else {
            counts.matched += 1;
        }
    }
    (counts, found)
}

#[test]
fn agrees_with_a_naive_reconciler_in_memory_and_on_disk() {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let size = [5, 60, 1_500][seed as usize % 3];
        let row = |rng: &mut Rng| -> Truth {
            let offset = [0, -40, 9_007_199_254_740_992][rng.usize(..3)];
            let (first, second, cents) =
                (offset + rng.i64(..).rem_euclid(size), rng.i64(0..3), rng.i64(-50..400));
            let word = ["a", "A", "é", "=1"][rng.usize(..4)];
            let mut is_there = || rng.u8(..30) > 0;
            (
                is_there().then_some(first),
                is_there().then_some(second),
                is_there().then_some(cents),
                is_there().then_some(word),
            )
        };
        let left: Vec<_> = (0..size).map(|_| row(rng)).collect();
        let changed = left.iter().map(|it| match rng.u8(..10) {
            0 => row(rng),
            1 | 2 => (it.0, it.1, it.2.map(|it| it + rng.i64(-12..12)), it.3),
            3 => (it.0, it.1, it.2, row(rng).3),
            _ => *it,
        });
        let truths = [left.clone(), changed.collect()];
        let (cents, percent) = ([0, 5][rng.usize(..2)], [0, 5][rng.usize(..2)]);
        let (counts, found) = naive(&truths, cents, percent);
        let mut sides = truths.map(|it| it.iter().map(|it| spelt(rng, it)).collect::<Vec<_>>());
        let matching = pair(2, 2, &format!("0.0{cents}, {percent}%"), 16);
        let (outcome, mut all) = run(&matching, TimeZone::UTC, 0, &sides);
        assert_eq!(outcome.counts, counts, "seed {seed}");
        let keyed = all.iter().filter(|it| !Kind::NULL.contains(&it.kind));
        let keyed: BTreeSet<_> =
            keyed.map(|it| (it.kind, it.key[0].to_string().parse::<i64>().unwrap())).collect();
        assert_eq!((keyed, all.len() as u64), (found, counts.findings), "seed {seed}");

        assert_eq!(outcome.findings.len(), all.len().min(16), "seed {seed}");
        all.sort();
        for same in outcome.findings.chunk_by(|one, next| one.kind == next.kind) {
            assert!(
                all.iter().filter(|it| it.kind == same[0].kind).take(same.len()).eq(same),
                "seed {seed}"
            );
        }
        sides.iter_mut().for_each(|rows| rng.shuffle(rows));
        assert_eq!(run(&matching, TimeZone::UTC, usize::MAX, &sides).0, outcome, "seed {seed}");
    }
}

#[test]
fn tells_equal_values_from_different_ones() {
    let (text, number) =
        (|it: &str| Value::Text(it.into()), |it: &str| Value::Decimal(it.parse().unwrap()));
    let oslo = TimeZoneDatabase::bundled().get("Europe/Oslo").unwrap();
    // The two values, whether they are equal, and whether they are one key.
    for (left, right, are_equal, are_one_key) in [
        (number("1.10"), Value::Real(1.1), true, true),
        (text("1.10"), number("1.1"), true, true),
        (text("1.10"), text("1.1"), true, false),
        (text("007"), Value::Integer(7), true, true),
        (text("007"), text("7"), false, false),
        (text("007"), text("007"), true, true),
        (text("TRUE"), Value::Integer(1), true, false),
        (text("e\u{301}"), text("é"), true, true),
        (text("a"), text("A"), false, false),
        (Value::Real(0.1 + 0.2), number("0.3"), true, false),
        (Value::Real(0.1), number("0.10000000000000000001"), false, false),
        (Value::Integer(9_007_199_254_740_993), Value::Real(9_007_199_254_740_992.0), false, false),
        (Value::Integer(9_007_199_254_740_993), text("9007199254740993"), true, true),
        (
            text("123456789012345678901234567890123"),
            text("123456789012345678901234567890124"),
            false,
            false,
        ),
        (text("2024-03-05T16:30:00Z"), text("2024-03-06 00:30:00+08"), true, true),
        (text("2024-03-05T16:30:00Z"), text("2024-03-05 17:30:00.000"), true, true),
        (text("2024-03-05T16:30:00Z"), text("2024-03-05 16:30:00"), false, false),
        (text("2024-10-27T00:30:00Z"), text("2024-10-27T01:30:00Z"), false, false),
        (text("2024-10-27T00:30:00Z"), text("2024-10-27 02:30:00"), true, true),
    ] {
        let matched = |key: usize, rows: [Row; 2]| {
            run(&pair(key, 2 - key, "0", 9), oslo.clone(), 0, &rows.map(|it| vec![it]))
                .0
                .counts
                .matched
                == 1
        };
        let rows = [&left, &right].map(|it| vec![Value::Integer(1), it.clone()]);
        assert_eq!(
            (matched(1, rows.clone()), matched(2, rows)),
            (are_equal, are_one_key),
            "{left:?} and {right:?}"
        );
    }
    assert!(
        "5 apples".parse::<Tolerance>().is_err()
            && "-1".parse::<Tolerance>().is_err()
            && "1, 2".parse::<Tolerance>().is_err()
    );
}
