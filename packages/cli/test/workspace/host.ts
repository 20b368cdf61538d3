// A process that runs tool calls, for tests that kill or limit it: host.ts FOLDER CALLS_AS_JSON
import { join } from 'node:path';
import { builtinTools } from '../../src/tools/index.js';
import { Workspace } from '../../src/workspace/workspace.js';

const [cwd, calls] = process.argv.slice(2);
const tools = builtinTools(
  new Workspace({
    cwd,
    dataDir: join(cwd, '../session'),
    env: process.env,
    redact: (text) => text,
    mayRead: () => true,
    outputLimit: () => 1000,
  }),
);

for (const { name, args, dieAtOnce } of JSON.parse(calls)) {
  const tool = tools.find(({ definition }) => definition.function.name === name);
  const outcome = tool?.run(args, { signal: new AbortController().signal });
  if (dieAtOnce) process.kill(process.pid, 'SIGKILL');
  console.log(JSON.stringify(await outcome));
}
