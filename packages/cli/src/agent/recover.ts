import { plural } from '../base/format.js';
import { abandonCalls } from './calls.js';
import type { Parts } from './parts.js';

/** Makes a session fit to go on, whether it is new, was closed, or was killed in mid-step. */
export function recover({ session, systemPrompt }: Parts): void {
  const { state, damagedLines } = session;
  if (damagedLines.length > 0) {
    const lines = plural(damagedLines.length, 'damaged line');
    session.notice('warning', `Passed over ${lines} of the log, first line ${damagedLines[0]}.`);
  }
  // The folder or AGENTS.md may have changed. If neither has, the provider's cache holds.
  const content = systemPrompt();
  if (content !== state.history[0]?.content) session.record({ type: 'history.system', content });
  if (state.openQuestion) {
    session.record({ type: 'permission.answered', id: state.openQuestion, choice: 'deny' });
  }
  abandonCalls(
    session,
    'Interrupted: Longhaul was killed before this call had a result. It may have run in part ' +
      'or in whole, so check before you repeat it.',
  );
  session.enter('idle');
}
