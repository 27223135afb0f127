"""Checks the packages that `cargo package --workspace` makes, without compiling them.

packages.py                      a few seconds
packages.py --build [OPTION...]  also builds the unpacked packages with these options of
                                 cargo's, and tries the binary in an empty folder
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LARGEST_PACKAGE = 10_000_000
# A path that is compiled in. Only rust-embed's `folder` starts from the package's root.
COMPILED_IN = re.compile(
    r'(?:include(?:_str|_bytes)?!\(|#\[path =)\s*"(?P<near>[^"]+)"|#\[folder = "(?P<root>[^"]+)"'
)


def output(folder: Path, *command: str | Path) -> str:
    return subprocess.check_output(command, cwd=folder, text=True)


def unpack(archive: Path, folder: Path) -> None:
    """Files get today's date, since cargo would take the archive's as unchanged."""
    with tarfile.open(archive) as tar:
        for member in tar:
            if content := tar.extractfile(member):
                path = folder.joinpath(*Path(member.name).parts[1:])
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.read())


def faults_of(package: dict[str, Any], archive: Path, folder: Path) -> Iterator[str]:
    if archive.stat().st_size > LARGEST_PACKAGE:
        yield "is too large for crates.io"
    yield from (f"has no {key}" for key in ("description", "license") if not package[key])
    yield from (f"lacks {it}" for it in ("LICENSE", "README.md") if not (folder / it).exists())
    if any(folder.rglob("node_modules")):
        yield "holds node_modules"
    # `test = false` spares a second compilation of each library that has no unit tests.
    if any("lib" in it["kind"] and not it["test"] for it in package["targets"]) and any(
        "test]" in it.read_text() for it in (folder / "src").rglob("*.rs")
    ):
        yield "has unit tests, which `test = false` keeps from running"
    for source in folder.rglob("*.rs"):
        for found in COMPILED_IN.finditer(source.read_text()):
            path = source.parent / found["near"] if found["near"] else folder / found["root"]
            if not (path.exists() and path.resolve().is_relative_to(folder)):
                yield f"lacks what {source.relative_to(folder)} needs: {found[0]}"
            elif found["root"]:
                original = Path(package["manifest_path"]).parent / found["root"]
                files = output(original, "git", "ls-files").splitlines()
                yield from (f"lacks {it}" for it in files if not (path / it).exists())


def faults_of_all(own: list[dict[str, Any]], every: list[dict[str, Any]]) -> Iterator[str]:
    def rust(package: dict[str, Any]) -> list[int]:
        return [int(part) for part in (package["rust_version"] or "0").split(".")[:2]]

    if rust(newest := max(every, key=rust)) > min(map(rust, own)):
        yield f"{newest['name']} needs Rust {newest['rust_version']}, so raise `rust-version`"
    programs = [it["name"] for it in own if any("bin" in its["kind"] for its in it["targets"])]
    if programs != ["askgraph"]:
        yield f"`cargo install --git` cannot choose among {programs}"


def patch_together(folders: list[Path], workspace: Path) -> None:
    """The command's package becomes the root, so that its own profiles apply."""
    others = [it.name for it in folders if it.name != "askgraph"]
    folders[0].with_name("askgraph").rename(workspace)
    folders[0].parent.rename(workspace / "crates")
    patches = "".join(f'{name} = {{ path = "crates/{name}" }}\n' for name in others)
    with (workspace / "Cargo.toml").open("a") as manifest:
        manifest.write(f'\n[workspace]\nmembers = ["crates/*"]\n\n[patch.crates-io]\n{patches}')
    shutil.copy(ROOT / "Cargo.lock", workspace)


def try_out(binary: Path, empty: Path) -> None:
    empty.mkdir()
    os.environ["ASKGRAPH_HOME"] = str(empty.with_name("home"))
    reply = json.loads(output(empty, binary, "ask", "top 3 hosts by GMV last month", "--json"))
    assert len(reply["rows"]) == 3, reply
    serve = [str(binary), "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, cwd=empty, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            console = ROOT / "server/console"
            for name in output(console, "git", "ls-files").splitlines():
                served = browser.open(f"{url}/console/files/{name}").read()
                assert served == (console / name).read_bytes(), name
        finally:
            server.terminate()
    print("The unpacked packages answer from the demo and serve the console.")


def main(scratch: Path, arguments: list[str]) -> None:
    describe = "cargo metadata --format-version 1 --all-features --locked"
    metadata = json.loads(output(ROOT, *describe.split()))
    own = [it for it in metadata["packages"] if it["id"] in metadata["workspace_members"]]
    # Resolving a lock file for each package would take most of a minute.
    pack = "cargo package --workspace --no-verify --exclude-lockfile --allow-dirty --quiet"
    output(ROOT, *pack.split(), "--target-dir", scratch)
    faults = list(faults_of_all(own, metadata["packages"]))
    folders = [scratch / "unpacked" / it["name"] for it in own]
    for package, folder in zip(own, folders, strict=True):
        archive = scratch / "package" / f"{folder.name}-{package['version']}.crate"
        unpack(archive, folder)
        faults += (f"{folder.name} {fault}" for fault in faults_of(package, archive, folder))
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(own)} packages are whole.")
    if arguments[:1] == ["--build"]:
        patch_together(folders, workspace := scratch / "workspace")
        target = Path(metadata["target_directory"])
        build = ["cargo", "build", "--bin", "askgraph", *arguments[1:]]
        output(workspace, *build, "--target-dir", target)
        profile = "release" if "--release" in arguments else "debug"
        # Moved, so that it is never taken for the working tree's.
        try_out(Path(shutil.move(target / profile / "askgraph", scratch)), scratch / "empty")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve(), sys.argv[1:])
