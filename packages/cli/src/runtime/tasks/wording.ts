import type { AgentEvent } from '@longhaul/core';
import type { Ending } from '../../agent/ending.js';
import { plural } from '../../base/format.js';
import { wordsOf, type Message } from '../../base/messages.js';
import { oneLine } from '../../base/printable.js';
import { nameList } from '../../features/checkpoints/wording.js';
import type { Item } from './checklist.js';

export type Outcome = AgentEvent<'task.completed'>;

const OPENING = 'You are working through the task list';
/** The outcomes of a long list share this many characters, and the latest have the first claim. */
const ROOM_FOR_OUTCOMES = 8000;
const ONE_OUTCOME = 800;

interface Briefing {
  file: string;
  /** Without one, the task is a message that the user sent when the list was through. */
  item?: Pick<Item, 'text' | 'heading'>;
  around: string;
  outcomes: Outcome[];
  history: Message[];
}

/** The message with which a task begins. The task itself comes last. */
export function briefing({ file, item, around, outcomes, history }: Briefing): string {
  const said = history.flatMap((message) =>
    message.role === 'user' &&
    ['direct', 'commander'].includes(message.source ?? '') &&
    !wordsOf(message.content).startsWith(OPENING)
      ? `- ${wordsOf(message.content)}`
      : [],
  );
  const under = item?.heading ? `, under the heading "${item.heading}"` : '';
  return [
    `${OPENING} ${file}, one task at a time. Do only the task below, and then reply with what ` +
      'you did and what later tasks need to know. Longhaul ticks its box, so leave the list alone.',
    around && `The list's own text, which holds for every task:\n\n${around}`,
    said.length > 0 && `The user said during earlier tasks:\n${said.join('\n')}`,
    outcomes.length > 0 && `Earlier tasks, whose steps you can recall:\n${describe(outcomes)}`,
    item ? `Your task${under}:\n\n${item.text}` : "Your task is the user's latest message.",
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describe(outcomes: Outcome[]): string {
  const lines = [];
  let room = ROOM_FOR_OUTCOMES;
  for (const { number, title, reason, message, answer, filesChanged } of outcomes.toReversed()) {
    const isDone = reason === 'done';
    const files = isDone && filesChanged.length > 0 ? ` Files: ${nameList(filesChanged)}.` : '';
    const detail =
      room > ROOM_FOR_OUTCOMES / 2 || !isDone
        ? ` ${oneLine(isDone ? answer : message, ONE_OUTCOME)}${files}`
        : '';
    const ending = isDone ? 'done.' : 'given up, and its changes rolled back.';
    const line = `${number}. ${oneLine(title, 120).replace(/\.$/, '')}: ${ending}${detail}`;
    if ((room -= line.length) < 0) break;
    lines.unshift(line);
  }
  const more = outcomes.length - lines.length;
  return [...(more > 0 ? [`(${plural(more, 'older task')} left out)`] : []), ...lines].join('\n');
}

/** How a list ends, given the latest outcome of each of its tasks. */
export function listEnding(outcomes: Outcome[]): Ending {
  const answer = outcomes
    .map(({ title, reason, message, answer }) =>
      reason === 'done'
        ? `- [x] ${title}\n${indented(answer)}`
        : `- [ ] ${title}\n${indented(`Given up: ${message}`)}`,
    )
    .join('\n');
  const givenUp = outcomes.filter(({ reason }) => reason !== 'done');
  const count = `${outcomes.length - givenUp.length} of ${plural(outcomes.length, 'task')} done.`;
  if (givenUp.length > 0) {
    const titles = givenUp.map(({ title }) => `"${oneLine(title, 80)}"`).join(', ');
    return { reason: 'blocked', message: `${count} Given up: ${titles}.`, answer };
  }
  if (outcomes.length === 0) return { reason: 'done', message: 'No task is left.', answer };
  const checks = outcomes.flatMap(({ check }) => (check?.passed ? `\`${check.command}\`` : []));
  const passed = `${[...new Set(checks)].join(' or ')} passed after`;
  const proof =
    checks.length === 0
      ? 'The model says so; no check was run.'
      : `${passed} ${checks.length === outcomes.length ? 'each' : `${checks.length} of them`}.`;
  return { reason: 'done', message: `${count} ${proof}`, answer };
}

const indented = (text: string) => text.replace(/^(?=.)/gm, '  ');
