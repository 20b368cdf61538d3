import type { Feature } from '../../agent/feature.js';
import type { Session } from '../../session/session.js';
import { changedFiles } from '../../workspace/snapshot.js';
import type { Workspace } from '../../workspace/workspace.js';

type Snapshot = Map<string, string>;

/** Which files have changed, whichever tool or command did it, and `/undo`. */
export function changes(session: Session, workspace: Workspace): Feature {
  let originals: Snapshot | undefined;
  let latest: Snapshot | undefined;
  let version = 0;

  return {
    commands: { 'files.undo': () => undoTurn(session, workspace) },
    onTurn: () => workspace.undo.beginTurn(),
    // Waiting until a tool runs keeps the look at the disk out of start-up.
    async beforeCall() {
      originals ??= await workspace.snapshot();
    },
    async progress() {
      const before = latest;
      latest = await workspace.snapshot();
      if (before && changedFiles(before, latest).length > 0) version++;
      return String(version);
    },
    async report() {
      const before = originals;
      originals = undefined;
      return { filesChanged: before ? changedFiles(before, await workspace.snapshot()) : [] };
    },
  };
}

async function undoTurn(session: Session, workspace: Workspace): Promise<void> {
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
