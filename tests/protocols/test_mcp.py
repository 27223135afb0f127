"""The official MCP client, which also holds each result against its tool's output schema."""

import asyncio
import json
import os
import subprocess
import unittest
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

TOOLS = (
    "answer_clarification ask describe_metric explain get_run list_metrics look_up_values "
    "run_contract"
)


def on_stdio(mode, *arguments):
    folder = os.environ["FOLDER"]
    server = StdioServerParameters(
        command=os.environ["ASKGRAPH"],
        args=["mcp", "--home", f"{folder}/home", *arguments],
        cwd=folder,
    )
    return Client(server, mode=mode, read_timeout_seconds=60)


@asynccontextmanager
async def over_http(mode):
    headers = {"Authorization": f"Bearer {os.environ['USER_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers, timeout=60) as http:
        transport = streamable_http_client(f"{os.environ['ASKGRAPH_URL']}/mcp", http_client=http)
        async with Client(transport, mode=mode) as client:
            yield client


async def until(condition):
    async with asyncio.timeout(30):
        while not await condition():
            await asyncio.sleep(0.1)


async def has_a_run_that_is(status):
    home = f"{os.environ['FOLDER']}/home"
    command = [os.environ["ASKGRAPH"], "runs", "list", "--home", home, "--json"]
    runs = json.loads(await asyncio.to_thread(subprocess.check_output, command))["runs"]
    return any(run["status"] == status for run in runs)


class Mcp(unittest.IsolatedAsyncioTestCase):
    async def test_stdio(self):
        for mode in ("auto", "legacy"):
            async with on_stdio(mode, "--project", "askgraph.yaml", "--as", "old") as client:
                await self.use_every_tool(client)

    async def test_http(self):
        for mode in ("auto", "legacy"):
            async with over_http(mode) as client:
                await self.use_every_tool(client)

    async def test_data_with_no_project_file(self):
        with open(f"{os.environ['FOLDER']}/pay.csv", "w") as file:
            file.write("team,amount\nred,12345678901234567.89\nred,0.01\nblue,1.50\n")
        async with on_stdio("auto", "--data", "pay.csv") as client:
            contract = {"metrics": ["sum(amount)"], "groups": ["team"]}
            result = await client.call_tool("run_contract", {"contract": contract})
        # No double holds the first, so it comes as text.
        self.assertEqual(
            result.structured_content["rows"], [["red", "12345678901234567.9"], ["blue", 1.5]]
        )

    async def test_a_cancelled_call_stops_its_run(self):
        async with on_stdio("auto") as client:
            call = asyncio.create_task(client.call_tool("ask", {"question": "eternity"}))
            await until(lambda: has_a_run_that_is("running"))
            call.cancel()
            await until(lambda: has_a_run_that_is("cancelled"))

    async def test_a_change_of_rights_reaches_a_running_command(self):
        folder = Path(os.environ["FOLDER"])
        project = (folder / "askgraph.yaml").read_text()
        (folder / "own.yaml").write_text(project)
        async with on_stdio("auto", "--project", "own.yaml", "--as", "old") as client:

            async def sees(takings):
                result = await client.call_tool("ask", {"question": "takings"})
                return result.structured_content["rows"] == [[takings]]

            self.assertTrue(await sees(1230))
            (folder / "own.yaml").write_text(project.replace("Oldtown", "Newtown"))
            await until(lambda: sees(7))

    async def use_every_tool(self, client):
        """As the user `old`, who sees only Oldtown."""

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            self.assertFalse(result.is_error, result.content)
            return result.structured_content

        tools = (await client.list_tools()).tools
        self.assertEqual(sorted(tool.name for tool in tools), TOOLS.split())
        self.assertTrue(all(tool.description and tool.output_schema for tool in tools))

        metrics = (await call("list_metrics", search="INCOME"))["metrics"]
        self.assertEqual([metric["id"] for metric in metrics], ["takings", "tips"])
        described = await call("describe_metric", metric="takings")
        self.assertEqual([it["id"] for it in described["dimensions"]], ["visits.town"])
        values = (await call("look_up_values", field="visits.town", search="town"))["values"]
        self.assertEqual([it["value"] for it in values], ["Oldtown"])

        asked = await call("ask", question="income")
        self.assertEqual(asked["status"], "needs_input")
        option = asked["options"][0]["id"]
        answer = await call("answer_clarification", run_id=asked["run_id"], option_id=option)
        self.assertEqual(answer["rows"], [[1230]])
        narrower = await call("ask", question="only April 2024", session_id=answer["session_id"])
        self.assertEqual(narrower["rows"], [[30]])

        contract = {"metrics": ["takings"], "period": "last month"}
        stated = await call("run_contract", contract=contract, today="2024-05-10")
        self.assertEqual(stated["data_hash"], narrower["data_hash"])
        explained = await call("explain", contract=contract, today="2024-05-10")
        self.assertEqual((explained["rows"], explained["sql"]), ([], stated["sql"]))
        fetched = await call("get_run", run_id=stated["run_id"], steps=True)
        self.assertEqual((fetched["rows"], fetched["steps"][1]["node"]), ([[30]], "bind"))

        refused = await client.call_tool("run_contract", {"contract": {"metrics": ["takngs"]}})
        self.assertTrue(refused.is_error)
        self.assertIn("`takings`", refused.structured_content["answer"])
        misspelt = await client.call_tool("run_contract", {"contract": {**contract, "group": []}})
        self.assertTrue(misspelt.is_error)
        self.assertIn("`groups`", misspelt.content[0].text)
