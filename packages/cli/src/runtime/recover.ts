import { abandonCalls } from '../agent/calls.js';
import type { Context } from '../agent/context.js';
import type { Session } from '../session/session.js';
import type { Toolbox } from '../tools/toolbox.js';
import { removeDrafts } from '../workspace/atomic-write.js';
import type { Workspace } from '../workspace/workspace.js';

const KILLED =
  'Interrupted: Longhaul was killed before this call had a result. It may have run in part ' +
  'or in whole, so check before you repeat it.';

/** Makes a session fit to go on, whether it is new, was closed, or was killed in mid-step. */
export function recover(
  session: Session,
  { context, tools, workspace }: { context: Context; tools: Toolbox; workspace: Workspace },
): void {
  const { state, damage } = session;
  if (damage) session.notice('warning', damage);
  context.renewSystemPrompt();
  if (state.openQuestion) {
    session.record({ type: 'permission.answered', id: state.openQuestion, choice: 'deny' });
  }
  // A write that was under way has left its temporary file beside the target.
  for (const call of state.openCalls) {
    const { tool, args } = tools.resolve(call.function);
    const written = tool?.access === 'write' ? tool.files?.(args) : undefined;
    for (const path of written ?? []) removeDrafts(workspace.resolve(path));
  }
  abandonCalls(session, KILLED);
  session.enter('idle');
}
