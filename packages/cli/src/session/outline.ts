import type { PlanItem, TaskItem } from '@longhaul/core';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionState } from './state.js';

// A copy of the log's latest plan and checklist. They may lie anywhere in a long log, and a list of
// sessions has no time to search for them. Nothing but such a list depends on the copy.

export interface Outline {
  plan?: PlanItem[];
  tasks?: TaskItem[];
}

const fileIn = (dir: string) => join(dir, 'outline.json');

export function saveOutline(dir: string, state: SessionState): void {
  const plan = state.latest('plan.updated')?.plan;
  const outline: Outline = { plan, tasks: state.latest('tasks.updated')?.tasks };
  try {
    writeFileSync(`${fileIn(dir)}.new`, JSON.stringify(outline), { mode: 0o600 });
    renameSync(`${fileIn(dir)}.new`, fileIn(dir));
  } catch {
    // A full disk is reported by the log.
  }
}

export function readOutline(dir: string): Outline {
  try {
    return JSON.parse(readFileSync(fileIn(dir), 'utf8')) as Outline;
  } catch {
    return {};
  }
}

/** How far the checklist has come or, without one, the plan; and what is being worked on. */
export function progressOf({ plan = [], tasks }: Outline) {
  const items = tasks ?? plan.map(({ step, status }) => ({ title: step, status }));
  if (items.length === 0) return undefined;
  const done = items.filter(({ status }) => status === 'completed').length;
  const current = items.find(({ status }) => status === 'in_progress')?.title;
  return { done, total: items.length, current };
}
