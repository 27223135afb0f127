//! `askgraph ask`: progress, a choice where one is needed, and the answer.

use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::process::ExitCode;

use askgraph_agent::{
    Agent, Caller, Choice, Column, Language, Mark, Origin, Pending, ProgressKind, Question, Reply,
    Status, Value,
};
use dialoguer::Select;

use crate::arguments::{Ask, View};
use crate::{Outcome, output};

/// On a screen. A pipe and `--json` get every row.
const MOST_ROWS_SHOWN: usize = 60;

pub async fn run(
    agent: &Agent,
    Ask { question, project, today, user, session, agent: name, view }: Ask,
    explain_only: bool,
) -> Outcome {
    let caller = user.map_or(Caller::Owner, Caller::User);
    let question = Question {
        text: question,
        session,
        today,
        caller,
        agent: name,
        explain_only,
        ..Question::default()
    };
    let pending = agent.ask(&project.choice(today), question, shows_progress(view)).await?;
    conclude(agent, follow(pending).await, view).await
}

pub fn shows_progress(view: View) -> bool {
    !view.json && stderr().is_terminal()
}

/// Names each step on one line as it finishes.
pub async fn follow(mut pending: Pending) -> Reply {
    let mut steps = 0;
    while let Some(progress) = pending.progress().await {
        if let ProgressKind::StepFinished(step) = progress.kind {
            let _ = write!(stderr(), "{}{}", if steps == 0 { "" } else { " → " }, step.step);
            steps += 1;
        }
    }
    if steps > 0 {
        output::aside("\n");
    }
    pending.reply().await
}

/// Lets a person at a terminal answer the run's questions, then prints the outcome.
pub async fn conclude(agent: &Agent, mut reply: Reply, view: View) -> Outcome {
    while let (Status::NeedsInput, Some(run)) = (reply.status, reply.run_id)
        && !reply.awaits_approval()
        && shows_progress(view)
        && stdin().is_terminal()
        && let Some(choice) = pick(&reply)?
    {
        let run = agent.run(&Caller::Owner, run).await?;
        reply = follow(run.resume(Some(&choice.id), true).await?).await;
    }
    if view.json {
        output::json(&reply);
    } else if view.csv {
        export(&reply)?;
    } else {
        print(&reply, view);
    }
    Ok(ExitCode::from(match reply.status {
        Status::Answered | Status::Explained => 0,
        Status::Failed => 1,
        Status::NeedsInput => 3,
        Status::Refused => 4,
    }))
}

/// Standard output holds the table or nothing, so that no message ends up in a file as data.
fn export(reply: &Reply) -> std::io::Result<()> {
    let options = reply.options.iter().map(|it| format!("  {}  {}", it.id, label(it, reply)));
    let said = [reply.answer.clone()].into_iter().chain(reply.warnings.clone()).chain(options);
    said.for_each(|line| output::aside(&line));
    let mut out = stdout().lock();
    match out.write_all(&reply.csv().unwrap_or_default()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn pick(reply: &Reply) -> Result<Option<&Choice>, dialoguer::Error> {
    let labels = reply.options.iter().map(|option| output::printable(&label(option, reply)));
    let recommended =
        reply.options.iter().position(|option| option.recommended).unwrap_or_default();
    let menu = Select::new()
        .with_prompt(output::printable(reply.answer.trim_end_matches(['?', '？'])))
        .items(labels)
        .default(recommended);
    Ok(menu.interact_opt()?.map(|at| &reply.options[at]))
}

fn label(option: &Choice, reply: &Reply) -> String {
    let mark =
        if option.recommended { reply.language.pick(" (recommended)", "（推荐）") } else { "" };
    format!("{}{mark}", option.label)
}

fn print(reply: &Reply, view: View) {
    let run = reply.run_id.map(|id| id.to_string()).unwrap_or_default();
    match reply.status {
        Status::Answered => {
            output::line(&reply.answer);
            reply.warnings.iter().for_each(|warning| output::line(warning));
            reply.commentary.iter().for_each(|commentary| output::line(commentary));
            print_tables(reply);
            if reply.truncated && reply.reconciliation.is_some() {
                let to_export = reply.language.pick("To get them all:", "导出全部：");
                output::line(&format!(
                    "\n{to_export} askgraph reconcile --run {run} --output FILE.csv"
                ));
            }
            print_evidence(reply, view);
            output::line(&format!(
                "\nrun {run} · data hash {}{}",
                reply.data_hash.as_deref().unwrap_or_default(),
                spent(reply)
            ));
        }
        Status::Explained => {
            output::line(&reply.answer);
            print_evidence(reply, View { sql: true, ..view });
            output::line("");
            output::pretty_json(
                &serde_json::json!({"contract": reply.contract, "fingerprint": reply.fingerprint}),
            );
        }
        Status::NeedsInput => {
            output::line(&reply.answer);
            reply.logical_sql.iter().for_each(|sql| output::line(&format!("\n{sql}\n")));
            output::table(
                &[],
                reply.options.iter().map(|it| vec![it.id.clone(), label(it, reply)]),
                &[],
            );
            let to_answer = reply.language.pick("To answer:", "选好后运行：");
            output::line(&format!("\n{to_answer} askgraph runs resume {run} --option ID"));
        }
        Status::Refused | Status::Failed => {
            let gates: Vec<_> =
                reply.issues.iter().map(|issue| format!(" {}", issue.gate)).collect();
            let owner =
                reply.node.as_ref().map(|node| format!(" · stopped at {node}{}", gates.concat()));
            let text = format!(
                "{}\n\nrun {run}{}{}",
                reply.answer,
                owner.unwrap_or_default(),
                spent(reply)
            );
            if reply.status == Status::Failed {
                output::aside(&format!("error: {text}"))
            } else {
                output::line(&text)
            }
        }
    }
}

fn spent(reply: &Reply) -> String {
    match reply.model_calls.iter().map(|it| it.input_tokens + it.output_tokens).sum::<u64>() {
        0 => String::new(),
        tokens => format!(" · {tokens} tokens"),
    }
}

fn print_tables(reply: &Reply) {
    match &reply.attribution {
        Some(attribution) => crate::attribution::print(&attribution.tree, reply),
        None => print_rows(&reply.columns, &reply.rows, &reply.language),
    }
    for part in reply.parts.iter().filter(|it| Some(&it.data_hash) != reply.data_hash.as_ref()) {
        let made_by = part.python.as_ref().or(part.logical_sql.as_ref());
        output::line(&format!("\n{}", made_by.unwrap_or(&part.question)));
        print_rows(&part.columns, &part.rows, &reply.language);
    }
}

pub fn print_rows(columns: &[Column], rows: &[Vec<Value>], language: &Language) {
    if rows.is_empty() {
        return;
    }
    let shown = if stdout().is_terminal() { MOST_ROWS_SHOWN } else { rows.len() };
    let titles: Vec<_> = columns.iter().map(|column| column.title.as_str()).collect();
    let numbers: Vec<_> = (0..columns.len()).filter(|at| columns[*at].format.is_some()).collect();
    let cells = rows.iter().take(shown).map(|row| {
        columns.iter().zip(row).map(|(column, cell)| column.show(cell, *language)).collect()
    });
    output::line("");
    output::table(&titles, cells, &numbers);
    if let Some(more @ 1..) = rows.len().checked_sub(shown) {
        let english =
            format!("  … and {more} more. Pipe the output, or pass --json, to get them all.");
        output::line(
            &language.pick(
                english,
                format!("  … 还有{more}行。通过管道输出或加上 --json 可以得到全部。"),
            ),
        );
    }
}

fn print_evidence(reply: &Reply, view: View) {
    print_reading(reply);
    // SQL that a model wrote is the only account of how the question was read.
    for sql in reply.logical_sql.iter().filter(|_| !reply.model_calls.is_empty()) {
        output::line(&format!("\n{sql}"));
    }
    reply.python.iter().for_each(|code| output::line(&format!("\n{code}")));
    if let (Some(session), [_, ..]) = (&reply.session_id, &reply.python[..]) {
        let label = reply.language.pick("Its tables and charts:", "查看表格和图表：");
        output::line(&format!("\n{label} askgraph artifacts list --session {session:?}"));
    }
    for sql in reply.sql.iter().filter(|_| view.sql) {
        output::line(&format!("\n{sql};"));
    }
}

fn print_reading(reply: &Reply) {
    let language = reply.language;
    if reply.read_as.is_empty() {
        return;
    }
    output::line(language.pick("\nRead as", "\n理解为"));
    let entries = reply.read_as.iter().map(|entry| {
        let origin = match entry.origin {
            _ if entry.source == Mark::Model => language.pick(" (by the model)", "（模型理解）"),
            Origin::Question => "",
            Origin::Earlier | Origin::Result => language.pick(" (earlier)", "（沿用）"),
            Origin::Choice => language.pick("(picked)", "（选择）"),
        };
        vec![format!("{}{origin}", entry.words), entry.kind.clone(), entry.meaning.clone()]
    });
    output::table(&[], entries, &[]);
}
