import { mkdirSync, readFileSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Bounds, isWithin, realPath, statusOf } from './bounds.js';
import type { Network } from './network.js';
import { allowCommits } from './repository.js';

/** What a sandbox is to allow. Paths are absolute. */
export interface Policy {
  /** The working folder, or the whole of Longhaul's worktree around it, with links followed. */
  project: string;
  /** Where commands start. */
  cwd: string;
  /** If the project is a worktree of Longhaul's, its branch, and where to keep the stand-in. */
  standIn?: { folder: string; branch: string };
  home: string;
  /** The environment that commands would have on the host. */
  env: NodeJS.ProcessEnv;
  /** `[sandbox] write`, as the user spelt it. */
  write: readonly string[];
  network: Network;
  /** Longhaul's config and state, and the parts of those that the model is meant to read. */
  own: { hidden: string[]; readable: string[] };
  /** The `read(…)` and `edit(…)` deny rules. */
  denied: {
    /** The folders below which they can match. */
    folders: string[];
    /** The rule that denies it, if any. */
    by(access: 'read' | 'edit', path: string): string | undefined;
  };
}

/** Relative to the home folder. docs/sandbox.md lists them too. */
const CREDENTIALS = `.ssh .gnupg .netrc .git-credentials .git-credential-cache .password-store .pki
  .aws .azure .kube .docker .oci .terraform.d/credentials.tfrc.json .terraformrc .vault-token .s3cfg
  .boto .pgpass .my.cnf .npmrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials
  .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties .composer/auth.json
  .cache/huggingface/token .cache/git/credential .claude/.credentials.json .codex/auth.json
  .gemini/oauth_creds.json .local/share/keyrings .local/share/kwalletd .mozilla Library/Keychains
  Library/Cookies`.split(/\s+/);

/** Relative to the user's config folder. */
const CONFIG_CREDENTIALS = `gh hub glab-cli git/credentials gcloud doctl op rclone sops/age
  github-copilot containers/auth.json google-chrome chromium BraveSoftware`.split(/\s+/);

/** Where hosts keep their sockets, their devices and other programs' affairs. */
export const PRIVATE = ['/tmp', '/var/tmp', '/run', '/proc', '/dev'];

const CREDENTIAL = 'the sandbox hides credentials. The user can name it in `[sandbox] write`';
const OWN = "it is Longhaul's own, and no setting opens it in the sandbox";
const SOCKET = "the sandbox hides the host's sockets. The user can name it in `[sandbox] write`";
const HOSTS =
  "the sandbox has its own /tmp and /run, and hides the host's. The user can add to `[sandbox] write`";

/**
 * The bounds that hold for the whole run. They are worked out once, before any command has had the
 * chance to move a link that they go through.
 */
export function boundsOf(policy: Policy, scratch: string, warn: (text: string) => void): Bounds {
  const { project, home, env, own } = policy;
  const bounds = new Bounds();
  const granted = policy.write
    .map((path) => resolve(project, path.replace(/^~(?=\/|$)/, home)))
    .filter((path) => !isWithin(project, path));

  bounds.set(project, 'write');
  const hasMounts = process.platform === 'linux';
  allowCommits(bounds, project, granted.map(realPath), hasMounts ? policy.standIn : undefined);
  if (hasMounts) {
    const programs = [process.execPath, fileURLToPath(import.meta.url), ...searchPath(env)];
    const used = [scratch, home, ...granted, ...bounds.rules.map(({ path }) => path), ...programs];
    for (const folder of PRIVATE) bounds.set(folder, 'private', HOSTS);
    for (const folder of used.flatMap(neededInTmp)) {
      if (!bounds.isWritable(folder)) bounds.set(folder, 'read');
    }
    if (statusOf('/run/current-system')) bounds.set('/run/current-system', 'read');
  }
  bounds.set(join(scratch, 'tmp'), 'write');

  const config = env.XDG_CONFIG_HOME || join(home, '.config');
  const credentials = [
    ...CREDENTIALS.map((name) => join(home, name)),
    ...CONFIG_CREDENTIALS.map((name) => join(config, name)),
    ...['/etc/shadow', '/etc/gshadow', '/etc/ssl/private'],
  ];
  const conceal = (path: string, reason: string) => {
    const real = realPath(path);
    if (real !== project && bounds.verdict(real, 'read').allowed) bounds.set(real, 'none', reason);
  };
  for (const path of credentials) conceal(path, CREDENTIAL);
  for (const path of [env.XDG_RUNTIME_DIR ?? [], ...hostSockets()].flat()) conceal(path, SOCKET);

  for (const path of granted) {
    if (own.hidden.some((folder) => isWithin(realPath(folder), realPath(path)))) {
      warn(`\`[sandbox] write\` cannot open ${path}, which is Longhaul's own.`);
    } else if (realPath(path) === '/' || PRIVATE.includes(realPath(path))) {
      warn(`\`[sandbox] write\` cannot open all of ${path}. Name a folder in it.`);
    } else if (statusOf(path) ?? makeFolder(path)) {
      bounds.set(path, 'write');
    } else {
      warn(`\`[sandbox] write\` names ${path}, which does not exist and cannot be made.`);
    }
  }
  for (const folder of own.hidden) {
    // What does not exist cannot be mounted over, and a command could then make it.
    if (bounds.isWritable(realPath(folder))) makeFolder(folder);
    if (bounds.ruleFor(realPath(folder)).reason !== OWN) bounds.set(folder, 'none', OWN);
  }
  for (const folder of own.readable) bounds.set(folder, 'read', OWN);
  if (bounds.isWritable(realPath(home))) {
    warn('The sandbox lets commands write all of your home folder, start-up files included.');
  }
  return bounds;
}

export function searchPath(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
}

/** The entry of the host's /tmp or /var/tmp that holds this path, which the sandbox then shows. */
function neededInTmp(path: string): string[] {
  const top = /^(\/var)?\/tmp\/[^/]+/.exec(realPath(path))?.[0];
  return top && statusOf(top) ? [top] : [];
}

/** A socket can be connected to on a read-only mount, so those outside `PRIVATE` need hiding. */
function hostSockets(): string[] {
  if (!statusOf('/proc/net/unix')) return [];
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<=\d )\/.*/g) ?? [];
  return [...new Set(paths)].filter((path) => statusOf(path)?.isSocket());
}

function makeFolder(path: string): boolean {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return true;
  } catch {
    return false;
  }
}
