import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { realPath, statusOf, type Bounds } from './bounds.js';
import { directHosts } from './network.js';
import type { Policy } from './policy.js';

/** The caches without which a tool fails, by the variable that moves each, and its usual place. */
const CACHES = {
  npm_config_cache: '.npm',
  YARN_CACHE_FOLDER: '.cache/yarn',
  PIP_CACHE_DIR: '.cache/pip',
  UV_CACHE_DIR: '.cache/uv',
  GOCACHE: '.cache/go-build',
};

/** The signing keys are hidden, and housekeeping is better left to a git that sees everything. */
const GIT_SETTINGS = {
  'commit.gpgsign': 'false',
  'tag.gpgsign': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

/** These name sockets that are out of reach, or settings that the sandbox replaces. */
const DROPPED =
  /^(SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|TMUX|TE?MP|(https?|all|no)_proxy|npm_config_(userconfig|(https_|no)?proxy))$/i;

interface Inside {
  bounds: Bounds;
  scratch: string;
  proxyPort: number;
}

/** A command's variables, changed so that ordinary tools work within the bounds. */
export function variablesInside(
  env: NodeJS.ProcessEnv,
  { home, network }: Policy,
  { bounds, scratch, proxyPort }: Inside,
): NodeJS.ProcessEnv {
  const tmp = process.platform === 'linux' ? '/tmp' : join(scratch, 'tmp');
  const inside = Object.fromEntries(Object.entries(env).filter(([name]) => !DROPPED.test(name)));
  const proxy = `http://127.0.0.1:${proxyPort}`;
  const proxies = { http_proxy: proxy, https_proxy: proxy, no_proxy: directHosts(network).join() };
  for (const [name, value] of Object.entries(proxies)) {
    inside[name] = inside[name.toUpperCase()] = value;
  }
  // A shared cache would let a command plant code for the user's other projects.
  for (const [name, usual] of Object.entries(CACHES)) {
    const place = env[name] ?? env[name.toUpperCase()] ?? join(home, usual);
    if (!place.startsWith('/') || !bounds.isWritable(realPath(place)))
      inside[name] = join(tmp, usual);
  }
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of Object.entries(GIT_SETTINGS)) {
    inside[`GIT_CONFIG_KEY_${count}`] = key;
    inside[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  const npmrc = realPath(join(home, '.npmrc'));
  // Version managers put links on PATH that live in /run, which is the sandbox's own.
  const unlinked = (folder: string) => (folder.startsWith('/run/') ? realPath(folder) : folder);
  return {
    ...inside,
    PATH: env.PATH?.split(delimiter).map(unlinked).join(delimiter),
    TMPDIR: tmp,
    GIT_CONFIG_COUNT: String(count),
    NODE_USE_ENV_PROXY: '1',
    npm_config_update_notifier: 'false',
    npm_config_userconfig: bounds.verdict(npmrc, 'read').allowed ? npmrc : join(scratch, 'npmrc'),
  };
}

/** The user's .npmrc without its logins: npm still has to know which registry to use. */
export function publicNpmrc(home: string): string {
  const path = realPath(join(home, '.npmrc'));
  if (!statusOf(path)?.isFile()) return '';
  const isPrivate =
    /^\s*([#;]|\/\/)|^(?![^=]*:registry\s*=)[^=]*(auth|token|password|key|otp|proxy)|\/\/[^/\s]*@/i;
  const lines = readFileSync(path, 'utf8').split('\n');
  return lines.filter((line) => !isPrivate.test(line)).join('\n');
}
