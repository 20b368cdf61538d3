import { constants, existsSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { linesFrom } from '../../session/lines.js';
import { checkpointOfMessage } from './store/history.js';
import { Timeline } from './store/timeline.js';

/** Gives another session's folder the checkpoints up to the message that came after `step`. */
export async function copyCheckpoints(fromDir: string, toDir: string, step: number): Promise<void> {
  const [from, to] = [join(fromDir, 'checkpoints'), join(toDir, 'checkpoints')];
  const journal = join(from, 'timeline.jsonl');
  if (!existsSync(journal)) return;
  const last = checkpointOfMessage(new Timeline(journal).history, step);
  const kept: string[] = [];
  let made = 0;
  for (const { text } of linesFrom(journal)) {
    if (made > last) break;
    kept.push(text);
    if (/^\{"type":"(checkpoint|restored)".*\}$/s.test(text)) made++;
  }
  await cp(from, to, { recursive: true, mode: constants.COPYFILE_FICLONE });
  writeFileSync(join(to, 'timeline.jsonl'), `${kept.join('\n')}\n`);
}
