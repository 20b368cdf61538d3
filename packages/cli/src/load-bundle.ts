// The built package's main.js. Parsing and compiling are about a quarter of start-up, so V8's
// bytecode for what one run used is kept for the next. The build makes such a run for its own Node.
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import { stateDir } from './config/paths.js';
import type * as Main from './main.js';

type Bundle = (module: object, require: NodeJS.Require, moduleUrl: string) => void;

const url = new URL('bundle.cjs', import.meta.url);
const filename = fileURLToPath(url);
const name = `${process.version}-${process.platform}-${process.arch}.cache`;
/** The second is for an install that its user cannot write. It is code, so no sandbox may write it. */
const caches = [
  join(dirname(filename), name),
  join(stateDir(process.env), 'bytecode', `${statSync(filename).ctimeMs}-${name}`),
];
const cache = caches.find((path) => existsSync(path));
const script = new Script(readFileSync(filename, 'utf8'), {
  // Bytecode keeps this name for stack traces, so it must not be a path on the builder's machine.
  filename: 'longhaul/bundle.cjs',
  cachedData: cache === undefined ? undefined : readFileSync(cache),
});

const bundle = { exports: {} as typeof Main };
(script.runInThisContext() as Bundle)(bundle, createRequire(url), url.href);

export const { createAgent, loadAgent, main } = bundle.exports;

/** Call it after a run, when all that a run needs has been compiled. */
export function keepBytecode(): void {
  for (const path of cache ? [] : caches) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(`${path}.${process.pid}`, script.createCachedData(), { flush: true });
      return renameSync(`${path}.${process.pid}`, path);
    } catch {
      // Without it, the next start is only slower.
    }
  }
}
