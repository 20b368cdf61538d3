import { waitFor } from '@longhaul/testkit';
import { existsSync } from 'node:fs';
import { project } from '../support/in-process.js';
import { bash, call } from '../support/project.js';

/** The task of a request. In these tests, it is a command. */
export const taskOf = ({ messages }) =>
  messages
    .map(({ content }) => /\nYour task.*:\n\n(.*)/.exec(content ?? '')?.[1])
    .findLast(Boolean);

/** A model that runs its task, and gives up if that fails. */
export function worker(request) {
  const { role, content } = request.messages.findLast(({ role }) => role === 'tool') ?? {};
  if (!role || /^\[?Interrupted/m.test(content)) return bash(taskOf(request));
  if (/Exit code/i.test(content)) return call('report_blocked', { reason: 'It needs a key.' });
  return `I ran ${taskOf(request)}`;
}

export const checklist = (...tasks) => tasks.map((task) => `- [ ] ${task}\n`).join('');
export const boxesOf = (text) =>
  [...text.matchAll(/^- \[(.)\]/gm)].map(([, mark]) => mark).join('');

export const LIST = ['--tasks', 'PLAN.md'];
export const withList = (plan, { files = {}, ...options } = {}) =>
  project({ files: { 'PLAN.md': plan, ...files }, script: worker, ...options });
export const outcomes = (run) => run.events('task.completed').map(({ reason }) => reason);
export const ending = (run) => run.events('run.completed')[0];
export const warnings = (run) =>
  run.events('notice.raised').flatMap(({ level, message }) => (level === 'warning' ? message : []));

/** The end of a command that hangs the first time, for `cutShort` to find. */
export const HANG = 'test -e ~/hung || { touch ~/hung; sleep 60; }';

/** Starts a run, and sends it the signal once a command hangs. */
export async function cutShort(p, signal, ...args) {
  const run = p.start(['run', '--yes', ...args]);
  await waitFor(() => existsSync(`${p.home}/hung`));
  run.child.kill(signal);
  await run.exited;
}
