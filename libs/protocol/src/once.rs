//! Gives a request that comes again with its `Idempotency-Key` the run that it had.

use uuid::Uuid;

use crate::error::{Error, Result};
use crate::host::{Host, Key};
use crate::service::Visit;
use crate::ticket::{Stage, derived_id};

/// The ids of a thread and of a run in it.
pub(crate) type Ids = (String, Uuid);

impl Key {
    /// What a ticket keeps of it.
    pub(crate) fn mark(&self) -> Uuid {
        derived_id("key", &self.name)
    }
}

impl<H: Host> Visit<H> {
    /// A repeat is found before `begin` can refuse it as busy, or interrupt the run that it repeats.
    pub async fn once(
        &self,
        key: Option<&Key>,
        begin: impl Future<Output = Result<Ids>>,
    ) -> Result<Ids> {
        let Some(key) = key else { return begin.await };
        // No thread's id has a control character.
        let _door = self.enter(&format!("\n{}", key.name)).await;
        if let Some(ids) = self.begun_under(key).await? {
            return Ok(ids);
        }
        let outcome = begin.await;
        // Another server may have had the same request, and only one of the two has the run.
        self.begun_under(key).await?.map_or(outcome, Ok)
    }

    async fn begun_under(&self, key: &Key) -> Result<Option<Ids>> {
        let Some(run) = self.host().begun_under(&self.caller, key).await? else { return Ok(None) };
        let thread = self.host().store().run(run).await?.thread.unwrap_or_default();
        let mut turns = self.read(&thread).await?.turns;
        turns.retain(|it| matches!(it.ticket.stage, Stage::Begun { run: own, .. } if own == run));
        // A crash may have come between the run and its ticket.
        let turn = turns.iter().rfind(|it| it.ticket.key == Some(key.mark())).or(turns.last());
        let gone = || Error::conflict("The run of that Idempotency-Key was rolled back.");
        Ok(Some((thread, turn.ok_or_else(gone)?.ticket.id)))
    }
}
