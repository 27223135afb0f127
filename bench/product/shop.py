"""A shop's database and project file, of any size.

Two things are planted: web orders are worth a tenth in May 2025, and every hundredth order has no
payment.
"""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice, product
from pathlib import Path
from random import Random
from typing import Any

from .bench import Bench
from .calls import TODAY
from .words import words

CHANNELS = {"web": "网站", "retail": "零售", "wholesale": "批发"}
REGIONS = {"East": "华东", "South": "华南", "North": "华北", "West": "华西"}
CATEGORIES = {"tea": "茶叶", "coffee": "咖啡", "snacks": "零食", "gifts": "礼品"}
PRODUCTS = 24
FIRST_DAY = date(2024, 1, 1)

SCHEMA = """
CREATE TABLE customers (customer_id INTEGER PRIMARY KEY, name TEXT, region TEXT);
CREATE TABLE products (product_id INTEGER PRIMARY KEY, name TEXT, category TEXT);
CREATE TABLE orders (order_id INTEGER PRIMARY KEY, ordered_at TEXT, customer_id INTEGER,
  product_id INTEGER, channel TEXT, quantity INTEGER, amount REAL);
CREATE TABLE payments (order_id INTEGER PRIMARY KEY, amount REAL);
"""

DERIVED = """
INSERT INTO payments SELECT order_id, amount FROM orders WHERE order_id % 100 <> 0;
CREATE INDEX orders_by_day ON orders (ordered_at);
CREATE INDEX orders_by_customer ON orders (customer_id);
ANALYZE;
"""

PROJECT = f"""
sources: {{shop: "sqlite:data.sqlite"}}
limits: {{rows: 100000}}
datasets:
  orders:
    names: [order, 订单]
    key: [order_id]
    time: ordered_at
    fields:
      order_id: {{role: id}}
      customer_id: {{role: id}}
      product_id: {{role: id}}
      ordered_at: {{role: time}}
      channel: {{names: [渠道], values: {CHANNELS}}}
      quantity: {{role: measure}}
      amount: {{role: measure}}
  customers:
    names: [customer, 客户]
    key: [customer_id]
    label: name
    fields:
      customer_id: {{role: id}}
      name: {{}}
      region: {{names: [大区], values: {REGIONS}}}
  products:
    names: [product, 商品]
    key: [product_id]
    label: name
    fields:
      product_id: {{role: id}}
      name: {{}}
      category: {{names: [品类], values: {CATEGORIES}}}
  payments:
    key: [order_id]
    fields: {{order_id: {{role: id}}, amount: {{role: measure}}}}
joins:
  - {{from: orders.customer_id, to: customers.customer_id}}
  - {{from: orders.product_id, to: products.product_id}}
metrics:
  revenue: {{expr: SUM(orders.amount), names: [销售额], format: amount}}
  units: {{expr: SUM(orders.quantity), names: [销量]}}
  order_count: {{expr: COUNT(orders.order_id), names: [订单数]}}
  buyers: {{expr: COUNT(DISTINCT orders.customer_id), names: [购买人数]}}
  basket: {{expr: revenue / order_count, names: [客单价]}}
"""


@dataclass(frozen=True)
class Data:
    """A generated folder with a project file and its one database."""

    folder: Path

    @property
    def project(self) -> Path:
        return self.folder / "askgraph.yaml"

    @property
    def database(self) -> Path:
        return self.folder / "data.sqlite"

    def rows(self, sql: str) -> list[Any]:
        with closing(sqlite3.connect(f"{self.database.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(sql).fetchall()


def small_shop(bench: Bench) -> Data:
    return shop(bench, orders=1_000, customers=100)


def shop(bench: Bench, orders: int, customers: int) -> Data:
    def make(folder: Path) -> None:
        chance, data = Random(bench.seed), Data(folder)
        data.project.write_text(PROJECT)
        side = math.isqrt(customers) + 1
        names = [word.title() for word in words(chance, 2 * side + PRODUCTS)]
        people = islice(product(names[:side], names[side : 2 * side]), customers)
        with closing(sqlite3.connect(data.database)) as database:
            database.executescript(SCHEMA)
            database.executemany(
                "INSERT INTO customers VALUES (NULL, ?, ?)",
                ((" ".join(name), chance.choice(list(REGIONS))) for name in people),
            )
            database.executemany(
                "INSERT INTO products VALUES (NULL, ?, ?)",
                zip(names[2 * side :], list(CATEGORIES) * PRODUCTS, strict=False),
            )
            database.executemany(
                "INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                order_rows(chance, orders, customers),
            )
            database.executescript(DERIVED)

    return Data(bench.cached(f"shop-{orders}-{customers}", make))


def order_rows(chance: Random, orders: int, customers: int) -> Iterator[tuple[object, ...]]:
    days, channels = (date.fromisoformat(TODAY) - FIRST_DAY).days, list(CHANNELS)
    buyers = chance.sample(range(1, customers + 1), customers)
    for number in range(orders):
        day = str(FIRST_DAY + timedelta(number * days // orders))
        channel, cents = channels[number % len(channels)], chance.randint(8_000, 12_000)
        if channel == "web" and day.startswith("2025-05"):
            cents //= 10
        buyer, item = buyers[number % customers], chance.randint(1, PRODUCTS)
        yield day, buyer, item, channel, chance.randint(1, 5), cents / 100
