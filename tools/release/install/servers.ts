import { listen, scratchDir, waitFor } from '@longhaul/testkit';
import { buildSync } from 'esbuild';
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageNamed, readManifest, ROOT } from '../packages.js';
import { run, USER_ENV } from '../run.js';
import { projectWith } from './consumer.js';

const FILES = {
  'main.js': `import { work } from './work.js';
    work().then(console.log);`,
  'worker.js': `import { work } from './work.js';
    export default { test: async () => console.log(await work()) };`,
  'worker.capnp': `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [(name = "main", worker = (
      modules = [(name = "worker", esModule = embed "worker.bundle.js")],
      compatibilityDate = "2025-01-01"))]);`,
  'app/route.js': `import { work } from '../work.js';
    export const POST = async () => new Response(await work());`,
  'next.config.js': `export default { output: 'standalone' };`,
};

/** Both libraries give the same results in each kind of server as in Node, with no configuration. */
export async function checkServers(): Promise<string> {
  const tarballs = ['compaction', 'loopguard'].map((name) => packageNamed(name).tarball);
  const folder = await projectWith(...tarballs, 'workerd', 'next', 'react', 'react-dom');
  cpSync(join(ROOT, 'tools/release/fixtures/work.js'), join(folder, 'work.js'));
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const versions = ['workerd', 'next'].map(
    (name) => `${name} ${readManifest(join(folder, 'node_modules', name)).version}`,
  );

  const node = (await run([process.execPath, 'main.js'], folder)).trim();
  assert.match(node, /"narrative":"written".*"decision":"skip"/);
  const results = {
    esbuild: await inBundle(folder),
    workerd: await inWorkerd(folder),
    next: await inNext(folder),
  };
  assert.deepEqual(results, { esbuild: node, workerd: node, next: node });
  return versions.join(', ');
}

async function inBundle(folder: string): Promise<string> {
  const outfile = join(scratchDir(), 'server.cjs');
  buildSync({
    entryPoints: [join(folder, 'main.js')],
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
  });
  return (await run([process.execPath, outfile], dirname(outfile))).trim();
}

/** At this compatibility date it has no `node:` module, and no file system. */
async function inWorkerd(folder: string): Promise<string | undefined> {
  const outfile = join(folder, 'worker.bundle.js');
  buildSync({
    entryPoints: [join(folder, 'worker.js')],
    outfile,
    bundle: true,
    format: 'esm',
    conditions: ['workerd'],
  });
  const output = await run(['node_modules/.bin/workerd', 'test', 'worker.capnp'], folder);
  return /{.*}/.exec(output)?.[0];
}

/** It removes the project, so that the server has only what Next copied. */
async function inNext(folder: string): Promise<string> {
  const env = { ...USER_ENV, NEXT_TELEMETRY_DISABLED: '1' };
  await run(['node_modules/.bin/next', 'build'], folder, env);
  const deployed = scratchDir();
  cpSync(join(folder, '.next/standalone'), deployed, { recursive: true, verbatimSymlinks: true });
  rmSync(folder, { recursive: true });

  const { origin, close } = await listen(() => undefined);
  await close();
  const { hostname: HOSTNAME, port: PORT } = new URL(origin);
  const server = spawn(process.execPath, ['server.js'], {
    cwd: deployed,
    env: { ...env, HOSTNAME, PORT },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let printed = '';
  server.stdout.setEncoding('utf8').on('data', (text: string) => (printed += text));
  try {
    await waitFor(() => printed.includes('Ready'));
    return await (await fetch(origin, { method: 'POST' })).text();
  } finally {
    server.kill();
  }
}
