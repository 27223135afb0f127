//! How a run reaches its caller, so that one handler serves a route and its `/stream` twin.

use std::convert::Infallible;

use aide::OperationInput;
use askgraph_agent::Pending;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::stream::{Events, Format};
use crate::failure::Replied;

pub trait Delivery {
    type Output;

    /// Whether the caller sees the run's steps as they are taken.
    const IS_WATCHED: bool;

    fn deliver(self, run: Pending) -> impl Future<Output = Self::Output> + Send;
}

/// One reply, when the run has stopped.
pub struct Whole;

impl Delivery for Whole {
    type Output = Replied;

    const IS_WATCHED: bool = false;

    async fn deliver(self, run: Pending) -> Replied {
        Replied(run.reply().await)
    }
}

impl Delivery for Format {
    type Output = Events;

    const IS_WATCHED: bool = true;

    async fn deliver(self, run: Pending) -> Events {
        self.of(run.into_feed())
    }
}

impl<S: Sync> FromRequestParts<S> for Whole {
    type Rejection = Infallible;

    async fn from_request_parts(_: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self)
    }
}

impl OperationInput for Whole {}
