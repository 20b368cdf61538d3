import type * as z from 'zod';
import type { FileChange } from '../workspace/file-change.js';
import { defineTool } from './define.js';
import type { Tool } from './tool.js';

interface ChangeSpec<Schema extends z.ZodObject> {
  name: string;
  description: string;
  schema: Schema;
  files(args: z.output<Schema>): string[];
  plan(args: z.output<Schema>): Promise<FileChange>;
}

/** A tool that changes one file. Its preview and its run come from the same plan. */
export function defineChange<Schema extends z.ZodObject>(spec: ChangeSpec<Schema>): Tool {
  const { plan, ...rest } = spec;
  return defineTool({
    ...rest,
    access: 'write',
    async preview(args) {
      const { kind, diff } = await plan(args);
      return kind === 'none' ? undefined : diff.text;
    },
    async run(args) {
      const { name, kind, diff, apply } = await plan(args);
      if (kind === 'none') {
        return { output: `No change: ${name} already has this content.`, summary: 'no change' };
      }
      await apply();
      const lines = `+${diff.added} -${diff.removed} lines`;
      const output = `${kind === 'create' ? 'Created' : 'Changed'} ${name} (${lines}).`;
      return { output, summary: kind === 'create' ? `created, ${lines}` : lines, diff: diff.text };
    },
  });
}
