import * as z from 'zod';
import { untilAborted } from '../base/abort.js';
import { UsageError } from '../base/errors.js';
import { oneLine } from '../base/printable.js';
import { defineTool, SUMMARY_WIDTH } from '../tools/define.js';
import type { Tool } from '../tools/tool.js';
import type { AgentTool } from './api.js';

/** A tool of the calling program's, as one of ours. */
export function adoptTool(tool: AgentTool): Tool {
  const { name, description, schema, access } = tool;
  if (typeof name !== 'string' || !/^[\w-]{1,64}$/.test(name)) {
    throw new UsageError(`A tool's name is up to 64 letters, digits, _ or -, and not "${name}".`);
  }
  // By zod's own test, which also knows a schema from another copy of it.
  if (!(schema instanceof z.ZodObject) || typeof tool.run !== 'function') {
    throw new UsageError(
      `The tool ${name} needs a schema, z.object(…) of zod 4, and a run function.`,
    );
  }
  return defineTool({
    name,
    description,
    schema,
    access,
    async run(args, { signal }) {
      const result = await untilAborted(tool.run(args, { signal }), signal);
      const output =
        (typeof result === 'string' ? result : JSON.stringify(result)) || '(no output)';
      return { output, summary: oneLine(output, SUMMARY_WIDTH) };
    },
  });
}
