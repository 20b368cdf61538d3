import type { Run } from './run.js';

/** Holds while the run is paused, also by a command that has only just reached the inbox. */
export async function pauseGate({ parts: { session }, control }: Run): Promise<void> {
  session.inbox.drain();
  if (!control.paused) return;
  session.enter('paused');
  await control.gate();
  session.inbox.drain();
}

/** Moves the queued messages into the history, then the nudge, unless the user has spoken. */
export function deliverMessages({ parts: { session, guard, workspace }, nudger }: Run): void {
  for (const message of [...session.state.queue.values()]) {
    session.record({ type: 'message.added', ...message });
    if (message.source === 'swarm') continue;
    session.count({ turns: 1 });
    guard.detector.recordUserMessage(message.text);
    workspace.undo.beginTurn();
    nudger.reset();
  }
  nudger.deliver();
}
