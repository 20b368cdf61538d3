import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { oneLine } from '../../base/printable.js';
import { isWithin, realPath, type Bounds, type Rule } from './bounds.js';
import { refusalOf, REFUSED } from './network.js';

const MAX_REFUSALS = 3;
const MAX_LINES = 50;

const READ_ONLY = /read-only file system/i;
const BUSY = /resource busy/i;
/** Seatbelt answers everything with the second of these. */
const DENIED =
  process.platform === 'darwin' ? /permission denied|not permitted/i : /permission denied/i;
const MISSING = /no such file or directory|directory nonexistent/i;
const OFFLINE =
  /network is unreachable|(connect|getaddrinfo) (ENETUNREACH|EAI_AGAIN)|failure in name resolution/i;
const NOBODY_THERE = /connection refused|ECONNREFUSED|(couldn't|failed to) connect/i;
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1)\W*(?:port\W*)?(\d{2,5})\b/g;

const NO_NETWORK =
  'The sandbox refused a direct connection. It reaches only its own servers and, through ' +
  '$HTTPS_PROXY, the hosts that the user lists in `[sandbox] network`.';

/** All that `git stash` says when it cannot write its ref. */
const NO_STASH = /^Cannot save the current status/m;
const GIT_STUMBLED = /unable to index file/;
const LEAVE_OUT = "Git cannot add what it cannot read. Leave it out: git add -A -- . ':!PATH'.";

/** A quoted text, or a word. */
const PATH = /['"‘`]([^'"’`]+)['"’`]|([^\s:'"‘’`(),]+)/g;

/**
 * The system refuses with no more than an error code. This finds those errors in a command's
 * output that the bounds account for, and says of each what was refused and what would allow it.
 */
export function explainRefusals(output: string, bounds: Bounds, cwd: string): string[] {
  const symptoms = [READ_ONLY, BUSY, DENIED, MISSING];
  const lines = output.split('\n');
  const showing = (signs: RegExp[]) =>
    lines.filter((line) => signs.some((sign) => sign.test(line))).slice(0, MAX_LINES);
  const paths = showing(symptoms).flatMap((line) => explainLine(line, bounds, cwd) ?? []);
  const all = [
    ...(OFFLINE.test(output) ? [NO_NETWORK] : []),
    ...explainPorts(showing([NOBODY_THERE]).join('\n')),
    ...(NO_STASH.test(output) ? explainStash(bounds) : []),
    ...paths,
  ];
  const advice = paths.length > 0 && GIT_STUMBLED.test(output) ? [LEAVE_OUT] : [];
  return [...[...new Set(all)].slice(0, MAX_REFUSALS), ...advice];
}

function explainStash({ rules }: Bounds): string[] {
  const refs = rules.find(({ path, access }) => path.endsWith('/refs') && access === 'read');
  return refs ? [refusalOfPath('the stash', refs.reason)] : [];
}

/** To a command, a server of the host's looks just like one that is not running. */
function explainPorts(complaints: string): string[] {
  const ports = [...complaints.matchAll(LOOPBACK_PORT)].map(([, port]) => Number(port));
  const tables = ports.length > 0 ? ['/proc/net/tcp', '/proc/net/tcp6'].filter(existsSync) : [];
  const sockets = tables.map((table) => readFileSync(table, 'utf8')).join('');
  const listening = sockets.match(/(?<=:)\w{4}(?= 0+:0000 0A )/g)?.map((hex) => parseInt(hex, 16));
  return ports.flatMap(
    (port) => (listening?.includes(port) && refusalOf([], 'localhost', port)) || [],
  );
}

export const refusalOfPath = (path: string, reason: string) =>
  `${REFUSED} ${oneLine(path, 200)}: ${reason}.`;

function explainLine(line: string, bounds: Bounds, cwd: string): string | undefined {
  // The last first: a line often begins with the program that complains.
  const names = [...line.matchAll(PATH)].map(([, quoted, word]) => quoted ?? word ?? '').reverse();
  for (const name of names) {
    const rule = ruleBehind(line, realPath(resolve(cwd, name)), bounds);
    if (rule) return refusalOfPath(name, rule.reason);
  }
  // The command may have named a file from another folder.
  return /: Read-only file system$/.test(line)
    ? `The sandbox refused a write: ${bounds.ruleFor('/').reason}.`
    : undefined;
}

function ruleBehind(line: string, path: string, bounds: Bounds): Rule | undefined {
  const rule = bounds.ruleFor(path);
  if (BUSY.test(line)) {
    return bounds.rules.find((it) => it.access !== 'write' && isWithin(path, it.path));
  }
  if (rule.access === 'write') return undefined;
  if (rule.access === 'none' || READ_ONLY.test(line)) return rule;
  if (DENIED.test(line)) return process.platform === 'darwin' ? rule : undefined;
  const hostHasIt = existsSync(path) || (dirname(path) !== rule.path && existsSync(dirname(path)));
  return rule.access === 'private' && rule.path !== '/proc' && hostHasIt ? rule : undefined;
}
