//! The smallest useful graph: two nodes over one state, with no store.

use askgraph_runtime::{END, START, State, Workflow};

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Words(Vec<String>);

impl State for Words {
    type Update = String;
    fn apply(&mut self, word: String) {
        self.0.push(word);
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let workflow = Workflow::<Words>::builder()
        .pure("greet", |_, _| Ok("hello".into()))
        .pure("shout", |words, _| Ok(words.0[0].to_uppercase()))
        .chain([START, "greet", "shout", END])
        .build()?;
    let outcome = workflow.run((), ()).start(Words(Vec::new())).outcome().await?;
    println!("{}", outcome.state.0.join(" "));
    Ok(())
}
