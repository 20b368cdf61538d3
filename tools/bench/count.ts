import { countTokens } from '@longhaul/compaction';
import { countTokens as countWithGptTokenizer } from 'gpt-tokenizer/encoding/o200k_base';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { get_encoding } from 'tiktoken';
import type { Figure } from './figure.js';

const MODULES = fileURLToPath(new URL('../../node_modules', import.meta.url));
const PACKAGES = ['eslint', 'zod', 'blessed', 'commander', 'jest-circus', '@types/node'];
const CHARACTERS = ['a', ' ', '\n', '=', '─', '中', '😀'];
const ROUNDS = 20;

export default async function count(): Promise<Figure[]> {
  return [...firstSight(), millionOfOne()];
}

/** Each counter sees each text once. They take turns, so that a busy moment slows all three. */
function firstSight(): Figure[] {
  const tiktoken = get_encoding('o200k_base');
  const asText = { disallowedSpecial: new Set<string>() };
  const contestant = (count: (text: string) => number) => ({ count, ms: 0, tokens: 0 });
  const ours = contestant((text) => countTokens(text));
  const wasm = contestant((text) => tiktoken.encode_ordinary(text).length);
  const javascript = contestant((text) => countWithGptTokenizer(text, asText));

  const texts = transcript();
  for (const { count } of [ours, wasm, javascript]) count('Loading is not timed.');
  for (let round = 0; round < ROUNDS; round++) {
    const batch = texts.filter((_, index) => index % ROUNDS === round);
    for (const each of [ours, wasm, javascript]) {
      each.ms += cpuMs(() => batch.forEach((text) => (each.tokens += each.count(text))));
    }
  }
  tiktoken.free();

  const megabytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 1e6;
  const speed = (ms: number) => `${((1000 * megabytes) / ms).toFixed(1)} MB/s`;
  const against = (name: string, { ms }: { ms: number }, ratio: number): Figure => ({
    measure: `countTokens on first sight, against ${name}`,
    value: `${speed(ours.ms)} (${(ms / ours.ms).toFixed(1)}×)`,
    baseline: `${name} ${speed(ms)}`,
    target: `at least ${ratio}×, with tiktoken's count`,
    met: ms / ours.ms >= ratio && ours.tokens === wasm.tokens,
  });
  return [against('tiktoken', wasm, 5), against('gpt-tokenizer', javascript, 1.3)];
}

function millionOfOne(): Figure {
  const slowest = Math.max(
    ...CHARACTERS.map((character) => cpuMs(() => countTokens(character.repeat(1e6)))),
  );
  const tiktoken = get_encoding('o200k_base');
  const baseline = cpuMs(() => tiktoken.encode_ordinary('a'.repeat(20_000)));
  tiktoken.free();
  return {
    measure: `A million of one character, the slowest of ${CHARACTERS.length}`,
    value: `${slowest.toFixed(0)} ms`,
    baseline: `tiktoken ${baseline.toFixed(0)} ms for 20,000`,
    target: 'at most 1 s',
    met: slowest <= 1000,
  };
}

/** What an agent would see and write in the installed packages: reads, searches and edits. */
function transcript(): string[] {
  const paths = PACKAGES.flatMap((name) =>
    readdirSync(join(MODULES, name), { recursive: true, encoding: 'utf8' })
      .filter((path) => /\.(js|ts|md|json)$/.test(path) && !path.includes('node_modules'))
      .map((path) => join(name, path))
      .sort(),
  );
  return paths.flatMap((path) => {
    const lines = readFileSync(join(MODULES, path), 'utf8').split('\n').slice(0, 400);
    const matches = lines.flatMap((line, index) =>
      /error/i.test(line) ? `${path}:${index + 1}:${line}` : [],
    );
    return [
      JSON.stringify({ path }),
      lines.map((line, index) => `${index + 1}\t${line}`).join('\n'),
      matches.join('\n'),
      JSON.stringify({ path, old_text: lines.slice(20, 40).join('\n') }),
    ];
  });
}

function cpuMs(work: () => unknown): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
