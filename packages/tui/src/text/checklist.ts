import type { PlanItem, TaskItem } from '@longhaul/core';
import { span, type Line } from './line.js';
import { theme, type Style } from './theme.js';

const LOOKS: Record<TaskItem['status'], [mark: string, ofMark: Style, ofTitle: Style]> = {
  completed: ['✓', theme.good, theme.muted],
  in_progress: ['▸', theme.title, theme.strong],
  pending: ['○', theme.muted, theme.plain],
  given_up: ['✗', theme.danger, theme.muted],
};

export function planItems(plan: readonly PlanItem[]): TaskItem[] {
  return plan.map(({ step, status }) => ({ title: step, status }));
}

export function checklistRow({ title, status }: TaskItem): Line {
  const [mark, ofMark, ofTitle] = LOOKS[status] ?? LOOKS.pending;
  return [span(`${mark} `, ofMark), span(title, ofTitle)];
}
