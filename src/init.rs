//! `askgraph init`.

use std::path::Path;
use std::process::ExitCode;

use askgraph_agent::{AgentError, PASSWORD_VARIABLE, project_schema};

use crate::arguments::{Init, PROJECT_FILE};
use crate::{Outcome, output};

const SCHEMA_FILE: &str = "askgraph.schema.json";

pub async fn run(Init { database, from, stdout, schema }: Init) -> Outcome {
    if !stdout && std::fs::symlink_metadata(PROJECT_FILE).is_ok() {
        let advice = "Move it away, or pass --stdout to print the draft.";
        return Err(format!("{PROJECT_FILE} is already here. {advice}").into());
    }
    let mut text = match from {
        Some(file) => import(&file, database.as_deref()).await?,
        None => askgraph_agent::draft_project(&database.unwrap_or_default()).await?,
    };
    if stdout {
        output::line(text.trim_end());
        return Ok(ExitCode::SUCCESS);
    }
    if schema {
        output::new_file(
            SCHEMA_FILE.as_ref(),
            serde_json::to_string_pretty(&project_schema())? + "\n",
        )?;
        text.insert_str(0, &format!("# yaml-language-server: $schema=./{SCHEMA_FILE}\n"));
    }
    output::new_file(PROJECT_FILE.as_ref(), &text)?;
    output::line(&format!(
        "Wrote {PROJECT_FILE}. Read its comments, add your own words, then run: askgraph ask \"QUESTION\""
    ));
    if text.contains(PASSWORD_VARIABLE) {
        output::line(&format!("The file holds no password. Set {PASSWORD_VARIABLE} to it."));
    }
    Ok(ExitCode::SUCCESS)
}

async fn import(file: &Path, database: Option<&str>) -> Result<String, AgentError> {
    let import = askgraph_agent::import_project(file, database).await?;
    let project = import.project();
    output::aside(&format!(
        "Imported from {}. Datasets: {}, joins: {}, metrics: {}, roles: {}.",
        import.format(),
        project.datasets.len(),
        project.joins.len(),
        project.metrics.len(),
        project.roles.len(),
    ));
    output::list("Left out:", import.left_out());
    output::list("Worth a look:", import.notes());
    if database.is_none() {
        output::aside(
            "No database was named, so no SQL was tried and `sources` reads the environment. For \
             SQLite or files, import again with the path.",
        );
    }
    Ok(import.text().to_owned())
}
