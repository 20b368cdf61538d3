import { formatCount, formatDuration, plural } from '../../../base/format.js';
import { code, line, paragraph, present, quoted } from '../document.js';
import type { Block, Line, Section } from '../document.js';
import type { Account } from '../read/account.js';
import type { Run } from '../read/runs.js';
import type { Task } from '../read/tasks.js';
import { formatTime, runState, splitMessage } from './words.js';

/** The run that says how things stand. A resume that found all done and did nothing says nothing. */
export function decisiveRun({ runs, check }: Account): Run | undefined {
  const isIdleResume = (run: Run, i: number) =>
    run.steps === 0 &&
    check?.run !== run &&
    [run, runs[i - 1]].every((it) => it?.ending?.reason === 'done');
  return runs.findLast((run, i) => !isIdleResume(run, i));
}

/** The latest check, unless it passed in an earlier run: that says nothing of the work since. */
export function decisiveCheck(account: Account): Account['check'] {
  const { check } = account;
  return check?.passed && check.run !== decisiveRun(account) ? undefined : check;
}

/** Whether that run worked on the checklist, and not on something that was asked afterwards. */
export function isListRun(account: Account): boolean {
  const [run, last] = [decisiveRun(account), account.attempts.at(-1)];
  if (!run || account.tasks.length === 0) return false;
  if (!last?.to) return run.ending?.reason !== 'done';
  return run.steps === 0 || last.to.step >= run.firstStep;
}

export const isChecked = ({ attempts }: Task) => attempts.at(-1)?.outcome?.check?.passed === true;

/** The report's heading and first words: how it ended, and who vouches for that. */
export function outcome(account: Account): Section {
  const run = decisiveRun(account);
  if (!run) return { title: ['Nothing has been done yet'], tone: 'plain', blocks: [] };
  return isListRun(account) ? ofList(account, run) : ofRun(account, run);
}

/** What the check that the outcome names had printed. A task's stands with that task. */
export function failingCheck(account: Account): Section | undefined {
  const isDone = decisiveRun(account)?.ending?.reason === 'done';
  if (isDone || isListRun(account)) return undefined;
  const blocks = quoted('The end of its output:', decisiveCheck(account)?.failure, 'end');
  return blocks.length > 0 ? { title: ['The failing check'], blocks } : undefined;
}

function ofRun(account: Account, run: Run): Section {
  const check = decisiveCheck(account);
  if (run.ending?.reason === 'done') {
    return check?.passed
      ? { title: ['Done, and ', code(check.command), ' passes'], tone: 'good', blocks: [] }
      : { title: ['The model says it is done; no check was run'], tone: 'warn', blocks: [] };
  }
  const blocks = whyNotDone(account, run);
  if (check) {
    const result = check.passed ? 'passed' : 'failed';
    blocks.push(
      paragraph(code(check.command), ` ${result} when it was last run, at step ${check.step}.`),
    );
  } else blocks.push(paragraph('No check has been run on this work.'));
  return { title: [stateOf(account, run)], tone: toneOf(account, run), blocks };
}

function ofList(account: Account, run: Run): Section {
  const { tasks } = account;
  const inState = (state: Task['state']) => tasks.filter((task) => task.state === state);
  const done = inState('done');
  const others = (['given up', 'unfinished', 'not started', 'ticked'] as const).map((state) => {
    const name = state === 'unfinished' && account.current ? 'under way' : state;
    const { length } = inState(state);
    return length > 0 && `${formatCount(length)} ${state === 'ticked' ? 'ticked by hand' : name}`;
  });
  const tally = present([
    `${formatCount(done.length)} of ${plural(tasks.length, 'task')} done`,
    ...others,
  ]);

  const isOver = run.ending?.reason === 'done' || run.ending?.reason === 'blocked';
  const left = inState('unfinished').length + inState('not started').length;
  const ranThrough = isOver && left === 0;
  const isProven = done.every(isChecked) && inState('given up').length === 0;
  return {
    title: line(!ranThrough && `${stateOf(account, run)}: `, tally.join(', ')),
    tone: !ranThrough ? toneOf(account, run) : isProven ? 'good' : done[0] ? 'warn' : 'bad',
    blocks: [
      ...(ranThrough ? [] : whyNotDone(account, run)),
      ...(done.length > 0 ? [paragraph(...whoVouches(done))] : []),
    ],
  };
}

function whoVouches(done: Task[]): Line {
  const checked = done.filter(isChecked);
  const unchecked = done.length - checked.length;
  if (checked.length === 0) return ['No check was run: only the model says what is done.'];
  const commands = new Set(checked.map(({ attempts }) => attempts.at(-1)?.outcome?.check?.command));
  const [command = ''] = commands;
  return line(
    commands.size === 1 ? code(command) : 'A check',
    unchecked === 0
      ? ' passed after each task that is done.'
      : ` passed after ${plural(checked.length, 'task')}. For the other ${formatCount(unchecked)}, there is only the model's word.`,
  );
}

function stateOf(account: Account, run: Run): string {
  if (run !== account.current) return runState(account, run);
  if (account.question) return 'Waiting for an answer';
  return account.phase === 'paused' ? 'Paused' : runState(account, run);
}

function toneOf({ current, question, phase }: Account, run: Run) {
  if (run !== current) return 'bad';
  return question || phase === 'paused' ? 'warn' : 'plain';
}

function whyNotDone(account: Account, run: Run): Block[] {
  const { step, calls, current } = account;
  const call = [...calls.values()].at(-1);
  if (run.ending) {
    const { reason, message } = run.ending;
    const [gist, rest] = splitMessage(reason, message);
    const isToldBelow = reason === 'idle' && decisiveCheck(account)?.failure;
    return [paragraph(gist), ...quoted('In detail:', isToldBelow ? '' : rest)];
  }
  const doing = call ? [', in ', code(`${call.tool} ${call.subject}`)] : [];
  const opening =
    run === current
      ? `After ${formatDuration(run.end - run.start)} it is at step ${step}`
      : `The process died without an ending. It was last heard from on ${formatTime(run.end)}, at step ${step}`;
  return [paragraph(opening, ...doing, '.')];
}
