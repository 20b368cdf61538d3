import type { CallEffects, CallInfo, EffectsOf } from '@longhaul/compaction';
import type { Workspace } from '../workspace/workspace.js';
import type { Toolbox } from './toolbox.js';

/**
 * Tells compaction what each call in the history did, by its tool's own declaration. `failures` has
 * the ids of the results that were errors or refusals. What a tool does not declare, such as the
 * files of a shell command, compaction finds by convention.
 */
export function callEffects(
  tools: Toolbox,
  workspace: Workspace,
  failures: ReadonlySet<number>,
): EffectsOf {
  function declared({ name, args: given }: CallInfo): CallEffects {
    const json = typeof given === 'string' ? given : JSON.stringify(given);
    const { tool, args } = tools.resolve({ name, arguments: json });
    if (tool?.access === 'none') return { reads: [], changes: [], plan: tool.plan?.(args) };
    const files = tool?.files?.(args).map((path) => workspace.nameOf(path));
    if (!files) return {};
    return tool?.access === 'write' ? { reads: [], changes: files } : { reads: files, changes: [] };
  }

  // The history only grows, and each compaction asks about the same calls many times.
  const known: CallEffects[] = [];
  return (call) => {
    const id = call.result?.id;
    if (id === undefined) return undefined;
    return (known[id] ??= { ...declared(call), failed: failures.has(id) });
  };
}
