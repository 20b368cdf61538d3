import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough, type Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.js';
import { finished, type Command, type Environment, type Process } from '../environment.js';
import { firstLine, lineOf, splice, STREAMS, type Briefing, type Order } from './wire.js';

/** Longer than the resident takes to end its processes with SIGTERM and then SIGKILL. */
const FAREWELL_MS = 2500;
const ERRAND_MS = 10_000;
const FIRST_SIGNAL = 129;
const KILLED = 137;
const KEPT_STDERR = 2000;

export type Streams = { stdin?: PassThrough; stdout: PassThrough; stderr: PassThrough };
export type Errand = { input?: string; stdout?: PassThrough; limitMs?: number };

interface Options {
  host: Environment;
  /** The start of a command line that runs the rest of it in the sandbox. */
  confinement: string[];
  scratch: string;
  forwarded: number[];
  /** Connects to a host, or throws why not. */
  dial(host: string, port: number): Promise<Duplex>;
}

/** Whatever comes from inside may be forged, so it is only ever looked up or converted. */
type Untrusted = Partial<Record<string, unknown>> | null;

/** Longhaul's end of one life of the sandbox: the resident process, and the gate that it calls. */
export class ResidentLink {
  /** The port of the proxy inside. Rejects with the cause, if the sandbox did not come up. */
  readonly ready: Promise<number>;
  /** Every process inside is gone. */
  readonly ended: Promise<void>;
  readonly #resident: Process;
  readonly #sockets = new Set<Socket>();
  /** By a command's id and a stream's name, until that stream connects. */
  readonly #expected = new Map<string, PassThrough>();
  /** By a command's id and what is awaited of it. They get null if the sandbox ends first. */
  readonly #waiting = new Map<string, (report: Untrusted) => void>();
  #isOver = false;

  constructor(private readonly options: Options) {
    const { host, confinement, scratch, forwarded } = options;
    const briefing: Briefing = { gate: join(scratch, 'gate'), forwarded };
    rmSync(briefing.gate, { force: true });
    const gate = createServer({ allowHalfOpen: true }, (socket) => void this.#admit(socket));
    gate
      .on('error', () => {})
      .listen(briefing.gate)
      .unref();

    const resident = [process.execPath, join(scratch, 'resident.cjs'), JSON.stringify(briefing)];
    const argv = [...confinement, ...resident];
    this.#resident = host.spawn({ argv, cwd: '/', env: { PATH: process.env.PATH }, input: true });
    let complaint = '';
    this.#resident.stderr.on(
      'data',
      (text) => (complaint = `${complaint}${text}`.slice(-KEPT_STDERR)),
    );
    createInterface({ input: this.#resident.stdout }).on('line', (line) => this.#hear(line));

    this.ready = this.#await('ready').then((report) => {
      if (!report) throw new Error(complaint.trim() || 'it ended at once');
      this.#resident.unref();
      return Number(report.proxyPort);
    });
    this.ended = finished(this.#resident)
      .catch((error) => (complaint = messageOf(error)))
      .then(() => this.#resident.stop())
      .then(() => {
        this.#isOver = true;
        gate.close();
        for (const stream of this.#expected.values()) stream.end();
        for (const settle of this.#waiting.values()) settle(null);
      });
  }

  /** Starts a command, whose streams are joined to these as they connect. */
  start(command: Command, streams: Streams): Pick<Process, 'exited' | 'stop'> {
    const id = randomUUID();
    for (const name of STREAMS) {
      if (this.#isOver) streams[name]?.end();
      else if (streams[name]) this.#expected.set(`${id} ${name}`, streams[name]);
    }
    this.#tell({ id, start: command });
    let stopped: Promise<unknown> | undefined;
    return {
      exited: this.#await(`${id} exit`).then((report) => {
        if (!report?.failure) return report ? Number(report.exitCode) : KILLED;
        throw Object.assign(new Error(String(report.failure)), { code: String(report.code) });
      }),
      stop: async () => {
        this.#tell({ id, stop: true });
        await (stopped ??= this.#unlessStuck(this.#await(`${id} stop`)));
      },
    };
  }

  /** Runs a command of Longhaul's own, and says whether it came to its own end. */
  async run(command: Command, errand: Errand = {}): Promise<boolean> {
    const { input, stdout = new PassThrough().resume(), limitMs = ERRAND_MS } = errand;
    const stdin = input ? new PassThrough().on('error', () => {}).end(input) : undefined;
    const streams = { stdin, stdout, stderr: new PassThrough().resume() };
    const { exited, stop } = this.start({ ...command, input: !!input }, streams);
    const limit = setTimeout(() => void stop(), limitMs);
    // Until the output has been read too, since only this timer keeps Longhaul from exiting.
    const exitCode = await finished({ ...streams, exited }).catch(() => KILLED);
    clearTimeout(limit);
    return exitCode < FIRST_SIGNAL;
  }

  /** Lets the processes inside clean up, and then ends the sandbox. */
  async close(): Promise<void> {
    this.#resident.stdin?.end();
    await this.#unlessStuck(this.ended);
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Ends the sandbox at once. */
  async kill(): Promise<void> {
    await this.#resident.stop();
    await this.close();
  }

  /** A command can stop or starve the resident, and must not hang Longhaul by that. */
  async #unlessStuck(awaited: Promise<unknown>): Promise<void> {
    const over = new AbortController();
    const late = sleep(FAREWELL_MS, true, { signal: over.signal }).catch(() => false);
    if (await Promise.race([awaited.then(() => false), late])) await this.#resident.stop();
    over.abort();
  }

  #tell(order: Order): void {
    this.#resident.stdin?.write(lineOf(order));
  }

  #await(key: string): Promise<Untrusted> {
    if (this.#isOver) return Promise.resolve(null);
    return new Promise((settle) => this.#waiting.set(key, settle));
  }

  #hear(line: string): void {
    try {
      const report = JSON.parse(line) as Untrusted;
      const key = report?.id ? `${report.id} ${report.stopped ? 'stop' : 'exit'}` : 'ready';
      this.#waiting.get(key)?.(report);
      this.#waiting.delete(key);
    } catch {
      // Not the resident's.
    }
  }

  async #admit(socket: Socket): Promise<void> {
    this.#sockets.add(socket.unref());
    socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket));
    try {
      const greeting = (await firstLine(socket)) as Untrusted;
      const key = `${greeting?.id} ${greeting?.stream}`;
      const stream = this.#expected.get(key);
      if (stream) {
        this.#expected.delete(key);
        return attach(socket, stream, greeting?.stream === 'stdin');
      }
      const target = await this.options.dial(String(greeting?.host), Number(greeting?.port));
      if (socket.destroyed) return void target.destroy();
      socket.write(lineOf(null));
      splice(socket, target);
    } catch (error) {
      socket.end(lineOf(messageOf(error))).resume();
    }
  }
}

function attach(socket: Socket, stream: PassThrough, isInput: boolean): void {
  if (isInput) {
    stream.pipe(socket.resume());
    socket.on('end', () => socket.destroy()).on('close', () => stream.unpipe().resume());
  } else {
    socket.pipe(stream);
    socket.on('end', () => socket.end()).on('close', () => stream.end());
    stream.on('close', () => socket.destroy());
  }
}
