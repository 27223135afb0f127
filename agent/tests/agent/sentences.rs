//! The words, and which column is which.

use crate::fixture::Fixture;

#[tokio::test]
async fn the_sentence_states_the_figure_its_period_and_its_filters() {
    let shop = Fixture::shop().await;
    for (question, sentence) in [
        ("sales", "Sales over all the data was 143.00."),
        (
            "online sales in January",
            "Sales in January 2024 (channel is web) was 20.00. The date used is ordered at.",
        ),
        ("上个月线上的销售额", "2024年2月（渠道为线上），销售额为10.00。日期按ordered at。"),
        ("units and paid rate in 2023", "In 2023, units was 4 and paid rate was 100.00%."),
        ("drinks sales in 2023", "No rows match sales in 2023 (category is Drinks)."),
        (
            "which category had the highest sales",
            "The highest sales over all the data was 63.00, for Drinks.",
        ),
    ] {
        assert_eq!(shop.ask(question).await.answer, sentence);
    }
}

#[tokio::test]
async fn the_sentence_warns_of_what_could_mislead() {
    let shop = Fixture::shop().await;
    for (question, caution) in [
        (
            "sales this month",
            "The data ends before the period does: its last ordered at is 2024-03-10.",
        ),
        ("monthly sales this year", "Only part of the month is covered for 2024-03."),
        ("top 2 statuses by orders", "There is a tie at the cut, broken by label."),
        ("bottom 2 products by sales", "Groups with no rows at all are left out."),
    ] {
        let answer = shop.ask(question).await.answer;
        assert!(answer.contains(caution), "{question}: {answer}");
    }
}

#[tokio::test]
async fn columns_and_proofs_do_not_depend_on_wording_or_language() {
    let shop = Fixture::shop().await;
    let english = shop.ask("web units and sales by category and month for Coast").await;
    let chinese = shop.ask("沿海线上每月各品类的销量和销售额").await;
    let names: Vec<_> = english.columns.iter().map(|column| column.name.as_str()).collect();
    assert_eq!(names, ["month", "category", "units", "sales"]);
    assert!(chinese.columns.iter().map(|column| &column.name).eq(names));
    assert_eq!(
        (&english.fingerprint, &english.data_hash),
        (&chinese.fingerprint, &chinese.data_hash)
    );

    shop.execute("UPDATE lines SET amount = 9.01 WHERE id = 1").await;
    let changed = shop.ask("web units and sales by category and month for Coast").await;
    assert_eq!(changed.fingerprint, english.fingerprint);
    assert_ne!(changed.data_hash, english.data_hash);
}
