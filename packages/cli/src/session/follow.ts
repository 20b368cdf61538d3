import type { AgentEvent } from '@longhaul/core';
import { linesFrom } from './lines.js';
import { parseRecord } from './log-reader.js';
import { isEvent } from './records.js';
import type { StoredSession } from './store.js';
import { watchFolder } from './watch-folder.js';

/** Gives every event of a log, then each new one as it is written. Returns the function to stop. */
export function follow(session: StoredSession, onEvent: (event: AgentEvent) => void): () => void {
  let offset = 0;
  const catchUp = () => {
    try {
      for (const { text, end, whole } of linesFrom(session.log, offset)) {
        if (!whole) break;
        offset = end;
        const record = parseRecord(text);
        if (record && isEvent(record)) onEvent(record);
      }
    } catch {
      // The session was deleted; what was read stays on the screen.
    }
  };
  const stop = watchFolder(session.dir, catchUp);
  catchUp();
  return stop;
}
