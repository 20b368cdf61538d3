import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { CallRecord } from '../../agent/call-record.js';
import type { Feature } from '../../agent/feature.js';
import type { Guard } from '../../agent/guard.js';
import type { Context } from '../../agent/context.js';
import type { Session } from '../../session/session.js';
import type { Toolbox } from '../../tools/toolbox.js';
import type { Workspace } from '../../workspace/workspace.js';

/** `@path` or `@"a path"`, at the start of a word. */
const MENTION = /(?<![^\s([])@(?:"([^"\n]+)"|(\S+))/g;
const CLOSING_MARKS = /[.,;:!?)\]'"`]+$/;
/** How many full-sized results one message may bring. Each is about a sixth of the window. */
const MOST_RESULTS = 2;

/**
 * Gives the model the files that a message names with `@`. They are read by the model's own tools
 * and under its permissions, so an attachment shows nothing that a call could not.
 */
export function attachments(
  session: Session,
  workspace: Workspace,
  tools: Toolbox,
  guard: Guard,
  context: Context,
): Feature {
  async function attach(path: string, name: string, signal: AbortSignal): Promise<number> {
    const [tool, args] = [tools.get(name), { path }];
    if (!tool) return 0;
    const record = new CallRecord(session, `attach-${randomUUID().slice(0, 8)}`, name).start(args);
    const verdict = await guard.before({ tool: name, args, step: session.state.step }, signal);
    if (verdict.decision !== 'proceed') {
      record.finish(
        { output: verdict.message, summary: 'Not attached: it may not be read' },
        'skipped',
      );
      return 0;
    }
    const outcome = await record.run((call) => tool.run(args, call), signal);
    const { output, summary, images = [] } = outcome;
    const unseen = images.map((image) => context.model.noteInPlaceOf(image)).find(Boolean);
    if (outcome.isError || unseen) {
      record.finish({ output, summary: `Not attached: ${unseen ?? summary}` }, 'error');
      return 0;
    }
    record.finish({ ...outcome, summary: `attached, ${summary}` });
    const content = `The user attached ${path}. This is what ${name} gives for it:\n${output}`;
    const stored = images.map(({ data, ...facts }) => facts);
    session.record({ type: 'history.note', content, images: stored[0] && stored });
    return output.length;
  }

  return {
    async afterMessage({ text, source }, signal) {
      if (source !== 'direct') return;
      let room = MOST_RESULTS * workspace.outputLimit();
      for (const [path, isFolder] of mentioned(text, workspace)) {
        if (signal.aborted) return;
        if (room > 0) room -= await attach(path, isFolder ? 'list_files' : 'read_file', signal);
        else session.notice('warning', `${path} is not attached: the others took all the room.`);
      }
    },
  };
}

/** The paths that exist, and whether each is a folder. `@someone` and `@decorator` are just text. */
function mentioned(text: string, workspace: Workspace): Map<string, boolean> {
  const found = new Map<string, boolean>();
  for (const [, quoted, bare = ''] of text.matchAll(MENTION)) {
    for (const path of quoted ? [quoted] : [bare, bare.replace(CLOSING_MARKS, '')]) {
      try {
        if (path) found.set(path, statSync(workspace.resolve(path)).isDirectory());
        break;
      } catch {
        // There is no such file, so the mark at its end may be the sentence's.
      }
    }
  }
  return found;
}
