//! Random contracts over random schemas, against an evaluator that walks the rows one by one.
//!
//! `ASKGRAPH_TEST_SEEDS=100..2000` tries other schemas than the usual ones.

mod absence;
mod comparison;
mod contracts;
mod naive;
mod rows;
mod schema;
mod visible;
mod written;

use std::collections::BTreeMap;

use askgraph_policies::Caller;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::table::{Row, Value};
use fastrand::Rng;

use crate::product::{Product, proposal};
use crate::stores::{Store, on_every_store};
use rows::World;
use schema::Schema;

const CONTRACTS_A_SCHEMA: usize = 120;

on_every_store!(every_answer_is_that_of_a_naive_evaluator_with_and_without_policies);

async fn every_answer_is_that_of_a_naive_evaluator_with_and_without_policies(store: Store) {
    // Unoptimised, DataFusion takes long to plan each statement.
    let (usual, fewest) =
        if format!("{store:?}") == "Parquet" { ("0..12", 2) } else { ("0..40", 10) };
    let seeds = std::env::var("ASKGRAPH_TEST_SEEDS").unwrap_or(usual.into());
    let (first, end) = seeds.split_once("..").unwrap();
    let mut compared: BTreeMap<String, usize> = BTreeMap::new();
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let rng = &mut Rng::with_seed(seed);
        let schema = Schema::random(rng);
        let (yaml, data) = (schema.project_file(), schema.database());
        let product = Product::new(store, &yaml, &data).await;
        let views = [
            (Caller::Owner, World::whole(&schema)),
            (Caller::User("reader".into()), World::restricted(&schema)),
        ];
        for _ in 0..CONTRACTS_A_SCHEMA {
            let proposal = proposal(contracts::random(&schema, rng));
            let contract = Contract::compile(&proposal);
            for (caller, world) in &views {
                let answer = match product.answer(&proposal, caller).await {
                    Ok(answer) => answer,
                    Err(issue) => {
                        let has_cause = *caller != Caller::Owner && schema.column_rule.is_some();
                        assert!(issue.gate != Gate::Permission || has_cause, "seed {seed}");
                        continue;
                    }
                };
                let (expected, truncated) = naive::answer(world, &contract);
                assert!(
                    same(&answer.table.rows, &expected) && answer.table.truncated == truncated,
                    "seed {seed} as {caller:?}\n{yaml}\n{data:?}\n{contract:?}\n{}\nfound    {:?}\nexpected {expected:?}",
                    answer.sql.join(";\n"),
                    answer.table.rows,
                );
                assert!(expected.iter().all(|row| row.len() == answer.table.columns.len()));
                let has_figures = expected.iter().flatten().any(|it| *it != Value::Null);
                for feature in features(&contract).filter(|_| has_figures) {
                    *compared.entry(format!("{feature} as {}", caller.principal())).or_default() +=
                        1;
                }
            }
        }
    }
    println!("{compared:#?}");
    // A product that refused everything, or data that matched nothing, would agree too.
    assert_eq!(compared.len(), 2 * 13, "{compared:#?}");
    assert!(compared.values().all(|count| *count >= fewest), "{compared:#?}");
}

fn features(contract: &Contract) -> impl Iterator<Item = &'static str> {
    let has_balance = contract.measures.iter().any(|it| format!("{it:?}").contains("balance"));
    let features = [
        ("any", true),
        ("filters", !contract.filters.is_empty()),
        ("period", contract.period.is_some()),
        ("time field", contract.time_field.is_some()),
        ("thresholds", !contract.thresholds.is_empty()),
        ("ranking", contract.ranking.is_some()),
        ("list", contract.rows_of.is_some()),
        ("absence", contract.without.is_some()),
        ("baseline", contract.baseline.is_some()),
        ("share", contract.share.is_some()),
        ("running total", contract.running_total),
        ("across", contract.across.is_some()),
        ("balance", has_balance),
    ];
    features.into_iter().filter_map(|(name, is_used)| is_used.then_some(name))
}

fn same(found: &[Row], expected: &[Row]) -> bool {
    let same_cell = |(one, other): (&Value, &Value)| match (one.number(), other.number()) {
        (Some(one), Some(other)) => (one - other).abs() <= 1e-9 * one.abs().max(1.0),
        _ => one == other,
    };
    found.len() == expected.len()
        && (found.iter().zip(expected))
            .all(|(one, other)| one.len() == other.len() && one.iter().zip(other).all(same_cell))
}
