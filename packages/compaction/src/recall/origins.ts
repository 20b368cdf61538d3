/** Says where a recalled message came from, and whether the file that it shows has changed since. */
import { actionsOf, type Action, type Calls } from '../calls/actions.js';
import { isSameFile } from '../calls/effects.js';
import { stepsBetween } from '../history/steps.js';
import { oneLine } from '../history/text.js';

/** An action without its texts, and with the id of its result. */
type Origin = Pick<Action, 'reads' | 'changes' | 'asked'> & { result?: number };

/** A function that gives at most 200 characters for a message's id: none, unless it is of a call. */
export function originsIn(calls: Calls): (id: number) => string {
  const steps = stepsBetween(calls.history, 0, calls.history.length);
  const known: Origin[][] = [];
  const actionsAt = (i: number): Origin[] =>
    (known[i] ??= (steps[i] ? actionsOf(calls, steps[i]) : []).map(
      ({ reads, changes, asked, result }) => ({ reads, changes, asked, result: result?.id }),
    ));

  return (id) => {
    const own = steps.findIndex(({ end }) => id < end);
    const isResult = id !== steps[own]?.start;
    const actions = actionsAt(own).filter(({ result }) => !isResult || result === id);
    const paths = actions.flatMap(({ reads, changes }) => (isResult ? reads : changes));
    const asked = isResult ? actions.map((action) => oneLine(action.asked, 90)) : [];

    for (let i = steps.length - 1; i >= own && paths.length > 0; i--) {
      // The calls of one step run in order, so a change may follow a read there too.
      const later = actionsAt(i).filter(
        ({ result }) => i > own || (isResult && (result ?? 0) > id),
      );
      const path = later
        .flatMap(({ changes }) => changes)
        .find((each) => paths.some((p) => isSameFile(p, each)));
      if (!path) continue;
      const name = oneLine(path.split('/').at(-1) ?? path, 40);
      return [
        ...asked,
        `out of date: ${name} has changed since, last in message ${steps[i]?.start}`,
      ].join('; ');
    }
    return asked.join('');
  };
}
