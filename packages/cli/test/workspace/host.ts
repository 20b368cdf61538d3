// A process that runs tool calls, for tests that kill or limit it: host.ts FOLDER CALLS_AS_JSON
// With no calls, it starts a process, prints its id and dies in the same instant.
import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { builtinTools } from '../../src/tools/index.js';
import { Processes } from '../../src/workspace/processes.js';
import { Workspace } from '../../src/workspace/workspace.js';

const { env } = process;
const cwd = process.argv[2];
const calls = JSON.parse(process.argv[3]);
const workspace = new Workspace({
  cwd,
  env,
  dataDir: join(cwd, '../session'),
  redact: (text) => text,
  mayRead: () => true,
  outputLimit: () => 1000,
});

for (const { name, args } of calls) {
  const tool = builtinTools(workspace).find(({ definition }) => definition.function.name === name);
  console.log(JSON.stringify(await tool?.run(args, { signal: new AbortController().signal })));
}
if (calls.length === 0) {
  const { pid } = new Processes().start(['sleep', '600'], {
    cwd,
    env,
    stdio: ['ignore', 'ignore', 'ignore'],
  });
  writeSync(1, String(pid));
  process.kill(process.pid, 'SIGKILL');
}
