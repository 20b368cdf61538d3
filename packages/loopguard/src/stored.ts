import * as z from 'zod/mini';

/** Checks stored state, and returns a copy of it. The error names the first thing that is wrong. */
export function parseStored<T>(schema: z.ZodMiniType<T>, state: unknown, owner: string): T {
  const parsed = z.safeParse(schema, state);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const where = issue?.path.join('.');
  const cause = !where
    ? 'it is not an object'
    : where === 'version'
      ? 'it has no version that this release knows'
      : `${where} is missing or invalid`;
  throw new TypeError(`The state is not from ${owner}.toJSON(): ${cause}.`);
}
