"""The four ways to call askgraph. Each takes the same calls, as far as it has them."""

import json
from dataclasses import asdict, dataclass, replace
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from .bench import Bench
from .calls import TODAY, Action, Call, Timed
from .process import TOKEN, Resident, run


class Library(Resident):
    """`examples/library_bench.rs`, which times each call inside its process."""

    def __init__(self, bench: Bench, project: Path, home: Path) -> None:
        assert bench.library
        super().__init__([bench.library, project, home, TODAY], home)

    def offers(self, action: Action) -> bool:
        return True

    def call(self, call: Call) -> Timed:
        cpu_s = self.cpu_s()
        self.send(json.dumps(asdict(call)))
        seconds, length = self.line().split()
        body = self.output.read(int(length))
        return Timed(float(seconds), self.cpu_s() - cpu_s, body)


@dataclass
class Command:
    """A new process for each call."""

    bench: Bench
    project: Path
    home: Path

    def offers(self, action: Action) -> bool:
        return action != "contract"

    def call(self, call: Call) -> Timed:
        if call.action in ("csv", "xlsx"):
            file = self.bench.new_folder() / f"export.{call.action}"
            done = self.run("artifacts", "export", call.text, "--json", "-o", file)
            return replace(done, body=file.read_bytes())
        if call.action in ("ask", "sql"):
            chat = ["--session", call.session] if call.session else []
            where: list[str | Path] = ["--project", self.project, "--today", TODAY, *chat]
            return self.run(call.action, call.text, "--json", *where)
        if call.action == "runs":
            return self.run("runs", "list", "--limit", "50", "--json")
        return self.run("runs", call.action, call.text, "--json")

    def run(self, *arguments: str | Path) -> Timed:
        return run([self.bench.binary, *arguments], self.home)


class Server(Resident):
    """`askgraph serve`, over one open connection."""

    def __init__(self, bench: Bench, project: Path, home: Path) -> None:
        command = ["serve", "--project", str(project), "--listen", "127.0.0.1:0"]
        super().__init__([bench.binary, *command], home)
        self.address = self.line().decode().split("//")[1].strip()
        self.user: str | None = None
        """Whose rights the requests have, in place of the owner's."""
        self.connection = HTTPConnection(self.address, timeout=600)
        self.start = self.since_start(self.request("/api/health").body)

    def offers(self, action: Action) -> bool:
        return True

    def call(self, call: Call) -> Timed:
        match call.action:
            case "ask":
                return self.request("/api/chat/query", arguments(call))
            case "sql" | "contract":
                return self.request(f"/api/chat/{call.action}", arguments(call))
            case "replay":
                return self.request(f"/api/runs/{call.text}/replay", {})
            case "runs":
                return self.request("/api/runs?limit=50")
            case "show":
                return self.request(f"/api/runs/{call.text}")
            case _:
                return self.request(f"/api/artifacts/{call.text}/export?format={call.action}")

    def request(self, path: str, post: dict[str, Any] | None = None) -> Timed:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        headers |= {"Askgraph-View-As": self.user} if self.user else {}
        body = None if post is None else json.dumps(post).encode()

        def exchange() -> bytes:
            self.connection.request("GET" if post is None else "POST", path, body, headers)
            return self.connection.getresponse().read()

        try:
            return self.timed(exchange)
        except ConnectionError:
            # The server closes a connection that has been idle.
            self.connection.close()
            return self.timed(exchange)


class Mcp(Resident):
    """`askgraph mcp`, on its standard streams."""

    TOOLS = {"ask": "ask", "contract": "run_contract", "show": "get_run"}

    def __init__(self, bench: Bench, project: Path, home: Path) -> None:
        super().__init__([bench.binary, "mcp", "--project", project], home)
        self.requests = 0
        client = {"name": "benchmark", "version": "1"}
        opening = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.request("initialize", opening)
        self.send(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}))

    def offers(self, action: Action) -> bool:
        return action in self.TOOLS

    def call(self, call: Call) -> Timed:
        given = {"run_id": call.text} if call.action == "show" else arguments(call)
        timed = self.request("tools/call", {"name": self.TOOLS[call.action], "arguments": given})
        timed.expect("structuredContent" in timed.json.get("result", {}), "a tool's result")
        return replace(timed, body=json.dumps(timed.json["result"]["structuredContent"]).encode())

    def request(self, method: str, params: dict[str, Any]) -> Timed:
        self.requests += 1
        message = {"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}

        def exchange() -> bytes:
            self.send(json.dumps(message))
            return self.line()

        return self.timed(exchange)


def arguments(call: Call) -> dict[str, Any]:
    """Of a call that asks, as HTTP and MCP both take them."""
    asked = json.loads(call.text) if call.action == "contract" else call.text
    chat = {"session_id": call.session} if call.session else {}
    return {"question" if call.action == "ask" else call.action: asked, "today": TODAY, **chat}
