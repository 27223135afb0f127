"""Times a question beside collectors that work, refuse, hang or drop packets: collectors.py BINARY

The cases take turns, so that a busy machine slows them alike.
"""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

QUESTION = "GMV by channel last month"
COMMANDS, REQUESTS = 25, 150


class Accepting(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n")


def collectors(stack: ExitStack) -> dict[str, int | None]:
    answers = ThreadingHTTPServer(("127.0.0.1", 0), Accepting)
    threading.Thread(target=answers.serve_forever, daemon=True).start()
    refuses = stack.enter_context(socket.socket())
    refuses.bind(("127.0.0.1", 0))
    hangs = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=1000))
    # Once its queue is full, a listener ignores new connections as a firewall would.
    drops = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
    stack.enter_context(socket.create_connection(drops.getsockname()))
    sockets = {"answers": answers.socket, "refuses": refuses, "hangs": hangs, "drops": drops}
    return {"none": None} | {name: it.getsockname()[1] for name, it in sockets.items()}


def medians(cases: dict[str, Callable[[], object]], times: int, pause: float) -> dict[str, float]:
    taken: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(times):
        for name, case in cases.items():
            start = time.perf_counter()
            case()
            taken[name].append(time.perf_counter() - start)
            time.sleep(pause)
    return {name: round(1000 * statistics.median(each), 2) for name, each in taken.items()}


def serve(binary: str, environment: dict[str, str], stack: ExitStack) -> Callable[[], object]:
    command = [binary, "serve", "--listen", "127.0.0.1:0"]
    server = subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    stack.enter_context(server)
    stack.callback(server.terminate)
    assert server.stdout
    connection = HTTPConnection(server.stdout.readline().strip().rsplit("/", 1)[1])

    def ask() -> None:
        body = json.dumps({"question": QUESTION}).encode()
        connection.request("POST", "/api/chat/query", body, {"Authorization": "Bearer bench"})
        assert json.load(connection.getresponse())["status"] == "answered"

    return ask


def main(binary: str) -> None:
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        os.chdir(home)
        environments = {
            name: {
                "ASKGRAPH_HOME": home,
                "ASKGRAPH_TOKEN": "bench",
                "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}" if port else "",
            }
            for name, port in collectors(stack).items()
        }
        ask = partial(subprocess.run, [binary, "ask", QUESTION], capture_output=True, check=True)
        ask(env=environments["none"])
        commands = medians(
            {it: partial(ask, env=env) for it, env in environments.items()}, COMMANDS, 0.02
        )
        servers = {name: serve(binary, env, stack) for name, env in environments.items()}
        print(json.dumps({"command_ms": commands, "request_ms": medians(servers, REQUESTS, 0.002)}))


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
