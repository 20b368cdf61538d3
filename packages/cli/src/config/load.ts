import { readConfigFile, type ConfigFile } from './file.js';
import { merge, type Layer, type Merged } from './merge.js';
import { environmentLayers } from './overrides.js';
import { projectConfigFile, stateDir, userConfigFile } from './paths.js';
import { isTrusted, tighteningPart } from './trust.js';

export interface LoadedConfig extends Merged {
  /** Set when a part of the project's file was ignored. */
  notice?: string;
}

/** What is `given`, by flags or options, beats the environment, which beats the project's file, which beats the user's. */
export function loadConfig(cwd: string, given: Layer, env: NodeJS.ProcessEnv): LoadedConfig {
  const layers: Layer[] = [];
  const add = ({ path, settings }: ConfigFile) => layers.push({ settings, origin: () => path });
  let notice: string | undefined;

  const user = readConfigFile(userConfigFile(env));
  if (user) add(user);

  const project = readProjectConfig(cwd);
  if (project && isTrusted(stateDir(env), project)) add(project);
  else if (project) {
    const { kept, ignored } = tighteningPart(project.settings, merge(layers).config);
    add({ ...project, settings: kept });
    if (ignored.length > 0) {
      notice =
        `Ignored in ${project.path}: ${ignored.join(', ')}. A project's config may only tighten ` +
        'until you have read it and run `longhaul config trust`.';
    }
  }
  return { ...merge([...layers, ...environmentLayers(env), given]), notice };
}

export function readProjectConfig(cwd: string): ConfigFile | undefined {
  const path = projectConfigFile(cwd);
  return path === undefined ? undefined : readConfigFile(path);
}
