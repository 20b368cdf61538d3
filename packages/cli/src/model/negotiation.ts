import type { Fault } from './errors/fault.js';
import type { ModelRequest } from './model.js';
import type { Dialect, Protocol, Written } from './protocol.js';
import { withRemedy } from './quirks.js';

/**
 * The search for a form of one request that the server takes. A refused form is not sent again,
 * unless the refusal may have been a fluke.
 */
export class Negotiation {
  dialect: Dialect;
  written: Written<object>;
  /** What the user loses by the changes so far. */
  readonly warnings: string[] = [];
  readonly #protocol: Protocol;
  readonly #request: ModelRequest;
  readonly #refused = new Set<string>();
  #accepted?: ModelRequest;

  /** `accepted` is the request that last worked in this dialect. */
  constructor(
    protocol: Protocol,
    dialect: Dialect,
    request: ModelRequest,
    accepted?: ModelRequest,
  ) {
    this.#accepted = accepted;
    this.#protocol = protocol;
    this.#request = request;
    this.dialect = dialect;
    this.written = protocol.write(request, dialect);
  }

  /** Moves on to a form that may get past this fault. False if there is none. */
  adaptTo(fault: Fault): boolean {
    if (!refusesForm(fault)) return false;
    this.#refused.add(JSON.stringify(this.written.body));
    // A 413 counts bytes. Where images are not the cause, a shorter prompt is the remedy.
    const refusal = fault.status === 413 ? '413' : `${fault.status ?? 400} ${fault.detail}`;
    for (const remedy of this.#protocol.remedies.filter(({ when }) => when.test(refusal))) {
      const dialect = {
        ...this.dialect,
        quirks: withRemedy(this.dialect.quirks, remedy, this.#request, refusal),
      };
      const written = this.#protocol.write(this.#request, dialect);
      if (this.#refused.has(JSON.stringify(written.body))) continue;
      const isGuess = remedy.when.test(`${fault.status ?? 400} `);
      if (isGuess && this.#hasTakenWhatGoes(dialect)) return true;
      [this.dialect, this.written] = [dialect, written];
      const { warning } = remedy;
      if (warning)
        this.warnings.push(typeof warning === 'string' ? warning : warning(dialect.quirks));
      return true;
    }
    return false;
  }

  /** True at most once: if the server has accepted what this dialect would give up for good. */
  #hasTakenWhatGoes(next: Dialect): boolean {
    const accepted = this.#accepted;
    if (!accepted) return false;
    const bodyIn = (dialect: Dialect) =>
      JSON.stringify(this.#protocol.write(accepted, dialect).body);
    if (bodyIn(this.dialect) === bodyIn(next)) return false;
    this.#accepted = undefined;
    return true;
  }
}

function refusesForm({ cause, status, body, detail }: Fault): boolean {
  if (status === 413) return cause === 'overflow';
  if (cause !== 'rejected') return false;
  // A 404 is mostly about the model or the address.
  if (status === 404) return /image|not persisted/i.test(detail);
  // Chat templates fail with a 500, and an error inside a stream has no status.
  return status === undefined ? body !== undefined : [400, 422, 500].includes(status);
}
