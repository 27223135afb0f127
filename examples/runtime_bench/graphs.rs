//! The graphs that are timed.

use askgraph_runtime::{
    BuildError, Context, END, NodeResult, START, State, Workflow, WorkflowBuilder,
};
use serde::{Deserialize, Serialize};

use crate::Mode;

pub const CHAIN_NODES: usize = 12;

#[derive(Clone, Serialize, Deserialize)]
pub struct Counter {
    pub payload: String,
    pub count: usize,
}

impl State for Counter {
    type Update = usize;
    fn apply(&mut self, count: usize) {
        self.count = count;
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Gathered {
    pub width: usize,
    pub results: Vec<usize>,
}

impl State for Gathered {
    type Update = Option<usize>;
    fn apply(&mut self, result: Option<usize>) {
        self.results.extend(result);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Chat {
    pub steps: usize,
    pub messages: Vec<String>,
}

impl State for Chat {
    type Update = String;
    fn apply(&mut self, message: String) {
        self.messages.push(message);
    }
}

/// Repeatable random text, so that compression could not flatter a runtime.
pub fn text(bytes: usize, seed: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    (0..bytes).map(|_| random.alphanumeric()).collect()
}

pub fn chain(mode: Mode) -> Result<Workflow<Counter>, BuildError> {
    async fn count(counter: &Counter, _: &(), _: &Context) -> NodeResult<Counter> {
        Ok(counter.count + 1)
    }
    let names: Vec<_> = (0..CHAIN_NODES).map(|index| format!("n{index}")).collect();
    let add = |builder: WorkflowBuilder<Counter>, name: &String| match mode {
        Mode::Strict => builder.node(name, count),
        _ => builder.pure(name, |counter, _| Ok(counter.count + 1)),
    };
    let stops = [START].into_iter().chain(names.iter().map(String::as_str)).chain([END]);
    names.iter().fold(Workflow::builder(), add).chain(stops).build()
}

pub fn fan_out(mode: Mode) -> Result<Workflow<Gathered>, BuildError> {
    async fn split(_: &Gathered, _: &(), _: &Context) -> NodeResult<Gathered> {
        Ok(None)
    }
    async fn work(_: &Gathered, _: &(), item: usize, _: &Context) -> NodeResult<Gathered> {
        Ok(Some(item))
    }
    let items = |gathered: &Gathered, _: &()| (0..gathered.width).collect();
    let builder = match mode {
        Mode::Strict => Workflow::builder().node("split", split).fan_out("work", items, work),
        _ => (Workflow::builder().pure("split", |_, _| Ok(None))).pure_fan_out(
            "work",
            items,
            |_, _, item| Ok(Some(item)),
        ),
    };
    builder.chain([START, "split", "work", END]).build()
}

/// Its environment holds the messages to say.
pub fn chat(mode: Mode) -> Result<Workflow<Chat, Vec<String>>, BuildError> {
    async fn speak<L: AsRef<[String]>>(chat: &Chat, lines: &L, _: &Context) -> NodeResult<Chat> {
        Ok(lines.as_ref()[chat.messages.len()].clone())
    }
    let builder = Workflow::<Chat, Vec<String>>::builder();
    let builder = match mode {
        Mode::Strict => builder.node("speak", speak),
        _ => builder.pure("speak", |chat, lines| Ok(lines[chat.messages.len()].clone())),
    };
    let next = |chat: &Chat, _: &_| if chat.messages.len() < chat.steps { "speak" } else { END };
    builder
        .edge(START, "speak")
        .route("speak", ["speak", END], next)
        .retry("speak", "speak", u32::MAX)
        .build()
}

pub fn gate() -> Result<Workflow<Counter>, BuildError> {
    let builder =
        Workflow::builder().gate("ask", |_, _| "How many?", |_, _, count: usize| Ok(count));
    builder.chain([START, "ask", END]).build()
}
