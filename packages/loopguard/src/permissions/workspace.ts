import { basename, homedir, isAbsolute, join, relative, resolve, sep } from '../node.js';
import { isWithin, realPath } from './disk.js';
import type { PathNeed } from './need.js';

/** A path as it was spelt, normalised, and where it really leads. */
export interface Place {
  spelt: string;
  real: string;
}

/** A kind of file that asks wherever it is. Only an allow rule that mentions it covers it. */
export interface Sensitive {
  rule: string;
  what: string;
  mention: RegExp;
}

const ENV_FILE = { rule: 'default:env-file', what: 'may hold secrets', mention: /\.env/i };
const GIT = { rule: 'default:git', what: "is one of git's own files", mention: /\.git\b/i };
const CONFIG = { rule: 'default:config', what: "is Longhaul's own", mention: /longhaul/i };

const isEnvFile = (name: string) =>
  /^\.env(rc$|[._-]|$)|\.env$/i.test(name) && !/\b(example|sample|template|dist)\b/i.test(name);

/** The XDG specification has relative paths ignored. */
const xdg = (value: string | undefined, fallback: string) =>
  value && isAbsolute(value) ? value : join(homedir(), fallback);

/** Knows what is inside, what is outside, and what is sensitive anywhere. */
export class Workspace {
  /** The real path. */
  readonly root: string;
  readonly #spelt: string;
  readonly #readable: string[];
  readonly #config: string[];

  constructor(folder: string, readable: readonly string[]) {
    this.#spelt = resolve(folder);
    this.root = realPath(this.#spelt);
    this.#readable = readable.map((path) => realPath(resolve(this.root, path)));
    // The state folder counts too: it records which project configs are trusted.
    this.#config = [
      xdg(process.env.XDG_CONFIG_HOME, '.config'),
      xdg(process.env.XDG_STATE_HOME, '.local/state'),
    ].map((home) => realPath(join(home, 'longhaul')));
  }

  /** Two places if `..` follows a link: a shell goes to one, a tool that normalises to the other. */
  locate(path: string): Place[] {
    const normal = resolve(path);
    const viaLink = !isWithin(this.root, normal) && isWithin(this.#spelt, normal);
    const spelt = viaLink ? join(this.root, relative(this.#spelt, normal)) : normal;
    const reals = new Set(
      (path.includes('..') ? [path, normal] : [normal]).map((p) => realPath(p)),
    );
    return [...reals].map((real) => ({ spelt, real }));
  }

  holds(kind: PathNeed['kind'], { real }: Place): boolean {
    if (isWithin(this.root, real)) return true;
    return kind === 'read' && this.#readable.some((folder) => isWithin(folder, real));
  }

  sensitivity(need: PathNeed, { spelt, real }: Place): Sensitive | undefined {
    if (need.namesOnly) return undefined;
    const names = [basename(spelt), basename(real)];
    if (names.some(isEnvFile)) return ENV_FILE;
    if (need.kind === 'read') return undefined;

    const segments = [spelt, real].flatMap((path) => this.show(path).toLowerCase().split(sep));
    if (segments.includes('.git')) return GIT;
    const inConfig = this.#config.some((top) => isWithin(top, real) && !isWithin(top, this.root));
    const isConfig = this.#config.some((top) => join(top, 'config.toml') === real);
    return inConfig || isConfig || segments.includes('.longhaul.toml') ? CONFIG : undefined;
  }

  show(path: string): string {
    return isWithin(this.root, path) ? relative(this.root, path) || '.' : path;
  }
}
