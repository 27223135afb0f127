// The JavaScript SDK, and its React hook used as a chat UI uses it.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Client } from '@langchain/langgraph-sdk';
import { useStream } from '@langchain/langgraph-sdk/react';
import { act, createElement } from 'react';
import { create } from 'react-test-renderer';

globalThis.IS_REACT_ACT_ENVIRONMENT = true;
const server = { apiUrl: process.env.ASKGRAPH_URL, apiKey: process.env.OWNER_TOKEN };
const human = (text) => ({
  messages: [{ id: crypto.randomUUID(), type: 'human', content: [{ type: 'text', text }] }],
});

async function openChat(options) {
  const chat = {};
  function Chat() {
    chat.stream = useStream({ fetchStateHistory: true, ...options });
    chat.messages = chat.stream.messages;
    return null;
  }
  await act(() => create(createElement(Chat)));
  chat.submit = async (input, more) => {
    const always = { streamMode: ['values'], streamSubgraphs: true, streamResumable: true };
    await act(() => chat.stream.submit(input, { ...always, ...more }));
    assert.ifError(chat.stream.error);
  };
  chat.about = (at) => chat.stream.getMessagesMetadata(chat.messages.at(at));
  chat.before = (at) => ({ checkpoint: chat.about(at).firstSeenState.parent_checkpoint });
  chat.rows = () => chat.messages.at(-1).additional_kwargs.reply.rows;
  return chat;
}

test('a chat asks, is asked back, regenerates, edits and switches branches', async () => {
  const chat = await openChat({ ...server, assistantId: 'default' });
  await chat.submit(human('income by town'));
  assert.equal(chat.stream.interrupt.value.type, 'clarification');
  await chat.submit({}, { command: { resume: chat.stream.interrupt.value.options[0].id } });
  assert.equal(chat.stream.interrupt, undefined);
  await chat.submit(human('only April 2024'));
  assert.deepEqual(chat.rows(), [['Oldtown', 30], ['Newtown', 7]]);

  await chat.submit(undefined, chat.before(-1));
  assert.equal(chat.messages.length, 6);
  assert.equal(chat.about(-1).branchOptions.length, 2);

  await chat.submit(human('only Oldtown'), chat.before(-2));
  assert.deepEqual([chat.messages.length, chat.rows()], [6, [['Oldtown', 1230]]]);
  const { branch, branchOptions } = chat.about(-2);
  await act(() => chat.stream.setBranch(branchOptions.find((other) => other !== branch)));
  assert.equal(chat.messages.at(-2).content, 'only April 2024');
  await chat.submit(human('only Oldtown'));

  // The hook goes back to showing the newest branch, so the thread is read for the older one.
  const [{ values }] = await new Client(server).threads.search({ metadata: { graph_id: 'default' } });
  assert.equal(values.messages.length, 8);
  assert.deepEqual(values.messages[7].additional_kwargs.reply.rows, [['Oldtown', 30]]);
});

test('a plain graph streams into the hook, and rejoins through the client', async () => {
  const example = { ...server, apiUrl: process.env.EXAMPLE_URL };
  const runs = [];
  const chat = await openChat({ ...example, assistantId: 'desk', onCreated: (run) => runs.push(run) });
  await chat.submit({ messages: [{ type: 'human', id: 'mine', content: 'a b' }] });
  await chat.submit(null, { command: { resume: true } });
  assert.deepEqual(chat.messages.map((it) => it.content), ['a b', 'A B', 'Published: A B']);

  const [{ thread_id, run_id }] = runs;
  const options = { lastEventId: '-1', streamMode: ['messages-tuple'] };
  const pieces = [];
  for await (const { event, data } of new Client(example).runs.joinStream(thread_id, run_id, options)) {
    if (event === 'messages') pieces.push(data[0].content);
  }
  assert.deepEqual(pieces, ['A ', 'B']);
});
