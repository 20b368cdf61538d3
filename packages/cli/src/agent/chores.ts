import { recordPrompt } from './prompt-events.js';
import type { Parts } from './parts.js';
import { runOwnCommand } from './tool-events.js';

// What the user can have done between steps.

export async function compactNow(parts: Parts, focus: string | undefined, signal: AbortSignal) {
  const { session, compactor, tools } = parts;
  const options = { focus, tools: tools.definitions, signal };
  const prompt = await compactor.compact(session.state.history, options);
  recordPrompt(parts, prompt);
  if (!prompt.compaction) session.notice('info', 'There is nothing to compact yet.');
}

export async function undoTurn({ session, workspace }: Parts): Promise<void> {
  const { restored, conflicts } = await workspace.undo.undo();
  if (conflicts.length > 0) {
    session.notice('warning', `Not restored, as they have changed since: ${conflicts.join(', ')}`);
  }
  if (restored.length > 0) {
    session.notice('info', `Restored ${restored.join(', ')}`);
    const content = `The user undid your latest changes to: ${restored.join(', ')}`;
    session.record({ type: 'history.note', content });
  }
  if (restored.length + conflicts.length === 0) session.notice('info', 'There is nothing to undo.');
}

export async function runUserCommand(parts: Parts, command: string, signal: AbortSignal) {
  const { output } = await runOwnCommand(parts, 'shell', command, signal);
  const content = `The user ran \`${command}\`, which printed:\n${output}`;
  parts.session.record({ type: 'history.note', content });
}
