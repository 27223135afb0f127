//! Serves the run inspector for a graph of your own. This one has parallel branches, a fan-out with
//! retries, a subgraph with its own state, a loop and a gate. One of its runs takes 1,000 steps.
//!
//! `cargo run --example inspect_graph [ADDRESS]` prints a link. `TOKEN` sets the token.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Duration;

use askgraph_runtime::{
    BuildError, Context, END, Fault, NodeResult, RetryPolicy, START, State, Store, Workflow,
};
use askgraph_server::{Inspector, new_token};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Stocktake {
    stores: Vec<String>,
    shelves: u32,
    /// How long one shelf takes. Fork a run with more here to watch it go.
    pause_ms: u64,
    stock: BTreeMap<String, u32>,
    price: u32,
    worth: u32,
    shelves_done: u32,
    booked: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    Counted(String, u32),
    Price(u32),
    Worth(u32),
    Shelves(u32),
    Booked(bool),
}

impl State for Stocktake {
    type Update = Change;

    fn apply(&mut self, change: Change) {
        match change {
            Change::Counted(store, items) => drop(self.stock.insert(store, items)),
            Change::Price(price) => self.price = price,
            Change::Worth(worth) => self.worth = worth,
            Change::Shelves(more) => self.shelves_done += more,
            Change::Booked(booked) => self.booked = booked,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Sum {
    total: u32,
}

impl State for Sum {
    type Update = u32;

    fn apply(&mut self, total: u32) {
        self.total = total;
    }
}

/// The south answers only at its third attempt, and an unknown store never.
async fn count(
    _: &Stocktake,
    _: &(),
    store: String,
    context: &Context<()>,
) -> NodeResult<Stocktake> {
    let ask = async |_| match (store.as_str(), context.attempt()) {
        ("south", 1 | 2) => Err(Fault::new("busy", "the line is busy")),
        ("north" | "south" | "east", _) => Ok(20 * store.len() as u32),
        _ => Err(Fault::new(Fault::PERMANENT, format!("there is no store called {store}"))),
    };
    let items = context.try_effect("stock", &store, ask).await?;
    Ok(Change::Counted(store, items))
}

async fn shelve(state: &Stocktake, _: &(), _: &Context<()>) -> NodeResult<Stocktake> {
    tokio::time::sleep(Duration::from_millis(state.pause_ms)).await;
    Ok(Change::Shelves(1))
}

fn workflow() -> Result<Workflow<Stocktake>, BuildError> {
    let valuation = Workflow::<Sum>::builder()
        .pure("depreciate", |sum, _| Ok(sum.total * 9 / 10))
        .pure("round", |sum, _| Ok(sum.total / 100 * 100))
        .chain([START, "depreciate", "round", END])
        .build()?;
    let gross = |it: &Stocktake, _: &()| Sum { total: it.price * it.stock.values().sum::<u32>() };
    let next =
        |it: &Stocktake, _: &()| if it.shelves_done < it.shelves { "shelve" } else { "book" };
    Workflow::<Stocktake>::builder()
        .reading_fan_out("count", |it, _| it.stores.clone(), count)
        .retry_policy("count", RetryPolicy::attempts(3).backoff(Duration::from_millis(5), 2.0))
        .pure("price", |_, _| Ok(Change::Price(7)))
        .subgraph_with("value", &valuation, gross, |sum| Change::Worth(sum.total))
        .reading("shelve", shelve)
        .gate(
            "book",
            |it, _| format!("Book {}? true or false", it.worth),
            |_, _, it| Ok(Change::Booked(it)),
        )
        .chain([START, "count", "value", "shelve"])
        .chain([START, "price", "value"])
        .route("shelve", ["shelve", "book"], next)
        .retry("shelve", "shelve", 10_000)
        .edge("book", END)
        .build()
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let (workflow, store) = (workflow()?, Store::in_memory());
    let runs = [
        ("A warehouse", 992, "east"),
        ("A store that closed", 3, "west"),
        ("A corner shop", 3, "east"),
    ];
    for (title, shelves, third) in runs {
        let stores = ["north", "south", third].map(String::from).into();
        let state = Stocktake { stores, shelves, ..Stocktake::default() };
        workflow.run((), ()).store(&store).title(title).start(state).outcome().await?;
    }

    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:7979".into());
    let listener = tokio::net::TcpListener::bind(address).await?;
    let token = std::env::var("TOKEN").unwrap_or_else(|_| new_token());
    println!("Open http://{}/signin?token={token}", listener.local_addr()?);
    Ok(Inspector::new(workflow, &store).serve(listener, &token).await?)
}
