use askgraph_agent::config::{Tree, rewritten};
use askgraph_semantic::project::from_yaml;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{SHOP, tree};

const AWKWARD: &str = include_str!("layout.yaml");
const TEXTS: [&str; 30] = [
    "plain",
    "no",
    "null",
    "~",
    "007",
    "1e3",
    "true",
    "",
    " padded ",
    "a: b",
    "a # b",
    "- x",
    "{a}",
    "[a, b]",
    "*words",
    "&x y",
    "!tag",
    "${HOME}",
    "it's \"so\"",
    "back\\slash",
    "销售额，元",
    "two\nlines",
    "ends\n",
    "x\n--- # y\n",
    "a\n  b\n\n# c",
    "a\r\nb",
    "tab\there",
    "\u{85}\u{2028}\u{feff}\u{7f}",
    "Infinity",
    "| 🙂",
];

fn edited(text: &str, patch: Value) -> String {
    let mut wanted = Tree::parse(text).unwrap();
    wanted.merge(&tree(patch));
    rewritten(text, &wanted).unwrap()
}

#[test]
fn an_edit_touches_only_its_own_place() {
    let cases = [
        (
            json!({"sources": {"b": "x.csv"}}),
            "'sqlite:data.sqlite'}",
            "'sqlite:data.sqlite', b: x.csv}",
        ),
        (
            json!({"metrics": {"n": {"expr": "COUNT(a.b)"}}}),
            "# none yet\n",
            "# none yet\n  \"n\": {expr: COUNT(a.b)}\n",
        ),
        (json!({"datasets": {"returns": {"time": "no"}}}), "time: returned", "time: \"no\""),
        (
            json!({"datasets": {"visits": {"time": "at"}}}),
            "        }\n",
            "        }\n        time: at\n",
        ),
        (
            json!({"models": {"m": {"stream": null, "price": {"input": 0.5}}}}),
            ", stream: false}",
            "}",
        ),
        (
            json!({"agents": {"a": {"prompt": "One.\nTwo."}}}),
            "false}\n",
            "false}\n\nagents:\n  a:\n    prompt: |-\n      One.\n      Two.\n",
        ),
    ];
    for (patch, old, new) in cases {
        let expected = AWKWARD.replace(old, new);
        assert_eq!(edited(AWKWARD, patch.clone()), expected);
        let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(edited(&windows(AWKWARD), patch), windows(&expected));
    }
}

#[test]
fn what_shared_an_anchor_keeps_its_value() {
    let text = edited(AWKWARD, json!({"datasets": {"orders": {"names": ["sale"]}}}));
    assert!(text.contains("names: [sale]") && text.contains("names: [order, 订单]}"), "{text}");
}

#[test]
fn a_long_file_can_be_edited_and_a_longer_one_is_refused_by_name() {
    let fields: String = (0..29).map(|at| format!("      f{at}:\n")).collect();
    let datasets: String =
        (0..1_000).map(|at| format!("  d{at}:\n    fields:\n{fields}")).collect();
    let text = format!("datasets:\n{datasets}roles:\n  a: {{}}\n");
    assert!(edited(&text, json!({"roles": {"b": {}}})) == text.clone() + "  b: {}\n");
    assert_eq!(
        Tree::parse(&(text + &"#\n".repeat(2_000))).unwrap_err(),
        "it has more than 32000 lines"
    );
}

fn random_value(random: &mut Rng, depth: u8) -> Value {
    let text = |random: &mut Rng| TEXTS[random.usize(..TEXTS.len())];
    match random.u8(..if depth == 0 { 6 } else { 9 }) {
        0 => json!(random.i16(..)),
        1 => json!(random.bool()),
        2 => Value::Null,
        3..6 => json!(text(random)),
        6 => (0..random.u8(..4)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.u8(..5)).map(|_| (text(random), random_value(random, depth - 1))).collect(),
    }
}

/// Makes the same change to both, the second of which is never written as YAML.
fn change(random: &mut Rng, node: &mut Tree, model: &mut Value) {
    let (new, key) = (random_value(random, 2), TEXTS[random.usize(..TEXTS.len())]);
    let (count, kind) = (node.keys().count() + node.items().len(), random.u8(..8));
    let at = random.usize(..count.max(1));
    match (&mut *node, &mut *model) {
        (Tree::Map(map), Value::Object(object)) if kind == 0 || count == 0 => {
            map.shift_remove(key);
            map.insert(key.into(), tree(new.clone()));
            object.insert(key.into(), new);
        }
        (Tree::Map(map), Value::Object(object)) => {
            let key = map.keys().nth(at).unwrap().clone();
            match kind {
                1 if count > 1 => drop((map.shift_remove(&key), object.remove(&key))),
                2 => (map[&key], object[&key]) = (tree(new.clone()), new),
                _ => change(random, &mut map[&key], &mut object[&key]),
            }
        }
        (Tree::List(items), Value::Array(array)) if kind < 3 || count == 0 => {
            let at = if kind == 0 { at } else { count };
            items.insert(at, tree(new.clone()));
            array.insert(at, new);
        }
        (Tree::List(items), Value::Array(array)) if kind < 5 => {
            drop((items.remove(at), array.remove(at)))
        }
        (Tree::List(items), Value::Array(array)) => change(random, &mut items[at], &mut array[at]),
        _ => (*node, *model) = (tree(new.clone()), new),
    }
}

/// Where the loader wants text, a number and its digits in quotes are the same.
fn as_texts(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(as_texts).collect(),
        Value::Object(map) => map.iter().map(|(key, it)| (key.clone(), as_texts(it))).collect(),
        Value::Bool(it) => json!(it.to_string()),
        Value::Number(it) => json!(it.to_string()),
        other => other.clone(),
    }
}

#[test]
fn random_edits_say_what_was_meant_and_leave_the_rest() {
    let seeds = std::env::var("ASKGRAPH_TEST_SEEDS").map_or(120, |it| it.parse().unwrap());
    for seed in 0..seeds {
        let random = &mut Rng::with_seed(seed);
        let mut text = [AWKWARD, AWKWARD, SHOP][seed as usize % 3].to_owned();
        if random.bool() {
            text = text.trim_end().replace('\n', "\r\n");
        }
        for _ in 0..5 {
            let (old, mut model) =
                (Tree::parse(&text).unwrap(), from_yaml::<Value>(&text).unwrap());
            let mut wanted = old.clone();
            (0..random.u8(1..4)).for_each(|_| change(random, &mut wanted, &mut model));
            let new = rewritten(&text, &wanted)
                .unwrap_or_else(|it| panic!("seed {seed}: {it}\n{text}\n{model}"));
            assert_eq!(as_texts(&from_yaml(&new).unwrap()), as_texts(&model), "seed {seed}\n{new}");
            assert_eq!(
                new.contains('\r'),
                new.matches('\n').count() == new.matches("\r\n").count(),
                "seed {seed}"
            );
            for comment in ["# top", "# bottom"] {
                assert_eq!(
                    new.contains(comment),
                    text.contains(comment),
                    "seed {seed}\n{text}\n{new}"
                );
            }
            if old.at("sources") == wanted.at("sources") {
                let line = text.lines().find(|it| it.starts_with("sources")).unwrap_or_default();
                assert!(new.contains(line), "seed {seed}\n{new}");
            }
            text = new;
        }
    }
}
