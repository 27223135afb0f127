"""A home that holds many runs."""

from functools import partial

from ..bench import Bench
from ..calls import Call, Timed
from ..features import Features
from ..interfaces import Command, Server
from ..shop import small_shop
from ..store import RUNS_PER_CHAT, store
from ..table import PEAK, Figures

PAGE = 50


def measure(bench: Bench, count: int) -> Figures:
    data, home = small_shop(bench), store(bench, count)

    def started() -> Timed:
        with Server(bench, data.project, home) as server:
            return server.start

    def listed(path: str, key: str, length: int) -> Timed:
        timed = server.request(path)
        return timed.expect(len(timed.json.get(key, [None])) == length, f"{length} {key}")

    def shown() -> Timed:
        timed = server.call(Call("show", old))
        return timed.expect(timed.json.get("reply", {}).get("status") == "answered", "an answer")

    def pruned() -> Timed:
        timed = server.request("/api/runs/prune", {"older_than": "3650d"})
        return timed.expect(timed.json.get("removed") == 0, "nothing so old")

    command = Features(Command(bench, data.project, home), data)
    yield "`ask`", bench.median_ms(command.plain)
    yield "Starting the server", bench.median_ms(started)
    with Server(bench, data.project, home) as server:
        over_http = Features(server, data)
        yield "A question", bench.median_ms(over_http.plain)
        yield "A follow-up", bench.median_ms(over_http.follow_up)
        chat = f"chat-{count // RUNS_PER_CHAT // 2:07}"
        old = server.request(f"/api/chat/sessions/{chat}").json["last_run_id"]
        yield "Showing an old run", bench.median_ms(shown)
        for name, path, key, length in [
            ("Listing runs", "/api/runs", "runs", PAGE),
            ("Those halfway back", f"/api/runs?before={old}", "runs", PAGE),
            ("Those that wait", "/api/runs?status=paused", "runs", 0),
            ("Listing chats", "/api/chat/sessions", "sessions", PAGE),
            ("Chats halfway back", f"/api/chat/sessions?before={old}", "sessions", PAGE),
            ("An old chat", f"/api/chat/sessions/{chat}/messages", "messages", RUNS_PER_CHAT),
            ("Listing artifacts", f"/api/artifacts?before={old}", "artifacts", PAGE),
            ("The audit trail", "/api/audit", "entries", PAGE),
            ("Its changes to the project", "/api/audit?action=config.", "entries", 0),
        ]:
            yield name, bench.median_ms(partial(listed, path, key, length))
        yield "Looking for runs to prune", bench.median_ms(pruned)
        yield PEAK, server.megabytes(peak=True)
