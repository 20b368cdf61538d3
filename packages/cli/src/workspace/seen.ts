import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { splitLines } from './text-file.js';

/** About as much as a large window holds. What was shown before that is forgotten by the model too. */
const RECENT_CHARACTERS = 2_000_000;

/** Text is a page of `read_file`, another tool's result, or what the model wrote. */
type Source = 'page' | 'result' | 'own';

interface Version {
  hash: string;
  /** The model was shown, or wrote, every line of it. */
  isWhole: boolean;
}

/** What the model knows of files, so that a write can tell what it would destroy unseen. */
export class Seen {
  readonly #journal: string;
  #versions: Map<string, Version> | undefined;
  readonly #recent: { text: string; source: Source }[] = [];
  #recentLength = 0;
  /** Set while a step is under way: the notes on its results, and the file that each is about. */
  #held: { note: () => void; path?: string }[] | undefined;

  /** The journal carries the versions over a resume. */
  constructor(journal: string) {
    this.#journal = journal;
  }

  /** How the model's last look at the file compares with these bytes. */
  of(path: string, bytes: Buffer): 'never' | 'stale' | 'part' | 'whole' {
    const version = this.#load().get(path);
    if (!version) return 'never';
    if (version.hash !== hashOf(bytes)) return 'stale';
    return version.isWhole ? 'whole' : 'part';
  }

  noteVersion(path: string, bytes: Buffer, isWhole: boolean): void {
    const [known, hash] = [this.#load().get(path), hashOf(bytes)];
    if (known?.hash === hash && (known.isWhole || !isWhole)) return;
    this.#load().set(path, { hash, isWhole });
    try {
      appendFileSync(this.#journal, `\n${JSON.stringify([path, hash, isWhole])}`, { mode: 0o600 });
    } catch {
      // After a resume, the file will have to be read again.
    }
  }

  noteText(text: string, source: Source): void {
    this.#recent.push({ text, source });
    this.#recentLength += text.length;
    while (this.#recentLength > RECENT_CHARACTERS)
      this.#recentLength -= this.#recent.shift()?.text.length ?? 0;
  }

  /** The model writes all calls of a reply before it gets a result, so a note waits for the step's end. */
  onceShown(note: () => void, path?: string): void {
    if (this.#held) this.#held.push({ note, path });
    else note();
  }

  beginStep(): void {
    this.endStep();
    this.#held = [];
  }

  endStep(): void {
    for (const { note } of this.#held ?? []) note();
    this.#held = undefined;
  }

  /** The model has changed the file since a read in this step, whose version must not come back. */
  outdate(path: string): void {
    this.#held &&= this.#held.filter((held) => held.path !== path);
  }

  /** The model has been given a fresh context. */
  forget(): void {
    this.#versions = new Map();
    this.#held &&= [];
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
