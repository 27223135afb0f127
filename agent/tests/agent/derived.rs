//! Comparisons, shares, running totals, and figures across groups.

use crate::fixture::Fixture;

#[tokio::test]
async fn periods_become_columns() {
    let cases = [
        ("sales in February vs January", "30 20 10 0.5"),
        ("compare January sales to February", "30 20 10 0.5"),
        ("how did sales change from January to February?", "30 20 10 0.5"),
        ("sales in February vs the previous month", "30 20 10 0.5"),
        ("2月销售额环比", "30 20 10 0.5"),
        ("2月销售额比1月增长了多少", "30 20 10 0.5"),
        // March is unfinished, so it meets the first 14 days of the other month.
        ("sales this month vs last month", "85 20 65 3.25"),
        ("sales this month, year on year", "85 8 77 9.625"),
        ("sales in March vs last year", "85 8 77 9.625"),
        ("sales in the last 14 days vs the previous 14 days", "85 10 75 7.5"),
        (
            "month over month sales for each month of 2024",
            "2024-01 20 NULL NULL NULL; 2024-02 30 20 10 0.5; 2024-03 85 20 65 3.25",
        ),
        (
            "which category had the biggest increase in sales in March vs February",
            "Drinks 45 NULL 45 NULL",
        ),
        (
            "which category had the biggest drop in sales from January to February",
            "Drinks NULL 18 -18 -1",
        ),
    ];
    let shop = Fixture::shop().await;
    shop.check_declined(&[("sales this month vs last month", "")]).await;
    shop.execute("INSERT INTO orders (id, ordered_at) VALUES (7, '2024-03-14 10:00:00')").await;
    shop.check(&cases).await;
}

#[tokio::test]
async fn a_comparison_names_its_columns_and_figures() {
    let reply = Fixture::shop().await.ask("sales in January vs February").await;
    let names: Vec<_> = reply.columns.iter().map(|column| column.name.as_str()).collect();
    assert_eq!(names, ["sales", "sales_earlier", "sales_change", "sales_growth"]);
    assert_eq!(
        reply.answer,
        "Sales in February 2024 (compared with that in January 2024) was 30.00, against 20.00: a change of 10.00, or 50.00%."
    );
}

#[tokio::test]
async fn shares_are_of_the_total_under_the_other_conditions() {
    let cases = [
        ("share of sales by category", "Drinks 63 0.4406; Books 60 0.4196; Snacks 20 0.1399"),
        ("what share of 2024 sales came from Drinks?", "63 0.4667"),
        ("what percentage of web sales came from Drinks?", "18 0.2571"),
        ("Drinks sales as a percent of total sales", "63 0.4406"),
        ("what percentage of orders were cancelled", "1 0.1667"),
        ("线上销售额里，饮料占比多少", "18 0.2571"),
        ("top 1 category by sales with its share of the total", "Drinks 63 0.4406"),
        (
            "what percent of orders are web for each month of 2024",
            "2024-01 1 1; 2024-02 1 0.5; 2024-03 1 0.5",
        ),
        ("what percentage of products have been sold", "3 0.75"),
        ("what share of sales came from Drinks >> and Books?", "60 0.4196"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn a_running_total_starts_with_the_period() {
    let cases = [
        ("running total of sales by month in 2024", "2024-01 20 20; 2024-02 30 50; 2024-03 85 135"),
        ("2024年按月累计销售额", "2024-01 20 20; 2024-02 30 50; 2024-03 85 135"),
        ("2024年累计销售额", "135"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn figures_across_groups() {
    let cases = [
        ("how many customers have more than 1 order", "2"),
        ("average monthly sales in 2024", "45"),
        ("average number of orders per customer", "1.5"),
        ("combined sales of the top 2 products", "123"),
        ("top 2 products by sales >> what is their total?", "123"),
        ("销售额最高的两个商品 >> 一共多少", "123"),
        ("top 2 products by sales >> what about their units", "Green Tea 63 14; Show Me 60 3"),
        ("how many customers bought in March", "2"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn a_follow_up_about_those_keeps_exactly_those_rows() {
    let cases = [
        // Oat Bar has more units than Show Me, but was not among them.
        ("top 2 products by sales >> which of those had the fewest units", "Show Me 60 3"),
        ("top 2 products by sales >> their sales in February", "Show Me 20"),
        (
            "top 1 channel by sales >> break that down by status",
            "web placed 40; web paid 20; web cancelled 10",
        ),
        ("top 1 customer by sales >> split that by year", "2023 Twin 8; 2024 Twin 45"),
    ];
    Fixture::shop().await.check(&cases).await;
}

#[tokio::test]
async fn what_could_be_computed_in_two_ways_is_declined() {
    let cases = [
        ("sales in Q1 vs December 2023", "vs"),
        ("sales growth in February", "growth"),
        ("which categories grew in February", "grew"),
        ("sales in January, February and December", "January"),
        ("share of web sales by category", "web"),
        ("share of basket by category", "share"),
        ("running total of buyers by month", "running total"),
        ("total sales of the top 2 products", "total sales"),
        ("how many customers have fewer than 2 orders", "customers"),
        ("average sales by category", "average sales"),
    ];
    Fixture::shop().await.check_declined(&cases).await;
}

#[tokio::test]
async fn a_slice_of_a_total_is_a_share() {
    Fixture::shop().await.check(&[("what slice of sales comes from Coast", "50 0.3497")]).await;
}
