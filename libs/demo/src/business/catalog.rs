//! Categories, products and their prices.

use fastrand::Rng;

use crate::calendar::Day;
use crate::chance::Chance;
use crate::money::Money;
use crate::tables::{Id, Tables, row};

pub struct Category {
    pub share: f64,
    pub refund_chance: f64,
    /// What people spend on this category at a time, relative to a typical purchase.
    pub spend_level: f64,
    pub products: Vec<Product>,
}

pub struct Product {
    pub id: Id,
    pub unit_cost: Money,
    old_price: Money,
    list_price: Money,
    repriced_on: Day,
}

impl Product {
    pub fn price_on(&self, day: Day) -> Money {
        if day < self.repriced_on { self.old_price } else { self.list_price }
    }
}

struct Assortment {
    category: &'static str,
    share: f64,
    refund_chance: f64,
    cost_ratio: f64,
    spend_level: f64,
    /// Names with prices in yuan, best sellers first. Each category spans cheap to dear, so that
    /// it can fill a basket of any size.
    products: [(&'static str, i64); 6],
}

#[rustfmt::skip]
const ASSORTMENTS: [Assortment; 6] = [
    Assortment {
        category: "Beauty", share: 0.26, refund_chance: 0.05, cost_ratio: 0.38, spend_level: 1.0,
        products: [
            ("Dewlo Serum", 329), ("Velvo Lipstick", 169), ("Mistra Perfume", 559),
            ("Aqualo Face Mask", 89), ("Solby Sunscreen", 129), ("Noctia Eye Cream", 419),
        ],
    },
    Assortment {
        category: "Apparel", share: 0.22, refund_chance: 0.14, cost_ratio: 0.45, spend_level: 1.1,
        products: [
            ("Puffo Jacket", 699), ("Knitto Sweater", 289), ("Stridr Sneakers", 459),
            ("Denimo Jeans", 219), ("Cottly Shirt", 119), ("Woolo Scarf", 79),
        ],
    },
    Assortment {
        category: "Electronics", share: 0.18, refund_chance: 0.07, cost_ratio: 0.68, spend_level: 1.25,
        products: [
            ("Sonique Earbuds", 399), ("Tikko Smartwatch", 899), ("Boomlet Speaker", 259),
            ("Voltix Charger", 69), ("Clacko Keyboard", 549), ("Juicr Power Bank", 139),
        ],
    },
    Assortment {
        category: "Homeware", share: 0.14, refund_chance: 0.05, cost_ratio: 0.52, spend_level: 0.9,
        products: [
            ("Crispo Air Fryer", 379), ("Snoozo Duvet", 629), ("Lumio Lamp", 189),
            ("Bubblo Kettle", 139), ("Sizzlo Wok", 269), ("Fluffo Towel", 59),
        ],
    },
    Assortment {
        category: "Food", share: 0.12, refund_chance: 0.02, cost_ratio: 0.58, spend_level: 0.6,
        products: [
            ("Steepo Oolong", 239), ("Crunchio Nuts", 99), ("Feasto Hamper", 489),
            ("Roastio Coffee", 149), ("Buzzo Honey", 189), ("Cocobo Chocolate", 49),
        ],
    },
    Assortment {
        category: "Sports", share: 0.08, refund_chance: 0.06, cost_ratio: 0.5, spend_level: 0.8,
        products: [
            ("Swisho Racket", 359), ("Campo Tent", 759), ("Flexo Yoga Mat", 129),
            ("Trekko Backpack", 279), ("Hefto Dumbbells", 199), ("Sippo Flask", 69),
        ],
    },
];

pub fn add(
    tables: &mut Tables,
    rng: &mut Rng,
    suppliers: &[Id],
    warehouses: &[Id],
) -> Vec<Category> {
    let mut catalog = Vec::new();
    let mut sourcing = suppliers.iter().cycle().zip(warehouses.iter().cycle());
    for assortment in &ASSORTMENTS {
        let category = tables.add("product_categories", row![assortment.category]);
        let mut products = Vec::new();
        for ((name, yuan), (&supplier, &warehouse)) in
            assortment.products.into_iter().zip(&mut sourcing)
        {
            let list_price = Money::yuan(yuan) + Money::fen(90);
            let old_price = list_price - Money::yuan(yuan * rng.i64(3..=9) / 100);
            let unit_cost = list_price.scaled(assortment.cost_ratio * rng.jitter(0.1));
            let repriced_on = Day(rng.i32(-700..-40));
            let id = tables
                .add("products", row![category, supplier, warehouse, name, list_price, unit_cost]);
            tables.add("product_price_history", row![id, repriced_on, old_price, list_price]);
            products.push(Product { id, unit_cost, old_price, list_price, repriced_on });
        }
        let Assortment { share, refund_chance, spend_level, .. } = *assortment;
        catalog.push(Category { share, refund_chance, spend_level, products });
    }
    catalog
}
