//! Finds the configured Python, and what of the machine it needs in order to run.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde::Deserialize;
use tokio::process::Command;

use crate::Settings;

const OLDEST: (u32, u32) = (3, 10);

/// Shared libraries, fonts and time zones. No program is among them, and no setting with a secret.
const OF_THE_SYSTEM: [&str; 9] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/alternatives",
    "/etc/ld.so.cache",
];

pub(crate) struct Python {
    pub settings: Settings,
    pub version: (u32, u32),
    pub places: Places,
}

#[derive(Deserialize)]
pub(crate) struct Places {
    version: (u32, u32),
    pub executable: PathBuf,
    pub home: PathBuf,
    standard_library: PathBuf,
    pub packages: Vec<PathBuf>,
}

impl Python {
    /// This alone runs outside the sandbox, and its code is askgraph's own.
    pub async fn locate(settings: &Settings, patience: Duration) -> Result<Self, String> {
        let named = &settings.python;
        let program = if named.is_dir() { named.join("bin/python") } else { named.clone() };
        let fault = |cause: String| {
            format!("`{}` {cause}. Set ASKGRAPH_PYTHON to a Python or a venv.", program.display())
        };
        let mut command = Command::new(&program);
        command.args(["-I", "-c", include_str!("../python/locate.py")]);
        let asking = command.stdin(Stdio::null()).kill_on_drop(true).output();
        let output = (tokio::time::timeout(patience, asking).await)
            .map_err(|_| fault("does not answer".into()))?
            .map_err(|cause| fault(format!("cannot be run: {cause}")))?;
        let places: Places = serde_json::from_slice(&output.stdout)
            .map_err(|_| fault("is not a Python 3 that works".into()))?;
        if places.version < OLDEST {
            return Err(fault(format!("is older than Python {}.{}", OLDEST.0, OLDEST.1)));
        }
        Ok(Self { settings: settings.clone(), version: places.version, places })
    }
}

impl Places {
    /// What the code may read. A virtual environment may be a project's own folder, so only its
    /// packages are shown.
    pub fn visible(&self) -> Vec<PathBuf> {
        let own = [self.home.join("lib"), self.standard_library.clone(), self.executable.clone()];
        let system = OF_THE_SYSTEM.map(PathBuf::from);
        let mut visible = Vec::<PathBuf>::new();
        for path in system.into_iter().chain(own).chain(self.packages.iter().cloned()) {
            if !visible.iter().any(|outer| path.starts_with(outer)) {
                visible.push(path);
            }
        }
        visible
    }

    pub fn folder_of_executable(&self) -> &Path {
        self.executable.parent().unwrap_or(&self.home)
    }
}
