"""Runs Schemathesis on the OpenAPI document of a server of its own.

    python .ci/fuzz_api.py BWRAP ASKGRAPH [SCHEMATHESIS OPTION...]

It fails on a 5xx, and on a reply that the document does not describe. The server and Schemathesis
run in one sandbox that has only a loopback of its own, an empty folder and the programs. On top of
that, fuzz_hooks.py fixes every address and path that a request could carry.
"""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

INSIDE = "--inside"
TOKEN = "the-owners-token"
PROJECT = """sources: {db: 'sqlite:data.sqlite'}
datasets:
  visits: {time: day, fields: {day: {role: time}, town: , spend: {role: measure}}}
metrics:
  takings: {expr: SUM(visits.spend), names: [income]}
  tips: {expr: takings / 10, names: [income]}
roles:
  clerk: {}
users:
  ann: {role: clerk}
"""
DATA = """CREATE TABLE visits (day, town, spend);
INSERT INTO visits VALUES ('2024-03-01', 'Oldtown', 4000), ('2024-04-05', 'Newtown', 70)"""
OPTIONS = """--checks not_a_server_error,response_schema_conformance --phases coverage,fuzzing
--max-examples 5 --request-timeout 20 --no-shrink --generation-database none
--suppress-health-check all --warnings off --continue-on-failure"""


def confine(bwrap: str, binary: str, options: list[str]) -> int:
    here = Path(__file__).resolve().parent
    command = [bwrap, "--unshare-all", "--die-with-parent", "--clearenv"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    command += ["--dir", "/project", "--chdir", "/project"]
    for folder in ["/usr", "/lib", "/lib64", sys.base_prefix, sys.prefix]:
        command += ["--ro-bind-try", folder, folder]
    command += ["--ro-bind", str(here), "/ci", "--ro-bind", binary, "/askgraph"]
    return subprocess.call([*command, sys.executable, "/ci/fuzz_api.py", INSIDE, *options])


def real_ids(url: str) -> dict[str, list[str]]:
    """Fills the server, and gives what may follow each segment of a path."""

    def post(path: str, body: dict[str, Any]) -> Any:
        headers = {"Authorization": f"Bearer {TOKEN}"}
        return json.load(urlopen(Request(url + path, json.dumps(body).encode(), headers)))

    questions = ["takings by town", "income", "takings by zebra"]
    runs = [
        post("/api/chat/query", {"question": it, "session_id": it})["run_id"] for it in questions
    ]
    post("/api/feedback", {"run_id": runs[0], "correction": "takings in Oldtown"})
    cases = [{"id": "one", "question": "takings", "sql": "SELECT SUM(spend) FROM visits"}]
    evaluation = post("/api/eval/sets", {"name": "set", "cases": cases})["id"]
    return {
        **dict.fromkeys(["runs", "artifacts", "query-plans"], runs),
        **dict.fromkeys(["sessions", "workspaces"], questions),
        "threads": [post("/threads", {})["thread_id"]],
        "assistants": [post("/assistants/search", {})[0]["assistant_id"]],
        "checkpoints": ["start", "plan", "execute[0]"],
        "sets": [evaluation],
        "cases": ["one"],
        "reports": [post(f"/api/eval/sets/{evaluation}/run", {})["id"]],
        "review": ["1"],
        "indicators": ["takings"],
        "business-datasets": ["visits"],
        "data-sources": ["db"],
        "themes": ["default"],
        "roles": ["clerk"],
        "users": ["ann"],
    }


def fuzz(options: list[str]) -> int:
    Path("askgraph.yaml").write_text(PROJECT)
    with closing(sqlite3.connect("data.sqlite")) as database:
        database.executescript(DATA)
    serve = ["/askgraph", "serve", "--listen", "127.0.0.1:0"]
    variables = {"ASKGRAPH_HOME": "home", "ASKGRAPH_TOKEN": TOKEN}
    with subprocess.Popen(serve, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[-1]
            hooks = {
                "SCHEMATHESIS_HOOKS": "/ci/fuzz_hooks.py",
                "REAL_IDS": json.dumps(real_ids(url)),
                "PROJECT": PROJECT,
                "LANG": "C.UTF-8",
            }
            run = [str(Path(sys.prefix, "bin/st")), "run", f"{url}/api/openapi.json"]
            run += ["--header", f"Authorization: Bearer {TOKEN}", *OPTIONS.split(), *options]
            return subprocess.call(run, env=hooks)
        finally:
            server.kill()


if __name__ == "__main__":
    first, *rest = sys.argv[1:]
    sys.exit(fuzz(rest) if first == INSIDE else confine(first, rest[0], rest[1:]))
