import type { TaskItem } from '@longhaul/core';
import type { SessionFacts } from '../session.js';
import { checklistRow, planItems } from '../text/checklist.js';
import { clamp } from '../text/format.js';
import {
  fit,
  gap,
  join,
  muted,
  span,
  spread,
  truncate,
  type Line,
  type Size,
} from '../text/line.js';
import { theme } from '../text/theme.js';

const LABEL_WIDTH = 12;

/** What is under way beside the log: the task list, the plan and the background processes. */
export function agendaRows({ tasks, plan, processes }: SessionFacts, size: Size): Line[] {
  const { width } = size;
  const taskRow = listRows('Tasks', tasks, { width, height: 1 });
  const processRow = processRows(processes, width);
  const height = Math.max(1, size.height - taskRow.length - processRow.length);
  return [...taskRow, ...listRows('Plan', planItems(plan), { width, height }), ...processRow];
}

/** The items around the one that is being worked on. */
function listRows(name: string, items: readonly TaskItem[], { width, height }: Size): Line[] {
  const indexOf = (wanted: TaskItem['status']) =>
    items.findIndex(({ status }) => status === wanted);
  const count = (wanted: TaskItem['status']) =>
    items.filter(({ status }) => status === wanted).length;
  const current = [indexOf('in_progress'), indexOf('pending')].find((index) => index >= 0);
  const above = Math.floor((height - 1) / 2);
  const top = clamp((current ?? items.length) - above, 0, Math.max(0, items.length - height));
  const shown = items.slice(top, top + height);
  const [givenUp, below] = [count('given_up'), items.length - top - shown.length];
  const heading = label(name, `${count('completed')}/${items.length}`);
  const note = givenUp > 0 ? span(`${givenUp} given up`, theme.warning) : muted(`${below} more`);
  return shown.map((item, y) =>
    spread(
      [...(y === 0 ? heading : [gap(LABEL_WIDTH)]), ...checklistRow(item)],
      y === shown.length - 1 && givenUp + below > 0 ? [note] : [],
      width,
    ),
  );
}

function processRows(processes: SessionFacts['processes'], width: number): Line[] {
  if (processes.length === 0) return [];
  const each = Math.max(16, Math.floor((width - LABEL_WIDTH + 2) / processes.length) - 2);
  const names = processes.map(({ id, command }) =>
    truncate([span(`#${id} `, theme.teal), span(command)], each),
  );
  return [truncate([...label('Running', String(processes.length)), ...join(names, gap(2))], width)];
}

function label(name: string, figure: string): Line {
  const line = [span(name, theme.strong), muted(` ${figure} `)];
  return fit(line, Math.max(LABEL_WIDTH, name.length + figure.length + 2));
}
