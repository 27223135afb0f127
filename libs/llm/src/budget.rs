//! Turns what a run may still spend into a limit on the next reply.

use askgraph_semantic::project::{ModelSettings, Price};
use serde::{Deserialize, Serialize};

use crate::fault::Fault;
use crate::{CallLog, FailureKind};

/// OpenAI accepts no lower limit, and no use is made of a shorter reply.
pub const SHORTEST_REPLY: u64 = 16;
const MILLION: f64 = 1e6;

/// What one call may spend, on its prompt and its reply together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    pub tokens: u64,
    pub cost: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Cap {
    pub tokens: u64,
    set_by_budget: bool,
}

pub fn cost(price: Price, call: &CallLog) -> f64 {
    (call.input_tokens as f64 * price.input + call.output_tokens as f64 * price.output) / MILLION
}

impl Cap {
    pub fn of(
        prompt: u64,
        settings: &ModelSettings,
        allowance: Allowance,
        spent: &CallLog,
    ) -> Result<Self, Fault> {
        let used = prompt + spent.input_tokens + spent.output_tokens;
        let mut affordable = allowance.tokens.saturating_sub(used);
        if let (Some(money), Some(price)) = (allowance.cost, settings.price) {
            let left = (money - cost(price, spent)) * MILLION - prompt as f64 * price.input;
            if left < affordable as f64 * price.output {
                affordable = (left / price.output) as u64;
            }
        }
        if affordable < SHORTEST_REPLY {
            let message = format!("The budget does not cover a prompt of about {prompt} tokens.");
            return Err(Fault::new(FailureKind::OverBudget, message));
        }
        let context = settings.context_tokens.map_or(u64::MAX, u64::from);
        let room = context.saturating_sub(prompt).min(settings.max_tokens.into());
        if room < SHORTEST_REPLY {
            let message = format!(
                "The prompt has about {prompt} tokens, and the model's `context_tokens` is {context}."
            );
            return Err(Fault::new(FailureKind::Rejected, message));
        }
        Ok(Self { tokens: affordable.min(room), set_by_budget: affordable < room })
    }

    pub fn reached(self) -> Fault {
        match self.set_by_budget {
            true => Fault::new(FailureKind::OverBudget, "The budget ran out during the reply."),
            false => Fault::malformed("The reply was too long and was cut off. Write less."),
        }
    }
}
