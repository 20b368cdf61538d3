import { recallTool as definition, runRecallTool, type EffectsOf } from '@longhaul/compaction';
import { imagesOf, type Message } from '../base/messages.js';
import { oneLine } from '../base/printable.js';
import type { Workspace } from '../workspace/workspace.js';
import { SUMMARY_WIDTH } from './define.js';
import type { Tool } from './tool.js';

/** Reads from the whole history, whatever has been compacted or restarted since. */
export const recallTool = (
  history: readonly Message[],
  workspace: Workspace,
  effectsOf: EffectsOf,
): Tool => ({
  definition,
  access: 'none',
  async run(args) {
    const output = runRecallTool(history, args, {
      maxCharacters: workspace.outputLimit(),
      effectsOf,
    });
    const { id, offset } = Object(args) as { id?: unknown; offset?: unknown };
    const images = offset ? [] : imagesOf(history[Number(id)]?.content);
    return { output, summary: oneLine(output, SUMMARY_WIDTH), images };
  },
});
