import { list, number, object, oneOf, orNull, parseStored, text } from '../stored.js';
import { readRule, type Rule } from './rules/rule.js';

export interface RememberedAnswer {
  pattern: string;
  action: 'allow' | 'deny';
  /** In the clock's milliseconds; null for an answer that never expires. */
  expiresAt: number | null;
}

/** Plain JSON. Store it as it is: only `version` is a public field. */
export interface PermissionState {
  version: 1;
}

const storedAnswers = object({
  version: oneOf(1),
  remembered: list(
    object({ pattern: text, action: oneOf('allow', 'deny'), expiresAt: orNull(number) }),
  ),
});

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

  toJSON(): PermissionState & { remembered: RememberedAnswer[] } {
    return { version: 1, remembered: this.answers() };
  }

  restore(state: unknown): void {
    const entries = this.#read(parseStored(storedAnswers, state, 'PermissionManager').remembered);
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
