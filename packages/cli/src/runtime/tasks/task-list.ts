import type { AgentEvent } from '@longhaul/core';
import { relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Ending } from '../../agent/ending.js';
import type { Feature, RunHandle } from '../../agent/feature.js';
import type { Checkpoints } from '../../features/checkpoints/checkpoints.js';
import { changedByUser, ownChanges } from '../../features/checkpoints/store/history.js';
import type { Change } from '../../features/checkpoints/store/versions.js';
import { nameList } from '../../features/checkpoints/wording.js';
import type { Commits } from '../../features/commits/commits.js';
import type { Verdict } from '../../session/records.js';
import type { Session } from '../../session/session.js';
import { removeDrafts } from '../../workspace/atomic-write.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { Item, ItemName } from './checklist.js';
import {
  lastEnded,
  messageToRetry,
  openTask,
  standingOutcomes,
  titleOf,
  withStatus,
} from './ledger.js';
import { bytesWithBox, type TaskFile } from './task-file.js';
import { briefing, listEnding } from './wording.js';

interface Options {
  session: Session;
  workspace: Workspace;
  checkpoints: Checkpoints;
  commits: Commits;
}

type Task = AgentEvent<'task.started'>;
type Attempt = NonNullable<Verdict['attempt']>;

/**
 * `--tasks`. A task goes from `task.started` through `list.judged` to `task.completed`. Whatever is
 * done between two of these records can be done again, so a kill anywhere loses and repeats nothing.
 */
export class TaskList implements Feature {
  readonly #session: Session;
  #warnedOf?: string;

  constructor(
    private readonly file: TaskFile,
    private readonly options: Options,
  ) {
    this.#session = options.session;
    // The last process may have been killed while it wrote the list.
    if (openTask(options.session.state)) [file.path, file.copy].forEach(removeDrafts);
  }

  async beforeRound(run: RunHandle): Promise<Ending | undefined> {
    const { state } = this.#session;
    let task = openTask(state);
    const verdict = state.latest('list.judged');
    if (task && verdict?.number === task.number) await this.#complete(task, verdict);

    if (run.signal.aborted) return undefined;
    task = openTask(state) ?? (await this.#startNext());
    if (task && !state.messageIds.has(`task-${task.number}`)) this.#brief(task, run);
    if (task) return undefined;
    const ending = listEnding(standingOutcomes(state));
    this.#session.record({ type: 'list.ended', tasks: lastEnded(state) });
    return ending;
  }

  /** An ending of the task becomes its verdict. One of the endpoint, or of a budget, stands. */
  async onEnding(ending: Ending): Promise<Ending | undefined> {
    const { session, workspace, checkpoints, commits } = this.options;
    const { reason, message, outOfSteps } = ending;
    const task = openTask(session.state);
    if (!task || !(outOfSteps || ['done', 'blocked', 'idle', 'loop'].includes(reason)))
      return ending;
    // The model was asked to stop. Its work is kept for a resume, and no other task would fare better.
    if (reason === 'blocked' && session.state.latest('budget.told')?.isLast) {
      return { reason: 'limit', message: `The budget is nearly spent. ${message}` };
    }

    // The next task knows nothing of them, and they could write after a rollback.
    await workspace.endProcesses();
    const from = commits.start?.checkpoint;
    const check = session.state.latest('check.completed');
    session.record({
      type: 'list.judged',
      number: task.number,
      reason,
      message,
      answer: session.state.stop?.text ?? '',
      check:
        check && check.step > task.step
          ? { command: check.command, passed: check.passed }
          : undefined,
      attempt: from === undefined ? undefined : { from, to: (await checkpoints.take()).id },
      occurrence: this.#itemOf(task)?.occurrence,
    });
    return undefined;
  }

  async #startNext(): Promise<Task | undefined> {
    const { session, commits } = this.options;
    const { state } = session;
    await commits.endWork();
    const message = [...state.queue.values()].find(({ source }) => source !== 'swarm');
    const title =
      this.#items().find(({ status }) => status === 'pending')?.title ??
      (message ? titleOf(message.text) : messageToRetry(state));
    const number = lastEnded(state) + 1;
    if (title) session.record({ type: 'task.started', step: state.step, number, title });
    this.#publish();
    return openTask(state);
  }

  #brief(task: Task, run: RunHandle): void {
    const { session, workspace } = this.options;
    const { state } = session;
    run.startAfresh();
    if (state.latest('plan.updated')?.plan.length)
      session.record({ type: 'plan.updated', plan: [] });
    const text = briefing({
      file: workspace.nameOf(this.file.copy),
      item: this.#itemOf(task) ?? (state.queue.size > 0 ? undefined : { text: task.title }),
      around: this.file.read().around,
      outcomes: state.outcomes,
      history: state.history,
    });
    session.record({ type: 'message.queued', id: `task-${task.number}`, text, source: 'direct' });
  }

  async #complete({ number, title }: Task, verdict: Verdict): Promise<void> {
    const { session, workspace, checkpoints, commits } = this.options;
    const { reason, message, answer, check, attempt, occurrence } = verdict;
    const reader = await checkpoints.read();
    const list = this.#namesOfList(reader.root);
    const changes = (attempt ? await reader.changes(attempt) : []).filter(
      ({ path }) => !list.includes(path),
    );

    if (reason === 'done') {
      const item = occurrence === undefined ? undefined : this.#asWritten({ title, occurrence });
      await checkpoints.beforeChange();
      await commits.beforeChange();
      if (item) await this.file.setBox(item, true);
      const apply = (bytes: Buffer) => (item ? bytesWithBox(bytes, item, true) : bytes);
      await commits.commit(title, answer, {
        changes,
        edit: { path: relative(reader.root, this.file.copy), apply },
      });
    } else if (attempt) {
      await this.#rollBack(attempt, changes);
      // The agent may have committed a part of its attempt.
      await commits.commit(`Roll back: ${title}`, message, { changes: [] });
    }

    session.record({
      type: 'task.completed',
      step: session.state.step,
      ...{ number, title, reason, message, answer, check, attempt },
      filesChanged: changes.map(({ path }) => workspace.nameOf(resolve(reader.root, path))),
      commits: await commits.made(),
    });
  }

  /** A file that is known to hold work of the user's is left as it is. */
  async #rollBack({ from, to }: Attempt, changes: Change[]): Promise<void> {
    const { session, workspace, checkpoints, commits } = this.options;
    await checkpoints.take();
    const { history, root } = await checkpoints.read();
    const made = ownChanges(history, from, to);
    const own = new Set(made.map(({ path }) => path));
    for (const path of this.#namesOfList(root)) own.delete(path);
    const outOfReach = made.flatMap(({ path, before }) =>
      before !== null && workspace.environment.isOutOfReach(resolve(root, path)) ? path : [],
    );
    const users = [...changedByUser(history, from), ...outOfReach];
    const shared = users.filter((path) => own.delete(path));

    const { skipped } = await checkpoints.restore(from, (path) => own.has(path));
    if (skipped.length > 0)
      session.notice('warning', `Too large to roll back: ${nameList(skipped)}`);
    if (shared.length > 0) {
      session.notice('warning', `Not rolled back, as you have changed them: ${nameList(shared)}`);
    }
    await commits.abandon(changes.filter(({ path }) => own.has(path)));
  }

  #namesOfList(root: string): string[] {
    return [this.file.path, this.file.copy].map((path) => relative(root, path));
  }

  /** Their titles are as in the log, with any key hidden. */
  #items() {
    const session = this.#session;
    const items = this.file.read().items.map((it) => ({ ...it, title: session.redact(it.title) }));
    return withStatus(items, session.state);
  }

  #asWritten(name: ItemName): ItemName {
    const isSame = ({ title, occurrence }: Item) =>
      this.#session.redact(title) === name.title && occurrence === name.occurrence;
    return this.file.read().items.find(isSame) ?? name;
  }

  #itemOf({ title }: Task): Item | undefined {
    return this.#items().find((item) => item.title === title && item.status === 'in_progress');
  }

  #publish(): void {
    const session = this.#session;
    const { doubt } = this.file.read();
    if (doubt && doubt !== this.#warnedOf) session.notice('warning', (this.#warnedOf = doubt));
    const tasks = this.#items().map(({ title, status }) => ({ title, status }));
    const before = session.state.latest('tasks.updated')?.tasks ?? [];
    if (isDeepStrictEqual(tasks, before)) return;
    const titles = new Set(tasks.map(({ title }) => title));
    for (const { title, status } of before) {
      if (status !== 'pending' || titles.has(title)) continue;
      session.notice('warning', `No longer in the task list, and so not done: ${title}`);
    }
    session.record({ type: 'tasks.updated', tasks });
  }
}
