import * as z from 'zod';
import { isRefusal, messageOf } from '../base/errors.js';
import { oneLine } from '../base/printable.js';
import type { Effects, Tool, ToolContext, ToolOutcome } from './tool.js';

const MAX_PROBLEMS = 5;
export const SUMMARY_WIDTH = 120;

/** Text that the system can take as a path or an argument. */
export const plainText = z.string().refine((text) => !text.includes('\0'), 'holds a NUL character');
export const filePath = plainText.min(1);
/** Half a surrogate pair would be saved as a stray byte. */
export const fileText = z.string().overwrite((text) => text.toWellFormed());
export const count = z.number().int().nonnegative();

interface ToolSpec<Schema extends z.ZodObject> {
  name: string;
  description: string;
  schema: Schema;
  /** Arguments that models send from habit. They work, but cost no tokens in the definition. */
  unlisted?: (keyof z.output<Schema> & string)[];
  access?: Effects['access'];
  files?(args: z.output<Schema>): string[];
  /** What it throws becomes a failed outcome, so the message should help the model. */
  run(args: z.output<Schema>, context: ToolContext): ToolOutcome | Promise<ToolOutcome>;
  preview?(args: z.output<Schema>): Promise<string | undefined>;
}

/** A tool that checks its arguments and never rejects. */
export function defineTool<Schema extends z.ZodObject>(spec: ToolSpec<Schema>): Tool {
  const { name, description, access, files, preview, unlisted = [] } = spec;
  // Ignoring an argument such as `append` would do something other than what was meant.
  const schema = spec.schema.strict();

  function parse(args: unknown): z.output<Schema> {
    const parsed = schema.safeParse(args ?? {}, { error: wordMissing });
    if (parsed.success) return parsed.data as z.output<Schema>;
    const problems = parsed.error.issues.slice(0, MAX_PROBLEMS).map(describeIssue).join('; ');
    const expected = Object.keys(schema.shape)
      .filter((key) => !unlisted.includes(key))
      .join(', ');
    throw new Error(`Bad arguments for ${name}: ${problems}. It takes: ${expected}.`);
  }

  function filesOf(args: unknown): string[] {
    try {
      return files?.(parse(args)) ?? [];
    } catch {
      return [];
    }
  }

  let accepted: object | undefined;
  const tool: Tool = {
    accepts: () => (accepted ??= z.toJSONSchema(schema, { io: 'input' })),
    access,
    files: files && filesOf,
    definition: {
      type: 'function',
      function: { name, description, parameters: parametersOf(spec.schema, unlisted) },
    },
    async run(args, context) {
      try {
        if (context.signal.aborted) return failure('Interrupted.');
        return await spec.run(parse(args), context);
      } catch (error) {
        return { ...failure(messageOf(error)), ...(isRefusal(error) && { denied: true }) };
      }
    },
  };
  if (!preview) return tool;
  const tryPreview = async (args: unknown) => preview(parse(args));
  return { ...tool, preview: (args) => tryPreview(args).catch(() => undefined) };
}

export function failure(output: string): ToolOutcome {
  return { output, summary: oneLine(output.split('\n', 1).join(), SUMMARY_WIDTH), isError: true };
}

/** The plain subset of JSON Schema that every provider takes; the rest is checked here. */
function parametersOf(schema: z.ZodObject, unlisted: string[]): Record<string, unknown> {
  const { $schema, ...parameters } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      delete jsonSchema.additionalProperties;
      delete jsonSchema.exclusiveMinimum;
      delete jsonSchema.minimum;
      delete jsonSchema.maximum;
      delete jsonSchema.minLength;
      delete jsonSchema.minItems;
    },
  });
  for (const name of unlisted) delete parameters.properties?.[name];
  return parameters;
}

function wordMissing(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.code === 'invalid_type' && issue.input === undefined ? 'missing' : undefined;
}

function describeIssue({ path, message }: z.core.$ZodIssue): string {
  return oneLine(path.length > 0 ? `${path.join('.')}: ${message}` : message, SUMMARY_WIDTH);
}
