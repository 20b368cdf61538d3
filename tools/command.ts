import { scratchDir } from '@longhaul/testkit';
import { fileURLToPath } from 'node:url';

/** The built command. */
export const BIN = fileURLToPath(new URL('../packages/cli/dist/longhaul.js', import.meta.url));

/** A scratch project and home, with an environment that knows only this endpoint. */
export function scratchProject(url: string, files?: Record<string, string>) {
  const env = {
    PATH: process.env.PATH,
    HOME: scratchDir(),
    OPENAI_BASE_URL: url,
    LONGHAUL_MODEL: 'gpt-4o',
  };
  return { cwd: scratchDir(files), env };
}

export const bash = (command: string) => ({ calls: [{ name: 'bash', args: { command } }] });

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}
