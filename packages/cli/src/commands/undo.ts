import { relative, resolve } from 'node:path';
import { UsageError } from '../base/errors.js';
import { printable } from '../base/printable.js';
import { lastStepOf, withStore } from '../features/checkpoints/stored.js';
import { undoOrRedo, type UndoRequest } from '../features/checkpoints/undo.js';
import { aboutFinished } from '../features/checkpoints/wording.js';
import { withShutdown } from '../frontends/shutdown.js';
import { print } from '../frontends/streams.js';
import { stepFlag, type Flags } from './flags.js';
import { sessionOrLatest } from './targets.js';

export const undo = ([id]: string[], flags: Flags) =>
  restore(id, flags, { action: 'undo', to: stepFlag('--to', flags.to), force: flags.force });

export const redo = ([id]: string[], flags: Flags) =>
  restore(id, flags, { action: 'redo', force: flags.force });

async function restore(id: string | undefined, flags: Flags, request: UndoRequest) {
  const { action } = request;
  const session = sessionOrLatest(id, flags, action);
  if (session.writer) {
    throw new UsageError(
      `Session ${session.id} is live. Stop it first, or use /${action} in \`longhaul watch ${session.id}\`.`,
    );
  }

  // With signals handled, Ctrl+C comes either before the restore or after all of it.
  return withShutdown(({ signal }) =>
    withStore(session, process.env, (store, finished) => {
      const { cwd, worktree } = session.header;
      const nameOf = (path: string) =>
        path.startsWith('/') ? path : relative(cwd, resolve(store.root, path));
      if (finished) print(printable(aboutFinished(finished, nameOf)));
      // Whoever repeats a command that was killed wants it done once.
      if (signal.aborted || (finished?.by === action && request.to === undefined)) return 0;

      const context = { lastStep: lastStepOf(session), nameOf };
      const { files, conflicts, message } = undoOrRedo(store, request, context);
      if (conflicts.length > 0) {
        const back = action === 'undo' ? 'a redo' : 'an undo';
        throw new Error(
          `${message}\nAdd --force to overwrite your changes; ${back} would bring them back.`,
        );
      }
      print(printable(message));
      if (files.length > 0 && worktree !== undefined) {
        print(
          printable(`That was in ${store.root}. Its branch still has the commits that were made.`),
        );
      }
      return 0;
    }),
  );
}
