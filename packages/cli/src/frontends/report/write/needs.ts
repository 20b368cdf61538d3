import type { EndReason } from '@longhaul/core';
import { plural } from '../../../base/format.js';
import { oneLine } from '../../../base/printable.js';
import { UNFINISHED } from '../../../features/commits/message.js';
import { endingName } from '../../wording.js';
import { code, line, list, paragraph, present, strong } from '../document.js';
import type { Line, Section } from '../document.js';
import type { Account } from '../read/account.js';
import type { Changes } from '../read/changes.js';
import { decisiveCheck, decisiveRun, isChecked, isListRun } from './outcome.js';
import { names, openSteps, sentence, splitMessage } from './words.js';

const REMEDIES: Record<Exclude<EndReason, 'done'> | 'killed', string> = {
  blocked: 'Clear what is in the way, then resume',
  error: 'Mend the cause of the error, then resume',
  idle: 'Give it a hint, as a message when you resume',
  loop: 'Give it another approach, as a message when you resume',
  limit: 'For a fresh budget, resume',
  interrupted: 'Resume',
  killed: 'Every finished step is kept. Resume',
};

/** All that is left for a person to do or to know, the most pressing first. */
export function needs(account: Account, changes: Changes): Section {
  const items = [...waiting(account), ...givenUp(account), ...unfinished(account)];
  items.push(...doubts(account, changes));
  const nothing = account.current ? 'Nothing so far.' : 'Nothing.';
  return {
    title: ['What needs you'],
    name: 'Needs you',
    blocks: [list(items) || paragraph(nothing)],
  };
}

function waiting({ id, current, question, phase }: Account): Line[] {
  if (!current) return [];
  if (question) {
    const answer = [' Answer it in ', code(`longhaul watch ${id}`), '.'];
    return [[strong('A question is open.'), ` ${sentence(question.reason)}`, ...answer]];
  }
  const goOn = [' ', code(`longhaul unpause ${id}`), ' lets it go on.'];
  return phase === 'paused' ? [[strong('It is paused.'), ...goOn]] : [];
}

function givenUp({ tasks }: Account): Line[] {
  return tasks.flatMap(({ state, title, attempts }) => {
    const outcome = attempts.at(-1)?.outcome;
    if (state !== 'given up' || !outcome) return [];
    const [gist] = splitMessage(outcome.reason, outcome.message);
    const heading = strong(`Task ${outcome.number} was given up:`);
    const why = ` ${endingName(outcome.reason)}: ${oneLine(gist, 400)}`;
    return [[heading, ` “${oneLine(title, 120)}”.`, why]];
  });
}

function unfinished(account: Account): Line[] {
  const { id, mode, tasks, current, live } = account;
  const run = decisiveRun(account);
  const reason = run?.ending?.reason ?? 'killed';
  if (!run || current || reason === 'done') return [];
  const flag = mode === 'auto' || mode === 'yes' ? ` --${mode}` : '';
  const how = live
    ? [' in the dashboard that has it open.']
    : [': ', code(`longhaul run --session ${id}${flag}`), ', with your other flags.'];
  const left = tasks.filter(({ state }) => state === 'unfinished' || state === 'not started');
  const remedy = ` ${REMEDIES[reason]}`;
  if (!isListRun(account)) return [[strong('The work is not finished.'), remedy, ...how]];
  if (left.length > 0) return [[strong(`${plural(left.length, 'task')} left.`), remedy, ...how]];
  const canRetry = tasks.some(({ state }) => state === 'given up');
  return canRetry ? [['To try again what was given up, resume', ...how]] : [];
}

/** Reasons not to take the outcome at its word. */
function doubts(account: Account, { undone, problem, commits, toMerge }: Changes): Line[] {
  const { tasks, plan, queue, warnings, damagedLines, current } = account;
  const isDone = decisiveRun(account)?.ending?.reason === 'done';
  const isCutShort = isListRun(account)
    ? tasks.some(({ state }) => state === 'unfinished')
    : !isDone;
  const unchecked = tasks.filter((task) => task.state === 'done' && !isChecked(task)).length;
  const isUnproven = isDone && !isListRun(account) && !decisiveCheck(account)?.passed;
  const open = plan?.task ? 0 : openSteps(plan?.steps).length;
  const denied = account.incidentsOf('denied').map(({ subject = '' }) => oneLine(subject, 80));
  const putBack = new Set(account.incidentsOf('put back').map(({ subject = '' }) => subject));

  return present([
    undone &&
      line(
        strong('Changes were undone afterwards,'),
        ' so the folder is not as the outcome describes it.',
        commits.length > 0 && ' The commits still hold what was undone.',
      ),
    toMerge &&
      isCutShort &&
      commits.at(-1)?.subject.startsWith(UNFINISHED) &&
      line(
        strong('The branch ends with unfinished work,'),
        ' which may not even build. Resume before you merge it.',
      ),
    (isUnproven || unchecked > 0) &&
      line(
        strong('Check the work yourself.'),
        ` No command has confirmed ${isUnproven ? 'it' : plural(unchecked, 'finished task')}.`,
      ),
    isDone && open > 0 && line(strong(`${plural(open, 'step')} of its plan left open.`)),
    putBack.size > 0 && [
      strong('Protected files were changed,'),
      ' and put back: ',
      ...names([...putBack]),
      '.',
    ],
    denied.length > 0 && [
      strong(`${plural(denied.length, 'call')} denied,`),
      ' which the work may have needed: ',
      ...names([...new Set(denied)], 3),
      '.',
    ],
    ...(current ? [] : [...queue.values()]).map((text) =>
      line(strong('A message never reached the model:'), ` ${text}`),
    ),
    ...[...warnings].map(([text, times]) =>
      line(strong(times > 1 ? `Warning, ${times} times:` : 'Warning:'), ` ${text}`),
    ),
    damagedLines > 0 &&
      line(
        strong('The log is damaged.'),
        ` This report lacks what stood on ${plural(damagedLines, 'line')} of it.`,
      ),
    problem &&
      line(
        strong('The checkpoints cannot be read,'),
        ` so the list of files may be incomplete. ${sentence(problem)}`,
      ),
  ]);
}
