/** A prompt as a chain of hashes, on which both the cache and the signatures of reasoning rest. */
import { createHash } from 'node:crypto';
import { Refusal } from './refusal.js';

interface Content {
  /** What the model reads of it: no cache markers, and no ids that only name the item. */
  value: unknown;
  count(): number;
  /** Tools and the system prompt, which stay cached when a setting of the request changes. */
  isPreamble?: boolean;
  marker?: { ttl?: string } | null | undefined;
}

interface Reasoning {
  signature: string;
  /** The text that must match the signature, on a protocol that checks it. */
  text?: string;
  /** How an error or a report names the block. */
  path: string;
  /** The refusal of a signature that no strict server wrote. */
  forged: Refusal;
}

export type Block = Content | Reasoning;

/** The prompt up to and including a block. */
export interface Prefix extends Pick<Content, 'isPreamble' | 'marker'> {
  hash: string;
  tokens: number;
}

/** What becomes of reasoning whose prefix has changed. */
export type OnVoided = 'refuse' | 'drop' | 'keep';

export interface Voided {
  path: string;
  cause: 'prefix' | 'model';
}

export interface Prompt {
  prefixes: Prefix[];
  valid: number;
  voided: Voided[];
}

interface Seal {
  prefix: string;
  model: string;
  text: string;
  tokens: number;
}

const SIGNED = 'signed.';

const hashOf = (text: string): string =>
  createHash('sha256').update(text).digest('base64url').slice(0, 22);

/** A signature holds all that is needed to check it, so it outlives the server that wrote it. */
export function sign(prompt: Prompt, model: string, text: string, tokens: number): string {
  const prefix = prompt.prefixes.at(-1)?.hash ?? '';
  const seal: Seal = { prefix, model, text: hashOf(text), tokens };
  return SIGNED + Buffer.from(JSON.stringify(seal)).toString('base64url');
}

function unseal({ signature, text, path, forged }: Reasoning): Seal {
  let seal: Seal;
  try {
    seal = JSON.parse(Buffer.from(signature.slice(SIGNED.length), 'base64url').toString()) as Seal;
  } catch {
    throw forged;
  }
  if (text !== undefined && hashOf(text) !== seal.text) {
    throw new Refusal(
      `${path}: \`thinking\` or \`redacted_thinking\` blocks in the latest assistant message cannot be modified.`,
    );
  }
  return seal;
}

export class PromptReader {
  readonly #counts = new Map<string, number>();

  read(blocks: Block[], model: string, onVoided: OnVoided): Prompt {
    const prompt: Prompt = { prefixes: [], valid: 0, voided: [] };
    for (const block of blocks) {
      const { hash, tokens } = prompt.prefixes.at(-1) ?? { hash: '', tokens: 0 };
      if ('value' in block) {
        const own = hashOf(JSON.stringify(block.value));
        const count = this.#counts.get(own) ?? block.count();
        this.#counts.set(own, count);
        const { isPreamble = false, marker } = block;
        prompt.prefixes.push({
          hash: hashOf(hash + own),
          tokens: tokens + count,
          isPreamble,
          marker,
        });
        continue;
      }
      const seal = unseal(block);
      if (seal.model !== model) {
        prompt.voided.push({ path: block.path, cause: 'model' });
      } else if (seal.prefix === hash || onVoided === 'keep') {
        prompt.valid++;
        prompt.prefixes.push({
          hash: hashOf(hash + block.signature),
          tokens: tokens + seal.tokens,
        });
      } else if (onVoided === 'drop') {
        prompt.voided.push({ path: block.path, cause: 'prefix' });
      } else {
        throw new Refusal(
          `${block.path}: Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation.`,
        );
      }
    }
    return prompt;
  }
}
