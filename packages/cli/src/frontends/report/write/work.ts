import type { Commit } from '@longhaul/core';
import { formatCost, formatCount, formatDuration, plural } from '../../../base/format.js';
import { oneLine } from '../../../base/printable.js';
import { endingName } from '../../wording.js';
import { code, facts, line, list, paragraph, present, quoted, strong } from '../document.js';
import type { Block, Line, Section, Tone } from '../document.js';
import type { Account } from '../read/account.js';
import type { Changes } from '../read/changes.js';
import type { Attempt, Task } from '../read/tasks.js';
import { decisiveRun, isChecked, isListRun } from './outcome.js';
import { changeOf, names, openSteps, splitMessage } from './words.js';

/** What was asked, and what the model said of it at the end. */
export function exchange(account: Account): Section | undefined {
  const { requests, thought } = account;
  const answer = decisiveRun(account)?.ending?.answer;
  const words = answer
    ? quoted("The model's answer:", answer)
    : quoted("The model's latest words:", thought);
  const asked = requests.length === 1 ? paragraph(...requests) : list(requests.map((it) => [it]));
  const blocks = present([asked, ...(isListRun(account) ? [] : words)]);
  return blocks.length > 0 ? { title: ['What was asked'], name: 'Asked', blocks } : undefined;
}

export function taskList(account: Account): Section | undefined {
  const { tasks } = account;
  if (tasks.length === 0) return undefined;
  const sections = tasks.flatMap((task) => {
    const attempt = task.attempts.at(-1);
    return attempt ? taskSection(account, task, attempt) : [];
  });
  const waiting = list(tasks.filter((it) => !it.attempts[0]).map(({ title }) => [titleOf(title)]));
  if (waiting) sections.push({ title: ['Not started'], tone: 'plain', blocks: [waiting] });
  return { title: ['Tasks'], name: 'Tasks', blocks: [], sections };
}

const titleOf = (title: string) => oneLine(title, 200);

function taskSection(account: Account, task: Task, attempt: Attempt): Section {
  const { number, outcome, failure } = attempt;
  const { filesChanged = [], commits = [], check } = outcome ?? {};
  const isKept = outcome?.reason === 'done';
  const [tone, verdict] = verdictOn(account, task, attempt);
  const open = openSteps(attempt.plan);
  const details = present<Line>([
    !isKept &&
      check &&
      line(code(check.command), ` ${check.passed ? 'passed' : 'failed'} when it was last run`),
    filesChanged.length > 0 && [isKept ? 'Files: ' : 'It had changed: ', ...names(filesChanged)],
    isKept && filesChanged.length === 0 && ['No files changed'],
    ...commits.map((commit) => ['Commit ', ...commitLine(commit)]),
    open.length > 0 && [`Still open in its plan: ${oneLine(open.join('; '), 400)}`],
    !isKept &&
      filesChanged.length > 0 && [
        'To see the attempt: ',
        code(`longhaul diff ${account.id} --task ${number}`),
      ],
  ]);
  const [, more] = outcome ? splitMessage(outcome.reason, outcome.message) : [];
  return {
    title: [`${number}. `, titleOf(task.title)],
    tone,
    blocks: present<Block>([
      paragraph(...verdict),
      list(details),
      outcome?.attempt && { kind: 'diffs', range: outcome.attempt, items: [] },
      ...(failure ? quoted("The end of the check's output:", failure, 'end') : []),
      ...(failure ? [] : quoted('In detail:', more)),
      ...quoted('The model says:', outcome?.answer),
      effortOf(account, task),
    ]),
  };
}

function verdictOn({ current }: Account, task: Task, { outcome }: Attempt): [Tone, Line] {
  if (task.state === 'ticked') {
    return ['plain', [strong('Ticked by hand.'), ' The agent did not finish it.']];
  }
  if (!outcome) {
    return current
      ? ['plain', [strong('Under way.')]]
      : ['warn', [strong('Unfinished.'), ' The run ended first, and its changes so far stand.']];
  }
  const { reason, message, check } = outcome;
  if (reason !== 'done') {
    const [gist] = splitMessage(reason, message);
    return ['bad', [strong('Given up and rolled back.'), ` ${endingName(reason)}: `, gist]];
  }
  return check && isChecked(task)
    ? ['good', [strong('Done.'), ' ', code(check.command), ' passed.']]
    : ['warn', [strong('Done, says the model.'), ' No check was run.']];
}

function effortOf({ position }: Account, { attempts }: Task) {
  const total = (of: 'steps' | 'at' | 'cost') =>
    attempts.reduce((sum, { from, to = position }) => sum + (to[of] ?? 0) - (from[of] ?? 0), 0);
  return facts(
    plural(total('steps'), 'step'),
    formatDuration(total('at')),
    position.cost !== undefined && formatCost(total('cost')),
    attempts.length > 1 && `started ${attempts.length} times`,
  );
}

const commitLine = ({ id, subject }: Commit): Line => [code(id), ` ${oneLine(subject, 200)}`];

/** "3 files changed, +40 −2". */
export function changeTotals({ files }: Changes): string {
  if (files.length === 0) return 'No files changed';
  const total = (side: 'added' | 'removed') =>
    formatCount(files.reduce((sum, file) => sum + (file.kind ? file[side] : 0), 0));
  const lines = files[0]?.kind ? `, +${total('added')} −${total('removed')}` : '';
  return `${plural(files.length, 'file')} changed${lines}`;
}

/** The whole session's files, and the commits that are no task's. */
export function changeList(account: Account, changes: Changes): Section | undefined {
  const { id, attempts, current } = account;
  const { files, checkpoints, toMerge } = changes;
  const ofTasks = new Set(attempts.flatMap((it) => it.outcome?.commits ?? []).map(({ id }) => id));
  const commits = changes.commits.filter((commit) => !ofTasks.has(commit.id));
  if (files.length + commits.length === 0) return undefined;

  const summary = line(
    changeTotals(changes),
    current ? ', as of the latest checkpoint.' : '.',
    ...(checkpoints && files[0] ? [' ', code(`longhaul diff ${id}`), ' prints the patch.'] : []),
    ...(toMerge && changes.commits[0]
      ? [' ', code(`git merge ${toMerge}`), ' takes the commits.']
      : []),
  );
  const blocks = present<Block>([
    paragraph(...summary),
    list(commits.map((commit) => ['Commit ', ...commitLine(commit)])),
    { kind: 'diffs', items: files.map((file) => [code(file.path), ` ${changeOf(file)}`]) },
  ]);
  return { title: ['Changes'], name: 'Changes', blocks };
}

export function planList({ plan }: Account): Section | undefined {
  if (!plan) return undefined;
  const items = plan.steps.map(({ step, status }) =>
    line(oneLine(step, 400), status === 'in_progress' && ' (in progress)'),
  );
  const ticks = plan.steps.map(({ status }) => status === 'completed');
  const title = line("The model's plan", plan.task && ` for task ${plan.task}`);
  return { title, name: 'Plan', blocks: [{ kind: 'list', items, ticks }] };
}
