import { assertCall, type ToolCall } from '../call.js';
import { requireNode } from '../node.js';
import { Judge } from './judge.js';
import { Memory, type PermissionState, type RememberedAnswer } from './memory.js';
import { namesTool, readRule, type Rule } from './rules/rule.js';
import { knownAccess, needsOf, type ToolPermission } from './tools.js';
import { type PermissionAction, type PermissionVerdict, strictest, verdict } from './verdict.js';
import { Workspace } from './workspace.js';

export type {
  PermissionAction,
  PermissionState,
  PermissionVerdict,
  RememberedAnswer,
  ToolPermission,
};

export interface PermissionManagerOptions {
  /** Rules: a tool's name, which may end in `*`, or `bash(pattern)`, `read(glob)` or `edit(glob)`. */
  allow?: readonly string[];
  ask?: readonly string[];
  deny?: readonly string[];
  /** The folder that the agent works in. By default, the current one. */
  workspace?: string;
  /** Folders outside the workspace that may be read as if inside. These are paths, not globs. */
  readable?: readonly string[];
  /** Defaults and abilities of tools, by name. A name may end in `*`. */
  tools?: Readonly<Record<string, ToolPermission>>;
  /** How long an answer is remembered: 60 minutes by default, and `Infinity` for good. */
  rememberMs?: number;
  /** The clock, in milliseconds. By default, `Date.now`. */
  now?: () => number;
  /** From `toJSON()`. */
  state?: PermissionState;
}

const HOUR_MS = 60 * 60 * 1000;

/** Says whether a tool call is allowed, denied or a matter for a person. It is not a sandbox. */
export class PermissionManager {
  /** How long an answer is remembered, unless it is given for longer. */
  readonly rememberMs: number;
  readonly #workspace: Workspace;
  readonly #rules: Record<PermissionAction, Rule[]>;
  readonly #tools: [name: string, tool: ToolPermission][];
  readonly #memory: Memory;
  readonly #now: () => number;

  /** Throws on a malformed rule, naming the rule and the fix. */
  constructor(options: PermissionManagerOptions = {}) {
    requireNode('PermissionManager');
    this.#workspace = new Workspace(options.workspace ?? '.', options.readable ?? []);
    const { root } = this.#workspace;
    this.#rules = {
      allow: readRules('allow', options.allow, root),
      ask: readRules('ask', options.ask, root),
      deny: readRules('deny', options.deny, root),
    };
    this.#tools = readTools(options.tools ?? {});
    this.#now = options.now ?? Date.now;
    this.rememberMs = options.rememberMs ?? HOUR_MS;
    if (!(this.rememberMs >= 0)) throw new RangeError('rememberMs must be 0 or more.');
    this.#memory = new Memory(root, this.#now);
    if (options.state !== undefined) this.restore(options.state);
  }

  /**
   * Changes nothing and runs nothing, but looks at the disk to follow links and expand globs. One
   * call can raise several questions; `grants` is given the rule behind each, and may answer yes.
   * Only a person answers `default:unknown-option`, behind which a denied file may be read.
   */
  check(call: ToolCall, grants?: (rule: string) => boolean): PermissionVerdict {
    assertCall(call);
    const name = call.tool;
    const declared = this.#tools.find(([pattern]) => namesTool(pattern, name))?.[1];
    const needs = needsOf(call, declared?.access ?? knownAccess(name), this.#workspace.root);
    const judge = new Judge(
      { ...this.#rules, always: this.#memory.rules('allow'), never: this.#memory.rules('deny') },
      this.#workspace,
      { name, default: declared?.default },
    );
    const parts = [...judge.name(), ...needs.flatMap((need) => judge.need(need))].map((part) =>
      part.action === 'ask' && part.rule !== 'default:unknown-option' && grants?.(part.rule)
        ? verdict('allow', part.rule, 'The call was granted unasked.')
        : part,
    );
    return strictest(parts) ?? verdict('allow', 'default:read-only', 'The call does nothing.');
  }

  /**
   * The `read` and `edit` deny rules, for a sandbox to enforce: the folders in which to look for
   * what they name, and the rule that denies an absolute path. `by` does not look at the disk.
   */
  deniedPaths(): {
    folders: string[];
    by(access: 'read' | 'edit', path: string): string | undefined;
  } {
    const rules = this.#rules.deny.filter((rule) => 'roots' in rule);
    return {
      folders: [...new Set(rules.flatMap(({ roots }) => roots))],
      by: (access, path) => rules.find((rule) => rule.kind === access && rule.catches(path))?.text,
    };
  }

  /** The rules that name a tool, but none of these. Tell the user: they are most likely misspelt. */
  unmatchedRules(tools: readonly string[]): string[] {
    const { allow, ask, deny } = this.#rules;
    return [
      ...allow.filter((rule) => rule.kind === 'tool' && !tools.some(rule.covers)),
      ...[...ask, ...deny].filter((rule) => rule.kind === 'tool' && !tools.some(rule.catches)),
    ].map(({ text }) => text);
  }

  /** Keeps an answer for a verdict's `patterns`, for `ms`. It never overrides a deny rule. */
  remember(patterns: readonly string[], action: 'allow' | 'deny', ms = this.rememberMs): void {
    if (!(ms >= 0)) throw new RangeError('An answer must be remembered for 0 ms or more.');
    if (action !== 'allow' && action !== 'deny') {
      throw new TypeError(`Cannot remember ${JSON.stringify(action)}: use "allow" or "deny".`);
    }
    const expiresAt = ms === Infinity ? null : this.#now() + ms;
    this.#memory.add(patterns.map((pattern) => ({ pattern, action, expiresAt })));
  }

  /** The answers that have not expired. */
  remembered(): RememberedAnswer[] {
    return this.#memory.answers();
  }

  /** Forgets one answer, or all of them. */
  forget(pattern?: string): void {
    this.#memory.forget(pattern);
  }

  /** The remembered answers. Rules are configuration, and are not part of the state. */
  toJSON(): PermissionState {
    return this.#memory.toJSON();
  }

  /** Replaces the remembered answers. State that cannot be read throws, and changes nothing. */
  restore(state: PermissionState): void {
    this.#memory.restore(state);
  }
}

/** Sorted, so that not even the rule that a verdict names depends on the order given. */
function readRules(list: string, sources: unknown, root: string): Rule[] {
  if (sources === undefined) return [];
  if (!Array.isArray(sources)) throw new TypeError(`"${list}" must be a list of rules.`);
  const rules = sources.map((source) => readRule(source, root));
  return rules.sort((a, b) => b.text.length - a.text.length || (a.text < b.text ? -1 : 1));
}

const CHOICES = {
  default: ['allow', 'ask', 'deny'],
  access: ['read', 'write', 'execute', 'delete', 'network'],
};

/** Most specific name first. A misspelt `deny` must not pass for no default at all. */
function readTools(tools: Record<string, ToolPermission>): [string, ToolPermission][] {
  for (const [name, tool] of Object.entries(tools)) {
    for (const key of ['default', 'access'] as const) {
      const value = typeof tool === 'object' ? tool[key] : '';
      if (value === undefined || CHOICES[key].includes(value)) continue;
      throw new TypeError(`tools.${name}.${key} must be one of: ${CHOICES[key].join(', ')}.`);
    }
  }
  const rank = (name: string) => (name.endsWith('*') ? name.length : Number.MAX_SAFE_INTEGER);
  return Object.entries(tools).sort(([a], [b]) => rank(b) - rank(a));
}
