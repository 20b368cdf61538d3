import { bash, call } from '../support/project.js';

/** The task of a request. In these tests, it is a command. */
export const taskOf = ({ messages }) =>
  messages
    .map(({ content }) => /\nYour task.*:\n\n(.*)/.exec(content ?? '')?.[1])
    .findLast(Boolean);

/** A model that runs its task, and gives up if that fails. */
export function worker(request) {
  const { role, content } = request.messages.findLast(({ role }) => role === 'tool') ?? {};
  if (!role || /^Interrupted/.test(content)) return bash(taskOf(request));
  if (/Exit code/i.test(content)) return call('report_blocked', { reason: 'It needs a key.' });
  return `I ran ${taskOf(request)}`;
}

export const checklist = (...tasks) => tasks.map((task) => `- [ ] ${task}\n`).join('');
export const boxesOf = (text) =>
  [...text.matchAll(/^- \[(.)\]/gm)].map(([, mark]) => mark).join('');
