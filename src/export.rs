//! `askgraph export`.

use std::process::ExitCode;

use crate::arguments::Export;
use crate::{Outcome, output};

pub fn run(Export { format: _, project, output: file }: Export) -> Outcome {
    let export = askgraph_agent::export_ossie(&project)?;
    match file {
        Some(file) => output::new_file(&file, &export.text)?,
        None => output::line(export.text.trim_end()),
    }
    let heading =
        "Ossie cannot hold these. They are in askgraph's extension, which other tools skip:";
    output::list(heading, export.only_in_extension.iter());
    output::list("Left out:", export.left_out.iter());
    Ok(ExitCode::SUCCESS)
}
