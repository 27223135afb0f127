//! One store accepts runs, and others run them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use askgraph_runtime::backend::{MemoryBackend, async_trait};
use askgraph_runtime::{
    Ending, Fault, Fork, RunHandle, RunId, RunRecord, RunStatus, RuntimeError, Store, Supervisor,
    Workflow,
};

use crate::support::{Flow, Trail, World, chain, fetch};

#[derive(Clone, Default)]
struct Told(Arc<Mutex<Vec<(&'static str, RunId)>>>);

#[async_trait]
impl Supervisor for Told {
    async fn dispatch(&self, run: &RunRecord) -> Result<(), String> {
        self.0.lock().unwrap().push(("dispatch", run.id));
        Ok(())
    }

    async fn cancel(&self, run: &RunRecord) {
        self.0.lock().unwrap().push(("cancel", run.id));
    }
}

struct Team {
    flow: Flow,
    shared: MemoryBackend,
    server: Store,
    told: Told,
}

impl Team {
    async fn new() -> Self {
        let nodes = Workflow::builder().node("a", fetch).node("b", fetch);
        let nodes = nodes.gate("ask", |_, _| "word?", |_, _, word: String| Ok(word));
        let (shared, told) = (MemoryBackend::default(), Told::default());
        let server = Store::with_backend(shared.sibling(), None).await.unwrap();
        server.supervise(told.clone());
        Self { flow: chain(nodes, &["a", "b", "ask"]), shared, server, told }
    }

    async fn submit(&self, id: RunId) -> RunHandle<Trail> {
        let launch = self.flow.run((), World::new()).store(&self.server).id(id);
        launch.submit(Trail::default()).await.unwrap()
    }

    async fn take_up(
        &self,
        run: RunId,
        turn: u64,
        world: impl Into<Arc<World>>,
    ) -> Result<Option<RunHandle<Trail>>, RuntimeError> {
        let worker = Store::with_backend(self.shared.sibling(), None).await.unwrap();
        self.flow.run((), world).store(&worker).take_up(run, turn).await
    }

    async fn work(&self, run: RunId, turn: u64) {
        self.take_up(run, turn, World::new()).await.unwrap().unwrap().outcome().await.unwrap();
    }

    async fn stuck_at(
        &self,
        step: &'static str,
        run: RunId,
        turn: u64,
    ) -> (RunHandle<Trail>, Arc<World>) {
        let world = Arc::new(World::holding(step));
        let handle = self.take_up(run, turn, world.clone()).await.unwrap().unwrap();
        world.is_holding.notified().await;
        (handle, world)
    }
}

#[tokio::test(start_paused = true)]
async fn starts_answers_and_forks_wait_for_a_worker() {
    let (team, run) = (Team::new().await, RunId::generate());
    let (first, again) = (team.submit(run).await, team.submit(run).await);
    assert_eq!(team.server.run(run).await.unwrap().status, RunStatus::Running);
    assert!(team.server.steps(run).await.unwrap().is_empty());
    team.work(run, 1).await;
    for handle in [first, again] {
        assert_eq!(handle.outcome().await.unwrap().ending.gates().len(), 1);
    }
    assert!(team.take_up(run, 2, World::new()).await.unwrap().is_none());

    let launch = || team.flow.run((), World::new()).store(&team.server);
    let resumed = launch().resume(run, "yes").await.unwrap();
    team.work(run, 3).await;
    assert_eq!(resumed.outcome().await.unwrap().state.text(), "A B yes");
    let causes = team.server.timelines(run).await.unwrap().into_iter().map(|it| it.cause);
    assert_eq!(Vec::from_iter(causes), ["start", "answer"]);

    let fork = launch().fork(Fork::after(run, "a".parse().unwrap())).await.unwrap();
    let forked = fork.id();
    assert_eq!(team.server.dispatch_again(Duration::ZERO).await.unwrap(), 1);
    team.work(forked, 0).await;
    assert_eq!(fork.outcome().await.unwrap().state.text(), "A B");
    assert_eq!(
        *team.told.0.lock().unwrap(),
        [run, run, run, forked, forked].map(|it| ("dispatch", it))
    );
}

#[tokio::test(start_paused = true)]
async fn a_worker_that_was_given_up_for_dead_writes_nothing() {
    let (team, run) = (Team::new().await, RunId::generate());
    team.submit(run).await;
    let (frozen, thaw) = team.stuck_at("b", run, 1).await;
    let (next, world) = team.stuck_at("b", run, 3).await;
    let late = team.take_up(run, 2, World::new()).await;
    assert!(matches!(late, Err(RuntimeError::TakenOver(_))));
    thaw.release();
    assert!(matches!(frozen.outcome().await, Err(RuntimeError::TakenOver(_))));
    world.release();
    assert_eq!(next.outcome().await.unwrap().state.text(), "A B");
    assert_eq!((world.calls(), team.server.steps(run).await.unwrap().len()), (vec!["b".into()], 2));
}

#[tokio::test(start_paused = true)]
async fn a_run_that_never_gets_further_is_failed_and_can_be_retried() {
    let (team, run) = (Team::new().await, RunId::generate());
    let accepted = team.submit(run).await;
    for turn in 0..5 {
        let released = team.stuck_at("a", run, turn).await.0.outcome_unless(async {}).await;
        assert!(matches!(released, Err(RuntimeError::Released(_))));
    }
    let futile = team.take_up(run, 5, World::new()).await.unwrap_err();
    assert!(matches!(futile, RuntimeError::Futile { times: 5, .. }));
    team.server.fail(run, Fault::from(futile)).await.unwrap();
    assert!(matches!(accepted.outcome().await.unwrap().ending, Ending::Failed { .. }));

    team.flow.run((), World::new()).store(&team.server).retry(run).await.unwrap();
    team.work(run, 6).await;
}

#[tokio::test(start_paused = true)]
async fn a_run_is_cancelled_with_no_worker_a_live_one_or_a_dead_one() {
    let team = Team::new().await;
    let [waiting, live, dead] = [(); 3].map(|()| RunId::generate());
    for run in [waiting, live, dead] {
        team.submit(run).await;
    }
    let (running, _world) = team.stuck_at("b", live, 1).await;
    team.stuck_at("b", dead, 1).await.0.outcome_unless(async {}).await.unwrap_err();
    for run in [waiting, live, dead] {
        team.server.cancel(run).await.unwrap();
        assert_eq!(team.server.ending(run).await.unwrap(), Some(Ending::Cancelled));
    }
    assert_eq!(running.outcome().await.unwrap().ending, Ending::Cancelled);
    assert_eq!(team.told.0.lock().unwrap()[3..], [("cancel", waiting), ("cancel", dead)]);
}
