//! Chooses the products of one order so that they cost about what the customer means to spend.

use fastrand::Rng;

use super::catalog::{Category, Product};
use crate::calendar::Day;
use crate::chance::{Chance, Quota};
use crate::money::Money;

const TWO_LINE_CHANCE: f64 = 0.2;
/// What one more piece counts against a fit, so that a dear product beats a pile of cheap ones.
const PENALTY_PER_PIECE: Money = Money::yuan(12);

pub struct Line<'a> {
    pub product: &'a Product,
    pub price: Money,
    pub quantity: i64,
    pub refund_chance: f64,
}

impl Line<'_> {
    pub fn amount(&self) -> Money {
        self.price * self.quantity
    }
}

#[derive(Clone, Copy)]
pub enum Budget {
    Roughly(Money),
    /// For the order that has to bring a slice's sales to the day's figure.
    Closely(Money),
}

pub struct Shelves<'a> {
    catalog: &'a [Category],
    categories: Quota,
}

impl<'a> Shelves<'a> {
    pub fn new(catalog: &'a [Category]) -> Self {
        Self { catalog, categories: Quota::new(catalog.iter().map(|category| category.share)) }
    }

    pub fn fill_basket(&mut self, rng: &mut Rng, day: Day, budget: Budget) -> Vec<Line<'a>> {
        if !rng.happens(TWO_LINE_CHANCE) {
            return vec![self.take(rng, day, budget)];
        }
        let (Budget::Roughly(total) | Budget::Closely(total)) = budget;
        let first = self.take(rng, day, Budget::Roughly(total.percent(45)));
        let second = self.take(rng, day, Budget::Closely(total - first.amount()));
        vec![first, second]
    }

    fn take(&mut self, rng: &mut Rng, day: Day, budget: Budget) -> Line<'a> {
        let shelf = self.categories.furthest_behind();
        let Category { products, refund_chance, spend_level, .. } = &self.catalog[shelf];
        let spend = match budget {
            Budget::Roughly(spend) => spend.scaled(*spend_level),
            Budget::Closely(spend) => spend,
        };
        let line_of = |product: &'a Product| {
            let price = product.price_on(day);
            Line { product, price, quantity: spend.buys(price), refund_chance: *refund_chance }
        };
        let suitable: Vec<&Product> = products
            .iter()
            .filter(|product| {
                (spend.percent(28)..spend.percent(120)).contains(&product.price_on(day))
            })
            .collect();
        let line = match budget {
            Budget::Roughly(_) if !suitable.is_empty() => line_of(rng.favour_first(&suitable)),
            _ => products
                .iter()
                .map(line_of)
                .min_by_key(|line| {
                    line.amount().distance(spend) + PENALTY_PER_PIECE * line.quantity
                })
                .expect("a category has products"),
        };
        self.categories.credit(shelf, line.amount());
        line
    }
}
