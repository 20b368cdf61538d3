import { sha256 } from '@noble/hashes/sha2.js';

/** The start of a text's SHA-256, in base64url. */
export function digestOf(text: string): string {
  // Node's own is ten times as fast, but an import of it would shut out other runtimes.
  const native = globalThis.process?.getBuiltinModule?.('node:crypto');
  if (native) return native.hash('sha256', text, 'base64url').slice(0, 22);
  const base64 = btoa(String.fromCharCode(...sha256(new TextEncoder().encode(text))));
  return base64.slice(0, 22).replaceAll('+', '-').replaceAll('/', '_');
}
