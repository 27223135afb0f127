//! `askgraph init`.

use std::fs::File;
use std::io::Write;
use std::process::ExitCode;

use crate::arguments::{Init, PROJECT_FILE};
use crate::{Outcome, output};

pub async fn run(Init { database, stdout }: Init) -> Outcome {
    if !stdout && std::fs::symlink_metadata(PROJECT_FILE).is_ok() {
        let advice = "Move it away, or pass --stdout to print the draft.";
        return Err(format!("{PROJECT_FILE} is already here. {advice}").into());
    }
    let text = askgraph_agent::draft_project(&database).await?;
    if stdout {
        output::line(text.trim_end());
        return Ok(ExitCode::SUCCESS);
    }
    (File::create_new(PROJECT_FILE).and_then(|mut file| file.write_all(text.as_bytes())))
        .map_err(|cause| format!("{PROJECT_FILE} cannot be written: {cause}."))?;
    output::line(&format!(
        "Wrote {PROJECT_FILE}. Read its comments, add your own words, then run: askgraph ask \"QUESTION\""
    ));
    Ok(ExitCode::SUCCESS)
}
