import { DoomLoopDetector } from '../src/index.js';

export const times = (n, make) => Array.from({ length: n }, (_, i) => make(i)).flat();

/** A try is a call and its result in one object. */
export const use = (tool, args, output, rest = {}) => ({ tool, args, output, ...rest });
export const sh = (command, output, rest = {}) => use('bash', { command }, output, rest);
export const fails = (command, output) => sh(command, output, { isError: true });
export const read = (path, output = `// ${path}\n`) => use('read_file', { path }, output);
export const edit = (path, from, to) =>
  use('edit_file', { path, old_string: from, new_string: to }, 'Edited.');

export const replay = (tries, detector = new DoomLoopDetector()) =>
  tries.map((attempt) => detector.record(attempt, attempt));

export const statuses = (tries, detector?) => replay(tries, detector).map(({ status }) => status);

/** The number, from 1, of the first try with this status, or 0. */
export const firstAt = (status, tries, detector?) => statuses(tries, detector).indexOf(status) + 1;

export const raised = (tries, detector?) =>
  replay(tries, detector).filter(({ status }) => status !== 'none');

/** Puts one try to a guard as an agent would, and gives the decision that counts. */
export async function attempt(guard, call, options?) {
  const before = await guard.beforeToolExecution(call, options);
  if (before.decision !== 'proceed') return { ...before, ran: false };
  return { ...(await guard.afterToolExecution(call, call, options)), ran: true };
}

/** One try a step, until the guard stops the run. */
export async function drive(guard, tries) {
  const decisions = [];
  for (const [step, call] of tries.entries()) {
    decisions.push(await attempt(guard, { ...call, step }));
    if (decisions.at(-1).decision === 'stop') break;
  }
  return decisions;
}

/** A handler that gives these answers in turn, and then the last one for ever. */
export function answering(...answers) {
  const requests = [];
  async function prompt(request) {
    const answer = answers[requests.push(request) - 1] ?? answers.at(-1);
    return typeof answer === 'string' ? { choice: answer } : answer;
  }
  return { requests, prompt };
}
