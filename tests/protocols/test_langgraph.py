"""The official LangGraph SDK. tests/askgraph/protocols/clients.rs starts the servers."""

import os
import unittest

from langgraph_sdk import get_sync_client
from langgraph_sdk.errors import ConflictError, NotFoundError, PermissionDeniedError


def connect(url, token="OWNER_TOKEN"):
    return get_sync_client(url=os.environ[url], api_key=os.environ[token], timeout=60)


def saying(text):
    return {"messages": [{"role": "user", "content": text}]}


def rows(values):
    return values["messages"][-1]["additional_kwargs"]["reply"]["rows"]


def contents(values):
    return [message["content"] for message in values["messages"]]


class Askgraph(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(connect("ASKGRAPH_URL"))
        self.thread = self.client.threads.create(metadata={"test": self.id()})["thread_id"]

    def ask(self, text, **options):
        return self.client.runs.wait(self.thread, "default", input=saying(text), **options)

    def test_assistants(self):
        (assistant,) = self.client.assistants.search()
        self.assertEqual(self.client.assistants.get(assistant["assistant_id"])["name"], "default")
        edges = self.client.assistants.get_graph("default")["edges"]
        self.assertIn({"source": "plan", "target": "validate", "conditional": False}, edges)
        schemas = self.client.assistants.get_schemas("default")
        self.assertIn("messages", schemas["input_schema"]["properties"])

    def test_stream_and_search(self):
        parts = list(
            self.client.runs.stream(
                self.thread,
                "default",
                input=saying("takings by town last month"),
                context={"today": "2024-05-10"},
                stream_mode=["values", "updates"],
            )
        )
        self.assertEqual(parts[0].event, "metadata")
        nodes = [node for part in parts if part.event == "updates" for node in part.data]
        self.assertEqual((nodes[0], nodes[-1]), ("intent", "respond"))
        self.assertEqual(rows(parts[-1].data), [["Oldtown", 30], ["Newtown", 7]])
        (found,) = self.client.threads.search(metadata={"test": self.id()})
        self.assertEqual((found["status"], found["values"]), ("idle", parts[-1].data))

    def test_interrupt_and_resume(self):
        (interrupt,) = self.ask("income")["__interrupt__"]
        state = self.client.threads.get_state(self.thread)
        self.assertEqual((state["next"], state["interrupts"]), (["clarify"], [interrupt]))
        self.assertEqual(self.client.threads.get(self.thread)["status"], "interrupted")
        command = {"resume": {interrupt["id"]: interrupt["value"]["options"][0]["id"]}}
        values = self.client.runs.wait(self.thread, "default", command=command)
        self.assertEqual(rows(values), [[1237]])
        self.assertEqual([it["type"] for it in values["messages"]], ["human", "ai"] * 2)
        runs = self.client.runs.list(self.thread)
        self.assertEqual([run["status"] for run in runs], ["success"] * 2)
        with self.assertRaises(ConflictError):
            self.client.runs.create(self.thread, "default", command=command)

    def test_history_and_fork(self):
        first = self.ask("takings")
        answered, asked, empty = self.client.threads.get_history(self.thread)
        self.assertEqual((answered["values"], empty["values"]), (first, {}))
        self.assertEqual(answered["parent_checkpoint"], asked["checkpoint"])
        older = self.client.threads.get_history(self.thread, before=asked["checkpoint"])
        self.assertEqual(older, [empty])
        again = self.client.runs.wait(self.thread, "default", checkpoint=asked["checkpoint"])
        self.assertEqual(again["messages"][0], first["messages"][0])
        self.assertNotEqual(again["messages"][1]["id"], first["messages"][1]["id"])
        edited = self.ask("tips", checkpoint=empty["checkpoint"])
        self.assertEqual((len(edited["messages"]), rows(edited)), (2, [[123.7]]))
        old = self.client.threads.get_state(self.thread, checkpoint=answered["checkpoint"])
        self.assertEqual(old["values"], first)

    def test_rejoin(self):
        run = self.client.runs.create(
            self.thread, "default", input=saying("takings"), stream_mode=["updates", "values"]
        )
        whole = list(self.client.runs.join_stream(self.thread, run["run_id"]))
        rest = self.client.runs.join_stream(self.thread, run["run_id"], last_event_id=whole[4].id)
        self.assertEqual(list(rest), whole[5:])
        self.assertEqual(self.client.runs.join(self.thread, run["run_id"]), whole[-1].data)

    def test_cancel(self):
        run = self.client.runs.create(self.thread, "default", input=saying("eternity"))["run_id"]
        for part in self.client.runs.join_stream(self.thread, run, stream_mode="updates"):
            if "validate" in part.data:
                with self.assertRaises(ConflictError):
                    self.client.runs.create(
                        self.thread, "default", input=saying("takings"), multitask_strategy="reject"
                    )
                self.client.runs.cancel(self.thread, run, wait=True)
        self.assertEqual(self.client.runs.get(self.thread, run)["status"], "interrupted")
        self.assertEqual(rows(self.ask("takings")), [[1237]])

    def test_another_user(self):
        self.ask("takings")
        user = self.enterContext(connect("ASKGRAPH_URL", "USER_TOKEN"))
        with self.assertRaises(NotFoundError):
            user.threads.get_history(self.thread)
        self.assertEqual(rows(user.runs.wait(None, "default", input=saying("takings"))), [[1230]])
        (own,) = user.threads.search()
        with self.assertRaises(PermissionDeniedError):
            user.threads.update_state(own["thread_id"], {"question": "tips"})

    def test_rename_and_delete(self):
        renamed = self.client.threads.update(self.thread, metadata={"title": "Spring"})
        self.assertEqual(renamed["metadata"], {"test": self.id(), "title": "Spring"})
        self.client.threads.delete(self.thread)
        self.assertEqual(self.client.threads.count(metadata={"test": self.id()}), 0)


class PlainGraph(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(connect("EXAMPLE_URL"))
        self.thread = self.client.threads.create()["thread_id"]

    def wait(self, **options):
        return self.client.runs.wait(self.thread, "desk", **options)

    def test_stream_interrupt_and_resume(self):
        modes = ["messages-tuple", "custom", "updates", "tasks"]
        stream = self.client.runs.stream(
            self.thread, "desk", input=saying("a b"), stream_mode=modes
        )
        data = {}
        for part in stream:
            data.setdefault(part.event, []).append(part.data)
        self.assertEqual([message["content"] for message, _ in data["messages"]], ["A ", "B"])
        self.assertEqual(data["custom"], [{"name": "drafted", "data": {"characters": 3}}])
        self.assertEqual(data["tasks"][0]["name"], "draft")
        self.assertEqual(data["updates"][-1]["__interrupt__"][0]["value"], {"draft": "A B"})
        self.assertEqual(contents(self.wait(command={"resume": False}))[-1], "Dropped: A B")
        self.assertEqual(len(self.wait(input=saying("more"))["messages"]), 5)

    def test_history_edit_and_fork(self):
        self.wait(input=saying("hi"))
        self.wait(command={"resume": True})
        history = self.client.threads.get_history(self.thread)
        following = [state["next"] for state in history]
        self.assertEqual(following, [[], ["publish"], ["review"], ["draft"], []])
        edit = self.client.threads.update_state(
            self.thread, {"draft": "Hello"}, checkpoint=history[1]["checkpoint"]
        )
        state = self.client.threads.get_state(self.thread)
        self.assertEqual((state["checkpoint"], state["next"]), (edit["checkpoint"], ["publish"]))
        self.assertEqual(contents(self.wait())[-1], "Published: Hello")
        again = self.wait(checkpoint_id=history[3]["checkpoint"]["checkpoint_id"])
        self.assertEqual(again["__interrupt__"][0]["value"], {"draft": "HI"})

    def test_breakpoints(self):
        self.wait(input=saying("hi"), interrupt_before=["draft"])
        self.assertEqual(self.client.threads.get_state(self.thread)["next"], ["draft"])
        self.assertEqual(self.wait()["draft"], "HI")

    def test_rejoin_while_running_and_cancel(self):
        words = [f"W{number} " for number in range(3000)]
        run = self.client.runs.create(
            self.thread, "desk", input=saying("".join(words)), stream_mode="messages-tuple"
        )["run_id"]
        heard, last = [], None
        for most in (5, 10):
            for part in self.client.runs.join_stream(self.thread, run, last_event_id=last):
                last = part.id
                heard += [part.data[0]["content"]] if part.event == "messages" else []
                if len(heard) == most:
                    break
        self.assertEqual(heard, words[:10])
        self.client.runs.cancel(self.thread, run)
        self.assertEqual(self.client.runs.get(self.thread, run)["status"], "interrupted")
