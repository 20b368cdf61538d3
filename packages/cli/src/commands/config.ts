import { listSettings } from '../config/list.js';
import { loadConfig, readProjectConfig } from '../config/load.js';
import { flagLayer } from '../config/overrides.js';
import { stateDir, userConfigFile, workingFolder } from '../config/paths.js';
import { trust } from '../config/trust.js';
import type { Flags } from './flags.js';
import { print, safeJson, table } from '../frontends/streams.js';
import { printable } from '../base/printable.js';
import { UsageError } from '../base/errors.js';

export function show(_: string[], flags: Flags): number {
  const loaded = loadConfig(workingFolder(flags.cwd), flagLayer(flags), process.env);
  const settings = listSettings(loaded);
  if (flags.json) print(safeJson(settings, 2));
  else {
    const rows = settings.map(({ key, value, origin }) => [
      key,
      value === null ? '(not set)' : safeJson(value),
      origin,
    ]);
    print(printable(table([['SETTING', 'VALUE', 'FROM'], ...rows])));
    print(printable(`\nYour own settings belong in ${userConfigFile(process.env)}.`));
  }
  if (loaded.notice) process.stderr.write(`${printable(loaded.notice)}\n`);
  return 0;
}

export function trustProject(_: string[], flags: Flags): number {
  const file = readProjectConfig(workingFolder(flags.cwd));
  if (!file) throw new UsageError('This project has no .longhaul.toml to trust.');
  trust(stateDir(process.env), file);
  print(printable(`${file.text.trimEnd()}\n\nTrusted ${file.path}, until its content changes.`));
  return 0;
}
