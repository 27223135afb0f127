"""Keeps the requests of fuzz_api.py inside its folder, and steers them to things that exist."""

import json
import os
import random
from typing import Any

import schemathesis

REAL_IDS: dict[str, list[str]] = json.loads(os.environ["REAL_IDS"])
# These hold no address and no path, so they are sent as they were generated.
HARMLESS_DEFINITIONS = {"indicators", "filters", "roles", "users"}
FIXED_DEFINITIONS: dict[str, Any] = {
    "data-sources": "sqlite:data.sqlite",
    # Nothing listens there in the sandbox.
    "models": {"url": "http://127.0.0.1:9/v1", "model": "none"},
    "business-datasets": {"table": "visits", "fields": {"town": {}}},
}
PLACES = {
    "project",
    "data",
    "db",
    "path",
    "file",
    "folder",
    "url",
    "address",
    "webhook",
    "definitions",
}
TEXTS = {
    "question": ["takings by town", "income", "top 1", "why did takings fall in April 2024?"],
    "instruction": ["top 1", "pivot", "total"],
    "sql": ["SELECT town FROM visits", "SELECT 1 / 0", "SELECT sum(town) FROM visits"],
    "run_id": REAL_IDS["runs"],
    "session_id": REAL_IDS["sessions"],
    "assistant_id": REAL_IDS["assistants"],
    "step": REAL_IDS["checkpoints"],
}


def without_places(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_places(it) for key, it in value.items() if key not in PLACES}
    return [without_places(it) for it in value] if isinstance(value, list) else value


def confine(case: Any, section: str) -> None:
    if case.path == "/api/project/file" and case.method == "PUT":
        case.body, case.media_type = {"text": os.environ["PROJECT"]}, "application/json"
    elif section in {*FIXED_DEFINITIONS, "themes"} and isinstance(case.body, list):
        # The server would read a list as the fields in their order.
        case.body = []
    if isinstance(case.body, bytes | str) and section in {*FIXED_DEFINITIONS, "themes"}:
        case.body = "{"
    case.body = without_places(case.body)
    if (
        isinstance(case.body, dict)
        and "definition" in case.body
        and section not in HARMLESS_DEFINITIONS
    ):
        case.body["definition"] = FIXED_DEFINITIONS.get(section, {"description": "fuzzed"})


def steer(case: Any, segments: list[str]) -> None:
    """Generated ids and questions are nearly all turned away at the door."""
    for before, segment in zip(segments, segments[1:], strict=False):
        if segment.startswith("{") and before in REAL_IDS and case.method != "DELETE":
            case.path_parameters[segment.strip("{}")] = random.choice(REAL_IDS[before])
    for given in [case.body, case.query]:
        for key in given.keys() & TEXTS.keys() if isinstance(given, dict) else []:
            given[key] = random.choice([given[key], *TEXTS[key]])


@schemathesis.hook
def before_call(context: schemathesis.HookContext, case: Any, kwargs: dict[str, Any]) -> None:
    segments = case.path.removeprefix("/api").split("/")
    kwargs["allow_redirects"] = False
    confine(case, segments[1])
    if case.path == "/mcp":
        case.headers["Accept"] = "application/json, text/event-stream"
    if random.random() < 0.7:
        steer(case, segments)
    if case.path == "/api/runs/prune" and isinstance(case.body, dict):
        case.body["dry_run"] = True
