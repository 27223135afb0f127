//! `askgraph uploads`.

use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use askgraph_agent::{Agent, Caller, LARGEST_UPLOAD, Upload};
use clap::{Args, Subcommand};

use crate::arguments::ProjectFlag;
use crate::{Outcome, output};

#[derive(Subcommand)]
pub enum Uploads {
    /// Add a CSV, Excel or Parquet file to a session, in place of any of the same name
    Add {
        file: PathBuf,
        #[command(flatten)]
        project: ProjectFlag,
        #[command(flatten)]
        chat: Chat,
    },
    /// List your files in a session
    List(Chat),
    /// Remove a file. The answers from it stay
    Remove {
        /// The file's name, or its id
        name: String,
        #[command(flatten)]
        chat: Chat,
    },
}

#[derive(Args)]
pub struct Chat {
    /// The session whose questions may use the file
    #[arg(long, value_name = "NAME")]
    session: String,
    /// Act as one of the project's users instead of its owner
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
}

pub async fn run(agent: &Agent, command: Uploads) -> Outcome {
    let (Uploads::Add { chat, .. } | Uploads::List(chat) | Uploads::Remove { chat, .. }) = &command;
    let (session, json) = (chat.session.clone(), chat.json);
    let caller = chat.user.clone().map_or(Caller::Owner, Caller::User);
    match command {
        Uploads::Add { file, project, .. } => {
            let mut bytes = Vec::new();
            std::fs::File::open(&file)
                .and_then(|it| it.take(LARGEST_UPLOAD as u64 + 1).read_to_end(&mut bytes))
                .map_err(|cause| format!("{} cannot be read: {cause}.", file.display()))?;
            let name = file.to_string_lossy();
            match agent.upload(&project.choice(None), (&caller, &session), &name, bytes).await? {
                upload if json => output::json(&upload),
                upload => print(&[upload]),
            }
            return Ok(ExitCode::SUCCESS);
        }
        Uploads::Remove { name, .. } => agent.remove_upload(&caller, &session, &name).await?,
        Uploads::List(_) => {}
    }
    output::items("uploads", &agent.uploads(&caller, &session).await?, json, print);
    Ok(ExitCode::SUCCESS)
}

fn print(uploads: &[Upload]) {
    let rows = uploads.iter().flat_map(|Upload { file_name, bytes, datasets, .. }| {
        datasets.iter().map(move |it| {
            vec![
                file_name.clone(),
                bytes.to_string(),
                it.name.clone(),
                output::cut(&it.fields.join(", "), 80),
            ]
        })
    });
    output::table(&["file", "bytes", "ask about", "fields"], rows, &[1]);
}
