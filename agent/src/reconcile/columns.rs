//! Which column of one table stands for which of the other.

use askgraph_reconcile::unlike_units;
use askgraph_semantic::project::nearest;

use super::Pairing;
use super::side::Side;

/// A file that is one of several parts gets this column.
const SOURCE_FILE: &str = "source_file";

/// As each side spells them.
pub struct Chosen {
    pub key: Vec<[String; 2]>,
    pub compared: Vec<[String; 2]>,
    pub notes: Vec<String>,
}

/// `Order ID`, `order_id` and `orderId` are one name.
fn loose(name: &str) -> String {
    name.chars().filter(|it| !matches!(it, ' ' | '_' | '-')).flat_map(char::to_lowercase).collect()
}

fn find(side: &Side, name: &str) -> Option<String> {
    let columns = side.columns();
    let mut alike = columns.iter().filter(|it| loose(it) == loose(name));
    let sole = alike.next().filter(|_| alike.next().is_none());
    columns.iter().find(|it| *it == name).or(sole).cloned()
}

/// A name may itself hold a comma or an equals sign.
fn pairs(written: &str, sides: &[Side; 2]) -> Result<Vec<[String; 2]>, String> {
    let both = |names: [&str; 2]| {
        let [left, right] = [0, 1].map(|at| {
            let (side, name) = (&sides[at], names[at].trim());
            find(side, name).ok_or_else(|| {
                let nearest = nearest(name, side.columns()).unwrap_or_default();
                let advice = if names[0] == names[1] {
                    " Where the sides name it differently, write LEFT=RIGHT."
                } else {
                    ""
                };
                format!(
                    "{} has no column `{name}`; the nearest is `{nearest}`.{advice}",
                    side.title()
                )
            })
        });
        Ok::<_, String>([left?, right?])
    };
    let one = |it: &str| {
        both([it, it]).or_else(|error| {
            it.split_once('=').map_or(Err(error), |(left, right)| both([left, right]))
        })
    };
    one(written).map(|it| vec![it]).or_else(|_| written.split([',', '，']).map(one).collect())
}

impl Chosen {
    pub fn of(pairing: &Pairing, sides: &[Side; 2]) -> Result<Self, String> {
        let read = |all: &[String]| {
            all.iter()
                .map(|it| pairs(it, sides))
                .collect::<Result<Vec<_>, _>>()
                .map(|it| it.concat())
        };
        let (key, mut compared) = (read(&pairing.key)?, read(&pairing.compare)?);
        if key.is_empty() {
            return Err("Name the key with --key.".into());
        }
        let mut ignored = vec![SOURCE_FILE.to_owned()];
        for written in &pairing.ignore {
            let is_whole = sides.iter().any(|it| find(it, written).is_some());
            for name in written.split(|it| it == ',' && !is_whole) {
                let found: Vec<_> = sides.iter().filter_map(|it| find(it, name.trim())).collect();
                if found.is_empty() {
                    return Err(format!("Neither side has a column `{name}` to ignore."));
                }
                ignored.extend(found);
            }
        }
        let others = |side: usize, compared: &[[String; 2]]| -> Vec<String> {
            let is_other = |name: &&String| {
                !ignored.contains(name) && !key.iter().chain(compared).any(|it| it[side] == **name)
            };
            sides[side].columns().iter().filter(is_other).cloned().collect()
        };
        let mut notes = Vec::new();
        if compared.is_empty() {
            for left in others(0, &[]) {
                let right = find(&sides[1], &left).filter(|it| others(1, &compared).contains(it));
                compared.extend(right.map(|right| [left, right]));
            }
            for (side, alone) in [0, 1]
                .map(|at| (&sides[at], others(at, &compared)))
                .into_iter()
                .filter(|it| !it.1.is_empty())
            {
                notes.push(format!(
                    "Only in {}, and not compared: {}.",
                    side.title(),
                    alone.join(", ")
                ));
            }
        }
        for side in [0, 1] {
            let all: Vec<_> = key.iter().chain(&compared).map(|it| &it[side]).collect();
            if let Some(name) =
                all.iter().enumerate().find_map(|(at, it)| all[..at].contains(it).then_some(it))
            {
                return Err(format!(
                    "The column `{name}` of {} is named twice.",
                    sides[side].title()
                ));
            }
        }
        for pair in key.iter().chain(&compared) {
            if let Some([one, other]) = unlike_units([0, 1].map(|at| sides[at].unit(&pair[at]))) {
                let ([left, right], [first, second]) = (pair, sides.each_ref().map(Side::title));
                return Err(format!(
                    "`{left}` of {first} is in {one} and `{right}` of {second} is in {other}, so their numbers cannot be compared. Convert one of them, or leave them out with --ignore."
                ));
            }
        }
        Ok(Self { key, compared, notes })
    }
}
