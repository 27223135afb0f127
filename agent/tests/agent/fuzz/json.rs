//! Changes a JSON document node by node, so that it stays JSON and mostly keeps its shape.

use fastrand::Rng;
use serde_json::{Value, json};

use super::text::{Mutator, pick};

/// Texts that hold JSON are changed as JSON, and others by `texts`.
pub fn change(random: &mut Rng, document: &mut Value, texts: &Mutator) {
    for _ in 0..pick(random, &[1, 1, 1, 2, 4]) {
        let mut places = Vec::new();
        list_places(document, String::new(), &mut places);
        let place = random.choice(&places).unwrap();
        // What stands under the same key elsewhere is likely to be of the right type.
        let alike = places.iter().filter(|it| it.rsplit('/').next() == place.rsplit('/').next());
        let donor = random.choice(Vec::from_iter(alike)).filter(|_| random.u8(..4) > 0);
        let graft = document.pointer(donor.or(random.choice(&places)).unwrap()).unwrap().clone();
        change_node(random, document.pointer_mut(place).unwrap(), graft, texts);
    }
}

fn list_places(node: &Value, place: String, places: &mut Vec<String>) {
    for (at, item) in node.as_array().into_iter().flatten().enumerate() {
        list_places(item, format!("{place}/{at}"), places);
    }
    for (key, item) in node.as_object().into_iter().flatten() {
        list_places(item, format!("{place}/{}", key.replace('~', "~0").replace('/', "~1")), places);
    }
    places.push(place);
}

fn change_node(random: &mut Rng, node: &mut Value, graft: Value, texts: &Mutator) {
    match (random.u8(..8), node) {
        (0, node) => *node = json!([null, true, "", [], {}, -1, 1e308])[random.usize(..7)].clone(),
        (1 | 2, node) => *node = graft,
        (_, Value::String(text)) => match serde_json::from_str::<Value>(text) {
            Ok(mut inner) if inner.is_object() || inner.is_array() => {
                change(random, &mut inner, texts);
                *text = inner.to_string();
            }
            _ => *text = texts.changed(random, text),
        },
        (_, Value::Number(number)) => {
            let next = number.as_u64().unwrap_or(0).wrapping_add(1);
            let edges = [0, 1, next, 1 << 15, u32::MAX.into(), u64::MAX >> 1, u64::MAX];
            *number = pick(random, &edges).into();
        }
        (kind, Value::Array(items)) if !items.is_empty() => {
            let [one, other] = [(); 2].map(|()| random.usize(..items.len()));
            match kind {
                3 => items.truncate(one),
                4 => items.swap(one, other),
                5 => drop(items.remove(one)),
                _ => items.insert(one, items[other].clone()),
            }
        }
        (kind, Value::Object(entries)) if !entries.is_empty() => {
            let key = random.choice(entries.keys()).unwrap().clone();
            match (kind, graft) {
                (3 | 4, _) => drop(entries.remove(&key)),
                (5 | 6, Value::Object(more)) => entries.extend(random.choice(more)),
                _ => drop(entries.insert(texts.changed(random, &key), entries[&key].clone())),
            }
        }
        (_, node) => *node = graft,
    }
}
