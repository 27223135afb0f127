use askgraph_evals::{Leeway, Rule, leniently, strictly};
use askgraph_semantic::table::{Row, Value};
use serde_json::json;

use crate::fixture::Place;

fn rows(json: &str) -> Vec<Row> {
    serde_json::from_str(&json.replace('\'', "\"")).unwrap()
}

#[test]
fn strict_rows_ignore_only_extra_columns_their_order_and_the_spelling_of_numbers() {
    for (reference, answer, ordered, agree) in [
        ("[['a', 1], ['b', 2]]", "[[2, 9, 'b'], [1, 9, 'a']]", false, true),
        ("[['a', 1], ['b', 2]]", "[[2, 'b'], [1, 'a']]", true, false),
        ("[['a', 1], ['b', 2]]", "[['a', 2], ['b', 1]]", false, false),
        ("[[2024, 0.3]]", "[['2024', 0.30000000000000004]]", false, true),
        ("[[0.3]]", "[[{'decimal': '0.3'}]]", false, true),
        ("[[1, 1]]", "[[1, 2]]", false, false),
        ("[[0]]", "[[null]]", false, false),
        ("[['a'], ['a'], ['b']]", "[['a'], ['b'], ['b']]", false, false),
        ("[]", "[]", false, true),
        ("[]", "[[null]]", false, false),
    ] {
        assert_eq!(
            strictly(&rows(reference), &rows(answer), ordered),
            agree,
            "{reference} {answer}"
        );
    }
}

#[test]
fn many_equal_columns_are_not_tried_in_every_order() {
    let row =
        |own: i64, last: i64| [vec![Value::Integer(own); 40], vec![Value::Integer(last)]].concat();
    assert!(!strictly(&[row(1, 3), row(2, 4)], &[row(1, 4), row(2, 3)], false));
}

#[tokio::test]
async fn each_lenient_rule_is_named_and_needs_the_reference_to_ask_for_it() {
    let place = Place::new().await;
    for (question, sql, rules) in [
        (
            "takings by town",
            "SELECT upper(town), SUM(spend) FROM visits GROUP BY 1",
            &[Rule::LabelCase][..],
        ),
        (
            "takings by day",
            "SELECT datetime(day), SUM(spend) FROM visits GROUP BY 1",
            &[Rule::Midnight],
        ),
        ("takings by day", "SELECT day, spend FROM visits ORDER BY 1 DESC", &[Rule::RowOrder]),
        (
            "tip rate",
            "SELECT ROUND(100.0 * SUM(tip) / SUM(spend), 1) FROM visits",
            &[Rule::Rounded, Rule::Percent],
        ),
        (
            "takings by day",
            "SELECT day, spend FROM visits UNION SELECT '2024-05-01', 0",
            &[Rule::EmptyGroups],
        ),
        ("tip rate", "SELECT 8.1", &[]),
        ("tips", "SELECT 100 * SUM(tip) FROM visits", &[]),
        ("takings", "SELECT ROUND(SUM(spend) + 1) FROM visits", &[]),
    ] {
        let ordered = sql.contains("ORDER");
        let report =
            place.report(&[json!({"question": question, "sql": sql, "ordered": ordered})]).await;
        assert_eq!(report.cases[0].lenient_rules, rules, "{sql}");
        let accuracy = (report.summary.strict_accuracy, report.summary.lenient_accuracy);
        assert_eq!(accuracy, (Some(0.0), Some(f64::from(!rules.is_empty()))), "{sql}");
    }
}

/// An answer is made from true figures in every form that the rules forgive. It must pass, and must
/// no longer pass once one figure is off by more than the reference rounds away.
#[test]
fn no_lenient_rule_passes_a_wrong_number() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..3_000 {
        let (height, width) = (random.usize(1..6), random.usize(1..4));
        let leeway = |_| Leeway {
            decimals: random.bool().then(|| random.u8(0..4)),
            times_100: random.bool(),
        };
        let leeways: Vec<_> = (0..width).map(leeway).collect();
        let shown = |figure: f64, at: usize| {
            let figure = if leeways[at].times_100 { figure * 100.0 } else { figure };
            let unit = leeways[at].decimals.map(|it| 10_f64.powi(it.into()));
            unit.map_or(figure, |unit| (figure * unit).round() / unit)
        };
        let figure = |_| (random.f64() + 1.0) * [1.0, 7.0, -30.0, 1e5][random.usize(..4)];
        let truth: Vec<_> = (0..height * width).map(figure).collect();
        let table = |label: fn(usize) -> String, cell: &dyn Fn(usize) -> Value| -> Vec<Row> {
            let row = |at| {
                [Value::Text(label(at))]
                    .into_iter()
                    .chain((at * width..).take(width).map(cell))
                    .collect()
            };
            (0..height).map(row).collect()
        };
        let mut reference =
            table(|at| format!("Town {at}"), &|at| Value::Real(shown(truth[at], at % width)));
        if random.bool() {
            reference.push(
                [vec![Value::Text("Nowhere".into())], vec![Value::Integer(0); width]].concat(),
            );
        }
        let leeway = [&[Leeway::default()], &leeways[..]].concat();
        let mut passes = |figures: &[Option<f64>]| {
            let mut answer = table(|at| format!("town {at} "), &|at| {
                figures[at].map_or(Value::Null, Value::Real)
            });
            random.shuffle(&mut answer);
            leniently((&reference, &leeway), (&answer, &vec![true; width + 1]), true).is_some()
        };
        let right: Vec<_> = truth.iter().copied().map(Some).collect();
        assert!(passes(&right), "{reference:?}");
        for (at, own) in truth.iter().copied().enumerate() {
            let other_row = truth[(at + width) % truth.len()];
            let slips = [
                own * 100.0,
                own / 100.0,
                -own,
                own + 1.0,
                own * 1.001,
                own.round(),
                0.0,
                other_row,
            ];
            for slip in slips.map(Some).into_iter().chain([None]) {
                // The same figure as the reference writes it is no wrong one.
                let written = shown(own, at % width);
                let is_same = |it: f64| (it - written).abs() <= 1e-6_f64.max(written.abs() * 1e-9);
                if slip.is_some_and(|it| is_same(shown(it, at % width))) {
                    continue;
                }
                let mut wrong = right.clone();
                wrong[at] = slip;
                assert!(!passes(&wrong), "{slip:?} for {own} in {reference:?} with {leeways:?}");
            }
        }
    }
}
