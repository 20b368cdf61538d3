import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from '@jest/globals';
import { PermissionManager, type PermissionManagerOptions } from '../../src/permissions/manager.js';

/** A scratch workspace with a folder beside it. Commands are only ever judged here, never run. */
export function project(files: string[] = [], links: Record<string, string> = {}) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'permissions-')));
  const workspace = join(top, 'project');
  afterAll(() => rmSync(top, { recursive: true }));
  for (const file of ['a.txt', 'sub/b.txt', '../outside/c.txt', ...files]) {
    mkdirSync(dirname(join(workspace, file)), { recursive: true });
    writeFileSync(join(workspace, file), 'text\n');
  }
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(workspace, link));
  const manager = (options: PermissionManagerOptions = {}) =>
    new PermissionManager({ workspace, ...options });
  return { top, workspace, manager };
}

export const bash = (command: string) => ({ tool: 'bash', args: { command } });
export const read = (path: string) => ({ tool: 'read_file', args: { path } });
export const write = (path: string) => ({ tool: 'write_file', args: { path, content: '' } });

/** One command a line, as written. */
export const lines = (text: TemplateStringsArray) =>
  text.raw[0].trim().replaceAll('\\$', '$').split(/\n\s*/);
