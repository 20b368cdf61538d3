import type { AgentEvent } from '@longhaul/core';
import { fit, gap, restyle, span, type Line } from '../text/line.js';
import { theme } from '../text/theme.js';
import { indexAfter } from '../widgets/choice-list.js';
import type { Request } from './request-rows.js';

export type Decision = Pick<AgentEvent<'permission.answered'>, 'choice' | 'message' | 'scope'>;

export interface Answer {
  key: string;
  label: string;
  /** Absent for the answer that first asks for a message. */
  decision?: Decision;
}

const COLUMN_WIDTH = 36;

/** The answers that fit a question, in two columns: those that let the call run, and the others. */
export function answersTo({ kind, patterns, rememberMs }: Request): Answer[][] {
  const remembers = patterns.length > 0;
  const expires = remembers && rememberMs !== undefined;
  const lasting = expires ? `, for ${Math.ceil(rememberMs / 60_000)} min` : '';
  const answer = (key: string, label: string, decision?: Decision) => ({ key, label, decision });
  return [
    [
      answer('a', 'Allow once', { choice: 'allow' }),
      remembers && answer('A', `Always allow${lasting}`, { choice: 'always' }),
      expires && answer('T', 'Always, for this session', { choice: 'always', scope: 'session' }),
      expires && answer('R', 'Always, saved as a rule', { choice: 'always', scope: 'project' }),
      kind === 'loop' && answer('c', 'Continue anyway', { choice: 'continue' }),
    ],
    [
      answer('d', 'Deny', { choice: 'deny' }),
      remembers && answer('D', `Always deny${lasting}`, { choice: 'deny-always' }),
      answer('s', 'Stop the run', { choice: 'stop' }),
      answer('m', 'Deny with a message'),
    ],
  ].map((column) => column.filter((offered) => offered !== false));
}

/** Where an arrow key moves the mark. The first one marks the first answer. */
export function answerBeside(columns: Answer[][], marked: string | undefined, arrow: string) {
  const all = columns.flat();
  const index = all.findIndex(({ key }) => key === marked);
  if (index < 0) return all[0];
  if (arrow === 'up' || arrow === 'down') return all[indexAfter(arrow, index, all.length) ?? 0];
  const [left = [], right = []] = columns;
  const [row, other] = index < left.length ? [index, right] : [index - left.length, left];
  return other[row] ?? other.at(-1);
}

/** Until they take letters, they show none. */
export function answerRows(
  columns: Answer[][],
  marked: string | undefined,
  takesLetters: boolean,
  width: number,
): Line[] {
  const cell = (answer?: Answer): Line => {
    if (!answer) return [];
    const isMarked = answer.key === marked;
    const key = span(
      `${isMarked ? '▸' : ' '} ${takesLetters ? answer.key : '·'}`,
      takesLetters ? theme.title : theme.muted,
    );
    const label = span(
      answer.label,
      isMarked ? theme.selected : takesLetters ? theme.plain : theme.muted,
    );
    return restyle([key, gap(2), label], { target: `answer ${answer.key}` });
  };
  const [left = [], right = []] = columns;
  const column = Math.min(COLUMN_WIDTH, Math.ceil(width / 2));
  return Array.from({ length: Math.max(left.length, right.length) }, (_, row) => [
    ...fit(cell(left[row]), column),
    ...cell(right[row]),
  ]);
}
