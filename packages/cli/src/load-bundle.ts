// The built package's main.js. Parsing and compiling are about a quarter of start-up, so the build
// leaves V8's bytecode beside the bundle. Any other Node than the build's compiles it as usual.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';
import type * as Main from './main.js';

type Bundle = (module: object, require: NodeJS.Require, moduleUrl: string) => void;

const url = new URL('bundle.cjs', import.meta.url);
const cache = new URL(`${process.version}-${process.platform}-${process.arch}.cache`, url);
const script = new Script(readFileSync(url, 'utf8'), {
  filename: fileURLToPath(url),
  cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
});

const bundle = { exports: {} as typeof Main };
(script.runInThisContext() as Bundle)(bundle, createRequire(url), url.href);

export const { createAgent, main } = bundle.exports;
