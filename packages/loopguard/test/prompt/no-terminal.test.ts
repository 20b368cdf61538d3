import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';

const HANDLER = new URL('../../dist/index.js', import.meta.url).href;

test('a pipe on standard input is not a person: no wait, and no yes', async () => {
  const script = `
    const { ConsolePermissionPromptHandler } = await import(${JSON.stringify(HANDLER)});
    const call = { tool: 'task', args: {} };
    const request = { kind: 'permission', call, reason: '', patterns: [], evidence: [] };
    console.log((await new ConsolePermissionPromptHandler().prompt(request)).choice);`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script]);
  child.stdin.write('a\n');
  const [output] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  expect(output).toBe('deny\n');
});
