//! The right rows for each kind of question. Today is Friday 2024-03-15.

use crate::fixture::Fixture;

async fn check(cases: &[(&str, &str)]) {
    Fixture::shop().await.check(cases).await;
}

#[tokio::test]
async fn totals() {
    check(&[
        ("sales", "143"),
        ("What are our total ＳＡＬＥＳ, please?", "143"),
        ("销售总额是多少", "143"),
        ("How much did we sell?", "143"),
        ("how many customers do we have", "4"),
        ("我们有多少个客户", "4"),
        ("how many different channels", "2"),
        ("units an order", "4.5"),
        ("paid rate", "0.6503"),
        ("average price", "7.375"),
        ("the minimum and maximum price", "2 20"),
        ("average postage per order", "3"),
        ("商品的平均单价", "7.375"),
    ])
    .await;
}

#[tokio::test]
async fn breakdowns() {
    check(&[
        ("sales by channel", "web 70; NULL 45; store 28"),
        ("channel-wise sales", "web 70; NULL 45; store 28"),
        ("按渠道统计销售额", "web 70; NULL 45; store 28"),
        ("for each region, how many customers", "Coast 2; Hills 1; NULL 1"),
        ("每个品类有多少商品", "Snacks 2; Books 1; Drinks 1"),
        ("please break orders down by status", "paid 4; cancelled 1; placed 1"),
        ("orders by team lead", "Agent One 5; NULL 1"),
        ("web vs store sales", "web 70; store 28"),
        ("饮料和零食的销量分别是多少", "Drinks 14; Snacks 10"),
        ("paid sales by channel", "NULL 45; store 28; web 20"),
    ])
    .await;
}

#[tokio::test]
async fn things_that_share_a_label_stay_apart_and_show_their_key() {
    check(&[
        ("sales by customer", "Twin 3 53; O'Brick & Co 1 40; Twin 4 40; Élan Café 2 10"),
        ("top customer by sales", "Twin 53"),
    ])
    .await;
}

#[tokio::test]
async fn no_join_inflates_a_number() {
    check(&[
        ("sales, postage and orders", "143 18 6"),
        ("postage by category", "Drinks 12; Snacks 6; Books 5"),
        ("postage for orders that include drinks", "12"),
        ("sales by tag", "vegan 83; organic 63; NULL 60"),
        ("sales and target by region", "Hills 53 50; Coast 50 200; NULL 40 NULL; Plains NULL 80"),
        ("target and orders by region", "Coast 200 3; Plains 80 0; Hills 50 2; NULL NULL 1"),
        ("attainment for Coast", "0.25"),
        ("basket by channel", "NULL 45; web 23.3333; store 14"),
        ("how many customers bought snacks", "3"),
    ])
    .await;
}

#[tokio::test]
async fn filters() {
    check(&[
        ("online sales", "70"),
        ("sales from Coast or Hills", "103"),
        ("沿海线上的销售额", "30"),
        ("sales where channel is not web", "73"),
        ("除了线上，其他渠道的销售额", "73"),
        ("sales excluding beverages and snacks", "60"),
        ("sales from o'brick & co", "40"),
        ("sales from customers whose name contains \"élan\"", "10"),
        ("how many products have \"%\" in the name", "1"),
        ("how many customers have no phone", "2"),
        ("how many customers have a phone", "2"),
        ("没有电话的客户有多少", "2"),
        ("how many costly orders", "2"),
        ("sales excluding costly orders", "78"),
        ("sales of products with a price of 4.5 or more", "123"),
        ("单价在2到3之间的商品有几个", "2"),
        ("how many products are longer than 2 hours", "1"),
        ("sales of retired products", "60"),
        ("postage for order 4", "7"),
        ("how many orders have shipped", "4"),
        ("how many orders have not shipped", "2"),
    ])
    .await;
}

#[tokio::test]
async fn a_value_that_is_also_a_word_counts_only_where_it_is_meant() {
    check(&[
        ("show me sales", "143"),
        ("sales of \"Show Me\"", "60"),
        ("sales for the product Show Me", "60"),
        ("how many customers in IN", "1"),
        ("sales in IN", "40"),
        ("how many placed orders", "1"),
    ])
    .await;
}

#[tokio::test]
async fn a_table_in_two_roles_is_read_in_the_role_that_has_rows() {
    check(&[("sales for Agent Two", "48"), ("sales for team lead Agent One", "103")]).await;
}

#[tokio::test]
async fn periods() {
    check(&[
        ("sales in January", "20"),
        ("sales last month", "30"),
        ("上个月的销售额", "30"),
        ("sales this month", "85"),
        ("sales last week", "85"),
        ("sales from January 31 to February 29", "50"),
        ("sales before February 2024", "28"),
        ("sales in 2023", "8"),
        ("how many orders were shipped in February", "2"),
        ("how many customers joined in 2024", "3"),
        ("sales yesterday", "NULL"),
        ("orders yesterday", "0"),
    ])
    .await;
}

#[tokio::test]
async fn trends() {
    check(&[
        ("monthly sales this year", "2024-01 20; 2024-02 30; 2024-03 85"),
        ("今年每个月的销售额", "2024-01 20; 2024-02 30; 2024-03 85"),
        ("sales trend in March", "2024-03-04 45; 2024-03-10 40"),
        ("weekly orders in 2024", "2024-01-29 2; 2024-02-26 1; 2024-03-04 2"),
        ("sales by quarter", "2023-Q1 8; 2024-Q1 135"),
        ("sales by channel and year", "2023 store 8; 2024 web 70; 2024 NULL 45; 2024 store 20"),
        ("按发货日期统计2024年每月的邮费", "2024-02 8; 2024-03 7"),
    ])
    .await;
}

#[tokio::test]
async fn rankings() {
    check(&[
        ("top 2 products by sales", "Green Tea 63; Show Me 60"),
        ("销量最高的两个商品", "Green Tea 14; Oat Bar 10"),
        ("which category sold the fewest units", "Books 3"),
        ("哪个渠道的订单最多", "web 3"),
        ("best month by sales", "2024-03 85"),
        ("the most expensive product", "Show Me 20"),
        ("most common status", "paid 4"),
        ("rank categories by units", "Drinks 14; Snacks 10; Books 3"),
        ("top category by sales in each year", "2023 Snacks 8; 2024 Drinks 63"),
        ("top 2 channels by basket", "NULL 45; web 23.3333"),
        ("top 2 statuses by orders", "paid 4; cancelled 1"),
    ])
    .await;
}

#[tokio::test]
async fn thresholds() {
    check(&[
        ("categories with sales over 50", "Drinks 63; Books 60"),
        ("sellers with at least 2 orders", "Agent Two 3; Agent Three 2"),
        ("销量不低于10的商品", "Green Tea 14; Oat Bar 10"),
        ("channels whose paid rate is below 50%", "web 0.2857"),
    ])
    .await;
}
