import type * as z from 'zod';
import { messageOf } from '../base/errors.js';
import { plural } from '../base/format.js';
import { applyChanges, type FileChange } from '../workspace/file-change.js';
import type { Workspace } from '../workspace/workspace.js';
import { defineTool } from './define.js';
import type { Tool, ToolOutcome } from './tool.js';

export interface Plan {
  changes: FileChange[];
  /** What the model should know of how its call was taken. */
  notes?: (string | undefined)[];
  /** Runs once the changes are made. */
  onApplied?(): void;
}

interface ChangeSpec<Schema extends z.ZodObject> {
  name: string;
  description: string;
  schema: Schema;
  files(args: z.output<Schema>): string[];
  plan(args: z.output<Schema>): Promise<Plan>;
}

export const LINE_ENDS_KEPT = 'A file keeps its line ends. To convert them, use bash (sed).';

const VERBS = { create: 'Created', change: 'Changed', delete: 'Deleted' };

/** A tool that changes files. Its preview and its run come from the same plan. */
export function defineChange<Schema extends z.ZodObject>(
  workspace: Workspace,
  { plan, ...spec }: ChangeSpec<Schema>,
): Tool {
  return defineTool({
    ...spec,
    access: 'write',
    preview: async (args) => outcomeOf(await plan(args)).diff,
    async run(args) {
      const planned = await plan(args);
      await applyChanges(workspace, planned.changes);
      planned.onApplied?.();
      return outcomeOf(planned);
    },
  });
}

/** Words what `work` throws as "a.txt is unchanged: the cause." */
export async function orUnchanged<T>(name: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new Error(`${name} is unchanged: ${messageOf(error)}`, { cause: error });
  }
}

function outcomeOf({ changes, notes = [] }: Plan): ToolOutcome {
  const lines = changes.map(({ kind, name, diff }) =>
    kind === 'none'
      ? `No change: ${name} already has this content.`
      : `${VERBS[kind]} ${name} (+${diff.added} -${diff.removed} lines).`,
  );
  const output = [...lines, ...notes.filter(Boolean)].join('\n');
  const made = changes.filter(({ kind }) => kind !== 'none');
  if (!made[0]) return { output, summary: 'no change' };

  const sum = (side: 'added' | 'removed') => made.reduce((all, { diff }) => all + diff[side], 0);
  const what = { create: 'created, ', delete: 'deleted, ', change: '', none: '' }[made[0].kind];
  const lead = made.length > 1 ? `${plural(made.length, 'file')}, ` : what;
  const diff = made.map((change) => change.diff.text).join('');
  return { output, summary: `${lead}+${sum('added')} -${sum('removed')} lines`, diff };
}
