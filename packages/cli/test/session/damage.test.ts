import { expect, test } from '@jest/globals';
import { waitFor } from '@longhaul/testkit';
import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { sessionTable } from '../../src/frontends/session-table.js';
import { exportMessages } from '../../src/session/export.js';
import { follow } from '../../src/session/follow.js';
import { overviewOf } from '../../src/session/overview.js';
import { SessionStore } from '../../src/session/store.js';
import { project } from '../support/in-process.js';
import { longTask, TASK } from '../support/long-task.js';
import { bash, promptOf } from '../support/project.js';

/** A session of a few compactions, stopped at a limit, whose model is then done at once. */
async function stoppedSession(steps = 12) {
  const { files, script } = longTask(steps);
  const p = await project({ files, script, contextWindow: 8000 });
  await p.run(TASK, '--max-steps', `${steps}`);
  const [id] = p.ids();
  const lines = readFileSync(p.logFile(id), 'utf8').trimEnd().split('\n');
  const rewrite = (changed) => {
    mkdirSync(dirname(p.logFile(id)), { recursive: true });
    writeFileSync(p.logFile(id), `${changed.join('\n')}\n`);
  };
  return { ...p, id, lines, rewrite };
}

const ofType = (type) => (line) => line.startsWith(`{"type":"${type}"`);

test('whatever line is lost or damaged, the session resumes, exports, shows and deletes', async () => {
  const p = await stoppedSession();
  const store = new SessionStore(join(dirname(p.logFile()), '../..'));
  // By kind of record first, or the commonest kinds would have all the tries.
  const types = [...new Set(p.lines.map((line) => JSON.parse(line).type))];
  const harm = fc.option(fc.tuple(fc.nat(), fc.constantFrom(...'x9"{ \0')), { freq: 3 });

  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...types), fc.nat(), harm, async (type, nth, change) => {
      const candidates = [...p.lines.keys()].filter((i) => ofType(type)(p.lines[i]));
      const at = candidates[nth % candidates.length];
      // The names of the fields are near the start of a line.
      const line = [...p.lines[at]];
      if (change) line[change[0] % Math.min(line.length, 250)] = change[1];
      p.rewrite(change ? p.lines.with(at, line.join('')) : p.lines.toSpliced(at, 1));

      if (!/"version":9/.test(line.join('').slice(0, 40))) {
        const stored = store.find(p.id);
        const shown = [];
        follow(stored, (event) => shown.push(event))();
        expect(shown.length).toBeGreaterThan(100);
        expect(sessionTable([overviewOf(stored)], 0)).toContain(p.id);
        expect([...exportMessages(stored.log)].length).toBeGreaterThanOrEqual(24);
        const { code } = await p.run('--continue', 'Go on.');
        expect([code, p.server.refused]).toEqual([0, []]);
      }
      await store.delete(p.id);
      expect(existsSync(p.logFile(p.id))).toBe(false);
    }),
    { seed: 20_261_225, numRuns: 80 },
  );
}, 180_000);

test.each([
  ['the header', 'log.opened', '"cwd"', '"cwx"'],
  ['the header’s project', 'log.opened', '"project":"/', '"project":"/x'],
  ['a field’s name', 'history.reply', '"message"', '"messagx"'],
  ['a type', 'tool.completed', 'tool.completed', 'tool.completex'],
  ['the last saved compaction', 'compactor.saved', '"learnt"', '"learnx"'],
  ['the last saved guard', 'guard.saved', '"version":', '"versiox":'],
])('with one byte wrong in %s, --continue resumes it and names the line', async (_, type, a, b) => {
  const p = await stoppedSession();
  const at = p.lines.findLastIndex(ofType(type));
  p.rewrite(p.lines.with(at, p.lines[at].replace(a, b)));
  const asked = p.server.requests.length;
  const { code, events } = await p.run('--continue');

  expect([code, events('session.updated')[0].id]).toEqual([0, p.id]);
  expect(events('notice.raised')[0].message).toContain(`first line ${at + 1}.`);
  expect(promptOf(p.server.requests[asked])).toContain(TASK);
});

test.each(['tool.completed', 'history.reply'])(
  'with an early %s lost, the saved compaction still serves',
  async (type) => {
    const p = await stoppedSession(60);
    const resume = async (lines) => {
      p.rewrite(lines);
      const asked = p.server.requests.length;
      await p.run('--continue');
      return p.server.requests.slice(asked).map(({ messages }) => messages);
    };
    const whole = await resume(p.lines);
    expect(JSON.stringify(whole)).toContain('<summary>');
    expect(await resume(p.lines.toSpliced(p.lines.findIndex(ofType(type)), 1))).toEqual(whole);
  },
  60_000,
);

test('a log that holds nothing, or is a later release’s, can still be deleted', async () => {
  const p = await project({ script: () => 'Done.' });
  for (const content of ['', '{"type":"log.opened","version":9,"cwd":"/","project":"/"}\n']) {
    await p.run('go');
    writeFileSync(p.logFile(), content);
    expect([(await p.longhaul('sessions', 'delete', p.ids()[0])).code, p.ids()]).toEqual([0, []]);
  }
});

const UNSHARE = ['--user', '--map-root-user', '--pid', '--fork', '--mount-proc', '--kill-child'];
const hasNamespaces = spawnSync('unshare', [...UNSHARE, 'true']).status === 0;
if (!hasNamespaces) console.warn('Not run, as `unshare` does not work here: a run in a container.');

if (hasNamespaces) {
  test('a run in another PID namespace is live until it is killed', async () => {
    const p = await project({ script: [bash('touch started; sleep 600'), 'Done.'] });
    const shell = `set -- unshare ${UNSHARE.join(' ')} "$@"`;
    const run = p.start(['run', 'go', '--yes'], { shell });
    await waitFor(() => p.has('started'));

    expect((await p.longhaul('sessions')).stdout).toContain('live: executing');
    await expect(p.run('--continue')).rejects.toThrow('in use');
    expect((await p.longhaul('sessions', 'delete', p.ids()[0])).code).toBe(2);

    run.child.kill('SIGKILL');
    await run.exited;
    expect((await p.run('--continue')).code).toBe(0);
  });
}
