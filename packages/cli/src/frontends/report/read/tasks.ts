import type { AgentEvent, Counters, PlanItem, TaskItem } from '@longhaul/core';

/** Where a session stands: `at` is the time worked so far, and `steps` those with a reply. */
export interface Position extends Pick<Counters, 'cost' | 'steps'> {
  at: number;
  step: number;
}

/** One go at a task. It lasts through any run that ends before it has an outcome. */
export interface Attempt {
  number: number;
  title: string;
  /** How often the list had come to its end before. Each pass tries again what was given up. */
  pass: number;
  from: Position;
  to?: Position;
  plan?: PlanItem[];
  outcome?: AgentEvent<'task.completed'>;
  /** What its check printed, if that failed when it was last run. */
  failure?: string;
}

export interface Task {
  title: string;
  /** `ticked` is one whose box the user ticked, whatever was tried before. */
  state: 'done' | 'given up' | 'unfinished' | 'not started' | 'ticked';
  /** Oldest first. The latest is the one that counts. */
  attempts: Attempt[];
}

/** The checklist in its own order, after any task that was worked on and is no longer in it. */
export function tasksOf(checklist: TaskItem[], attempts: Attempt[]): Task[] {
  const tried = byTask(attempts);
  const listed = checklist.toReversed().flatMap(({ title, status }): Task[] => {
    const index = tried.findLastIndex((task) => task.title === title && fits(task, status));
    const [task] = index < 0 ? [] : tried.splice(index, 1);
    if (!task) return status === 'completed' ? [] : [{ title, state: 'not started', attempts: [] }];
    return [status === 'completed' && task.state !== 'done' ? { ...task, state: 'ticked' } : task];
  });
  return [...tried, ...listed.reverse()];

  /** An item that is still to come has had an attempt only if it is waiting to be tried again. */
  function fits({ title, state }: Task, status: TaskItem['status']): boolean {
    if (status !== 'pending') return true;
    return state !== 'done' && checklist.filter((item) => item.title === title).length === 1;
  }
}

function byTask(attempts: Attempt[]): Task[] {
  const tasks: Task[] = [];
  for (const attempt of attempts) {
    const { title, pass, outcome } = attempt;
    const state = !outcome ? 'unfinished' : outcome.reason === 'done' ? 'done' : 'given up';
    const earlier = tasks.find(
      (it) => it.title === title && it.state !== 'done' && it.attempts.every((a) => a.pass < pass),
    );
    if (earlier) Object.assign(earlier, { state, attempts: [...earlier.attempts, attempt] });
    else tasks.push({ title, state, attempts: [attempt] });
  }
  return tasks;
}
