"""Decodes telemetry with its own projects' libraries, for the tests: otlp_receiver.py PORT.

POST /v1/traces takes OTLP, and GET /spans lists what came. POST /metrics parses OpenMetrics text.
"""

import json
import sys
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from prometheus_client.openmetrics.parser import text_string_to_metric_families

Json = dict[str, Any]

received: list[Json] = []


def plain(attributes: Iterable[KeyValue]) -> Json:
    return {it.key: getattr(it.value, str(it.value.WhichOneof("value"))) for it in attributes}


def spans(body: bytes) -> list[Json]:
    return [
        {
            "trace_id": span.trace_id.hex(),
            "span_id": span.span_id.hex(),
            "parent_span_id": span.parent_span_id.hex() or None,
            "trace_state": span.trace_state,
            "name": span.name,
            "kind": Span.SpanKind.Name(span.kind),
            "status": Status.StatusCode.Name(span.status.code),
            "start": span.start_time_unix_nano,
            "end": span.end_time_unix_nano,
            "attributes": plain(span.attributes),
            "resource": plain(of_resource.resource.attributes),
        }
        for of_resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for of_scope in of_resource.scope_spans
        for span in of_scope.spans
    ]


def samples(text: str) -> list[Json]:
    families = text_string_to_metric_families(text)  # type: ignore[no-untyped-call]
    return [
        {"name": sample.name, "labels": sample.labels, "value": sample.value}
        for family in families
        for sample in family.samples
    ]


class Receiver(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.answer("application/json", json.dumps(received).encode())

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/metrics":
            self.answer("application/json", json.dumps(samples(body.decode())).encode())
        elif (self.path, self.headers["Content-Type"]) == ("/v1/traces", "application/x-protobuf"):
            received.extend(spans(body))
            self.answer("application/x-protobuf", b"")
        else:
            self.send_error(400)

    def answer(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver).serve_forever()
