import { createWriteStream, openSync } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UsageError } from '../base/errors.js';
import { printable } from '../base/printable.js';
import { htmlReport, markdownReport } from '../frontends/report/report.js';
import { print } from '../frontends/streams.js';
import { causeOf } from '../workspace/file-errors.js';
import type { Flags } from './flags.js';
import { sessionOrLatest } from './targets.js';

export async function report([id]: string[], flags: Flags): Promise<number> {
  const session = sessionOrLatest(id, flags, 'report on');
  const { html: file } = flags;
  if (file === undefined) print(await markdownReport(session, process.env));
  else {
    // First, so that a failure to read the session leaves an earlier page as it is.
    const page = await htmlReport(session, process.env);
    if (file === '-') for (const piece of page) process.stdout.write(piece);
    else {
      await pipeline(page, create(file));
      process.stderr.write(`${printable(`Wrote ${resolve(file)}`)}\n`);
    }
  }
  return 0;
}

/** The page holds the whole conversation, so it is as private as the log. */
function create(file: string) {
  try {
    return createWriteStream(file, { fd: openSync(file, 'w', 0o600) });
  } catch (error) {
    throw new UsageError(`Cannot write ${file}: ${causeOf(error)}.`);
  }
}
