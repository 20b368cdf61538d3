import { listSettings } from '../config/list.js';
import { loadConfig, readProjectConfig } from '../config/load.js';
import { stateDir, userConfigFile, workingFolder } from '../config/paths.js';
import { trust } from '../config/trust.js';
import type { Flags } from '../flags.js';
import { print, safeJson, table } from '../output/streams.js';
import { harmless } from '../text/harmless.js';
import { UsageError } from '../usage-error.js';

export function show(_: string[], flags: Flags): number {
  const loaded = loadConfig(workingFolder(flags.cwd), flags, process.env);
  const settings = listSettings(loaded);
  if (flags.json) print(safeJson(settings, 2));
  else {
    const rows = settings.map(({ key, value, origin }) => [
      key,
      value === null ? '(not set)' : safeJson(value),
      origin,
    ]);
    print(harmless(table([['SETTING', 'VALUE', 'FROM'], ...rows])));
    print(harmless(`\nYour own settings belong in ${userConfigFile(process.env)}.`));
  }
  if (loaded.notice) process.stderr.write(`${harmless(loaded.notice)}\n`);
  return 0;
}

export function trustProject(_: string[], flags: Flags): number {
  const file = readProjectConfig(workingFolder(flags.cwd));
  if (!file) throw new UsageError('This project has no .longhaul.toml to trust.');
  trust(stateDir(process.env), file);
  print(harmless(`${file.text.trimEnd()}\n\nTrusted ${file.path}, until its content changes.`));
  return 0;
}
