import { textOf } from '../detector/fingerprint/serialize.js';
import type { PermissionAnswer, PermissionRequest } from './handler.js';

interface Key {
  key: string;
  choice: PermissionAnswer['choice'];
  label: string;
}

const KEYS: Key[] = [
  { key: 'a', choice: 'allow', label: 'allow' },
  { key: 'A', choice: 'always', label: 'always' },
  { key: 'd', choice: 'deny', label: 'deny' },
  { key: 'D', choice: 'deny-always', label: 'deny always' },
  { key: 'c', choice: 'continue', label: 'continue without asking about this loop' },
  { key: 's', choice: 'stop', label: 'stop' },
];

/** The answers that make sense for a request. */
export function keysFor({ kind, patterns }: PermissionRequest): Key[] {
  return KEYS.filter(({ choice }) => {
    if (choice === 'always' || choice === 'deny-always') return patterns.length > 0;
    return choice !== 'continue' || kind === 'loop';
  });
}

/** The whole prompt. No argument is shortened: what is approved must have been seen. */
export function describeRequest(request: PermissionRequest): string {
  const { kind, call, reason, evidence, patterns, rememberMs, uncheckedDeny } = request;
  const lasting = rememberMs === undefined ? '' : ` (for ${Math.ceil(rememberMs / 60_000)} min)`;
  const lines = [
    `${kind === 'loop' ? 'Possible loop' : 'Permission needed'}: ${call.tool}`,
    `  ${reason}`,
    ...(uncheckedDeny ? [`  It could not be checked against the deny rule ${uncheckedDeny}.`] : []),
    ...evidence.map((line) => `  - ${line}`),
    ...describeArguments(call.args),
    ...(patterns.length > 0 ? [`  "Always" covers: ${patterns.join(', ')}${lasting}`] : []),
    keysFor(request)
      .map(({ key, label }) => `[${key}] ${label}`)
      .join('  '),
  ];
  return `\n${lines.map(escapeControls).join('\n')}\n> `;
}

function describeArguments(args: unknown): string[] {
  const named = typeof args === 'object' && args !== null ? args : { arguments: args };
  return Object.entries(named).flatMap(([name, value]: [string, unknown]) => {
    const lines = (typeof value === 'string' ? value : asJson(value)).split('\n');
    // The bar keeps a line of an argument from passing for a line of the prompt.
    if (lines.length > 1) return [`    ${name}:`, ...lines.map((line) => `      | ${line}`)];
    return [`    ${name}: ${lines[0]}`];
  });
}

function asJson(value: unknown): string {
  try {
    return String(JSON.stringify(value));
  } catch {
    // It is circular, or holds a big integer.
    return textOf(value);
  }
}

/** Shows control, invisible and reordering characters as escapes instead of obeying them. */
const escapeControls = (line: string): string =>
  line.replace(/(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) => {
    const code = (char.codePointAt(0) ?? 0).toString(16);
    return code.length > 2 ? `\\u{${code}}` : `\\x${code.padStart(2, '0')}`;
  });
