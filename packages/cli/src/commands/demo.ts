import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { DEMO_FILES } from '../frontends/demo/project.js';
import { DEMO_TASK } from '../frontends/demo/script.js';
import { ScriptedModel } from '../frontends/demo/scripted-model.js';
import { runHeadless } from '../frontends/headless/headless.js';
import { withShutdown } from '../frontends/shutdown.js';
import { hasTerminal } from '../frontends/streams.js';
import type { Flags } from './flags.js';

const CONTEXT_WINDOW = 8000;
const LABEL =
  'Demo: the model is a built-in script. The loop, tools, compaction and loop guard are real, ' +
  'on a scratch project with an 8k window.';

/** It has a home of its own, so it uses none of the user's settings and leaves nothing behind. */
export async function demo(_: string[], { json }: Flags): Promise<number> {
  const onScreen = hasTerminal() && !json;
  const model = new ScriptedModel({ wordMs: onScreen ? 30 : 0 });
  const models = { main: { model, contextWindow: CONTEXT_WINDOW } };
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'longhaul-demo-')));
  try {
    const cwd = join(home, 'shop');
    for (const [name, content] of Object.entries(DEMO_FILES)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), content);
    }
    const env = { HOME: home, PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) };
    const options = { cwd, env, yes: true, autoPromptForLoops: false };
    return await withShutdown(async (shutdown) => {
      const notices = [{ level: 'info', message: LABEL } as const];
      const job = { task: DEMO_TASK, shutdown, notices, json };
      if (!onScreen) return runHeadless(options, job, { models });
      const { runDashboard } = await import('../frontends/dashboard/host.js');
      return runDashboard(options, job, { models });
    });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
