import type { PermissionManager } from '@longhaul/loopguard';
import type { Config } from '../../config/schema.js';
import type { Listing } from '../../model/discover.js';
import { ago } from '../session-table.js';
import { overviewOf } from '../../session/overview.js';
import type { StoredSession } from '../../session/store.js';
import { formatDuration, plural } from '../../base/format.js';
import { oneLine } from '../../base/printable.js';
import type { Menus } from './menus.js';

const SESSIONS_OFFERED = 50;

export function pickModel(menus: Menus, { names, problem }: Listing, current?: string) {
  const unlisted = `Which model?\n${problem ?? 'The endpoint lists none.'}`;
  const options = names.map((name) => ({
    value: name,
    label: name,
    detail: name === current ? 'in use' : undefined,
  }));
  return menus.ask(names.length > 0 ? 'Which model?' : unlisted, {
    options,
    freeText: "Type a model's name",
  });
}

export async function pickSession(menus: Menus, sessions: StoredSession[]) {
  const options = sessions
    .filter(({ writer }) => !writer)
    .slice(0, SESSIONS_OFFERED)
    .map(overviewOf)
    .filter(({ task }) => task)
    .map(({ id, task, name, steps, status, updatedAt }) => ({
      value: id,
      label: oneLine(name ?? task, 60),
      detail: `${ago(updatedAt, Date.now())} · ${plural(steps, 'step')} · ${status} · ${id}`,
    }));
  if (options.length > 0) return menus.ask('Resume which session?', { options });
  menus.tell('info', 'This project has no other session to resume.');
  return undefined;
}

/** Shows the rules, and offers to forget a remembered answer. True if one was forgotten. */
export async function reviewPermissions(
  menus: Menus,
  rules: Config['permissions'],
  manager: PermissionManager,
): Promise<boolean> {
  const options = manager.remembered().map(({ pattern, action, expiresAt }) => ({
    value: pattern,
    label: `${action} ${pattern}`,
    detail:
      expiresAt === null
        ? 'for this session'
        : `for another ${formatDuration(expiresAt - Date.now())}`,
  }));
  const lines = Object.entries(rules).map(
    ([action, list]) => `${action}: ${list.join(', ') || 'no rules'}`,
  );
  menus.tell('info', [...lines, plural(options.length, 'remembered answer')].join('\n'));

  const pattern = options.length > 0 && (await menus.ask('Forget which answer?', { options }));
  if (!pattern) return false;
  manager.forget(pattern);
  menus.tell('info', `Forgot ${pattern}`);
  return true;
}
