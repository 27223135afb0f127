use askgraph_sandbox::{Input, MOST_ROWS};
use askgraph_semantic::table::{Row, Value};

use super::*;

fn rows() -> Vec<Row> {
    let text = |text: &str| Value::Text(text.into());
    vec![
        vec![text("华东"), Value::decimal("10.5".parse().unwrap())],
        vec![text("West"), Value::Integer(4)],
        vec![text("华东"), Value::Null],
    ]
}

async fn on_rows(sandbox: &Sandbox, code: &str) -> Made {
    let input = Input { name: "sales", columns: vec!["area", "amount"], rows: &rows() };
    sandbox.run(code, &[input]).await.unwrap()
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn pandas_and_matplotlib_give_tables_and_charts() {
    let sandbox = Sandbox::new(Ok(settings()));
    let abilities = sandbox.abilities().await.unwrap();
    assert!(abilities.has("pandas") && abilities.has("matplotlib"), "{abilities:?}");
    let code = "
import pandas as pd, matplotlib.pyplot as plt
totals = sales.groupby('area').amount.sum()
save_table('totals', totals)
save_table('sorted', sales.sort_values('amount'))
save_table('two levels', sales.groupby('area').agg({'amount': ['count', 'max']}))
save_table('kinds', {'day': pd.Timestamp('2024-03-01'), 'none': pd.NaT, 'flag': totals.gt(5).any()})
save_chart('bars', totals.plot.bar())
plt.plot([1, 2]); plt.title('left open'); plt.show()
print('done')";
    let made = on_rows(&sandbox, code).await;
    let expected = [
        r#"area,amount: Text("West") Real(4.0); Text("华东") Real(10.5)"#,
        r#"area,amount: Text("West") Real(4.0); Text("华东") Real(10.5); Text("华东") Null"#,
        r#"area,amount count,amount max: Text("West") Integer(1) Real(4.0); Text("华东") Integer(1) Real(10.5)"#,
        r#"day,none,flag: Text("2024-03-01") Null Integer(1)"#,
    ];
    assert_eq!(tables(&made), expected);
    assert_eq!(made.charts.iter().map(|it| &*it.title).collect::<Vec<_>>(), ["bars", "left open"]);
    assert_eq!(made.printed, "done");
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn a_bare_venv_gives_lists_of_dicts_and_hides_the_files_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut venv = std::process::Command::new("python3");
    assert!(
        venv.args(["-m", "venv", "--without-pip"]).arg(folder.path()).status().unwrap().success()
    );
    let beside = folder.path().join("data.csv");
    std::fs::write(&beside, "private").unwrap();
    let sandbox = Sandbox::new(Ok(Settings { python: folder.path().into(), ..settings() }));
    assert!(sandbox.abilities().await.unwrap().libraries.is_empty());
    let code = format!(
        "import os, decimal\nassert not os.path.exists({beside:?})\n\
         save_table('t', [sales[0], {{'area': 2**70, 'amount': decimal.Decimal('0.10')}}])\n\
         save_table('long', [{{'n': n}} for n in range(50_000)])"
    );
    let made = on_rows(&sandbox, &code).await;
    let exact =
        r#"area,amount: Text("华东") Real(10.5); Decimal(1180591620717411303424) Decimal(0.1)"#;
    assert_eq!((&*tables(&made)[0], made.tables[1].rows.len()), (exact, MOST_ROWS + 1));
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn a_mistake_is_told_with_its_line() {
    let cases = [
        ("x = {}\nx['missing']", FailureKind::Exception, "line 2, in <module>\n    x['missing']"),
        ("def broken(:", FailureKind::Exception, "SyntaxError"),
        ("save_table('t', 5)", FailureKind::Exception, "save_table takes a DataFrame"),
        ("save_table('t', {1: 1, '1': 2})", FailureKind::Output, "two columns named \"1\""),
        ("for n in range(21): save_table('t', {'n': n})", FailureKind::Output, "more than 20"),
        ("import os\nprint('last words')\nos.abort()", FailureKind::Crash, "last words"),
    ];
    let sandbox = Sandbox::new(Ok(settings()));
    for (code, kind, words) in cases {
        let failure = sandbox.run(code, &[]).await.unwrap_err();
        assert!(failure.kind == kind && failure.message.contains(words), "{failure:?}");
    }
}
