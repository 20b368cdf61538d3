import type { Fault } from '../errors/fault.js';
import type { Fields } from '../json.js';
import type { ModelRequest, Reply } from '../model.js';
import { requestBody } from './body.js';
import { remediesFor, type Quirk, type Quirks } from './quirks.js';

/** The statuses with which servers refuse a request's form. Chat templates fail with a 500. */
const REFUSALS = [400, 422, 500];

/** How to write requests for one model on one server. A refusal can lead to a better dialect. */
export class Dialect {
  readonly #model: string;
  readonly #extra: Fields;
  readonly #quirks: Quirks;
  /** The bodies of this request that were refused, so that none is sent twice. */
  readonly #refused: readonly string[];

  constructor(model: string, extra: Fields, quirks: Quirks, refused: readonly string[] = []) {
    this.#model = model;
    this.#extra = extra;
    this.#quirks = quirks;
    this.#refused = refused;
  }

  has(quirk: Quirk): boolean {
    return this.#quirks.has(quirk);
  }

  write(request: ModelRequest): Fields {
    return requestBody(this.#model, request, this.#quirks, this.#extra);
  }

  /** A dialect that answers this refusal with a request that has not been tried, if there is one. */
  adaptedTo({ cause, status = 0, detail }: Fault, request: ModelRequest): Dialect | undefined {
    if (cause !== 'rejected' || !REFUSALS.includes(status)) return undefined;
    const refused = [...this.#refused, JSON.stringify(this.write(request))];
    return remediesFor(detail, this.#quirks)
      .map((quirks) => new Dialect(this.#model, this.#extra, quirks, refused))
      .find((dialect) => !refused.includes(JSON.stringify(dialect.write(request))));
  }

  /** The dialect to keep, now that it has worked. */
  confirmedBy({ message }: Reply): Dialect {
    const quirks = new Set(this.#quirks);
    if ('thinking' in message) quirks.add('thinking-in-content');
    return new Dialect(this.#model, this.#extra, quirks);
  }
}
