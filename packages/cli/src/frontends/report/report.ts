import { writerOf } from '../../session/lock.js';
import type { StoredSession } from '../../session/store.js';
import { toMarkdown } from './markdown.js';
import { page } from './page/page.js';
import { Account } from './read/account.js';
import { readChanges } from './read/changes.js';
import { compose } from './write/compose.js';

/** The report on a live, killed or finished session, as Markdown that a terminal can print. */
export async function markdownReport(stored: StoredSession, env: NodeJS.ProcessEnv) {
  const { account, changes } = await read(stored, env);
  return toMarkdown(compose(account, changes));
}

/** The same as one page of HTML, with the diffs, the charts and the transcript. It comes in pieces. */
export async function htmlReport(stored: StoredSession, env: NodeJS.ProcessEnv) {
  const { account, changes } = await read(stored, env);
  return page(stored.log, account, changes);
}

async function read(stored: StoredSession, env: NodeJS.ProcessEnv) {
  // A session that this process has opened was described before it had a writer.
  const session = { ...stored, writer: writerOf(stored.dir) };
  const account = new Account(session);
  return { account, changes: await readChanges(session, account, env) };
}
