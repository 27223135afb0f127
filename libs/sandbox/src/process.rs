//! Starts bubblewrap, talks to the runner inside it, and holds it to its time and its output.

use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};

use crate::job::{Job, read_reply};
use crate::python::Python;
use crate::{Failure, FailureKind, Input, MOST_ROWS, Made, filter};

const DISK_BYTES: u64 = 64 << 20;
const REPLY_BYTES: u64 = 16 << 20;
const PRINTED_BYTES: u64 = 1 << 20;

const VARIABLES: [(&str, &str); 11] = [
    ("HOME", "/tmp"),
    ("TZ", "UTC"),
    ("PYTHONUTF8", "1"),
    ("PYTHONHASHSEED", "0"),
    ("PYTHONWARNINGS", "ignore"),
    ("MPLBACKEND", "Agg"),
    // Threads and allocators reserve address space, which is what the limit on memory counts.
    ("OMP_NUM_THREADS", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
    ("MALLOC_ARENA_MAX", "1"),
    ("ARROW_DEFAULT_MEMORY_POOL", "system"),
];

pub(crate) async fn run(
    python: &Python,
    time: Duration,
    code: &str,
    inputs: &[Input<'_>],
) -> Result<Made, Failure> {
    let (mut child, mut channel) = start(python).map_err(|cause| {
        let message = format!(
            "The sandbox `{}` cannot be run: {cause}. Install bubblewrap, or set ASKGRAPH_BWRAP.",
            python.settings.bubblewrap.display()
        );
        Failure::new(FailureKind::Unavailable, message)
    })?;
    let limits = json!({
        "AS": python.settings.megabytes << 20,
        "FSIZE": DISK_BYTES,
        "NOFILE": 256,
        "NPROC": 128,
        "CORE": 0,
    });
    let job = Job { code, inputs, packages: &python.places.packages, limits, rows: MOST_ROWS + 1 };
    let job = serde_json::to_vec(&job).map_err(|it| Failure::new(FailureKind::Unavailable, it))?;
    let (incoming, mut outgoing) = channel.split();
    let send = async {
        // If the runner has died, what it printed says why.
        let _ = outgoing.write_all(&job).await;
        let _ = outgoing.shutdown().await;
        Ok(())
    };
    let printed = read(child.stderr.take().expect("it was piped"), PRINTED_BYTES, "printed");
    let exchange = async { tokio::try_join!(send, read(incoming, REPLY_BYTES, "saved"), printed) };
    let ((), reply, printed) = tokio::time::timeout(time, exchange).await.map_err(|_| {
        Failure::new(FailureKind::Timeout, format!("It was stopped after {time:?}."))
    })??;
    read_reply(&reply, &String::from_utf8_lossy(&printed))
}

async fn read(from: impl AsyncRead + Unpin, most: u64, verb: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    // A connection that breaks leaves a reply that cannot be read, which is reported as such.
    let _ = from.take(most + 1).read_to_end(&mut bytes).await;
    if bytes.len() as u64 > most {
        let message = format!("It {verb} more than {} MB.", most >> 20);
        return Err(Failure::new(FailureKind::Output, message));
    }
    Ok(bytes)
}

/// The filter takes standard input, so standard output is a socket that carries the job in as well.
/// No row is written to a disk.
fn start(python: &Python) -> io::Result<(Child, UnixStream)> {
    let (filter, mut writer) = io::pipe()?;
    writer.write_all(&filter::program().map_err(io::Error::other)?)?;
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    ours.set_nonblocking(true)?;

    let places = &python.places;
    let mut command = Command::new(&python.settings.bubblewrap);
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.args(["--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534"]);
    command.args(["--hostname", "sandbox", "--cap-drop", "ALL", "--seccomp", "0"]);
    command.args(["--die-with-parent", "--new-session", "--clearenv"]);
    // It comes first, since Python may be installed under it.
    command.args(["--size", &DISK_BYTES.to_string(), "--tmpfs", "/tmp", "--chdir", "/tmp"]);
    for path in places.visible() {
        command.arg("--ro-bind-try").args([&path, &path]);
    }
    command.args(["--remount-ro", "/"]);
    for (name, value) in VARIABLES {
        command.args(["--setenv", name, value]);
    }
    command.args(["--setenv", "PYTHONHOME"]).arg(&places.home);
    // The loader would ask /proc, which is not there.
    command.args(["--setenv", "LD_ORIGIN_PATH"]).arg(places.folder_of_executable());
    command.arg("--").arg(&places.executable);
    command.args(["-S", "-B", "-u", "-c", include_str!("../python/runner.py")]);
    command.stdin(filter).stdout(OwnedFd::from(theirs)).stderr(Stdio::piped());
    Ok((command.kill_on_drop(true).spawn()?, UnixStream::from_std(ours)?))
}
