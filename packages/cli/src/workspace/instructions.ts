import { readFileSync, realpathSync, statSync } from 'node:fs';
import { decodeSaved } from '../base/decode.js';
import { codeOf, messageOf } from '../base/errors.js';
import type { Environment } from './environment.js';

const MAX_INSTRUCTION_BYTES = 256 * 1024;

/**
 * The text of a file that is written for the model, such as AGENTS.md. One that is there but cannot
 * be used gets a warning. Pass the `environment` if the agent could have made the file.
 */
export function readInstructions(
  path: string,
  warn: (message: string) => void,
  environment?: Environment,
): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    // A command could make it a link to what the sandbox hides.
    const real = realpathSync(path);
    const verdict = real === path ? undefined : environment?.mayRead(real);
    if (verdict?.allowed === false) throw new Error(verdict.reason);
    if (stats.size > MAX_INSTRUCTION_BYTES) throw new Error('it is larger than 256 KB');
    return decodeSaved(readFileSync(path)).trim();
  } catch (error) {
    const isMissing = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
    if (!isMissing) warn(`${path} was left out: ${messageOf(error)}.`);
    return undefined;
  }
}
