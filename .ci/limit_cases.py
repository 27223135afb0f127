"""The limits that limits.py tries: for each, its sizes, its input and its refusal."""

import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field

MIB = 1 << 20
GIB = 1 << 30
# A number stands for so many bytes of filler.
Content = str | bytes | int

SHOP = """\
sources: {shop: "sqlite:shop.sqlite"}
datasets:
  orders:
    key: [id]
    fields: {id: {role: id}, town: {}, amount: {role: measure}}
metrics:
  sales: {expr: SUM(orders.amount)}
"""


@dataclass
class Command:
    arguments: list[str]
    files: dict[str, Content] = field(default_factory=dict)


@dataclass
class Request:
    route: str
    body: Content = ""
    headers: dict[str, str] = field(default_factory=dict)
    # It is sent so often, or until it is refused. `@` in the route stands for the count.
    times: int = 1
    project: str = SHOP


@dataclass
class Limit:
    name: str
    sizes: tuple[int, ...]
    attempt: Callable[[int], Command | Request]
    # The exit code or the HTTP status.
    code: int
    says: str


def past(most: int, times: int = 100) -> tuple[int, int]:
    return most + 1, most * times


def post(path: str, **body: object) -> Request:
    return Request(f"POST {path}", json.dumps(body))


def on(line: str, name: str, content: Content) -> Command:
    return Command(line.split(), {name: content})


def project(more: str, *arguments: str) -> Command:
    return Command([*arguments] or ["ask", "big"], {"askgraph.yaml": SHOP + more})


def metric(expression: str, where: str = "1 = 1") -> Command:
    return project(f'  big: {{expr: "{expression}", where: "{where}"}}\n')


def metrics(count: int, formula: str) -> Command:
    """Each is made of the next."""
    chain = each(count - 1, f"  m@: {{expr: {formula}}}\n") + f"  m{count - 1}: {{expr: sales}}\n"
    return project("  big: {expr: m0}\n" + chain)


def ors(count: int) -> str:
    return each(count, "orders.id = @", " OR ")


def entry(section: str, **definition: object) -> Request:
    return post(f"/api/{section}", id="big", definition=definition)


def unions(count: int) -> Request:
    select = each(count, "SELECT id FROM orders", " UNION ")
    return entry("business-datasets", sql=select, fields={"id": {}})


def contract(*metrics: str, values: int = 1) -> Request:
    towns = {"name": "town", "values": ["Ely"] * values}
    return post("/api/chat/contract", contract={"metrics": metrics, "filters": [towns]})


def message(**more: str) -> Request:
    said = {"role": "user", "content": "sales"} | more
    return post("/runs/wait", assistant_id="default", input={"messages": [said]})


def model(content: Content) -> Command:
    return on("init --stdout --from model shop.sqlite", "model", content)


def ossie(formula: str) -> Command:
    def named(name: str, text: str) -> list[object]:
        dialects = [{"dialect": "ANSI_SQL", "expression": text}]
        return [{"name": name, "expression": {"dialects": dialects}}]

    datasets = [{"name": "orders", "source": "orders", "fields": named("id", "id")}]
    whole = {"name": "a", "datasets": datasets, "metrics": named("m", formula)}
    return model(json.dumps({"semantic_model": [whole]}))


def sql(statement: Content) -> Command:
    return on("sql -", "stdin", statement)


def script(text: Content) -> Command:
    return Command(["lineage", "a.sql", "b.sql"], {"a.sql": text, "b.sql": "SELECT x FROM t"})


def data(name: str, content: Content) -> Command:
    return on(f"init --stdout {name}", name, content)


def document(content: Content) -> Command:
    return on("check", "knowledge/a.md", content)


def mcp(arguments: str) -> Request:
    call = '"method": "tools/call", "params": {"name": "ask", "arguments": ' + arguments + "}"
    accept = {"Accept": "application/json, text/event-stream"}
    return Request("POST /mcp", '{"jsonrpc": "2.0", "id": 1, ' + call + "}", accept)


def nested(depth: int, inside: str = "1", brackets: str = "()") -> str:
    return brackets[0] * depth + inside + brackets[1] * depth


def each(count: int, pattern: str, between: str = "") -> str:
    """`@` stands for the item's number, and `^` for the next one's."""
    return between.join(pattern.replace("@", str(n)).replace("^", str(n + 1)) for n in range(count))


def deep_json(depth: int) -> str:
    return '{"metadata": {"a": ' + nested(depth, "1", "[]") + "}}"


def aliases(levels: int) -> str:
    """Each level holds the one before it ten times."""
    return "a0: &a0 [x]\n" + each(levels, "a^: &a^ [" + "*a@, " * 10 + "]\n")


def archive(parts: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return packed.getvalue()


def xlsx(rows: str, texts: str = "") -> Command:
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="a" Type="{office}/%s" Target="%s"/></Relationships>'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": link % ("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link % ("worksheet", "worksheets/a.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{office}"><sheets>'
        '<sheet name="a" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/worksheets/a.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{texts}</t></si></sst>",
    }
    return data("a.xlsx", archive(parts))


def ods(rows: int) -> Request:
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = (
        '<office:document-content><office:body><office:spreadsheet><table:table table:name="a">'
        f'<table:table-row table:number-rows-repeated="{rows}">'
        '<table:table-cell table:number-columns-repeated="100" office:value-type="string">'
        f"<text:p>{'x' * 1_000}</text:p></table:table-cell></table:table-row>"
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    parts = {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    return Request("POST /api/uploads?session_id=s&name=a.ods", archive(parts))


def body(route: str, most: int) -> Limit:
    return Limit(f"body of {route}", past(most), lambda n: Request(route, n), 413, "too large")


ENDLESS = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT "
SHARED = '<c t="s"><v>0</v></c>'
LONG = "x" * MIB

# fmt: off
LIMITS = [
    # Questions and SQL.
    Limit("question", past(2_000, 50), lambda n: Command(["ask", "a" * n]), 1, "limit is 2000"),
    Limit("session name", past(200), lambda n: Command(["ask", "sales", "--session", "a" * n]),
          1, "1 to 200 characters"),
    Limit("note", past(500), lambda n: Command(["memory", "add", "a" * n]), 1, "1 to 500"),
    Limit("search", past(2_000, 50), lambda n: Command(["knowledge", "search", "a" * n]),
          1, "1 to 2000 characters"),
    Limit("secret", past(16_384), lambda n: on("secret set a", "stdin", "a" * n), 1, "16384 bytes"),
    Limit("SQL length", (20_001, 2 * GIB), sql, 1, "20000"),
    Limit("SQL brackets", past(32), lambda n: sql("SELECT " + nested(n)), 4, "32 deep"),
    Limit("SQL chain", past(100, 45), lambda n: sql("SELECT 1" + "+1" * n), 4, "100 operations"),
    Limit("SQL words", (5_001, 9_900), lambda n: sql("SELECT 1" + "+1" * n), 4, "5000 words"),
    Limit("SQL tables", past(60, 20), lambda n: sql("SELECT 1 FROM " + each(n, "orders t@", ",")),
          4, "60 tables"),
    Limit("SQL columns", past(1_600, 5), lambda n: sql("SELECT " + each(n, "1", ",")),
          4, "1600 columns"),
    Limit("SQL unions", past(400, 3), lambda n: sql("SELECT 1" + " UNION SELECT 1" * n),
          4, "400 UNIONs"),
    Limit("SQL text", past(32 * MIB, 30), lambda n: sql(f"SELECT printf('%.*c', {n}, 'x')"),
          4, "huge value"),
    Limit("rows", (2,), lambda n: project(f"limits: {{rows: {n}}}", "sql", ENDLESS + "x FROM c"),
          0, "Only the first 2 rows"),
    Limit("groups", (2,),
          lambda n: project(f"limits: {{rows: {n}, groups: {n}}}", "ask", "share of sales by town"),
          4, "`limits.groups`"),
    Limit("timeout", (1,),
          lambda n: project(f"limits: {{timeout_seconds: {n}}}", "sql", ENDLESS + "max(x) FROM c"),
          1, "time limit"),

    # The project file, and imports.
    Limit("project file", past(32 * MIB), lambda n: on("check", "askgraph.yaml", n), 1, "32 MiB"),
    Limit("project's aliased text", past(64),
          lambda n: project(f"  a: &a {{expr: sales, description: {LONG}}}\n"
                            + each(n, "  m@: *a\n")),
          1, "64 MiB of text"),
    Limit("project's aliased values", (10_000,),
          lambda n: project(f"  a: &a {{expr: sales, names: [{each(1_000, 'n@,')}]}}\n"
                            + each(n, "  m@: *a\n")),
          1, "over 1000000 values"),
    Limit("project's mistakes", (2_000,),
          lambda n: project(each(n, "  m@: {expr: x@}\n")), 1, "unknown metric `x99`"),
    Limit("unknown name", (500_000,), lambda n: metric("x" * n), 1, "unknown metric"),
    Limit("expression's brackets", past(48, 100), lambda n: metric(nested(n, "sales")),
          1, "nests too deeply"),
    Limit("expression's chain", past(500, 10), lambda n: metric("sales", "orders.id" + " OR 1" * n),
          1, "500 operations"),
    Limit("expression's words", past(20_000, 20), lambda n: metric("sales" + "+1" * n),
          1, "20000 words"),
    Limit("expression's size", past(MIB, 4), lambda n: metric("1" * n), 1, "1 MiB"),
    Limit("metric's aggregates", (12, 100), lambda n: metrics(n, "m^ + m^"), 1, "1000 aggregates"),
    Limit("metric's chain", past(500, 20), lambda n: metrics(n, "m^ + 1"), 1, "500 operations"),
    Limit("filter's chain, served", past(500, 6), lambda n: entry("filters", where=ors(n)),
          400, "500 operations"),
    Limit("dataset's unions, served", past(4_000, 8), unions, 400, "20000 words"),
    Limit("deepest filter is answered", (500,), lambda n: metric("sales", ors(n)), 0, "was 21"),
    Limit("deepest metric is answered", (499,), lambda n: metric("sales" + "+1" * n), 0, "was 520"),
    # This takes the run of the line above.
    Limit("deepest metric is replayed", (499,), lambda _: Command(["runs", "replay", "last"]),
          0, "same"),
    Limit("import", past(64 * MIB), model, 1, "64 MiB"),
    Limit("import's JSON", past(128, 1_000), lambda n: model(deep_json(n)), 1, "recursion limit"),
    Limit("import's YAML", past(64, 1_000), lambda n: model("- " * n + "a"), 1, "64 levels"),
    Limit("import's aliases", (30,), lambda n: model(aliases(n)), 1, "over 1000000 values"),
    Limit("import's chain", past(500, 30), lambda n: ossie("COUNT(orders.id)" + "+1" * n),
          0, "500 operations"),

    # Files.
    Limit("upload", past(256 * MIB), lambda n: on("uploads add a.csv --session s", "a.csv", n),
          1, "256 MiB"),
    Limit("text file", past(64 * GIB, 10), lambda n: data("a.csv", n), 1, "64 GiB"),
    Limit("text file's columns", past(4_096), lambda n: data("a.csv", each(n, "c@,") + "\n1\n"),
          1, "4096 columns"),
    Limit("folder", (20_001,),
          lambda n: Command(["init", "--stdout", "f"], {f"f/{i}.csv": "a\n1" for i in range(n)}),
          1, "20000 files"),
    Limit("workbook", past(512 * MIB), lambda n: data("a.xlsx", n), 1, "512 MiB"),
    Limit("workbook unpacked", (65 * MIB,), lambda n: xlsx("", " " * n), 1, "would unpack to"),
    Limit("workbook's columns", past(4_096, 4),
          lambda n: xlsx("<row>" + "<c><v>1</v></c>" * n + "</row>"), 1, "4096 columns"),
    Limit("workbook's shared text", (4_000,), lambda n: xlsx(f"<row>{SHARED * n}</row>", LONG),
          1, "1000 times"),
    Limit("workbook's repeated cells", (700, 70_000), ods, 400, "cells would take over 64 MiB"),
    Limit("document", past(4 * MIB), document, 0, "larger than 4 MiB"),
    Limit("document's aliases", (5, 30), lambda n: document(f"---\n{aliases(n)}---\n"),
          0, "10000 values"),
    Limit("subagent", past(12_000, 20),
          lambda n: on("check", "subagents/a.md", "---\ndescription: a\n---\n" + "a" * n),
          0, "12000 characters"),
    Limit("exported run", past(GIB), lambda n: on("runs show run", "run", n), 1, "1 GiB"),
    Limit("file of cases", past(GIB), lambda n: on("eval cases", "cases", n), 1, "1 GiB"),
    Limit("case's JSON", past(128, 1_000), lambda n: on("eval cases", "cases", deep_json(n)),
          1, "recursion limit"),
    Limit("script", past(16 * MIB), script, 4, "16 MiB"),
    Limit("script's brackets", past(100), lambda n: script("SELECT " + nested(n)), 4, "100 levels"),
    Limit("script's words", past(125_000, 20), lambda n: script("SELECT 1" + "+1" * n),
          4, "250000 words"),
    Limit("script's INSERTs", past(256, 10),
          lambda n: script("FROM t " + each(n, "INSERT INTO a@ SELECT x ")), 4, "256 INSERTs"),
    Limit("script's columns", (14, 100),
          lambda n: script("WITH c0 AS (SELECT x FROM t)" + each(n, ", c^ AS (SELECT *, * FROM c@)")
                           + f" SELECT * FROM c{n}"),
          4, "10000 columns"),

    # The server.
    Limit("question, served", past(2_000), lambda n: post("/api/chat/query", question="a" * n),
          413, "limit is 2000"),
    Limit("SQL, served", past(20_000, 40), lambda n: post("/api/chat/sql", sql="a" * n),
          413, "limit is 20000"),
    Limit("contract's parts", past(64), lambda n: contract(*["sales"] * n), 400, "64 parts"),
    Limit("contract's values", past(1_000), lambda n: contract("sales", values=n),
          400, "1000 values"),
    Limit("chat's title", past(200), lambda n: post("/api/chat/sessions", title="a" * n),
          400, "1 to 200"),
    Limit("chat's uploads", (21,),
          lambda n: Request("POST /api/uploads?session_id=s&name=a@.csv", "a\n1", times=n),
          413, "20 files"),
    Limit("idempotency key", past(255),
          lambda n: Request("POST /api/chat/query", '{"question": "a"}',
                            {"Idempotency-Key": "a" * n}),
          400, "1 to 255"),
    Limit("headers", (50 * MIB,), lambda n: Request("GET /api/me", "", {"A": "a" * n}), 431, ""),
    Limit("address", (70_000,), lambda n: Request("GET /api/me?" + "a" * n), 414, ""),
    Limit("tokens", (201,), lambda n: Request("POST /api/tokens", times=n), 400, "200 tokens"),
    Limit("set's cases", past(50_000, 10),
          lambda n: post("/api/eval/sets", name="a", cases=[{"question": "a", "sql": None}] * n),
          400, "50000 cases"),
    Limit("MCP question", past(2_000), lambda n: mcp(json.dumps({"question": "a" * n})),
          200, "limit is 2000"),
    Limit("MCP JSON", past(128, 1_000), lambda n: mcp(deep_json(n)), 400, "recursion limit"),
    Limit("thread's question", past(2_000), lambda n: message(content="a" * n),
          413, "limit is 2000"),
    Limit("thread's message id", past(200), lambda n: message(id="a" * n), 422, "200 bytes"),
    Limit("thread's id", past(200), lambda n: post("/threads", thread_id="a" * n), 422, "1 to 200"),
    Limit("thread's metadata", past(32_768, 20),
          lambda n: post("/threads", metadata={"a": "a" * n}), 422, "32 KiB"),
    Limit("thread's JSON", past(128, 1_000), lambda n: Request("POST /threads", deep_json(n)),
          422, "recursion limit"),
    body("POST /api/signin", 65_536),
    body("POST /api/chat/query", MIB),
    body("POST /mcp", MIB),
    body("POST /runs/wait", MIB),
    body("POST /api/eval/sets/a/import", 32 * MIB),
    body("PUT /api/project/file", 48 * MIB),
    body("POST /api/runs/replay", 256 * MIB),
    body("POST /api/uploads?session_id=s&name=a.csv", 256 * MIB),
    Limit("requests a second", (2,),
          lambda n: Request("GET /api/me", times=1_000,
                            project=SHOP + f"limits: {{admin: {{requests_per_second: {n}}}}}"),
          429, "second"),
]
# fmt: on
