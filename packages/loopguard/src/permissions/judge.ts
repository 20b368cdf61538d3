import { basename } from '../node.js';
import { isFolder } from './disk.js';
import { type Need, type PathNeed, type RunNeed, spell, type Tree } from './need.js';
import { isToolName, type Rule } from './rules/rule.js';
import { commandFamily, exactCommand, exactPath } from './rules/suggest.js';
import { walk } from './tree.js';
import {
  mayBreak,
  type PermissionAction,
  type PermissionVerdict,
  quote,
  verdict,
} from './verdict.js';
import type { Place, Workspace } from './workspace.js';

/** The rules in force. `always` and `never` are remembered answers. */
export type Rules = Record<PermissionAction | 'always' | 'never', readonly Rule[]>;

const MAX_TREE_ENTRIES = 100_000;
const BULKY = new Set(['node_modules', '.git', '.venv']);

/** Judges the needs of one call: first by deny and ask rules, then allow rules, then defaults. */
export class Judge {
  constructor(
    private readonly rules: Rules,
    private readonly workspace: Workspace,
    private readonly tool: { name: string; default?: PermissionAction },
  ) {}

  /** What deny and ask rules say of the tool's name. */
  name(): PermissionVerdict[] {
    const { name } = this.tool;
    const caught = (rule: Rule) => rule.kind === 'tool' && rule.catches(name);
    const found = this.#restricted(quote(name), caught, () => this.#toolPattern());
    return found?.action === 'allow' || !found ? [] : [found];
  }

  need(need: Need): PermissionVerdict[] {
    switch (need.kind) {
      case 'tool':
        return [this.#byDefault(quote(this.tool.name), false, () => this.#toolPattern())];
      case 'unknown': {
        const denial = this.#denial(({ kind }) => kind !== 'tool' && need.hides.includes(kind));
        const action = this.#isShut() ? 'deny' : 'ask';
        return [mayBreak(denial?.text, verdict(action, 'default:unknown', need.reason))];
      }
      case 'run':
        return [this.#command(need)];
      default:
        return this.workspace.locate(need.path).flatMap((place) => {
          const own = this.#path(need, place);
          const descends = need.tree && own.action !== 'deny' && isFolder(place.real);
          return descends ? [own, ...this.#tree(need, need.tree ?? {}, place)] : [own];
        });
    }
  }

  #command(need: RunNeed): PermissionVerdict {
    const subject = `Running ${quote(spell([...need.env, ...need.words]))}`;
    const caught = (rule: Rule) => rule.kind === 'run' && rule.catches(need);
    const restricted = this.#restricted(subject, caught, () => exactCommand(need));
    if (restricted?.action === 'deny') return restricted;

    const mayCatch = (rule: Rule) => rule.kind === 'run' && rule.mayCatch(need);
    const denial = this.#denial(mayCatch);
    const feared = denial ?? this.rules.ask.find(mayCatch);
    if (feared && !restricted) {
      const reason = `${subject} may turn out to match ${feared.text}.`;
      return mayBreak(denial?.text, verdict('ask', feared.text, reason));
    }
    return (
      (restricted && mayBreak(denial?.text, restricted)) ??
      this.#allowed(subject, (rule) => rule.kind === 'run' && rule.covers(need)) ??
      this.#byDefault(subject, need.implied, () => commandFamily(need))
    );
  }

  #path(need: PathNeed, place: Place): PermissionVerdict {
    const { kind } = need;
    const { workspace } = this;
    const subject = this.#describe(need, place);
    const exact = () => exactPath(kind, place.real, workspace.root);
    const restricted = this.#restricted(subject, (rule) => catches(rule, need, place), exact);
    if (restricted) return restricted;

    const sensitive = workspace.sensitivity(need, place);
    // Behind a link, the real path's rule need not mention what makes the link sensitive.
    const specific = ({ text }: Rule) =>
      sensitive?.mention.test(text) !== false || text === exact();
    const allowed = this.#allowed(
      subject,
      (rule) => rule.kind === kind && rule.covers(place.real) && specific(rule),
    );
    if (allowed) return allowed;

    const action = this.#isShut() ? 'deny' : 'ask';
    const question = (rule: string, why: string) =>
      verdict(
        action,
        rule,
        `${subject} needs approval: ${why}.`,
        this.#isShut() ? undefined : exact(),
      );
    if (sensitive) return question(sensitive.rule, `it ${sensitive.what}`);
    if (!need.guessed && !workspace.holds(kind, place)) {
      return question('default:outside-workspace', 'it is outside the workspace');
    }
    if (need.implied) return verdict('allow', 'default:workspace', `${subject} is allowed.`);
    return this.#byDefault(subject, kind === 'read', () =>
      workspace.holds('edit', place) ? `${kind}(**)` : exact(),
    );
  }

  /** Looks below a folder for what a rule or a default would stop if it were named. */
  #tree(need: PathNeed, tree: Tree, top: Place): PermissionVerdict[] {
    const { workspace } = this;
    const rules = this.#strictRules().filter(({ kind }) => kind === need.kind);
    if (tree.trackedOnly && rules.length === 0) return [];
    const enters = ({ spelt }: Place) => rules.length > 0 || !BULKY.has(basename(spelt));
    const subject = `${this.#describe(need, top)} takes in all that is below it`;
    const found: PermissionVerdict[] = [];
    let count = 0;

    for (const place of walk(top, tree, enters)) {
      if (++count > MAX_TREE_ENTRIES) {
        const reason = `${subject}, which is too much to check; name narrower paths.`;
        const denial = this.#denial(({ kind }) => kind === need.kind);
        const rule = denial && !tree.trackedOnly ? 'default:unchecked' : 'default:unknown';
        return [mayBreak(denial?.text, verdict('ask', rule, reason))];
      }
      const notable =
        rules.some((rule) => catches(rule, need, place)) ||
        (!tree.trackedOnly && workspace.sensitivity(need, place)) ||
        (place.real !== place.spelt && !workspace.holds(need.kind, place));
      const inner = notable ? this.#path(need, place) : undefined;
      if (!inner || inner.action === 'allow') continue;

      if (inner.action === 'deny' && tree.doubtful && !this.#isShut()) {
        const reason = `An option that is not known may widen the search; leave it out. ${inner.reason}`;
        return [mayBreak(inner.rule, verdict('ask', 'default:unknown-option', reason))];
      }
      const reason = `${subject}; name narrower paths. ${inner.reason}`;
      if (inner.action === 'ask')
        found.push({ ...inner, reason: found[0] ? inner.reason : reason });
      else
        return [
          mayBreak(inner.rule, { ...inner, reason, action: tree.trackedOnly ? 'ask' : 'deny' }),
        ];
    }
    return found;
  }

  #restricted(subject: string, test: (rule: Rule) => boolean, exact: () => string | undefined) {
    const { deny, ask, always } = this.rules;
    const denial = this.#denial(test);
    if (denial) {
      const source = deny.includes(denial) ? 'the rule' : 'the earlier answer for';
      return verdict('deny', denial.text, `${subject} is denied by ${source} ${denial.text}.`);
    }
    const question = ask.find(test);
    if (!question) return undefined;
    // "Always" settles an ask rule only for the very thing that was asked about.
    const pattern = exact();
    const answer = always.find(({ text }) => text === pattern);
    if (answer) return verdict('allow', answer.text, `${subject} was approved earlier.`);
    const reason = `${subject} needs approval under the ask rule ${question.text}.`;
    return verdict('ask', question.text, reason, pattern);
  }

  #denial(test: (rule: Rule) => boolean): Rule | undefined {
    return this.rules.deny.find(test) ?? this.rules.never.find(test);
  }

  #allowed(subject: string, test: (rule: Rule) => boolean): PermissionVerdict | undefined {
    const rule = this.rules.allow.find(test) ?? this.rules.always.find(test);
    return rule && verdict('allow', rule.text, `${subject} is allowed by ${rule.text}.`);
  }

  /** For an ordinary need that no pattern covers: the tool's own rule, or else its default. */
  #byDefault(subject: string, readOnly: boolean, pattern: () => string | undefined) {
    const allowed = this.#allowed(subject, this.#namesTool);
    if (allowed) return allowed;
    const action = this.tool.default ?? (readOnly ? 'allow' : 'ask');
    const rule = readOnly && !this.tool.default ? 'default:read-only' : `default:${this.tool.name}`;
    if (action === 'ask') return verdict(action, rule, `${subject} needs approval.`, pattern());
    const outcome = action === 'allow' ? 'allowed' : 'denied';
    return verdict(action, rule, `${subject} is ${outcome} by default.`);
  }

  #describe({ kind }: PathNeed, { spelt, real }: Place): string {
    const show = (path: string) => quote(this.workspace.show(path));
    const path = spelt === real ? show(real) : `${show(spelt)} (really ${show(real)})`;
    return `${kind === 'read' ? 'Reading' : 'Changing'} ${path}`;
  }

  #namesTool = (rule: Rule) => rule.kind === 'tool' && rule.covers(this.tool.name);

  #toolPattern(): string | undefined {
    return isToolName(this.tool.name) ? this.tool.name : undefined;
  }

  /** A tool that is denied by default must not be opened by a question about something riskier. */
  #isShut(): boolean {
    return this.tool.default === 'deny' && !this.#allowed('', this.#namesTool);
  }

  #strictRules(): Rule[] {
    return [...this.rules.deny, ...this.rules.never, ...this.rules.ask];
  }
}

const catches = (rule: Rule, { kind }: PathNeed, { spelt, real }: Place): boolean =>
  rule.kind === kind && (rule.catches(real) || (spelt !== real && rule.catches(spelt)));
