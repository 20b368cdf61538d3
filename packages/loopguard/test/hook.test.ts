import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { times } from './support.js';

const BIN = fileURLToPath(new URL('../dist/bin.cjs', import.meta.url));
const SLOW = 120_000;

async function run(args, input, home) {
  const child = spawn(process.execPath, [BIN, ...args], { env: { XDG_STATE_HOME: home } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { stdout, stderr, code };
}

/** An agent that calls the hook around each `make`, which always fails. */
function agent(common = {}, home = scratchDir()) {
  let calls = 0;
  async function send(name, event = {}) {
    const call = { tool_name: 'Bash', tool_input: { command: 'make' } };
    const input = { session_id: '../s', hook_event_name: name, ...call, ...common, ...event };
    const { stdout, stderr, code } = await run(['hook'], JSON.stringify(input), home);
    expect([code, stderr]).toEqual([0, '']);
    return stdout ? JSON.parse(stdout) : undefined;
  }
  const fail = (event?) => send('PostToolUseFailure', { error: 'No rule', ...event });
  async function make() {
    const id = { tool_use_id: `call_${calls++}` };
    return (await send('PreToolUse', id)) ?? fail(id);
  }
  async function makeTimes(n) {
    const replies = [];
    while (replies.length < n) replies.push(await make());
    return replies;
  }
  return { send, fail, makeTimes, home, folder: join(home, 'longhaul/hook') };
}

const denial = {
  hookEventName: 'PreToolUse',
  permissionDecision: 'deny',
  permissionDecisionReason: expect.stringContaining('loop'),
};

test(
  'Claude Code gets a note, two skips and a stop, and a new message starts afresh',
  async () => {
    const { makeTimes, send, home } = agent();
    const note = expect.stringContaining('made 3 times');
    expect(await makeTimes(6)).toEqual([
      undefined,
      undefined,
      { hookSpecificOutput: { hookEventName: 'PostToolUseFailure', additionalContext: note } },
      { hookSpecificOutput: denial },
      { hookSpecificOutput: denial },
      {
        hookSpecificOutput: denial,
        continue: false,
        stopReason: expect.stringMatching(/^Stopped/),
      },
    ]);
    for (const other of [{ agent_id: 'helper' }, { session_id: 'other' }]) {
      expect(await agent(other, home).send('PreToolUse')).toBeUndefined();
    }
    expect(await send('UserPromptSubmit', { prompt: 'I added the rule.' })).toBeUndefined();
    expect(await send('PreToolUse')).toBeUndefined();
  },
  SLOW,
);

test(
  'Codex, which cannot be stopped before a call, is refused every call until the user speaks',
  async () => {
    const { send } = agent({ turn_id: 't' });
    for (let i = 0; i < 5; i++) await send('PostToolUse', { tool_response: 'make: no rule' });
    expect(await send('PreToolUse')).toEqual({ hookSpecificOutput: denial });
    const other = { tool_input: { command: 'ls' } };
    expect(await send('PreToolUse', other)).toEqual({ hookSpecificOutput: denial });
    await send('UserPromptSubmit', { prompt: 'continue' });
    expect(await send('PreToolUse', other)).toBeUndefined();
  },
  SLOW,
);

test(
  'a stop after a failure, which Claude Code ignores, is repeated before the next call',
  async () => {
    const { send, fail } = agent();
    for (const n of '123456') await fail({ tool_input: { command: `make -j${n}` } });
    expect(await send('PreToolUse')).toMatchObject({ hookSpecificOutput: denial, continue: false });
  },
  SLOW,
);

test(
  'parallel hooks lose nothing',
  async () => {
    const { send, fail } = agent();
    await Promise.all(times(5, () => fail()));
    expect((await send('PreToolUse')).stopReason).toContain('6 times');
  },
  SLOW,
);

test(
  'searches that find nothing are not one long answer',
  async () => {
    const { send } = agent({ tool_name: 'Grep' });
    const tool_response = { mode: 'files_with_matches', filenames: [], numFiles: 0 };
    for (const pattern of 'abcdef') {
      expect(await send('PostToolUse', { tool_input: { pattern }, tool_response })).toBeUndefined();
    }
  },
  SLOW,
);

test(
  'damaged state and the lock of a killed hook are got over',
  async () => {
    const { fail, folder } = agent();
    await fail();
    const file = join(folder, readdirSync(folder)[0]);
    writeFileSync(file, '{"guard":');
    writeFileSync(`${file}.lock`, '');
    utimesSync(`${file}.lock`, 1, 1);
    expect([await fail(), await fail(), await fail()].map(Boolean)).toEqual([false, false, true]);
    expect(readdirSync(folder)).toHaveLength(1);
  },
  SLOW,
);

test.each([
  ['no JSON', '{', ''],
  ['no event', '[]', ''],
  ['no tool', '{"session_id":"s","hook_event_name":"PreToolUse"}', ''],
  ['nowhere to keep state', '{"session_id":"s","hook_event_name":"PreCompact"}', 'file'],
])('with %s, it says so and blocks nothing', async (_, input, below) => {
  expect(await run(['hook'], input, join(scratchDir({ file: '' }), below))).toEqual({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('let this call through'),
  });
});

test('prints its settings, and a misspelt command does not exit as one that blocks', async () => {
  const { hooks } = JSON.parse((await run(['hook', '--settings'], '', '')).stdout);
  expect(hooks.PreToolUse[0].hooks[0].command).toBe(`node '${BIN}' hook`);
  expect(Object.keys(hooks)).toEqual(expect.arrayContaining(['PostToolUse', 'UserPromptSubmit']));
  expect(await run(['hooks'], '', '')).toMatchObject({ code: 1, stdout: '' });
});
