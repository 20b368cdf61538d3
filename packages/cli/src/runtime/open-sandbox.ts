import { PermissionManager } from '@longhaul/loopguard';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { mkdirSync } from 'node:fs';
import { connect, isIPv6, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { stateDir, userConfigFile } from '../config/paths.js';
import { proxyFor } from '../model/http/proxy-settings.js';
import type { Session } from '../session/session.js';
import type { Policy } from '../workspace/sandbox/policy.js';
import { Sandbox } from '../workspace/sandbox/sandbox.js';
import { worktreeAround } from '../workspace/worktree.js';
import type { Setup } from './setup.js';

/** A command that tries a thousand hosts must not fill the log. */
const MAX_NOTICES = 200;

/** The sandbox that this setup asks for. `env` is the tools' environment. */
export function openSandbox(setup: Setup, session: Session, env: NodeJS.ProcessEnv): Sandbox {
  const configFile = userConfigFile(setup.env);
  const outputs = join(session.stored.dir, 'outputs');
  mkdirSync(outputs, { recursive: true, mode: 0o700 });
  const { cwd } = setup;
  const worktree = worktreeAround(cwd);
  // What a rule keeps from the agent in its worktree is in the user's checkout too.
  const twin = worktree ? [join(worktree.project, relative(worktree.folder, cwd))] : [];
  const otherWorktrees = worktree ? [dirname(worktree.folder)] : [];
  const told = new Set<string>();
  return new Sandbox({
    ...setup.config.sandbox,
    project: worktree?.folder ?? cwd,
    cwd,
    standIn: worktree && {
      folder: join(session.stored.dir, 'stand-in'),
      branch: `refs/heads/${worktree.branch}`,
    },
    home: env.HOME || homedir(),
    env,
    denied: deniedIn([cwd, ...twin], setup.config.permissions.deny),
    own: {
      // The file too, as it may be a link into a folder of dotfiles.
      hidden: [stateDir(setup.env), dirname(configFile), configFile, ...otherWorktrees],
      readable: [outputs],
    },
    connect: (host, port) => reach(host, port, setup.env),
    tell(message) {
      if (told.has(message) || (told.size >= MAX_NOTICES && message.includes('refused'))) return;
      told.add(message);
      session.notice('warning', message);
    },
  });
}

function deniedIn(workspaces: string[], deny: string[]): Policy['denied'] {
  const all = workspaces.map((workspace) =>
    new PermissionManager({ deny, workspace }).deniedPaths(),
  );
  return {
    folders: all.flatMap(({ folders }) => folders),
    by: (access, path) => all.map((denied) => denied.by(access, path)).find(Boolean),
  };
}

/** Connects as the host's own programs would: through the user's proxy, if there is one. */
async function reach(host: string, port: number, env: NodeJS.ProcessEnv): Promise<Socket> {
  const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const proxy = proxyFor(new URL(`${port === 80 ? 'http' : 'https'}://${path}`), env);
  if (!proxy) {
    const socket = connect({ host, port, allowHalfOpen: true });
    await once(socket, 'connect');
    return socket;
  }
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  const headers = proxy.username
    ? { host: path, 'proxy-authorization': `Basic ${login.toString('base64')}` }
    : { host: path };
  const { request } = proxy.protocol === 'https:' ? https : http;
  const options = { method: 'CONNECT', path, headers, servername: proxy.hostname };
  const [{ statusCode }, socket, head] = (await once(
    request(proxy.origin, options).end(),
    'connect',
  )) as [http.IncomingMessage, Socket, Buffer];
  socket.unshift(head);
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy ${proxy.host} answered ${statusCode}.`);
}
