//! Which units are plainly not the same.

/// The ways to write each. `$`, `¥` and `kr` stand for several.
const UNITS: [&str; 21] = [
    "%",
    "usd|us$|$|dollar|dollars|美元",
    "hkd|hk$|$|港元|港币",
    "twd|nt$|$",
    "aud|a$|$",
    "cad|c$|$",
    "brl|r$",
    "eur|€|euro|euros|欧元",
    "gbp|£|英镑",
    "cny|rmb|¥|元|yuan|人民币",
    "jpy|¥|円|yen|日元",
    "inr|₹",
    "krw|₩",
    "rub|₽",
    "try|₺",
    "pln|zł",
    "chf",
    "sek|kr",
    "nok|kr",
    "dkk|kr",
    "万元",
];

/// Both, where both are known and cannot be one.
pub fn unlike_units(units: [Option<&str>; 2]) -> Option<[&str; 2]> {
    let units = [units[0]?, units[1]?];
    let [left, right] = units.map(|unit| {
        let unit = unit.to_lowercase();
        Vec::from_iter(UNITS.iter().filter(|all| all.split('|').any(|it| it == unit)))
    });
    let may_be_one =
        left.is_empty() || right.is_empty() || left.iter().any(|it| right.contains(it));
    (!may_be_one).then_some(units)
}
