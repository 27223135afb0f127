//! A key that is declared unique and is not never gives a number.

use askgraph_agent::Status;

use crate::fixture::{Fixture, rows};

const PROJECT: &str = "sources: {db: 'sqlite:data.sqlite'}
datasets:
  stores: {key: [id], label: name, fields: {id: {role: id}, name: , rent: {role: measure}, open: {role: id}}}
  visits: {fields: {store_id: {role: id}, door: , spend: {role: measure}}}
joins: [{from: visits.store_id, to: stores.id}]
metrics: {takings: {expr: SUM(visits.spend)}, rents: {expr: SUM(stores.rent)}}";
const DATA: &str =
    "CREATE TABLE stores (id, name, rent, open); CREATE TABLE visits (store_id, door, spend);
    INSERT INTO stores VALUES (1, 'Quay', 10, 1), (2, 'Hill', 10, 1);
    INSERT INTO visits VALUES (1, 'front', 5), (2, 'front', 7);";

#[tokio::test]
async fn a_repeat_is_refused_as_soon_as_it_is_in_the_data() {
    let shop = Fixture::new(PROJECT, DATA).await;
    shop.settle();
    shop.check(&[("takings by store", "Hill 7; Quay 5")]).await;
    shop.execute("INSERT INTO stores VALUES (1, 'Quay', 10, 0)").await;
    for question in ["takings by store", "takings for Quay", "how many stores", "rents by door"] {
        let reply = shop.ask(question).await;
        assert_eq!((reply.status, reply.rows.len()), (Status::Refused, 0), "{question}");
        assert_eq!(reply.issues[0].gate.to_string(), "RESULT-002", "{question}");
    }
    shop.check(&[("takings by door", "front 12")]).await;
}

#[tokio::test]
async fn rows_that_the_dataset_leaves_out_are_no_repeats() {
    let project = PROJECT.replace("label: name,", "label: name, where: open = 1,");
    let shop =
        Fixture::new(&project, &format!("{DATA} INSERT INTO stores VALUES (1, 'Quay', 10, 0)"))
            .await;
    shop.check(&[("takings by store", "Hill 7; Quay 5")]).await;
}

#[tokio::test]
async fn an_index_vouches_only_for_what_it_covers() {
    for (index, extra, question, expected) in [
        ("(id, open)", "(1, 'Quay', 10, 0)", "takings for Quay", "Refused"),
        ("(id) WHERE open", "(1, 'Quay', 10, 0)", "takings for Quay", "Refused"),
        ("(id)", "(NULL, 'Lane', 3, 1), (NULL, 'Lane', 3, 1)", "takings for Quay", "5"),
        ("(id)", "(NULL, 'Lane', 3, 1), (NULL, 'Lane', 3, 1)", "rents by door", "Refused"),
    ] {
        let sql = format!(
            "{DATA} CREATE UNIQUE INDEX one ON stores {index}; INSERT INTO stores VALUES {extra}"
        );
        let found = rows(&Fixture::new(PROJECT, &sql).await.ask(question).await);
        assert!(found.starts_with(expected), "{index}, {question}: {found}");
    }
}
