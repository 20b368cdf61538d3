import { createHash } from 'node:crypto';

/** What OpenAI and those who follow it allow. */
const MAX_LENGTH = 64;

/**
 * `mcp__SERVER__TOOL`. A name that had to be changed, or is taken, ends in a hash of the real
 * ones, so that a permission rule for it never comes to mean another tool.
 */
export function toolName(
  server: string,
  tool: string,
  taken: { has(name: string): boolean },
): string {
  const name = `mcp__${server}__${tool}`;
  const valid = name.replace(/[^\w-]/g, '_');
  if (valid === name && name.length <= MAX_LENGTH && !taken.has(name)) return name;
  const hash = createHash('sha256').update(`${server}\0${tool}`).digest('hex').slice(0, 6);
  return `${valid.slice(0, MAX_LENGTH - hash.length - 1)}_${hash}`;
}
