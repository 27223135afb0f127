//! Each guard is tried only on a file or a server that its test sets up.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::time::Duration;

use super::*;

async fn refusal(code: &str) -> String {
    let failure = run(code).await.unwrap_err();
    assert_eq!(failure.kind, FailureKind::Exception, "{failure:?}");
    failure.message.lines().last().unwrap().to_owned()
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn the_code_reaches_no_server() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let (tcp, unix) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(&path).unwrap());
    let port = tcp.local_addr().unwrap().port();
    for call in
        [format!("socket().connect(('127.0.0.1', {port}))"), format!("socket(1).connect({path:?})")]
    {
        assert!(refusal(&format!("import socket\nsocket.{call}")).await.starts_with("OSError"));
    }
    tcp.set_nonblocking(true).and(unix.set_nonblocking(true)).unwrap();
    assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(unix.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn the_code_sees_no_file_or_variable_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (secret, new) = (folder.path().join("secret"), folder.path().join("new"));
    std::fs::write(&secret, "private").unwrap();
    assert!(refusal(&format!("open({secret:?})")).await.starts_with("FileNotFoundError"));

    let write = format!("import os\nos.makedirs({:?})\nopen({new:?}, 'w')", folder.path());
    let _ = run(&write).await;
    assert!(!new.exists() && refusal(&format!("open({new:?})")).await.starts_with("FileNotFound"));

    let read_only = "import os, sys\nfor folder in ['/', *filter(os.path.isdir, sys.path)]:\n  \
                     assert os.statvfs(folder).f_flag & os.ST_RDONLY, folder";
    run(read_only).await.unwrap();
    let variables = run("import os\nprint(*os.environ)").await.unwrap().printed;
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some() && variables.contains("HOME"));
    assert!(!variables.contains("CARGO") && !variables.contains("ASKGRAPH"), "{variables}");
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn memory_processes_disk_and_output_are_limited() {
    let sandbox = Sandbox::new(Ok(Settings { megabytes: 256, ..settings() }));
    let cases = [
        ("bytearray(300 << 20)", FailureKind::Memory, "out of memory"),
        (
            "import resource as r\nr.setrlimit(r.RLIMIT_AS, (-1, -1))",
            FailureKind::Exception,
            "not allowed",
        ),
        ("import os\nos.fork()", FailureKind::Exception, "OSError"),
        ("import os\nos.memfd_create('more')", FailureKind::Exception, "OSError"),
        (
            "for n in range(9): open(str(n), 'wb').write(bytes(10 << 20))",
            FailureKind::Exception,
            "No space",
        ),
        ("while True: print('x' * 999)", FailureKind::Output, "printed more than 1 MB"),
        (
            "save_table('t', {'text': 'x' * (17 << 20)})",
            FailureKind::Output,
            "saved more than 16 MB",
        ),
    ];
    for (code, kind, words) in cases {
        let failure = sandbox.run(code, &[]).await.unwrap_err();
        assert!(failure.kind == kind && failure.message.contains(words), "{code}: {failure:?}");
    }
    let thread = "import threading, time\nthreading.Thread(target=time.sleep, args=[999]).start()";
    sandbox.run(thread, &[]).await.unwrap();
}

/// Whether a process has taken this name.
fn is_running(name: &str) -> bool {
    let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
    processes.any(|it| {
        let status = std::fs::read_to_string(it.path().join("status")).unwrap_or_default();
        status.contains(name) && !status.contains("zombie")
    })
}

async fn until(holds: impl Fn() -> bool) {
    let waiting = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting).await.unwrap();
}

#[tokio::test]
#[ignore = "needs the sandbox of .ci/services"]
async fn code_that_is_late_or_no_longer_wanted_is_killed() {
    let name = format!("box{}", std::process::id());
    let code =
        format!("import ctypes, time\nctypes.CDLL(None).prctl(15, b'{name}')\ntime.sleep(999)");
    tokio::select! {
        ended = run(&code) => panic!("{ended:?}"),
        () = until(|| is_running(&name)) => {}
    }
    until(|| !is_running(&name)).await;

    let hasty = Sandbox::new(Ok(Settings { time: Duration::from_secs(1), ..settings() }));
    assert_eq!(hasty.run(&code, &[]).await.unwrap_err().kind, FailureKind::Timeout);
    until(|| !is_running(&name)).await;
}
