//! The ignored tests need bubblewrap and a Python with pandas and matplotlib, which `.ci/services`
//! names in `ASKGRAPH_BWRAP` and `ASKGRAPH_PYTHON`.

mod analysis;
mod guards;

use askgraph_sandbox::{Failure, FailureKind, Made, Sandbox, Settings};

fn settings() -> Settings {
    Settings::from_environment().unwrap()
}

async fn run(code: &str) -> Result<Made, Failure> {
    Sandbox::new(Ok(settings())).run(code, &[]).await
}

/// Each table as `columns: row; row`.
fn tables(made: &Made) -> Vec<String> {
    let cells = |row: &Vec<_>| row.iter().map(|it| format!("{it:?}")).collect::<Vec<_>>().join(" ");
    let each = made.tables.iter().map(|table| {
        let rows: Vec<_> = table.rows.iter().map(cells).collect();
        format!("{}: {}", table.columns.join(","), rows.join("; "))
    });
    each.collect()
}

#[tokio::test]
async fn without_bubblewrap_or_python_nothing_runs_and_the_cause_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (missing, witness) = (folder.path().join("missing"), folder.path().join("ran"));
    let cases = [
        (Settings { python: missing.clone(), ..settings() }, "Set ASKGRAPH_PYTHON"),
        (Settings { python: "true".into(), ..settings() }, "is not a Python 3"),
        (Settings { bubblewrap: missing, ..settings() }, "bubblewrap"),
        (Settings { bubblewrap: "false".into(), ..settings() }, "bubblewrap"),
    ];
    for (settings, cause) in cases {
        let code = format!("open({witness:?}, 'w')");
        let failure = Sandbox::new(Ok(settings)).run(&code, &[]).await.unwrap_err();
        assert_eq!(failure.kind, FailureKind::Unavailable);
        assert!(failure.message.contains(cause) && !witness.exists(), "{failure:?}");
    }
}
