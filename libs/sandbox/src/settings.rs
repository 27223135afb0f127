//! Which programs to use, and how much the code may take.

use std::path::PathBuf;
use std::time::Duration;

/// They come from the environment, since a project file must not choose a program to run.
#[derive(Clone, Debug)]
pub struct Settings {
    /// An interpreter, or the folder of a virtual environment.
    pub python: PathBuf,
    pub bubblewrap: PathBuf,
    pub time: Duration,
    pub megabytes: u64,
}

impl Settings {
    /// The error says why the tool is off.
    pub fn from_environment() -> Result<Self, String> {
        let path = |name, default: &str| {
            PathBuf::from(
                std::env::var_os(name).filter(|it| !it.is_empty()).unwrap_or(default.into()),
            )
        };
        let python = path("ASKGRAPH_PYTHON", "python3");
        if python.as_os_str().eq_ignore_ascii_case("off") {
            return Err("ASKGRAPH_PYTHON is `off`.".into());
        }
        Ok(Self {
            python,
            bubblewrap: path("ASKGRAPH_BWRAP", "bwrap"),
            time: Duration::from_secs(number("ASKGRAPH_PYTHON_SECONDS", 30, 1)?),
            megabytes: number("ASKGRAPH_PYTHON_MEGABYTES", 1024, 128)?,
        })
    }
}

fn number(name: &str, default: u32, least: u32) -> Result<u64, String> {
    let text = std::env::var(name).ok().filter(|it| !it.is_empty());
    let number = text.map_or(Some(default), |text| text.trim().parse().ok());
    (number.filter(|number| *number >= least).map(u64::from))
        .ok_or_else(|| format!("{name} must be a whole number, {least} or more."))
}
