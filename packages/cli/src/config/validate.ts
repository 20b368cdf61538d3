import * as z from 'zod';
import { likelySpelling } from '../base/spelling.js';
import { UsageError } from '../base/errors.js';
import { configSchema, type Settings } from './schema.js';

/** Checks one source. `where` names a key for the user: by its file, its variable or its flag. */
export function validate(input: unknown, where: (key: string) => string): Settings {
  const { error } = configSchema.safeParse(input, { reportInput: true });
  if (!error) return input as Settings;
  throw new UsageError(error.issues.flatMap((issue) => explain(issue, where)).join('\n'));
}

function explain(issue: z.core.$ZodIssue, where: (key: string) => string): string[] {
  const path = issue.path.map(String);
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map(
      (key) => `${where([...path, key].join('.'))} is not a setting.${keyHint(path, key)}`,
    );
  }
  const guess =
    issue.code === 'invalid_value' && likelySpelling(String(issue.input), issue.values.map(String));
  return [`${where(path.join('.'))} ${issue.message}.${guess ? ` Did you mean "${guess}"?` : ''}`];
}

function keyHint(path: string[], key: string): string {
  if (key === 'api_key') return ' Keys stay out of files: name a variable in api_key_env.';
  const siblings = keysAt(path);
  const home = [[], ['behavior'], ['permissions'], ['sandbox'], ['hooks']].find((other) =>
    keysAt(other).includes(key),
  );
  if (home) return ` It belongs ${home[0] ? `under [${home[0]}]` : 'at the top, above any table'}.`;
  const guess = likelySpelling(key, siblings);
  return guess ? ` Did you mean "${guess}"?` : ` The settings there: ${siblings.join(', ')}.`;
}

/** The settings in the table at `path`. */
export function keysAt(path: string[], schema: unknown = configSchema): string[] {
  const [next, ...rest] = path;
  if (schema instanceof z.ZodRecord) return keysAt(rest, schema.valueType);
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return keysAt(path, schema.unwrap());
  }
  if (!(schema instanceof z.ZodObject)) return [];
  return next === undefined ? Object.keys(schema.shape) : keysAt(rest, schema.shape[next]);
}
