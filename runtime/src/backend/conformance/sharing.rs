//! What runs have in common: blobs, items and settings.

use super::*;
use crate::backend::{Blob, ItemWrite, Keys};

fn blob(number: u8, name: Option<&str>) -> Blob {
    Blob { id: [number; 32], name: name.map(str::to_owned), bytes: [number, 0].into() }
}

async fn has_blob(backend: &dyn Backend, number: u8) -> bool {
    let bytes = backend.blob(&[number; 32]).await.unwrap();
    bytes.inspect(|bytes| assert_eq!(*bytes, [number, 0])).is_some()
}

pub async fn a_blob_lives_as_long_as_a_run_uses_it(backend: &dyn Backend) {
    let (first, second) = (record(), record());
    let damaged = Blob { bytes: [9].into(), ..blob(1, None) };
    let blobs = vec![damaged, blob(2, Some("z")), blob(3, Some("a"))];
    commit(backend, RunWrite { blobs, ..create(&first) }).await;
    commit(backend, RunWrite { blobs: vec![blob(1, None), blob(1, None)], ..create(&second) })
        .await;
    let attached = backend.attachments(first.id).await.unwrap();
    assert_eq!(attached, [("a".to_owned(), [3; 32]), ("z".to_owned(), [2; 32])]);

    assert_eq!(backend.delete(&[(first.id, 1), (RunId::generate(), 1)]).await.unwrap(), 1);
    assert!(
        backend.run(first.id).await.unwrap().is_none() && seqs(backend, first.id).await.is_empty()
    );
    assert!(has_blob(backend, 1).await && !has_blob(backend, 2).await);
    assert_eq!(backend.delete(&[(second.id, 1)]).await.unwrap(), 1);
    assert!(!has_blob(backend, 1).await);
}

pub async fn compaction_replaces_the_log_and_keeps_attachments(backend: &dyn Backend) {
    let (record, seen) = (record(), RunStatus::Finished);
    let blobs = vec![blob(4, None), blob(5, Some("kept")), blob(6, None)];
    let whole = RunWrite { rows: (1..=5).map(row).collect(), blobs, ..create(&record) };
    commit(backend, stopping(whole, seen)).await;
    let opening = Some(Opening::Claim { seen, scope: record.scope, compacts: true });
    let compacted = RunWrite { opening, blobs: vec![blob(6, None)], ..append(record.id, 2, 1) };
    commit(backend, stopping(compacted, seen)).await;

    let row = read(backend, record.id).await;
    assert_eq!((row.record.compacted, row.record.status, row.last_stop), (true, seen, 1));
    assert_eq!(seqs(backend, record.id).await, [1]);
    assert!(
        !has_blob(backend, 4).await && has_blob(backend, 5).await && has_blob(backend, 6).await
    );
}

pub async fn items_are_ordered_and_expire(writer: &dyn Backend, reader: &dyn Backend) {
    let item = |key: &str, value: Option<&str>| ItemWrite {
        namespace: "group".into(),
        key: key.into(),
        value: value.map(Into::into),
        expires_at: (key == "a%").then(|| time(10)),
    };
    let keys = async |keys, now| -> String {
        let items = reader.items("group", keys, time(now)).await.unwrap();
        let show = |(key, value)| format!("{key}={} ", String::from_utf8(value).unwrap());
        items.into_iter().map(show).collect()
    };
    let (record, mut items) = (record(), Vec::new());
    items.extend(["b", "a界", "a", "aZ", "a%", "gone"].map(|key| item(key, Some("1"))));
    items.extend([
        item("gone", None),
        ItemWrite { namespace: "group2".into(), ..item("a", Some("0")) },
    ]);
    commit(writer, RunWrite { items, ..create(&record) }).await;
    writer.write_item(item("a", Some("2"))).await.unwrap();
    let lost = RunWrite { items: vec![item("lost", Some("1"))], ..append(record.id, 9, 2) };
    refuse(writer, &[lost], "an item from a former owner").await;

    assert_eq!(keys(Keys::Prefix(""), 9).await, "a=2 a%=1 aZ=1 a界=1 b=1 ");
    assert_eq!(keys(Keys::Prefix("a%"), 9).await, "a%=1 ");
    assert_eq!(keys(Keys::Prefix("a"), 10).await, "a=2 aZ=1 a界=1 ");
    assert_eq!(keys(Keys::Exact("a"), 0).await, "a=2 ");
    writer.reclaim(time(10)).await.unwrap();
    assert_eq!(keys(Keys::Prefix("a"), 0).await, "a=2 aZ=1 a界=1 ");
}

pub async fn the_first_setting_stays(first: &dyn Backend, second: &dyn Backend) {
    assert_eq!(first.setting_or("suite", "one").await.unwrap(), "one");
    assert_eq!(second.setting_or("suite", "two").await.unwrap(), "one");
}
