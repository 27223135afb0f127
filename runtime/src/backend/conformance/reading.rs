//! What one owner writes, another reads.

use super::*;
use crate::records::{ForkPoint, RunFilter};

pub async fn runs_are_listed_by_age_and_filter(writer: &dyn Backend, reader: &dyn Backend) {
    let mut ids = Vec::new();
    for number in 0..6 {
        let thread = Some(["even", "odd"][number % 2].to_owned());
        let principal = Some(["low", "high"][number / 3].to_owned());
        let run = RunRecord { thread, principal, title: number.to_string(), ..record() };
        let write = create(&run);
        commit(writer, if number == 4 { stopping(write, RunStatus::Paused) } else { write }).await;
        ids.push(run.id);
    }
    let all = RunFilter::default;
    let (odd, high) = (|| Some("odd".to_owned()), || Some("high".to_owned()));
    for (filter, expected) in [
        (all(), "543210"),
        (RunFilter { thread: odd(), ..all() }, "531"),
        (RunFilter { principal: high(), ..all() }, "543"),
        (RunFilter { thread: odd(), principal: high(), ..all() }, "53"),
        (RunFilter { status: Some(RunStatus::Paused), ..all() }, "4"),
        (RunFilter { status: Some(RunStatus::Interrupted), ..all() }, "53210"),
        (RunFilter { before: Some(ids[4]), limit: 2, ..all() }, "32"),
        (RunFilter { before: Some(RunId::generate()), ..all() }, ""),
    ] {
        let rows = reader.runs(&filter).await.unwrap();
        let titles: String = rows.into_iter().map(|row| row.record.title).collect();
        assert_eq!(titles, expected, "{filter:?}");
    }
}

pub async fn a_run_reads_back_as_written(writer: &dyn Backend, reader: &dyn Backend) {
    let origin = ForkPoint { run: RunId::generate(), step: "outer[1]/inner#2".parse().unwrap() };
    let record = RunRecord { forked_from: Some(origin), imported: true, ..record() };
    let run = record.id;
    assert_eq!(reader.run(run).await.unwrap(), None);
    assert!(seqs(reader, run).await.is_empty());

    commit(writer, RunWrite { rows: (1..=200).map(row).collect(), ..create(&record) }).await;
    assert_eq!(
        read(reader, run).await,
        RunRow { record: record.clone(), epoch: 1, last_stop: 0, supervised: false }
    );
    assert_eq!(reader.rows(run, 2..=3).await.unwrap(), [row(2), row(3)]);
    assert_eq!(seqs(reader, run).await, Vec::from_iter(1..=200));
    for (label, at_most, found) in
        [("odd", u64::MAX, Some(199)), ("odd", 4, Some(3)), ("other", 9, None)]
    {
        assert_eq!(
            reader.find(run, label, at_most).await.unwrap(),
            found,
            "{label} up to {at_most}"
        );
    }

    commit(writer, stopping(append(run, 1, 201), RunStatus::Finished)).await;
    let (status, verdict) = (RunStatus::Finished, Some("verdict".into()));
    let stopped = RunRecord { status, verdict, updated_at: time(3), ..record };
    assert_eq!(
        read(reader, run).await,
        RunRow { record: stopped.clone(), epoch: 1, last_stop: 201, supervised: false }
    );

    let at_once =
        RunRecord { id: RunId::generate(), verdict: None, updated_at: time(2), ..stopped.clone() };
    commit(writer, stopping(create(&at_once), status)).await;
    let record = RunRecord { id: at_once.id, ..stopped };
    assert_eq!(
        read(reader, at_once.id).await,
        RunRow { record, epoch: 1, last_stop: 1, supervised: false }
    );
}
