"""How throughput grows with workers, and what a run costs each part of a cluster. Linux only.

ASKGRAPH_SERVICES=cluster .ci/services python3 bench/scaling.py target/release/askgraph
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

TOKEN = "benchmark"
PLAIN = "GMV by channel last month"
# The grammar does not know the word, so the model routes the question and proposes a ledger.
SLOW = "takings last month"
TURNS = {
    "route": {"tasks": []},
    "propose_ledger": {
        "entries": [
            {"words": "takings", "kind": "measure", "name": "gmv"},
            {"words": "last month", "kind": "period"},
        ],
        "leave_out": [],
    },
}


@contextmanager
def slow_model(seconds: float) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            tools = [tool["function"]["name"] for tool in request.get("tools", [])]
            message: dict[str, Any] = {"role": "assistant", "content": " "}
            for name in [name for name in TURNS if name in tools][:1]:
                time.sleep(seconds)
                function = {"name": name, "arguments": json.dumps(TURNS[name])}
                call = {"index": 0, "id": "call", "type": "function", "function": function}
                message["tool_calls"] = [call]
            is_stream = request.get("stream")
            choice = {"delta" if is_stream else "message": message, "finish_reason": "stop"}
            body = json.dumps({"choices": [choice]})
            self.send_response(200)
            self.send_header(
                "Content-Type", "text/event-stream" if is_stream else "application/json"
            )
            self.end_headers()
            self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if is_stream else body).encode())

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 1024
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


@dataclass
class Setup:
    address: str
    schema: str
    pids: dict[str, list[int]]


@contextmanager
def set_up(
    binary: str, home: str, shape: str, workers: int = 0, slots: int = 64, model: str = ""
) -> Iterator[Setup]:
    """The shape is `sqlite`, `postgres` or `temporal`."""
    schema = f"b{uuid.uuid4().hex}"
    variables = {name: value for name, value in os.environ.items() if "ASKGRAPH_" not in name}
    variables |= {"ASKGRAPH_HOME": home, "ASKGRAPH_TOKEN": TOKEN}
    pids = {}
    if model:
        variables |= {"ASKGRAPH_LLM_URL": model, "ASKGRAPH_LLM_MODEL": "slow"}
    if shape != "sqlite":
        variables["ASKGRAPH_STORE"] = f"{os.environ['ASKGRAPH_TEST_STORE']}?schema={schema}"
        pids["PostgreSQL"] = [service("store")]
    if shape == "temporal":
        variables["ASKGRAPH_TEMPORAL"] = os.environ["ASKGRAPH_TEST_TEMPORAL"]
        pids["Temporal"] = [service("temporal")]
    with ExitStack() as stack:

        def start(role: str, *arguments: str) -> str:
            process = subprocess.Popen(
                [binary, *arguments], env=variables, cwd=home, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            pids.setdefault(role, []).append(process.pid)
            assert process.stdout
            return process.stdout.readline()

        address = start("server", "serve", "--listen", "127.0.0.1:0").split("//")[1].strip()
        for _ in range(workers):
            start("worker", "worker", "--slots", str(slots))
        yield Setup(address, schema, pids)


def service(name: str) -> int:
    return int(Path(os.environ["ASKGRAPH_TEST_PIDS"], f"{name}.pid").read_text())


def processor_seconds(pids: list[int]) -> float:
    """Those of the processes and of their children, living or ended."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if int(path.parent.name) in pids or int(fields[1]) in pids:
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def load(setup: Setup, question: str, clients: int, seconds: float) -> list[tuple[float, float]]:
    """When each question was asked and answered. Each begins a chat of its own."""
    end = time.monotonic() + seconds

    def client(_: int) -> list[tuple[float, float]]:
        connection, spans = http.client.HTTPConnection(setup.address, timeout=120), []
        while (asked := time.monotonic()) < end:
            body = json.dumps({"question": question}).encode()
            connection.request(
                "POST", "/api/chat/query", body, {"Authorization": f"Bearer {TOKEN}"}
            )
            reply = json.load(connection.getresponse())
            if reply["status"] != "answered":
                raise SystemExit(reply["answer"])
            spans.append((asked, time.monotonic()))
        return spans

    with ThreadPoolExecutor(clients) as pool:
        return [span for spans in pool.map(client, range(clients)) for span in spans]


def rate(spans: list[tuple[float, float]], clients: int) -> float:
    """By Little's law, since answers come in waves. Each client's first met an idle cluster."""
    return clients / statistics.mean(end - asked for asked, end in sorted(spans)[clients:])


def postgres_counters(schema: str) -> list[int]:
    sql = f"""SELECT pg_current_wal_lsn() - '0/0', (SELECT sum(number) FROM {schema}.commits),
        sum(pg_total_relation_size(oid)) FROM pg_class
        WHERE relkind = 'r' AND relnamespace::regnamespace::text LIKE '{schema}%'"""
    command = ["psql", os.environ["ASKGRAPH_TEST_STORE"], "-At", "-c", sql]
    return [int(number) for number in subprocess.check_output(command, text=True).split("|")]


def growth(binary: str, home: str, options: argparse.Namespace) -> None:
    print(f"Workers with {options.slots} slots, and two model calls of {options.model_seconds} s")
    print("| Workers | Questions a second | Against one worker | Of the slots' limit |")
    rates = []
    with slow_model(options.model_seconds) as model:
        for workers in (1, 2, 3, 4):
            slots = workers * options.slots
            with set_up(binary, home, "temporal", workers, options.slots, model) as setup:
                load(setup, SLOW, slots, 1)
                rates.append(rate(load(setup, SLOW, 2 * slots, options.seconds), 2 * slots))
            share = rates[-1] / (slots / (2 * options.model_seconds))
            print(f"| {workers} | {rates[-1]:.2f} | {rates[-1] / rates[0]:.2f} | {share:.0%} |")


def cost(binary: str, home: str, options: argparse.Namespace) -> None:
    print(f"“{PLAIN}”, with no model, from {options.clients} clients")
    for shape in ("sqlite", "postgres", "temporal"):
        with set_up(binary, home, shape, workers=int(shape == "temporal")) as setup:
            load(setup, PLAIN, options.clients, 2)
            alone = statistics.median(end - asked for asked, end in load(setup, PLAIN, 1, 3))
            counted = postgres_counters(setup.schema) if shape != "sqlite" else []
            before = {role: processor_seconds(pids) for role, pids in setup.pids.items()}
            spans = load(setup, PLAIN, options.clients, options.seconds)
            speed = rate(spans, options.clients)
            print(f"{shape}: {speed:.0f} a second; {alone * 1e3:.1f} ms for a lone question")
            for role, pids in setup.pids.items():
                spent = (processor_seconds(pids) - before[role]) / len(spans)
                print(f"  {role}: {spent * 1e3:.2f} ms of processor time a run")
            if counted:
                pairs = zip(postgres_counters(setup.schema), counted, strict=True)
                log, commits, tables = ((now - then) / len(spans) for now, then in pairs)
                print(
                    f"  a run: {commits:.2f} commits, {log:.0f} B of WAL, {tables:.0f} B of tables"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="built with --features temporal")
    parser.add_argument("--only", choices=["growth", "cost"])
    parser.add_argument("--seconds", type=float, default=30, help="for each measurement")
    parser.add_argument("--slots", type=int, default=8)
    parser.add_argument("--model-seconds", type=float, default=1)
    parser.add_argument("--clients", type=int, default=32)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        for measure in (growth, cost):
            if options.only in (None, measure.__name__):
                measure(os.path.abspath(options.binary), home, options)


if __name__ == "__main__":
    main()
