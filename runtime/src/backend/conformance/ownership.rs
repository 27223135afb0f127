//! A run has one owner at a time.

use super::*;

pub async fn a_commit_is_whole_or_nothing(backend: &dyn Backend) {
    let (old, new) = (record(), record());
    commit(backend, create(&old)).await;
    for (spoiler, what) in [
        (append(old.id, 1, 1), "a repeated seq"),
        (append(old.id, 2, 2), "a wrong epoch"),
        (append(RunId::generate(), 1, 1), "a row for no run"),
        (claim(RunId::generate(), 2, 2, RunStatus::Paused), "a claim on no run"),
        (create(&old), "creating a run twice"),
    ] {
        refuse(backend, &[create(&new), spoiler], what).await;
        assert_eq!(backend.run(new.id).await.unwrap(), None, "{what} left half a commit");
    }
    backend.commit(&[create(&new), append(old.id, 1, 2)]).await.unwrap();
    assert_eq!((seqs(backend, old.id).await, seqs(backend, new.id).await), (vec![1, 2], vec![1]));
}

pub async fn one_claim_wins_and_fences_the_former_owner(first: &dyn Backend, second: &dyn Backend) {
    let record = record();
    let (run, paused) = (record.id, RunStatus::Paused);
    commit(first, stopping(create(&record), paused)).await;
    refuse(second, &[claim(run, 2, 2, RunStatus::Failed)], "a claim that saw another status").await;
    refuse(second, &[claim(run, 3, 2, paused)], "a claim that skips an epoch").await;
    refuse(second, &[claim(run, 2, 2, paused), claim(run, 2, 3, paused)], "two claims at once")
        .await;

    let rival = [claim(run, 2, 2, paused)];
    let (one, other) = tokio::join!(first.commit(&rival), second.commit(&rival));
    assert!(one.is_ok() != other.is_ok(), "racing claims gave {one:?} and {other:?}");
    let RunRow { record, epoch, last_stop, .. } = read(first, run).await;
    assert_eq!(
        (record.status, record.verdict, &*record.scope),
        (RunStatus::Running, None, "second")
    );
    assert_eq!((epoch, last_stop, record.updated_at), (2, 1, time(3)));

    refuse(first, &[append(run, 1, 3)], "a row from a former owner").await;
    first.release(run, 1).await.unwrap();
    assert_eq!(read(first, run).await.record.status, RunStatus::Running);
    assert_eq!(first.delete(&[(run, 1)]).await.unwrap(), 0, "a stale delete must miss");
}

pub async fn runs_are_interrupted_when_their_owner_goes(owner: impl Backend, other: &dyn Backend) {
    let (released, orphaned) = (record(), record());
    owner.commit(&[create(&released), create(&orphaned)]).await.unwrap();
    owner.release(released.id, 1).await.unwrap();
    assert_eq!(read(other, released.id).await.record.status, RunStatus::Interrupted);
    assert_eq!(read(other, orphaned.id).await.record.status, RunStatus::Running);

    owner.close().await;
    assert!(matches!(owner.run(orphaned.id).await, Err(RuntimeError::StoreClosed)));
    assert!(matches!(owner.commit(&[create(&record())]).await, Err(RuntimeError::StoreClosed)));
    assert_eq!(read(other, orphaned.id).await.record.status, RunStatus::Interrupted);
    commit(other, claim(orphaned.id, 2, 2, RunStatus::Interrupted)).await;
    assert_eq!(read(other, orphaned.id).await.record.status, RunStatus::Running);
}

pub async fn supervised_runs_outlive_their_owner(owner: impl Backend, other: &dyn Backend) {
    let record = record();
    let (run, running) = (record.id, RunStatus::Running);
    let standing = async || {
        let row = read(other, run).await;
        (row.record.status, row.supervised)
    };
    commit(&owner, RunWrite { supervised: true, ..create(&record) }).await;
    owner.release(run, 1).await.unwrap();
    assert_eq!(standing().await, (running, true));

    let news = other.news(run);
    commit(other, RunWrite { supervised: true, ..claim(run, 2, 2, running) }).await;
    news.await;
    refuse(&owner, &[append(run, 1, 3)], "a row from an owner that was given up for dead").await;
    commit(&owner, RunWrite { supervised: true, ..claim(run, 3, 3, running) }).await;
    owner.close().await;
    assert_eq!(standing().await, (running, true));
    commit(other, stopping(claim(run, 4, 4, running), RunStatus::Cancelled)).await;
    assert_eq!(standing().await, (RunStatus::Cancelled, false));
}

pub async fn cancel_requests_last_until_the_run_stops(owner: &dyn Backend, other: &dyn Backend) {
    let record = record();
    commit(owner, create(&record)).await;
    for run in [record.id, record.id, RunId::generate()] {
        other.request_cancel(run).await.unwrap();
    }
    assert_eq!(owner.cancel_requests().await.unwrap(), [record.id]);
    commit(owner, stopping(append(record.id, 1, 2), RunStatus::Cancelled)).await;
    other.request_cancel(record.id).await.unwrap();
    assert_eq!(owner.cancel_requests().await.unwrap(), []);
}
