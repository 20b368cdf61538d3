const SECRET_NAME = /auth|key|token|secret|cookie|sig/i;

export const REDACTED = '[redacted]';

/** The values among these headers or query parameters that are credentials, without any scheme. */
export function credentialsIn(fields: Record<string, string>): string[] {
  return Object.entries(fields)
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) +/i, ''));
}

/** A URL that is fit to show: a login or a query may hold a key. */
export function maskedUrl(url: string): string {
  return url.replace(/\/\/[^/]*@/, '//…@').replace(/\?.*/, '?…');
}

/** A URL that still works, unless it held a credential. */
export function maskedCredentials(url: string): string {
  return url.replace(/([?&][^=&]*=)[^&]*/g, (pair, name: string) =>
    SECRET_NAME.test(name) ? `${name}…` : pair,
  );
}

/** Hides keys in text. */
export class Redactor {
  readonly #keys: string[];

  constructor(keys: string[]) {
    this.#keys = keys.toSorted((a, b) => b.length - a.length);
  }

  readonly redact = (text: string): string =>
    this.#keys.reduce((rest, key) => rest.replaceAll(key, REDACTED), text);

  /** For text that comes in pieces: an end that may be the start of a key waits for the next. */
  stream(emit: (text: string) => void) {
    let held = '';
    return {
      write: (piece: string): void => {
        const text = this.redact(held + piece);
        const cut = Math.min(text.length, ...this.#keys.map((key) => startOf(key, text)));
        held = text.slice(cut);
        if (cut > 0) emit(text.slice(0, cut));
      },
      end: (): void => void (held && emit(held)),
    };
  }
}

/** Where a beginning of `key` runs to the end of `text`. */
function startOf(key: string, text: string): number {
  let at = Math.max(0, text.length - key.length);
  while (at < text.length && !key.startsWith(text.slice(at))) at++;
  return at;
}
