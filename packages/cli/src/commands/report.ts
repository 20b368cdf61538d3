import { markdownReport } from '../frontends/report/report.js';
import { print } from '../frontends/streams.js';
import type { Flags } from './flags.js';
import { sessionOrLatest } from './targets.js';

export async function report([id]: string[], flags: Flags): Promise<number> {
  print(await markdownReport(sessionOrLatest(id, flags, 'report on'), process.env));
  return 0;
}
