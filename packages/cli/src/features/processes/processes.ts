import type { Feature } from '../../agent/feature.js';
import { recordsOf } from '../../session/log-reader.js';
import type { Session } from '../../session/session.js';
import { endingOf, labelOf } from '../../tools/process.js';
import type { Workspace } from '../../workspace/workspace.js';

/** Puts background processes in the log, and tells the model of each that has ended. */
export function processes(
  session: Session,
  { background }: Workspace,
  { isOneRun = false },
): Feature {
  const news = session.state.latest('process.started') ? accountForEarlier(session) : [];
  const ended: number[] = [];
  background.lastId = session.state.latest('process.started')?.id ?? 0;
  background.onEvent = (event) => {
    session.record(event);
    if (event.type === 'process.ended') ended.push(event.id);
  };

  return {
    onEvent({ type }) {
      if (type !== 'step.started') return;
      for (const job of ended.splice(0).map((id) => background.get(id))) {
        if (!job?.ending || job.isReported) continue;
        // What it printed is a tool's output, and must not come in the user's voice.
        const more = job.unread.trim() ? ' It has output that you have not read.' : '';
        news.push(`${labelOf(job)} ${endingOf(job.ending)}.${more}`);
      }
      const content = news.splice(0).join('\n');
      if (content) session.record({ type: 'history.note', content });
    },
    async report() {
      if (isOneRun) await background.stopAll();
      return {};
    },
    close: () => background.stopAll(),
  };
}

/** Ends in the log what a kill left open, and returns what the model has not heard. */
function accountForEarlier(session: Session): string[] {
  const unheard = new Map<number, { command: string; ending?: { exitCode?: number } }>();
  for (const record of recordsOf(
    session.stored.log,
    'process.started',
    'process.ended',
    'step.started',
  )) {
    if (record.type === 'process.started') unheard.set(record.id, { command: record.command });
    if (record.type === 'process.ended') {
      const known = unheard.get(record.id);
      if (known) known.ending = record;
    }
    if (record.type !== 'step.started') continue;
    for (const [id, { ending }] of unheard) if (ending) unheard.delete(id);
  }
  return [...unheard].map(([id, { command, ending }]) => {
    if (!ending) session.record({ type: 'process.ended', id });
    const label = labelOf({ id, shell: { command } });
    if (ending?.exitCode !== undefined) return `${label} ${endingOf(ending)}.`;
    return `${label} is gone: processes end when Longhaul exits. Start it again if you need it.`;
  });
}
