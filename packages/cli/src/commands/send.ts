import type { Flags } from './flags.js';
import { print } from '../frontends/streams.js';
import { post } from '../session/inbox.js';
import { UsageError } from '../base/errors.js';
import { isLive, projectSessions, userStore } from './targets.js';

export function send(words: string[], flags: Flags): number {
  const [id = '', ...rest] = words;
  const text = (flags.all ? words : rest).join(' ').trim();
  if (!text) throw new UsageError('Use `longhaul send ID "text"` or `longhaul send --all "text"`.');

  const sessions = flags.all ? projectSessions(flags).filter(isLive) : [userStore().find(id)];
  if (sessions.length === 0) throw new UsageError('No run of this project is live.');
  for (const session of sessions) {
    post(session.dir, { type: 'message.send', text, source: flags.all ? 'commander' : 'direct' });
    print(
      isLive(session)
        ? `Sent to ${session.id}.`
        : `${session.id} is not live. It gets the message when it is resumed.`,
    );
  }
  return 0;
}
