import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const KEPT = 500;
/** A longer text is a pasted log, which nobody looks for again. */
const LONGEST = 20_000;

/**
 * What the user has typed in one project, as a JSON string a line. Dashboards that are open side
 * by side all append to it. It is a convenience, so a disk that refuses it is not worth a word.
 */
export class InputHistory {
  /** Oldest first. */
  readonly texts: string[];
  readonly #file: string;

  constructor(stateDir: string, project: string) {
    const name = createHash('sha256').update(project).digest('hex').slice(0, 16);
    this.#file = join(stateDir, 'history', `${name}.jsonl`);
    const lines =
      quietly(() => readFileSync(this.#file, 'utf8'))
        ?.split('\n')
        .filter(Boolean) ?? [];
    const kept = lines.slice(-KEPT);
    if (lines.length > 2 * KEPT) quietly(() => writeFileSync(this.#file, `${kept.join('\n')}\n`));
    this.texts = kept
      .map((line) => quietly((): unknown => JSON.parse(line)))
      .filter((text) => typeof text === 'string');
  }

  add(text: string): void {
    if (text.length > LONGEST) return;
    quietly(() => {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      appendFileSync(this.#file, `${JSON.stringify(text)}\n`, { mode: 0o600 });
    });
  }
}

function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
