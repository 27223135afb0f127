//! Lists of rows and of values, and things with no activity.

use crate::fixture::Fixture;

#[tokio::test]
async fn a_list_shows_the_named_fields_or_else_the_label() {
    let cases = [
        ("list products", "50% Cocoa; Green Tea; Oat Bar; Show Me"),
        ("which products are snacks?", "50% Cocoa; Oat Bar"),
        ("the name and state of customers in Coast", "O'Brick & Co IN; Élan Café OR"),
        ("列出沿海客户的名称和电话", "O'Brick & Co 555-0101; Élan Café NULL"),
        ("products with a price above 4", "Green Tea 4.5; Show Me 20"),
        ("what is the price of Green Tea", "Green Tea 4.5"),
        ("the category and price of Oat Bar", "Snacks 2"),
        (
            "list sellers and their team leads",
            "Agent One NULL; Agent Three Agent One; Agent Two Agent One",
        ),
        ("list customers with a phone", "O'Brick & Co 555-0101; Twin 555-0104"),
        ("list cancelled orders", "3 2024-02-29 12:00:00"),
        ("when was order 4 shipped", "2024-03-06"),
        ("products with a price above the average", "Show Me"),
        ("products with a price under 3 or over 10", "Oat Bar 2; Show Me 20"),
        ("products priced 2 or 3", "50% Cocoa 3; Oat Bar 2"),
        ("top 2 snacks by price", "50% Cocoa 3; Oat Bar 2"),
        ("有高邮费订单的客户", "O'Brick & Co; Twin"),
        ("which products were sold in March", "Green Tea; Show Me"),
        ("which customers bought both Green Tea and Show Me", "O'Brick & Co 2"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn rows_repeat_and_distinct_values_do_not() {
    let cases = [
        ("the category of products", "Books; Drinks; Snacks; Snacks"),
        ("the different categories of products", "Books; Drinks; Snacks"),
        ("which categories are there", "Books; Drinks; Snacks"),
        ("有哪些品类", "Books; Drinks; Snacks"),
        ("which categories were sold in February", "Books; Snacks"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn lists_are_sorted_and_cut() {
    let cases = [
        ("product names sorted by price", "Oat Bar 2; 50% Cocoa 3; Green Tea 4.5; Show Me 20"),
        (
            "list products in descending order of price",
            "Show Me 20; Green Tea 4.5; 50% Cocoa 3; Oat Bar 2",
        ),
        (
            "list the names of products in descending order",
            "Show Me; Oat Bar; Green Tea; 50% Cocoa",
        ),
        ("sales by category, ordered alphabetically", "Books 60; Drinks 63; Snacks 20"),
        ("the category of the cheapest product", "Snacks Oat Bar 2"),
        (
            "the most expensive product in each category",
            "Books Show Me 20; Drinks Green Tea 4.5; Snacks 50% Cocoa 3",
        ),
        ("the latest order", "5 2024-03-10 09:00:00"),
        ("the earliest ship date", "2023-03-07"),
        ("Which customer has the highest sales? Give the name and state.", "Twin CA 53"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn things_with_no_activity() {
    let cases = [
        ("products that have never been sold", "50% Cocoa"),
        ("products with no sales in March", "50% Cocoa; Oat Bar"),
        ("哪些商品在3月没有任何订单", "50% Cocoa; Oat Bar"),
        ("how many customers did not place an order in March", "2"),
        ("sellers with no web orders in February", "Agent One; Agent Two"),
        ("customers who never bought Green Tea", "Twin; Élan Café"),
        ("products without tags", "50% Cocoa; Show Me"),
        ("products that are not organic", "50% Cocoa; Oat Bar; Show Me"),
        ("products with no paid sales in February", "50% Cocoa; Green Tea; Oat Bar"),
        ("customers who have not ordered in March", "O'Brick & Co; Élan Café"),
        ("一个订单都没有的商品", "50% Cocoa"),
        ("customers in Coast with no cancelled orders", "O'Brick & Co"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn a_list_that_could_mean_two_things_is_declined() {
    let cases = [
        ("customers from 2023 with no orders", "2023"),
        ("customers with web orders and no cancelled orders", "web"),
        ("sales from customers who bought Green Tea", "Green Tea"),
        ("where is the newest customer", "where"),
        ("products sorted by price, top 2 by length", "sorted"),
        ("customers last month", "customers"),
    ];
    Fixture::shop().await.check_declined(&cases).await;
}

#[tokio::test]
async fn a_list_is_followed_up() {
    let cases = [
        ("list products in Snacks >> what about Drinks?", "Green Tea"),
        ("list products in Snacks >> how many are there?", "2"),
        ("list products in Snacks >> add their price", "50% Cocoa 3; Oat Bar 2"),
        ("list products in Snacks >> what are their total sales?", "20"),
    ];
    Fixture::shop().await.check(&cases).await;
}
