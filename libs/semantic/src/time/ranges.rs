//! The words around periods that make ranges of them: "from … to", "since", 之前, "to date".

use super::calendar::Unit;
use super::cursor::{Cursor, Read};
use super::extent::{Edge, Extent, Limit};
use super::period::{Part, Period, Standing};
use super::words::{self, TO};
use super::{fiscal_periods, nesting};
use crate::text::TokenKind;

const FROM: &str = "from|starting|starting from|starting in|starting on|starting with|beginning|\
    beginning in|beginning on|beginning from|since|从|自|自从|由";

const SO_FAR: &str =
    "so far|thus far|to date|至今|迄今|至今为止|迄今为止|到目前为止|目前为止|截至目前";

const NOW: &str = "now|date|present|the present|今|现在|目前|如今|当前";

/// Which side of a period a word keeps, and whether it keeps the period too.
#[derive(Clone, Copy)]
enum Side {
    Later { included: bool },
    Earlier { included: bool },
    Since,
}

const SIDES_BEFORE: [(&str, Side); 5] = [
    ("after|later than|晚于", Side::Later { included: false }),
    ("on or after|in or after|no earlier than|not before|不早于", Side::Later { included: true }),
    ("before|prior to|earlier than|早于", Side::Earlier { included: false }),
    (
        "as of|as at|until|till|til|through|thru|up to|up until|up till|up through|up to and including|\
         on or before|in or before|no later than|not after|截至|截止|截至到|截止到|截止至|直到|不晚于",
        Side::Earlier { included: true },
    ),
    (
        "since|starting|starting from|starting in|starting on|beginning|beginning in|beginning on|自|自从",
        Side::Since,
    ),
];

const SIDES_AFTER: [(&str, Side); 5] = [
    ("之后|以后|后", Side::Later { included: false }),
    (
        "or later|and later|or after|and after|及以后|及之后|或以后|或之后",
        Side::Later { included: true },
    ),
    ("之前|以前|前", Side::Earlier { included: false }),
    (
        "or earlier|and earlier|or before|and before|及以前|及之前|或以前|或之前|为止",
        Side::Earlier { included: true },
    ),
    ("onwards|onward|forward|以来|起|开始", Side::Since),
];

pub(super) fn extents(at: Cursor<'_>) -> Vec<Read<'_, Extent>> {
    let mut found = Vec::new();
    to_date(at, &mut found);
    let fiscal = fiscal_periods::to_date(at.skip("the"));
    found.extend(fiscal.map(|(period, end)| (Extent::SoFar(period), end)));
    led_by_side(at, &mut found);
    for (limit, next) in limits(at) {
        if limit.edge.is_none() && stands_alone(&limit) {
            found.push((Extent::Whole(limit.period.clone()), next));
            found.extend(next.eat("期间").map(|end| (Extent::Whole(limit.period.clone()), end)));
        }
        followed_by_side(&limit, next, None, &mut found);
        closed_range(&limit, next, None, &mut found);
    }
    if let Some(start) = at.eat(FROM).or_else(|| at.eat("between|介于")) {
        for (limit, next) in limits(start) {
            followed_by_side(&limit, next, Some(at), &mut found);
            closed_range(&limit, next, Some(at), &mut found);
        }
    }
    // The dashes of "5-Mar-24" join one date, although they could also join two.
    let whole = found.iter().filter(|(extent, _)| matches!(extent, Extent::Whole(_)));
    let whole_ends: Vec<usize> = whole.map(|(_, end)| end.at).collect();
    found.retain(|(extent, end)| {
        !(matches!(extent, Extent::Between(..)) && whole_ends.contains(&end.at))
    });
    found
}

/// "So far", "so far this month", "year to date", "YTD 2024".
fn to_date<'a>(at: Cursor<'a>, found: &mut Vec<Read<'a, Extent>>) {
    let (alone, next) =
        match (unit_to_date(at.skip("the")), at.eat(SO_FAR).or_else(|| until_now(at))) {
            (Some((unit, next)), _) => (Extent::SoFar(Period::around(unit, at.today, 0)), next),
            (None, Some(next)) => (Extent::AllSoFar, next),
            (None, None) => return,
        };
    for (period, end) in nesting::periods(next.skip("in|for|,")) {
        let fits = unit_to_date(at.skip("the")).is_none_or(|(unit, _)| period.unit == Some(unit));
        if fits && period.standing != Standing::Fragment {
            found.push((Extent::SoFar(period), end));
        }
    }
    found.push((alone, next));
}

fn unit_to_date(at: Cursor<'_>) -> Option<Read<'_, Unit>> {
    at.choose(&[
        ("ytd|year to date|year so far|年至今|年迄今", Unit::Year),
        ("qtd|quarter to date|quarter so far|季度至今", Unit::Quarter),
        ("mtd|month to date|month so far|月至今", Unit::Month),
        ("wtd|week to date|week so far|周至今", Unit::Week),
    ])
}

fn until_now(at: Cursor<'_>) -> Option<Cursor<'_>> {
    let next = at.eat(TO).or_else(|| at.eat("up till|截至到"))?;
    // The 今 of 到今年 is no "now", nor is the 当前 of 到当前月.
    let end =
        next.eat(NOW).filter(|end| !next.is(TokenKind::Han) || words::unit(*end).is_none())?;
    Some(end.skip("为止"))
}

/// "Before 2023", 截至3月底, "after March 1 and before June 1".
fn led_by_side<'a>(at: Cursor<'a>, found: &mut Vec<Read<'a, Extent>>) {
    // 到 alone is too common a word to open a range; it needs its 为止.
    let closed = at.eat("到").map(|next| (Side::Earlier { included: true }, next));
    let Some((side, start)) = at.choose(&SIDES_BEFORE).or(closed) else { return };
    for (limit, next) in limits(start).into_iter().filter(|(limit, _)| stands_alone(limit)) {
        let extent = side.of(&limit);
        if let Extent::After(first) | Extent::Since(first) = &extent
            && let Some((Side::Earlier { included }, start)) =
                next.skip("and|but").choose(&SIDES_BEFORE)
        {
            for (last, end) in limits(start).into_iter().filter(|(last, _)| stands_alone(last)) {
                found.push((Extent::Between(first.clone(), Limit { included, ..last }), end));
            }
        }
        found.extend(next.eat("为止").map(|end| (extent.clone(), end)));
        if closed.is_none() {
            found.push((extent, next));
        }
    }
}

/// "2023 onwards", 从3月起, 2023年之前, "this year so far". `lead` is the "from", if there is one.
fn followed_by_side<'a>(
    limit: &Limit,
    at: Cursor<'a>,
    lead: Option<Cursor<'a>>,
    found: &mut Vec<Read<'a, Extent>>,
) {
    if !stands_alone(limit) {
        return;
    }
    let so_far = at.eat("so far|thus far|to date").or_else(|| Some(unit_to_date(at)?.1));
    if let Some(end) = so_far.filter(|_| lead.is_none() && limit.edge.is_none()) {
        let same_unit = unit_to_date(at).is_none_or(|(unit, _)| limit.period.unit == Some(unit));
        found.extend(same_unit.then(|| (Extent::SoFar(limit.period.clone()), end)));
        return;
    }
    let now = until_now(at.skip("起|开始|以来")).or_else(|| at.eat(SO_FAR)).or_else(|| {
        lead?;
        // The "on" of "from March on weekdays" belongs to what follows.
        at.eat("and now").or_else(|| at.eat("on").filter(|end| !end.is(TokenKind::Word)))
    });
    found.extend(now.map(|end| (Extent::Since(limit.clone()), end)));
    let Some((side, end)) = at.choose(&SIDES_AFTER) else { return };
    // 2023年前五名 is a ranking, 10年前 is ten years ago, and "and before June" opens another limit.
    let other_sense = (end.at == at.at + 1
        && at.sees("前|后")
        && (end.count().is_some()
            || end.sees("几|半")
            || limit.period.standing != Standing::Certain))
        || (end.follows("before|after") && !limits(end).is_empty());
    // 自2020年以后 is said both with and without that year.
    if !other_sense && (lead.is_none() || matches!(side, Side::Since)) {
        found.push((side.of(limit), end));
    }
}

/// The rest of a range whose first end has been read. `lead` is its "from" or "between".
fn closed_range<'a>(
    first: &Limit,
    at: Cursor<'a>,
    lead: Option<Cursor<'a>>,
    found: &mut Vec<Read<'a, Extent>>,
) {
    let between = lead.is_some_and(|lead| lead.sees("between|介于"));
    let link = at.skip("起|开始");
    let listed = link.eat("and|&|和|与");
    let Some(start) = link.eat(TO).or(listed) else { return };
    let mut push = |first: Limit, last: Limit, next: Cursor<'a>| {
        let extent = Extent::Between(first, last);
        let closing =
            if listed.is_some() { "之间" } else { "之间|期间|间|为止|止|inclusive" };
        found.extend(next.eat(closing).map(|end| (extent.clone(), end)));
        if listed.is_none() || between {
            found.push((extent, next));
        }
    };
    let mut lasts = limits(start);
    if let Some(unit @ (Unit::Week | Unit::Quarter)) = first.period.unit
        && let Some((number, next)) = start.integer()
    {
        // "Weeks 10-12" and 第10至12周 say only once that these are numbers of weeks.
        let period = Period::floating(Part::Numbered(unit, number));
        lasts.push(match next.eat("周").filter(|_| unit == Unit::Week) {
            Some(end) => (Limit::whole(period), end),
            None => (Limit::whole(period.with_standing(Standing::Fragment)), next),
        });
    }
    for (last, next) in lasts {
        let (from, to) = (&first.period, &last.period);
        // "2017-Q1" is one period, although "this year through March" is a range.
        let nests = to.can_hold(from) && to.unit != from.unit
            || (from.can_hold(to)
                && from.unit != to.unit
                && first.edge.is_none()
                && !link.sees("through|截至|截止"));
        let complete = stands_alone(first) && stands_alone(&last);
        let completes = from.unit == to.unit
            && (stands_alone(first) || stands_alone(&last))
            // A bare number in front needs a "from" or a number to match: "4 to 22 January".
            && (stands_alone(first) || lead.is_some() || words::month_name(start).is_none());
        if (nests && last.edge.is_none()) || !(complete || completes) {
            continue;
        }
        // The year of "March 2 to 6, 1998" has no month beside it, so it goes to the first end.
        if !stands_alone(&last) {
            for (year, end) in nesting::periods(next.skip(",|of")) {
                if let Some(period) = year.holding(from) {
                    push(Limit { period, ..first.clone() }, last.clone(), end);
                }
            }
        }
        push(first.clone(), last, next);
    }
}

/// A period, or its start or end: "the beginning of the year", 3月底.
fn limits(at: Cursor<'_>) -> Vec<Read<'_, Limit>> {
    let edge_of = |period, edge| Limit { period, edge: Some(edge), included: true };
    let edges = [("start of|beginning of", Edge::Start), ("end of", Edge::End)];
    if let Some((edge, start)) = at.skip("the").choose(&edges) {
        let current = words::unit(start.skip("the"))
            .map(|(unit, end)| (Period::around(unit, at.today, 0), end));
        let periods = nesting::periods(start).into_iter().chain(current);
        return periods.map(|(period, end)| (edge_of(period, edge), end)).collect();
    }
    let edges = [("初|年初|月初", Edge::Start), ("底|末|年底|年末|月底|月末", Edge::End)];
    let mut found = Vec::new();
    if let Some((unit, next)) = words::unit(at).filter(|(unit, _)| *unit >= Unit::Month)
        && let Some((edge, end)) = next.choose(&edges)
    {
        found.push((edge_of(Period::around(unit, at.today, 0), edge), end));
    }
    for (period, next) in nesting::periods(at) {
        found.extend(next.choose(&edges).map(|(edge, end)| (edge_of(period.clone(), edge), end)));
        found.push((Limit::whole(period), next));
    }
    found
}

fn stands_alone(limit: &Limit) -> bool {
    limit.period.standing != Standing::Fragment
}

impl Side {
    fn of(self, limit: &Limit) -> Extent {
        match self {
            Self::Later { included } => Extent::After(Limit { included, ..limit.clone() }),
            Self::Earlier { included } => Extent::Until(Limit { included, ..limit.clone() }),
            Self::Since => Extent::Since(limit.clone()),
        }
    }
}
