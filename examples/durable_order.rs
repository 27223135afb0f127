//! Buys a part: asks suppliers in parallel, haggles a bounded number of times, waits for approval
//! across a restart of the store, places the order, and replays the run without the suppliers.

use std::error::Error;

use askgraph_runtime::{
    BuildError, Context, END, EventKind, NodeResult, START, State, Store, Workflow,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Order {
    round: u32,
    best: Option<Quote>,
    approved: bool,
    receipt: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Quote {
    supplier: String,
    price: u32,
}

#[derive(Clone, Serialize, Deserialize)]
enum Change {
    NewRound,
    Quoted(Quote),
    Approved(bool),
    Bought(String),
}

impl State for Order {
    type Update = Change;

    fn apply(&mut self, change: Change) {
        match change {
            Change::NewRound => self.round += 1,
            Change::Quoted(quote) => {
                self.best = self.best.take().into_iter().chain([quote]).min_by_key(|q| q.price);
            }
            Change::Approved(approved) => self.approved = approved,
            Change::Bought(receipt) => self.receipt = Some(receipt),
        }
    }
}

/// The environment: every node can read it, and it is never saved.
struct Policy {
    suppliers: [&'static str; 3],
    target_price: u32,
}

const POLICY: Policy = Policy { suppliers: ["acme", "globex", "initech"], target_price: 125 };

/// The world: only effects can reach it.
struct Market;

impl Market {
    async fn price(&self, supplier: &str, round: u32) -> u32 {
        100 + 10 * supplier.len() as u32 - 10 * round
    }

    async fn buy(&self, quote: &Quote) -> String {
        format!("bought from {} for {}", quote.supplier, quote.price)
    }
}

async fn quote(
    order: &Order,
    _: &Policy,
    supplier: &'static str,
    ctx: &Context<Market>,
) -> NodeResult<Order> {
    let request = (supplier, order.round);
    let price =
        ctx.effect("price", &request, async |market| market.price(supplier, order.round).await);
    Ok(Change::Quoted(Quote { supplier: supplier.to_owned(), price: price.await? }))
}

fn after_quotes(order: &Order, policy: &Policy) -> &'static str {
    match &order.best {
        Some(best) if best.price <= policy.target_price => "approve",
        _ => "open_round",
    }
}

fn approve(_: &Order, _: &Policy, answer: String) -> Result<Change, String> {
    match answer.as_str() {
        "yes" | "no" => Ok(Change::Approved(answer == "yes")),
        _ => Err("answer yes or no".to_owned()),
    }
}

async fn buy(order: &Order, _: &Policy, ctx: &Context<Market>) -> NodeResult<Order> {
    let best = order.best.as_ref().ok_or("nobody made an offer")?;
    Ok(Change::Bought(ctx.effect("buy", best, async |market| market.buy(best).await).await?))
}

fn workflow() -> Result<Workflow<Order, Policy, Market>, BuildError> {
    Workflow::<Order, Policy, Market>::builder()
        .pure("open_round", |_, _| Ok(Change::NewRound))
        .reading_fan_out("quote", |_, policy| policy.suppliers.to_vec(), quote)
        .gate("approve", |order, _| order.best.clone(), approve)
        .node("buy", buy)
        .edge(START, "open_round")
        .edge("open_round", "quote")
        .route("quote", ["approve", "open_round"], after_quotes)
        .retry_or("quote", "open_round", 2, "approve")
        .route("approve", ["buy", END], |order, _| if order.approved { "buy" } else { END })
        .edge("buy", END)
        .build()
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let workflow = workflow()?;
    println!("{}", workflow.to_mermaid());
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("runs.db");

    let store = Store::open(&file).await?;
    let run = workflow.run(POLICY, Market).store(&store).start(Order::default());
    let (id, mut events) = (run.id(), run.events()?);
    while let Some(event) = events.next().await? {
        if let EventKind::StepFinished { path, update, .. } = event.kind {
            println!("saved {path:<14} {update}");
        }
    }
    for gate in run.outcome().await?.ending.gates() {
        println!("paused at {}: {}", gate.path, gate.prompt);
    }
    store.close().await;

    // From here on it could be another process, on another day.
    let store = Store::open(&file).await?;
    if let Err(error) = workflow.run(POLICY, Market).store(&store).resume(id, "maybe").await {
        println!("{error}");
    }
    let run = workflow.run(POLICY, Market).store(&store).resume(id, "yes").await?;
    println!("{}", run.outcome().await?.state.receipt.unwrap_or_default());

    let replay = workflow.replay(&store, id, &POLICY).await?;
    println!("replayed {} steps, diverged at {:?}", replay.steps.len(), replay.diverged_at());
    store.close().await;
    Ok(())
}
