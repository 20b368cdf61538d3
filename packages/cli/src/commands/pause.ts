import type { Flags } from './flags.js';
import { print } from '../frontends/streams.js';
import { post } from '../session/inbox.js';
import { liveTarget } from './targets.js';

export function pause([id]: string[], flags: Flags): number {
  const session = liveTarget(id, flags);
  post(session.dir, { type: 'run.pause' });
  print(`${session.id} will hold before its next model call.`);
  return 0;
}

export function unpause([id]: string[], flags: Flags): number {
  const session = liveTarget(id, flags);
  post(session.dir, { type: 'run.unpause' });
  print(`${session.id} goes on.`);
  return 0;
}
