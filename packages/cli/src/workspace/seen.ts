import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { splitLines } from './text-file.js';

/** About as much as a large window holds. What was shown before that is forgotten by the model too. */
const RECENT_CHARACTERS = 2_000_000;

/** Text is a page of `read_file`, another tool's result, or what the model wrote. */
type Source = 'page' | 'result' | 'own';

interface Shown {
  text: string;
  source: Source;
}

interface Version {
  hash: string;
  /** The model was shown, or wrote, every line of it. */
  isWhole: boolean;
}

/** What the model knows of files, so that a write can tell what it would destroy unseen. */
export class Seen {
  readonly #journal: string;
  #versions: Map<string, Version> | undefined;
  readonly #recent: Shown[] = [];
  #recentLength = 0;
  /**
   * The model writes all calls of a reply before it gets a result. So for this step's calls, it
   * knows each file as it did before the step's reads, and has none of the step's results.
   */
  #step: { before: Map<string, Version | undefined>; results: Shown[] } | undefined;

  /** The journal carries the versions over a resume. */
  constructor(journal: string) {
    this.#journal = journal;
  }

  /** How the model's last look at the file compares with these bytes. */
  of(path: string, bytes: Buffer): 'never' | 'stale' | 'part' | 'whole' {
    const version = (this.#step?.before.has(path) ? this.#step.before : this.#load()).get(path);
    if (!version) return 'never';
    if (version.hash !== hashOf(bytes)) return 'stale';
    return version.isWhole ? 'whole' : 'part';
  }

  noteRead(path: string, bytes: Buffer, isWhole: boolean): void {
    if (!this.#step?.before.has(path)) this.#step?.before.set(path, this.#load().get(path));
    this.#save(path, { hash: hashOf(bytes), isWhole });
  }

  /** The model has given all of the file's text. */
  noteWritten(path: string, bytes: Buffer): void {
    this.#step?.before.delete(path);
    this.#save(path, { hash: hashOf(bytes), isWhole: true });
  }

  /** After its own edit, the model knows as much of a file as it did. */
  noteEdited(path: string, old: Buffer, next: Buffer): void {
    const [earlier, latest] = [this.#step?.before.get(path), this.#load().get(path)];
    const [from, hash] = [hashOf(old), hashOf(next)];
    if (earlier?.hash === from) this.#step?.before.set(path, { ...earlier, hash });
    if (latest?.hash === from) this.#save(path, { ...latest, hash });
  }

  noteText(text: string, source: Source): void {
    if (this.#step && source !== 'own') this.#step.results.push({ text, source });
    else this.#remember({ text, source });
  }

  beginStep(): void {
    for (const result of this.#step?.results ?? []) this.#remember(result);
    this.#step = { before: new Map(), results: [] };
  }

  /** The model has been given a fresh context. */
  forget(): void {
    this.#versions = new Map();
    this.#step &&= { before: new Map(), results: [] };
    this.#recent.length = this.#recentLength = 0;
    rmSync(this.#journal, { force: true });
  }

  /** Whether one recent result held all of the text, as that of `cat` would. */
  hasText(text: string): boolean {
    return this.#recent.some((recent) => recent.text.includes(text));
  }

  /** The recent lines, trimmed. Those of `read_file` are there with and without their numbers. */
  lines(only?: Source): Set<string> {
    const texts = this.#recent
      .filter(({ source }) => source === (only ?? source))
      .flatMap(({ text, source }) =>
        source === 'page' ? [text, text.replace(/^\d+\t/gm, '')] : [text],
      );
    return new Set(texts.flatMap(splitLines).map((line) => line.trim()));
  }

  #remember(shown: Shown): void {
    this.#recent.push(shown);
    this.#recentLength += shown.text.length;
    while (this.#recentLength > RECENT_CHARACTERS)
      this.#recentLength -= this.#recent.shift()?.text.length ?? 0;
  }

  #save(path: string, { hash, isWhole }: Version): void {
    const known = this.#load().get(path);
    if (known?.hash === hash && (known.isWhole || !isWhole)) return;
    this.#load().set(path, { hash, isWhole });
    try {
      appendFileSync(this.#journal, `\n${JSON.stringify([path, hash, isWhole])}`, { mode: 0o600 });
    } catch {
      // After a resume, the file will have to be read again.
    }
  }

  #load(): Map<string, Version> {
    if (this.#versions) return this.#versions;
    const entries = orNone(() => readFileSync(this.#journal, 'utf8').split('\n')).flatMap((line) =>
      orNone((): [string, Version][] => {
        const [path, hash, isWhole] = JSON.parse(line) as [string, string, boolean];
        return [[path, { hash, isWhole }]];
      }),
    );
    return (this.#versions = new Map(entries));
  }
}

/** A journal that is missing, or a line of it that a crash tore, says nothing. */
function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

const hashOf = (bytes: Buffer) => createHash('sha1').update(bytes).digest('base64');
