import {
  PermissionManager,
  type PermissionVerdict,
  type ToolCall,
  type ToolPermission,
} from '@longhaul/loopguard';
import { join } from 'node:path';
import type { Session } from '../session/session.js';
import { OUTSIDE } from '../tools/outside.js';
import type { Tool } from '../tools/tool.js';
import type { Modes } from './modes.js';
import type { Setup } from './setup.js';

/** The questions that a command raises by what it reads, and by nothing else. */
const ABOUT_READING = ['default:outside-workspace', 'default:env-file'];

interface Tools {
  all: Tool[];
  /** All but the calling program's. */
  ours: Tool[];
  /** What they may read outside the working folder, beside the session's saved output. */
  readable: string[];
}

/** The user's rules, with what the mode grants or forbids beside them. */
export class Permissions extends PermissionManager {
  readonly #tools: Map<string, Tool & { isConfined: boolean }>;
  /** Allows what changes nothing, whatever the user's rules and answers allow. */
  readonly #onlyReading: PermissionManager;
  readonly #denyRules: string[];

  constructor(
    { config, cwd }: Setup,
    session: Session,
    { all, ours, readable }: Tools,
    private readonly modes: Pick<Modes, 'current' | 'yes'>,
  ) {
    const nameOf = (tool: Tool) => tool.definition.function.name;
    const declared = all.map((tool): [string, ToolPermission] => [
      nameOf(tool),
      tool.access === 'none' ? { default: 'allow' } : { access: tool.access },
    ]);
    const place = { workspace: cwd, tools: Object.fromEntries(declared) };
    const outputs = join(session.stored.dir, 'outputs');
    super({ ...config.permissions, ...place, readable: [outputs, ...readable] });
    this.#onlyReading = new PermissionManager({ ...place, deny: ['edit(/**)'] });
    this.#denyRules = config.permissions.deny.map((rule) => rule.trim());
    // An MCP server's tools declare no access. They run on the host, as the calling program's do.
    const confined = ours.filter(({ access }) => access !== undefined);
    this.#tools = new Map(
      all.map((tool) => [nameOf(tool), { ...tool, isConfined: confined.includes(tool) }]),
    );
    // An allow rule that matches nothing only costs a question.
    const { ask, deny } = config.permissions;
    for (const rule of this.unmatchedRules([...this.#tools.keys()])) {
      if (![...ask, ...deny].some((written) => written.trim() === rule)) continue;
      session.notice('warning', aboutUnmatched(rule, [...this.#tools.keys()]));
    }
  }

  override check(call: ToolCall): PermissionVerdict {
    if (call.tool === OUTSIDE) return this.#checkOutside(call);
    const verdict = this.#checkInMode(call);
    const command = this.#tools.get(call.tool)?.runs?.(call.args);
    if (command === undefined || verdict.action === 'deny') return verdict;
    const asCommand = this.#checkInMode({ ...call, tool: 'bash', args: { command } });
    return asCommand.action === 'allow' ? verdict : asCommand;
  }

  #checkInMode(call: ToolCall): PermissionVerdict {
    const { current, yes } = this.modes;
    if (current === 'read-only' && !this.#changesNothing(call)) {
      const reason = 'The session is read-only, and this call may change something.';
      return { action: 'deny', rule: 'mode:read-only', reason, patterns: [] };
    }
    const isSandboxed = current === 'auto' && this.#tools.get(call.tool)?.isConfined;
    return super.check(
      call,
      (rule) =>
        // A deny rule that only asks is one that could not be checked here. The sandbox enforces it.
        (isSandboxed && (rule.startsWith('default:') || this.#isPathDenial(rule))) ||
        (yes && rule !== 'default:unchecked'),
    );
  }

  /** A search outside the workspace was approved as a whole; what is protected in it still is. */
  maySearch(path: string): boolean {
    const call = { tool: 'read_file', args: { path } };
    return super.check(call, (rule) => rule === 'default:outside-workspace').action === 'allow';
  }

  /** Only a person can allow it, and only once: no rule, remembered answer or `--yes` does. */
  #checkOutside(call: ToolCall): PermissionVerdict {
    if (!this.#tools.get(OUTSIDE)?.isOffered?.()) {
      const reason = 'Only a person who watches a sandboxed run can allow that. Use bash.';
      return { action: 'deny', rule: `mode:${this.modes.current}`, reason, patterns: [] };
    }
    const verdicts = [OUTSIDE, 'bash'].map((tool) => super.check({ ...call, tool }));
    const reason = 'This command would run outside the sandbox, with all your rights.';
    return (
      verdicts.find(({ action }) => action === 'deny') ?? {
        action: 'ask',
        rule: 'mode:auto',
        reason,
        patterns: [],
      }
    );
  }

  #changesNothing(call: ToolCall): boolean {
    const { access, isConfined } = this.#tools.get(call.tool) ?? {};
    if (access !== 'execute' || !isConfined) return access === 'none' || access === 'read';
    return this.#onlyReading.check(call, (rule) => ABOUT_READING.includes(rule)).action === 'allow';
  }

  #isPathDenial(rule: string): boolean {
    return /^(read|edit)\(/.test(rule) && this.#denyRules.includes(rule);
  }
}

function aboutUnmatched(rule: string, tools: string[]): string {
  const [server] = /^mcp__.+?__/.exec(rule) ?? [];
  const near = tools.filter((name) =>
    server ? name.startsWith(server) : !name.startsWith('mcp__'),
  );
  const hint = near.length > 0 ? ` These exist: ${near.join(', ')}.` : '';
  return `The permission rule "${rule}" names no tool of this session, so it has no effect.${hint}`;
}
