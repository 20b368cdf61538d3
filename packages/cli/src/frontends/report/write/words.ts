import type { EndReason, PlanItem } from '@longhaul/core';
import { formatCount } from '../../../base/format.js';
import { oneLine } from '../../../base/printable.js';
import { endingName } from '../../wording.js';
import { code, joined, present, type Line } from '../document.js';
import type { Account } from '../read/account.js';
import type { Changes } from '../read/changes.js';
import type { Run } from '../read/runs.js';

const MAX_NAMES = 12;

export function runState({ current }: Account, run: Run): string {
  if (run.ending) return endingName(run.ending.reason);
  return run === current ? 'Still working' : 'Killed';
}

/** "25 Dec 2030, 23:05 CET", in the reader's own zone. */
export function formatTime(timestamp: number): string {
  return new Date(timestamp).toLocaleString('en-GB', {
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  });
}

/** A text on one line, ending as a sentence does. */
export const sentence = (text: string, width = 600) =>
  oneLine(text, width).replace(/(?<=[^.!?…])$/u, '.');

/** An ending's message may go on with a loop's evidence or a check's output. */
export function splitMessage(reason: EndReason, message: string): [gist: string, rest: string] {
  const [first = '', ...rest] = message.split('\n');
  if (reason !== 'loop' && reason !== 'idle') return [sentence(message, 1500), ''];
  const gist = first.replace(/ The end of its output:$/, '').replace(/:$/, '');
  return [sentence(gist), rest.join('\n')];
}

/** "`a`, `b` and 3 more". */
export function names(all: string[], most = MAX_NAMES): Line {
  const rest = all.length - most;
  const shown = joined(all.slice(0, most).map(code), ', ');
  return rest > 0 ? [...shown, ` and ${formatCount(rest)} more`] : shown;
}

export const openSteps = (plan: PlanItem[] = []) =>
  plan.filter(({ status }) => status !== 'completed').map(({ step }) => step);

/** "added, +40". */
export function changeOf(file: Changes['files'][number]): string {
  if (!file.kind) return '';
  const { kind, added, removed, omitted } = file;
  const lines = present([
    added && `+${formatCount(added)}`,
    removed && `−${formatCount(removed)}`,
  ]).join(' ');
  const note = omitted === 'uncovered' ? 'not in the checkpoints' : omitted;
  return present([kind !== 'modified' && kind, lines, note]).join(', ');
}
