import * as z from 'zod';
import { post } from '../session/inbox.js';
import type { SessionStore, StoredSession } from '../session/store.js';
import { plural } from '../base/format.js';
import { defineTool } from './define.js';

/** Reaches the other live `--swarm` runs of the sender's project. */
export const broadcastTool = (store: SessionStore, sender: StoredSession) =>
  defineTool({
    name: 'broadcast',
    description: 'Tell the other agents in this project something that they need to know.',
    schema: z.object({ text: z.string().min(1).max(4000) }),
    // It exists only under --swarm, which is the user's consent to it.
    access: 'none',
    async run({ text }) {
      const peers = store
        .list(sender.header.project)
        .filter(({ id, writer }) => writer?.swarm && id !== sender.id);
      for (const { dir } of peers) {
        post(dir, { type: 'message.send', source: 'swarm', text: `Agent ${sender.id}: ${text}` });
      }
      const output = `Sent to ${plural(peers.length, 'other agent')}.`;
      return { output, summary: output };
    },
  });
