import { afterTest, scratchDir, startStrictServer, waitFor } from '@longhaul/testkit';
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The built command. */
export const BIN = fileURLToPath(new URL('../../dist/longhaul.js', import.meta.url));

export const call = (name, args = {}) => ({ calls: [{ name, args }] });
export const bash = (command) => call('bash', { command });

function parseLines(text) {
  const wholeLines = text.split('\n').slice(0, -1);
  return wholeLines.map((line) => JSON.parse(line));
}

/**
 * A scratch project with a home of its own and, given a `script`, a strict server that the
 * environment points to. Other options go to the server. All of it ends with the test.
 */
export async function project({ files = {}, config, env: extra, ...serverOptions } = {}) {
  const cwd = scratchDir(files);
  const home = scratchDir();
  const server = serverOptions.script ? await startStrictServer(serverOptions) : undefined;
  if (server) afterTest(() => server.close());

  const configFile = join(home, '.config/longhaul/config.toml');
  const sessionsDir = join(home, '.local/state/longhaul/sessions');
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    GLIBC_TUNABLES: process.env.GLIBC_TUNABLES,
    NODE_OPTIONS: process.env.NODE_OPTIONS,
    ...(server && { OPENAI_BASE_URL: server.url, LONGHAUL_MODEL: 'gpt-4o' }),
    ...extra,
  };

  function configure(content) {
    mkdirSync(dirname(configFile), { recursive: true });
    writeFileSync(configFile, content);
  }
  if (config !== undefined) configure(config);

  /** Starts the command, after the `shell` lines if any. `input` is its standard input; null leaves that open. */
  function start(args, { input = '', shell = '', ...options } = {}) {
    const prelude = shell ? ['sh', '-c', `${shell}; exec "$@"`, 'sh'] : [];
    const [program, ...words] = [...prelude, process.execPath, BIN, ...args];
    const child = spawn(program, words, {
      cwd,
      ...options,
      env: { ...env, ...options.env },
    });
    const run = {
      child,
      stdout: '',
      stderr: '',
      code: undefined,
      /** With --json: the events so far, or those of one type. */
      events: (type?) => parseLines(run.stdout).filter((event) => !type || event.type === type),
      /** With --json: waits for an event. */
      next: (type, matches = () => true) => waitFor(() => run.events(type).find(matches)),
      exited: new Promise((resolve) => {
        child.on('close', (code) => resolve(Object.assign(run, { code })));
      }),
    };
    child.stdout.setEncoding('utf8').on('data', (text) => (run.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (run.stderr += text));
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
    afterTest(() => child.kill('SIGKILL') && run.exited);
    return run;
  }

  const ids = () => (existsSync(sessionsDir) ? readdirSync(sessionsDir) : []);
  const logFile = (id = ids()[0]) => join(sessionsDir, id, 'log.jsonl');
  return {
    cwd,
    home,
    env,
    server,
    configFile,
    configure,
    start,
    /** Runs the command to its end. */
    longhaul: (...args) => start(args).exited,
    /** `longhaul run --yes --json`, to its end. */
    run: (...args) => start(['run', '--yes', '--json', ...args]).exited,
    ids,
    logFile,
    log: (id?) => parseLines(readFileSync(logFile(id), 'utf8')),
    path: (name) => join(cwd, name),
    read: (name) => readFileSync(join(cwd, name), 'utf8'),
    has: (name) => existsSync(join(cwd, name)),
    write: (name, content = '') => writeFileSync(join(cwd, name), content),
  };
}

/** All the text of a request's messages. */
export const promptOf = (request) => request.messages.map(({ content }) => content).join('\n');
