import { flagValues } from '../config/overrides.js';
import type { Flags } from './flags.js';
import { inspectTranscript } from '../frontends/inspect/analyse/inspection.js';
import { loadTranscript, nameOf } from '../frontends/inspect/read/load.js';
import { report } from '../frontends/inspect/report/report.js';
import { painterFor, print, safeJson } from '../frontends/streams.js';
import { UsageError } from '../base/errors.js';
import { userStore } from './targets.js';

export async function inspect([given]: string[], flags: Flags): Promise<number> {
  if (given === undefined && process.stdin.isTTY) {
    throw new UsageError('Give a transcript or a session: longhaul inspect FILE|ID');
  }
  // Only the flags count: the configured model has nothing to do with another agent's transcript.
  const { model, contextWindow } = flagValues(flags);
  const source = given ?? '-';
  const transcript = await loadTranscript(source, userStore());
  for (const warning of transcript.warnings ?? []) process.stderr.write(`${warning}\n`);

  const inspection = await inspectTranscript(transcript, { model, contextWindow });
  const { stdout } = process;
  if (flags.json) print(safeJson(inspection));
  else
    print(
      report(
        `${transcript.format.name}: ${nameOf(source)}`,
        inspection,
        painterFor(stdout),
        stdout.columns,
      ),
    );
  return 0;
}
