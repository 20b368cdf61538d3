import type { AgentCommand, AgentEvent } from '@longhaul/core';
import { messageOf } from '../../base/errors.js';
import { plural } from '../../base/format.js';
import { oneLine } from '../../base/printable.js';
import { copyCheckpoints } from '../../features/checkpoints/fork.js';
import type { OpenAgent } from '../../runtime/open-agent.js';
import { copyBefore } from '../../session/fork.js';
import { readRecords } from '../../session/log-reader.js';
import { nameOf, rename } from '../../session/name.js';
import type { StoredSession } from '../../session/store.js';
import { ago } from '../session-table.js';
import type { Menus } from './menus.js';

export type Restore = Extract<AgentCommand, { type: 'files.undo' | 'files.redo' }>;

/** A message of the user's, and the last step before it. */
export interface Turn {
  id: string;
  text: string;
  timestamp: number;
  afterStep: number;
  /** Whether the agent has changed files since. */
  filesChanged?: boolean;
}

/** Asks which message to go back to, and whether the files go too. Nothing if the user backs out. */
export async function pickTurn(menus: Menus, stored: StoredSession) {
  const turns = turnsOf(stored).reverse();
  if (turns.length === 0) return void menus.tell('info', 'There is no message to go back to.');
  const options = turns.map(({ id, text, timestamp }) => ({
    value: id,
    label: oneLine(text, 200),
    detail: ago(timestamp, Date.now()),
  }));
  const id = await menus.ask('Go back to before which message?', { options });
  const turn = turns.find((each) => each.id === id);
  if (!turn?.filesChanged) return turn && { turn, withFiles: false };

  const what = await menus.ask('Files have changed since then. What goes back?', {
    options: [
      { value: 'both', label: 'The conversation and the files' },
      {
        value: 'conversation',
        label: 'Only the conversation',
        detail: 'the files stay as they are',
      },
    ],
  });
  return what ? { turn, withFiles: what === 'both' } : undefined;
}

/** A new session that ends just before the message. A log is never rewritten, so the old one stays whole. */
export async function forkBefore(turn: Turn, { inside: { session, setup } }: OpenAgent) {
  const { stored } = session;
  const fork = setup.store.create(setup.cwd, setup.project, stored.header.worktree);
  const name = nameOf(stored);
  try {
    await copyBefore(turn.id, stored, fork);
    if (name) rename(fork, name);
  } catch (error) {
    await setup.store.delete(fork.id);
    throw error;
  }
  const warning = await copyCheckpoints(stored.dir, fork.dir, turn.afterStep).catch(
    (error) => `Earlier changes can be undone only in session ${stored.id}. ${messageOf(error)}`,
  );
  return { id: fork.id, warning };
}

/** Undoes or redoes, asking first if the user's own changes would go. Nothing if it was not done. */
export async function restoreFiles(
  menus: Menus,
  agent: OpenAgent,
  command: Restore,
): Promise<string[] | undefined> {
  let outcome: AgentEvent<'files.restored'> | undefined;
  const unsubscribe = agent.events.subscribe('files.restored', (event) => (outcome = event));
  agent.send(command);
  await agent.commandsDone();
  unsubscribe();
  if (!outcome?.conflicts.length) return outcome?.files;

  const overwrite = await confirmOverwrite(menus, outcome.conflicts);
  return overwrite ? restoreFiles(menus, agent, { ...command, force: true }) : undefined;
}

export function confirmOverwrite(menus: Menus, files: string[]): Promise<boolean> {
  return menus.confirm(
    `Overwrite your own changes to ${plural(files.length, 'file')}?\n${files.join('\n')}`,
    { no: 'Leave all as it is', yes: 'Overwrite them' },
  );
}

function turnsOf({ log }: StoredSession): Turn[] {
  const turns: Turn[] = [];
  let afterStep = 0;
  for (const record of readRecords(log)) {
    if (record.type === 'step.started') afterStep = record.step;
    if (record.type === 'files.changed') for (const turn of turns) turn.filesChanged = true;
    if (record.type === 'message.added' && record.source === 'direct')
      turns.push({ ...record, afterStep });
  }
  return turns;
}
