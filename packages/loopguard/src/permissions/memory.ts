import { readRule, type Rule } from './rules/rule.js';

export interface RememberedAnswer {
  pattern: string;
  action: 'allow' | 'deny';
  /** In the clock's milliseconds; null for an answer that never expires. */
  expiresAt: number | null;
}

export interface PermissionState {
  version: 1;
  remembered: RememberedAnswer[];
}

/** The answers "always" and "deny always", until they expire. */
export class Memory {
  #entries = new Map<string, { answer: RememberedAnswer; rule: Rule }>();

  constructor(
    private readonly workspace: string,
    private readonly now: () => number,
  ) {}

  /** All or nothing: a malformed pattern throws before any is kept. */
  add(answers: readonly RememberedAnswer[]): void {
    for (const entry of this.#read(answers)) this.#entries.set(entry.rule.text, entry);
  }

  restore(state: unknown): void {
    const entries = this.#read(readState(state));
    this.#entries = new Map(entries.map((entry) => [entry.rule.text, entry]));
  }

  forget(pattern?: string): void {
    if (pattern === undefined) this.#entries.clear();
    else this.#entries.delete(pattern.trim());
  }

  answers(): RememberedAnswer[] {
    return this.#live().map(({ answer }) => ({ ...answer }));
  }

  rules(action: RememberedAnswer['action']): Rule[] {
    return this.#live().flatMap(({ answer, rule }) => (answer.action === action ? [rule] : []));
  }

  #read(answers: readonly RememberedAnswer[]) {
    return answers.map(({ pattern, action, expiresAt }) => {
      const rule = readRule(pattern, this.workspace);
      return { rule, answer: { pattern: rule.text, action, expiresAt } };
    });
  }

  #live() {
    for (const [pattern, { answer }] of this.#entries) {
      if (this.now() >= (answer.expiresAt ?? Infinity)) this.#entries.delete(pattern);
    }
    return [...this.#entries.values()];
  }
}

function readState(state: unknown): RememberedAnswer[] {
  const { version, remembered } = (state ?? {}) as Record<string, unknown>;
  if (version !== 1) {
    throw new Error(`Cannot restore permissions: expected version 1, found ${String(version)}.`);
  }
  if (Array.isArray(remembered) && remembered.every(isAnswer)) return remembered;
  throw new Error('Cannot restore permissions: "remembered" is not the list that toJSON() gave.');
}

function isAnswer(value: unknown): value is RememberedAnswer {
  const { pattern, action, expiresAt } = (value ?? {}) as Record<string, unknown>;
  return (
    typeof pattern === 'string' &&
    (action === 'allow' || action === 'deny') &&
    (expiresAt === null || typeof expiresAt === 'number')
  );
}
