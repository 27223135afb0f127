"""Ordinary questions about the shop in both languages, each with SQL written by hand."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from .shop import CATEGORIES, CHANNELS, REGIONS


@dataclass(frozen=True)
class Said:
    en: str
    zh: str
    sql: str


def period(en: str, zh: str, first: str, last: str) -> Said:
    return Said(en, zh, f"ordered_at BETWEEN '{first}' AND '{last}'")


SUMS = [
    Said("revenue", "销售额", "SUM(amount)"),
    Said("units", "销量", "SUM(quantity)"),
    Said("order count", "订单数", "COUNT(*)"),
]
METRICS = [
    *SUMS,
    Said("buyers", "购买人数", "COUNT(DISTINCT customer_id)"),
    Said("basket", "客单价", "SUM(amount) / COUNT(*)"),
]
GROUPS = [
    Said("channel", "渠道", "channel"),
    Said("region", "大区", "region"),
    Said("category", "品类", "category"),
]
VALUES = [
    Said(value, chinese, f"{column} = '{value}'")
    for column, values in [("channel", CHANNELS), ("region", REGIONS), ("category", CATEGORIES)]
    for value, chinese in values.items()
]
LONG_PERIODS = [
    period("in 2024", "2024年", "2024-01-01", "2024-12-31"),
    period("this year", "今年", "2025-01-01", "2025-06-14"),
    period("last quarter", "上个季度", "2025-01-01", "2025-03-31"),
    period("in Q3 2024", "2024年第三季度", "2024-07-01", "2024-09-30"),
    period("in the last 6 months", "最近6个月", "2024-12-01", "2025-05-31"),
]
PERIODS = [
    *LONG_PERIODS,
    period("last month", "上个月", "2025-05-01", "2025-05-31"),
    period("last week", "上周", "2025-06-02", "2025-06-08"),
    period("in the last 30 days", "最近30天", "2025-05-16", "2025-06-14"),
    period("in March 2024", "2024年3月", "2024-03-01", "2024-03-31"),
    period("in April", "4月", "2025-04-01", "2025-04-30"),
    Said("", "", "true"),
]
FROM = (
    "FROM orders JOIN customers USING (customer_id) JOIN products USING (product_id) WHERE {0.sql}"
)


def total(chance: Random) -> Said:
    metric, when = chance.choice(METRICS), chance.choice(PERIODS)
    sql = f"SELECT {metric.sql} {FROM.format(when)}"
    return Said(f"{metric.en} {when.en}", f"{when.zh}{metric.zh}是多少", sql)


def filtered(chance: Random) -> Said:
    metric, value, when = (chance.choice(it) for it in (METRICS, VALUES, LONG_PERIODS))
    sql = f"SELECT {metric.sql} {FROM.format(when)} AND {value.sql}"
    return Said(f"{metric.en} for {value.en} {when.en}", f"{when.zh}{value.zh}的{metric.zh}", sql)


def breakdown(chance: Random) -> Said:
    metric, group, when = (chance.choice(it) for it in (METRICS, GROUPS, PERIODS))
    sql = f"SELECT {group.sql}, {metric.sql} {FROM.format(when)} GROUP BY 1"
    return Said(f"{metric.en} by {group.en} {when.en}", f"{when.zh}各{group.zh}的{metric.zh}", sql)


def two_metrics(chance: Random) -> Said:
    (one, other), group = chance.sample(METRICS, 2), chance.choice(GROUPS)
    when = chance.choice(PERIODS)
    return Said(
        f"{one.en} and {other.en} for each {group.en} {when.en}",
        f"{when.zh}每个{group.zh}的{one.zh}和{other.zh}",
        f"SELECT {group.sql}, {one.sql}, {other.sql} {FROM.format(when)} GROUP BY 1",
    )


def trend(chance: Random) -> Said:
    metric, when = chance.choice(METRICS), chance.choice(LONG_PERIODS)
    sql = f"SELECT substr(ordered_at, 1, 7), {metric.sql} {FROM.format(when)} GROUP BY 1"
    return Said(f"monthly {metric.en} {when.en}", f"{when.zh}每个月的{metric.zh}", sql)


def ranking(chance: Random) -> Said:
    metric, when, count = chance.choice(SUMS), chance.choice(PERIODS), chance.choice([3, 5, 10])
    return Said(
        f"top {count} products by {metric.en} {when.en}",
        f"{when.zh}{metric.zh}前{count}的商品",
        f"SELECT products.name, {metric.sql} {FROM.format(when)} "
        f"GROUP BY product_id ORDER BY 2 DESC, 1 LIMIT {count}",
    )


def threshold(chance: Random) -> Said:
    when, least = chance.choice(LONG_PERIODS), chance.choice([500, 800, 1000])
    return Said(
        f"products with revenue over {least} {when.en}",
        f"{when.zh}销售额超过{least}的商品",
        f"SELECT products.name, SUM(amount) {FROM.format(when)} "
        f"GROUP BY product_id HAVING SUM(amount) > {least}",
    )


def share(chance: Random) -> Said:
    metric, group, when = (chance.choice(it) for it in (SUMS, GROUPS, PERIODS))
    return Said(
        f"share of {metric.en} by {group.en} {when.en}",
        f"{when.zh}各{group.zh}{metric.zh}占比",
        f"SELECT {group.sql}, {metric.sql}, 1.0 * {metric.sql} / SUM({metric.sql}) OVER () "
        f"{FROM.format(when)} GROUP BY 1",
    )


def comparison(chance: Random) -> Said:
    metric, month = chance.choice(METRICS), chance.randint(1, 5)
    name = ["January", "February", "March", "April", "May"][month - 1]
    now, then = (
        f"(SELECT {metric.sql} FROM orders WHERE ordered_at LIKE '{year}-0{month}%')"
        for year in (2025, 2024)
    )
    return Said(
        f"{metric.en} in {name} 2025 vs {name} 2024",
        f"2025年{month}月{metric.zh}同比",
        f"SELECT {now}, {then}, {now} - {then}, 1.0 * {now} / {then} - 1",
    )


def listing(chance: Random) -> Said:
    category, chinese = chance.choice(list(CATEGORIES.items()))
    sql = f"SELECT name FROM products WHERE category = '{category}'"
    return Said(f"list the products in {category}", f"列出{chinese}的商品", sql)


KINDS: list[Callable[[Random], Said]] = [
    *(total, filtered, breakdown, two_metrics, trend),
    *(ranking, threshold, share, comparison, listing),
]


def questions(seed: int, count: int) -> dict[str, str]:
    """The SQL of each. The kinds take turns, and half are in each language."""
    chance = Random(seed)
    found: dict[str, str] = {}
    while len(found) < count:
        for kind in KINDS:
            said = kind(chance)
            found |= {said.en.strip(): said.sql, said.zh: said.sql}
    return dict(list(found.items())[:count])
