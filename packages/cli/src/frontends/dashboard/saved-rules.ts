import { join } from 'node:path';
import { UsageError } from '../../base/errors.js';
import { projectRoot } from '../../base/project.js';
import { addAllowRules, readConfigFile } from '../../config/file.js';
import { projectConfigFile, stateDir } from '../../config/paths.js';
import { isTrusted, trust } from '../../config/trust.js';
import type { Setup } from '../../runtime/setup.js';

/**
 * Adds rules to the project's config, and says so. The file stays trusted, since the user knows all
 * that is new in it; one that was not trusted before is left alone.
 */
export function saveRules({ config, configFolder: cwd, env }: Setup, rules: string[]): string {
  const path = projectConfigFile(cwd) ?? join(projectRoot(cwd), '.longhaul.toml');
  const before = readConfigFile(path);
  if (before && !isTrusted(stateDir(env), before)) {
    throw new UsageError(
      `The answer holds for this session, but is not saved: ${path} is not trusted. ` +
        'Read it, and run `longhaul config trust`.',
    );
  }
  addAllowRules(path, rules);
  config.permissions.allow = [...new Set([...config.permissions.allow, ...rules])];
  const after = readConfigFile(path);
  if (after) trust(stateDir(env), after);
  return `Saved ${rules.join(', ')} in ${path}.`;
}
