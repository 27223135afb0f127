//! Words that are easily taken for something else.

use crate::fixture::Fixture;

#[tokio::test]
async fn each_reads_as_a_person_would_read_it() {
    let cases = [
        ("sales for Drinks or Coast", "95"),
        ("how many orders have a ship date in February", "2"),
        ("categories whose paid rate is under 50%", "Books 0.3333"),
        ("how many products under price 4", "2"),
        ("how many customers in California", "1"),
        ("how many customers joined in 2024", "3"),
        ("how does basket look across regions?", "NULL 40; Hills 26.5; Coast 16.6667"),
        ("which customers sold more than $45", "Twin 53"),
        ("list customers in Coast, with phone", "O'Brick & Co 555-0101; Élan Café NULL"),
        (
            "what percent of orders are web for each seller",
            "Agent One 1 1; Agent Three 1 0.5; Agent Two 1 0.3333",
        ),
        (
            "what percent of orders are cancelled for each seller",
            "Agent Three 1 0.5; Agent One 0 0; Agent Two 0 0",
        ),
        ("top 1 customer by sales >> how many orders did they place", "Twin 53 2"),
        ("销售额前二的商品 >> 其中哪些是饮料", "Green Tea 63"),
        ("top 1 product by sales >> in units", "Green Tea 14"),
        ("sales by category >> only Snacks >> as a share", "Snacks 20 0.1399"),
        ("how many customers took Snacks in February", "1"),
        ("how many orders as of February 29", "4"),
        ("how many products with a price over 400%", "0"),
        ("average quantity per order", "4.5"),
        ("customers who never cancelled an order", "O'Brick & Co 1; Twin 3; Twin 4"),
        ("sales from 2023 customers", "40"),
        ("饮料在各大区的销售额占比", "Hills 45 0.8491; Coast 18 0.36; NULL NULL NULL"),
        ("sales, category by category", "Drinks 63; Books 60; Snacks 20"),
        ("sales shipped in March, by category", "Drinks 45"),
        ("seller, sales, units", "Agent Three 55 15; Agent Two 48 10; Agent One 40 2"),
        ("which category led on sales in February", "Books 20"),
        ("how do sales vary by category?", "Drinks 63; Books 60; Snacks 20"),
        ("were sales higher in Coast or in Hills?", "Hills 53; Coast 50"),
        ("of all orders in February, what share were web?", "1 0.5"),
        ("sales in February >> what about the previous month?", "20"),
        ("would you mind breaking units out by channel for March?", "NULL 10; web 2"),
        ("把各品类按销售额从低到高排一下", "Snacks 20; Books 60; Drinks 63"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn each_could_be_read_in_two_ways() {
    let cases = [
        ("sales through 2023", "through 2023"),
        ("sales for all customers", "customers"),
        ("orders without a ship state", "orders"),
        ("卖了多少商品", "卖"),
        ("customer travel sales", "travel"),
        ("sales for customer support", "support"),
        ("how many open orders", "open"),
        ("posted sales in March", "posted"),
        ("配送邮费", "配送"),
        ("how many orders were cancelled in February", "cancelled"),
        ("2023 customers with no orders", "2023"),
        ("sales from customers who ordered in 2023", "customers"),
        ("how many retired customers", "retired"),
        ("customers with a quantity above 4", "quantity"),
        ("the average price of sellers", "sellers"),
        ("customers whose last order was in March", "whose last"),
        ("are all orders paid", "all"),
        ("customers who bought every product", "every"),
        ("book an order", "book"),
        ("customers with fewer than 1 order", "fewer than 1"),
        ("前三个月的销售额", "前三"),
        ("3月通过的订单有多少", "通过"),
        ("how many customers booked last month", "booked"),
        ("sales excluding Drinks >> and Snacks", "Snacks"),
        ("customers with no orders in March >> their sales in February", "their sales"),
        ("how much lower were sales in January than in February", "January"),
        ("products with a price under 3 and over 10", "over 10"),
        ("target customer Twin", "target"),
        ("sales for the business customers", "the business"),
    ];
    Fixture::shop().await.check_declined(&cases).await;
}

#[tokio::test]
async fn a_second_role_does_not_borrow_the_fields_of_the_first() {
    let project = "
sources: {db: 'sqlite:data.sqlite'}
datasets:
  staff: {names: [clerk], key: id, label: name, fields: {id: {role: id}, boss_id: {role: id}, name: , town: }}
  bosses: {table: staff, key: id, label: name, fields: {id: {role: id}, name: }}
joins: [{from: staff.boss_id, to: bosses.id}]
";
    let data = "CREATE TABLE staff (id INTEGER PRIMARY KEY, boss_id, name, town);
        INSERT INTO staff VALUES (1, NULL, 'Chief', 'Uptown'), (2, 1, 'Helper', 'Downtown')";
    let office = Fixture::new(project, data).await;
    office.check(&[("how many clerks in Downtown by boss", "Chief 1")]).await;
    let cases = [("how many bosses in Downtown", "Downtown"), ("the town of bosses", "town")];
    office.check_declined(&cases).await;
}
