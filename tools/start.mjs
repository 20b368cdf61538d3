// `npm start`: sets up, then runs Longhaul as if it had been called where npm was.
import './setup.mjs';
import { delimiter } from 'node:path';

const { env } = process;
process.chdir(env.INIT_CWD ?? '.');

// What npm set for this checkout would mislead the npm that the agent runs in the user's project.
const OF_THIS_CHECKOUT =
  /^(INIT_CWD|npm_(package_.*|lifecycle_.*|command|config_(.*prefix|globalconfig|loglevel|engine_strict|omit_lockfile_.*)))$/;
for (const name of Object.keys(env)) {
  if (OF_THIS_CHECKOUT.test(name)) Reflect.deleteProperty(env, name);
}
const folders = env.PATH?.split(delimiter) ?? [];
const addedByNpm = folders.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1;
env.PATH = folders.slice(addedByNpm).join(delimiter);

await import(new URL('../packages/cli/dist/longhaul.js', import.meta.url).href);
