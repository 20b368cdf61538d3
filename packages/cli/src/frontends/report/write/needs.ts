import type { EndReason } from '@longhaul/core';
import { plural } from '../../../base/format.js';
import { oneLine } from '../../../base/printable.js';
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
    return [[heading, ` ${sentence(title, 120)}`, ` ${oneLine(gist, 400)}`]];
  });
}

function unfinished(account: Account): Line[] {
  const { id, mode, tasks, current, live } = account;
  const run = decisiveRun(account);
  const reason = run?.ending?.reason ?? 'killed';
  if (!run || current || reason === 'done') return [];
  const isList = isListRun(account);
  const left = tasks.filter(({ state }) => state === 'unfinished' || state === 'not started');
  if (isList && left.length === 0 && reason === 'blocked') return [];

  const heading =
    isList && left.length > 0
      ? `${plural(left.length, 'task')} left to do.`
      : 'The work is not finished.';
  const flag = mode === 'auto' || mode === 'yes' ? ` --${mode}` : '';
  const how = live
    ? [' in the dashboard that has it open.']
    : [': ', code(`longhaul run --session ${id}${flag}`), ', with your other flags.'];
  return [[strong(heading), ` ${REMEDIES[reason]}`, ...how]];
}

/** Reasons not to take the outcome at its word. */
function doubts(account: Account, { undone, problem }: Changes): Line[] {
  const { tasks, plan, queue, warnings, damagedLines, current } = account;
  const isDone = decisiveRun(account)?.ending?.reason === 'done';
  const unchecked = tasks.filter((task) => task.state === 'done' && !isChecked(task)).length;
  const isUnproven = isDone && !isListRun(account) && !decisiveCheck(account)?.passed;
  const open = plan?.task ? 0 : openSteps(plan?.steps).length;
  const denied = account.incidentsOf('denied').length;
  const putBack = new Set(account.incidentsOf('put back').map(({ subject = '' }) => subject));

  return present([
    undone &&
      line(
        strong('Changes were undone afterwards,'),
        ' so the folder is not as the outcome describes it.',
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
    denied > 0 &&
      line(strong(`${plural(denied, 'call')} denied.`), ' See below whether the work needed any.'),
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
