import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { expect, test } from '@jest/globals';
import { build } from 'esbuild';

test('the guard bundles and runs where there is no Node, and permissions say that they cannot', async () => {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('../dist/index.js', import.meta.url))],
    bundle: true,
    platform: 'browser',
    globalName: 'library',
    write: false,
  });
  const webOnly = { TextEncoder, TextDecoder, structuredClone };
  const { LoopGuard, PermissionManager } = runInNewContext(
    `${outputFiles[0].text}; library`,
    webOnly,
  );

  const call = { tool: 'look', args: {} };
  const guard = new LoopGuard();
  for (let i = 0; i < 3; i++) await guard.afterToolExecution(call, { output: 'x' });
  const restored = new LoopGuard({ state: guard.toJSON() });
  expect((await restored.beforeToolExecution(call)).decision).toBe('skip');
  expect(() => new PermissionManager()).toThrow('PermissionManager needs Node.js');
});
