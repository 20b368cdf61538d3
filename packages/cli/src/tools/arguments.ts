import * as z from 'zod';

/** Text that the system can take as a path or an argument. */
export const plainText = z.string().refine((text) => !text.includes('\0'), 'holds a NUL character');

export const filePath = plainText.min(1);

/** Left out or empty, it is the working folder. */
export const searchPath = plainText.optional().describe('Default: the working folder');

/** Small models often send a number as a string. */
export const count = z.coerce.number().int().nonnegative();

/** They do the same with true and false. */
export const flag = z.preprocess(parseIfJson, z.boolean().optional()).optional();

/** Some servers pass an argument on as the JSON text that the model wrote. Null is no value. */
export function parseIfJson(value: unknown): unknown {
  try {
    return (typeof value === 'string' ? JSON.parse(value) : value) ?? undefined;
  } catch {
    return value;
  }
}
