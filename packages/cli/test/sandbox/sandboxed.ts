import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { PermissionManager } from '@longhaul/loopguard';
import { afterTest, scratchDir } from '@longhaul/testkit';
import { Sandbox } from '../../src/workspace/sandbox/sandbox.js';
import { scratch } from '../workspace/scratch.js';

export const GITCONFIG = '[user]\nname = A\nemail = a@example.com\n[init]\ndefaultBranch = main\n';
export const INIT = 'git init -q && git add -A && git commit -qm first --allow-empty';

/**
 * A scratch project and home, with the real tools in a real sandbox. `setUp` is run in the project
 * on the host first, and `folder` is where to work, from the project. Every host is on loopback.
 */
export function sandboxed({
  files = {},
  home: homeFiles = {},
  setUp,
  folder,
  deny,
  ...policy
} = {}) {
  const home = scratchDir({ '.gitconfig': GITCONFIG, ...homeFiles });
  const env = { PATH: process.env.PATH, HOME: home };
  const checkout = scratchDir(files);
  const onHost = (script, cwd = project) =>
    execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const project = join(checkout, folder ?? '.');
  if (setUp) onHost(setUp, checkout);

  const state = join(home, '.local/state/longhaul');
  const dataDir = join(state, 'sessions/mine');
  mkdirSync(join(dataDir, 'outputs'), { recursive: true });
  const told = [];
  const sandbox = new Sandbox({
    project,
    cwd: project,
    home,
    env,
    write: [],
    network: [],
    own: { hidden: [state, join(home, '.config/longhaul')], readable: [join(dataDir, 'outputs')] },
    denied: new PermissionManager({ workspace: project, deny }).deniedPaths(),
    async connect(_, port) {
      const socket = connect({ host: '127.0.0.1', port, allowHalfOpen: true });
      await once(socket, 'connect');
      return socket;
    },
    tell: (message) => told.push(message),
    ...policy,
  });
  afterTest(() => sandbox.close());
  const { workspace, call } = scratch({}, { cwd: project, dataDir, env });
  workspace.environment = sandbox;
  return {
    sandbox,
    project,
    checkout,
    home,
    env,
    told,
    call,
    onHost,
    run: async (command, more = {}) => (await call('bash', { command, ...more })).output,
    has: (path) => existsSync(join(project, path)),
    read: (path) => readFileSync(join(project, path), 'utf8'),
  };
}

/** Ids mean nothing outside the sandbox, so a process is known by how long it sleeps. */
export const uniqueSleep = () => `sleep 600.${randomInt(1e9)}`;

export const runningWith = (command) =>
  execFileSync('ps', ['-Ao', 'args'], { encoding: 'utf8' }).split('\n').includes(command);
