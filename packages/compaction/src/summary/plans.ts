/** Follows the agent's own plans, so that the latest outlasts every fold word for word. */
import type { Action } from '../calls/actions.js';
import { fieldsOf, isText } from '../calls/effects.js';

export interface StatedPlan {
  text: string;
  /** The message that last stated or changed it. */
  id: number;
}

/** An agent may keep a to-do list beside the plan that it wrote out, so neither replaces the other. */
export interface Plans {
  written?: StatedPlan;
  todo?: StatedPlan;
}

const ITEM = /^\s*(?:[-*+] |(?:\*\*|#+ )?(?:step )?\d+[.):]\**\s|\[.\] )/i;
const NUMBERED = /^(?:\*\*|#+ )?(?:step )?\d/i;
const CHECKBOX = /^\s*(?:[-*+] |\d+\. )?\[ \] /m;
const NAMES_A_PLAN = /\b(?:plan|to-?dos?|checklist|roadmap|(?:next|remaining) steps)\b/i;
const LOOKS_AHEAD = /\b(?:steps|order|I(?:'ll| will| need to| am going to)|let me|let's)\b/i;
const MIN_ITEMS = 3;
/** A numbered list of this length beside a call is taken for a plan, in whatever language. */
const LONG_LIST = 6;

/** How surely `text` holds a plan: 2 if it says so, 1 if it looks like one, and otherwise 0. */
function certaintyOf(text: string, isAtWork: boolean): number {
  const lines = text.split('\n').filter((line) => line.trim());
  const items = lines.filter((line) => ITEM.test(line));
  if (items.length < MIN_ITEMS) return 0;
  const leads = lines.filter((line, i) => !ITEM.test(line) && ITEM.test(lines[i + 1] ?? ''));
  const titles = [lines[0], ...leads].join('\n');
  if (CHECKBOX.test(text) || NAMES_A_PLAN.test(titles)) return 2;
  const steps = items.filter((line) => NUMBERED.test(line)).length;
  const isAnnounced = steps >= MIN_ITEMS && LOOKS_AHEAD.test(leads.join('\n'));
  return isAnnounced || (isAtWork && steps >= LONG_LIST) ? 1 : 0;
}

/** `plans` after an assistant message with these words and calls. */
export function followPlans(plans: Plans, id: number, words: string, actions: Action[]): Plans {
  let { written, todo } = plans;
  const certainty = certaintyOf(words, actions.length > 0);
  // A passing list does not displace a plan that was called one.
  if (certainty > 0 && certainty >= certaintyOf(written?.text ?? '', true)) {
    written = { text: words.trim(), id };
  }
  for (const action of actions.filter(({ failed }) => !failed)) {
    const { plan } = fieldsOf(action.args);
    const list = wholeListOf(action) ?? withTask(todo?.text ?? '', action);
    if (list !== undefined) todo = list ? { text: list, id } : undefined;
    else if (isText(plan)) written = { text: plan, id };
  }
  return { written, todo };
}

/** A list that a call gives whole, an item to a line. */
export function wholeListOf({ name, args, failed, plan: declared }: Action): string | undefined {
  if (failed) return undefined;
  if (declared !== undefined) return declared;
  if (!/todo|plan|task/i.test(name)) return undefined;
  const { todos, plan, task_list: tasks, todoList, items } = fieldsOf(args);
  const list = todos ?? plan ?? tasks ?? todoList ?? items;
  if (!Array.isArray(list)) return isText(todos) ? todos : undefined;
  const lines = list.map((item: unknown) => {
    const { content, step, title, text, description, status = 'pending' } = fieldsOf(item);
    const words = [item, content, step, title, text, description].find(isText);
    return `- [${String(status)}] ${words ?? JSON.stringify(item)}`;
  });
  return lines.join('\n');
}

/** Some agents build their list with one call for each task, and another for each change of status. */
function withTask(list: string, { name, args, result }: Action): string | undefined {
  const { subject, taskId, status } = fieldsOf(args);
  const lines = list.split('\n').filter(Boolean);
  if (/^task_?create$/i.test(name) && isText(subject)) {
    const number = /#\w+/.exec(result?.text ?? '')?.[0] ?? '';
    return [...lines, `- [pending] ${number} ${subject}`].join('\n');
  }
  if (!/^task_?update$/i.test(name) || !isText(status)) return undefined;
  const isMeant = (line: string): boolean => line.includes(`] #${String(taskId)} `);
  return unlessDone(
    lines.map((line) => (isMeant(line) ? `- [${status}${line.slice(line.indexOf(']'))}` : line)),
  );
}

/** Such a list would only ever grow, so it ends once all of it is done. */
const unlessDone = (lines: string[]): string =>
  lines.every((line) => /^- \[(?:completed|done|cancelled|deleted)\]/.test(line))
    ? ''
    : lines.join('\n');
