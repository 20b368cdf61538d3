import type { Fault } from './errors/fault.js';
import type { ModelRequest } from './model.js';
import type { Dialect, Protocol, Written } from './protocol.js';
import { withRemedy } from './quirks.js';

/** The search for a form of one request that the server takes. No form is tried twice. */
export class Negotiation {
  dialect: Dialect;
  written: Written<object>;
  /** What the user loses by the changes so far. */
  readonly warnings: string[] = [];
  readonly #protocol: Protocol;
  readonly #request: ModelRequest;
  readonly #refused = new Set<string>();

  constructor(protocol: Protocol, dialect: Dialect, request: ModelRequest) {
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
      [this.dialect, this.written] = [dialect, written];
      const { warning } = remedy;
      if (warning)
        this.warnings.push(typeof warning === 'string' ? warning : warning(dialect.quirks));
      return true;
    }
    return false;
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
