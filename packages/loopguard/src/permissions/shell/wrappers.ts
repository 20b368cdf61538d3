import { type Arg, spell } from '../need.js';
import { SUPPLIED } from './effects.js';
import { has, type OptionSpec, parseOptions, valuesOf } from './options.js';

/** What a program that runs another one would run. */
export interface Wrapped {
  /**
   * Which of the two needs approval. `timeout 5 npm test` is as good as `npm test` (inner), but
   * `sudo npm test` is a command of its own (outer).
   */
  approve: 'inner' | 'outer';
  command?: Arg[];
  env?: Arg[];
  script?: Arg;
}

type Wrapper = (args: Arg[]) => Wrapped | undefined;

/** `skip` counts operands before the command, such as a duration. */
const prefix =
  (approve: Wrapped['approve'], spec: OptionSpec, skip = 0): Wrapper =>
  (args) => {
    const { operands, unlisted } = parseOptions(args, spec, true);
    const end = operands.findIndex(({ text }, index) => index >= skip && !/^\w+=/.test(text));
    if (end < 0) return undefined;
    const plain = !unlisted && operands.slice(0, skip).every(({ known }) => known);
    return {
      approve: plain ? approve : 'outer',
      env: operands.slice(skip, end),
      command: operands.slice(end),
    };
  };

const env: Wrapper = (args) => {
  const spec = { short: 'u:C:S:', long: 'unset= chdir= split-string=' };
  const parsed = parseOptions(args, spec, true);
  const split = valuesOf(parsed, 'S', 'split-string');
  if (split.length > 0)
    return script('outer', [{ text: split.join(' '), known: true }, ...parsed.operands]);
  return prefix(parsed.options.length > 0 ? 'outer' : 'inner', spec)(args);
};

const xargs: Wrapper = (args) => {
  const parsed = parseOptions(args, { short: '0rtd:n:I:L:P:', long: 'null max-args=' }, true);
  if (parsed.operands.length === 0) return undefined;
  const [mark] = valuesOf(parsed, 'I');
  const command = parsed.operands.map((arg) =>
    mark !== undefined && arg.text.includes(mark) ? { ...arg, known: false } : arg,
  );
  return { approve: parsed.unlisted ? 'outer' : 'inner', command: [...command, SUPPLIED] };
};

const shell: Wrapper = (args) => {
  const parsed = parseOptions(args, { short: 'celuxo:', long: 'login' }, true);
  if (!has(parsed, 'c')) return undefined;
  const plain = !parsed.unlisted && valuesOf(parsed, 'o').every((name) => name === 'pipefail');
  return script(plain ? 'inner' : 'outer', parsed.operands.slice(0, 1));
};

/** Its syntax is close enough to bash's to find a denied command, but not to vouch for one. */
const otherShell: Wrapper = (args) => {
  const wrapped = shell(args);
  return wrapped && { ...wrapped, approve: 'outer' };
};

function script(approve: Wrapped['approve'], words: Arg[]): Wrapped {
  return { approve, script: { text: spell(words), known: words.every(({ known }) => known) } };
}

export const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    env,
    xargs,
    sh: shell,
    bash: shell,
    dash: shell,
    zsh: otherShell,
    ksh: otherShell,
    fish: otherShell,
    eval: (args) => script('outer', args),
    trap: (args) => script('outer', args.slice(0, 1)),
    watch: (args) => script('outer', parseOptions(args, { short: 'n:' }, true).operands),
    command: (args) =>
      /^-[vV]$/.test(args[0]?.text ?? '') ? undefined : prefix('inner', {})(args),
    builtin: prefix('inner', {}),
    exec: prefix('inner', {}),
    nohup: prefix('inner', {}),
    time: prefix('inner', { short: 'pv' }),
    nice: prefix('inner', { short: 'n:' }),
    stdbuf: prefix('inner', { short: 'e:i:o:' }),
    timeout: prefix('inner', { short: 'k:s:', long: 'kill-after= signal= foreground' }, 1),
    sudo: prefix('outer', { short: 'C:D:g:h:p:u:', long: 'user= group=' }),
    doas: prefix('outer', { short: 'u:' }),
    setsid: prefix('outer', {}),
    busybox: prefix('outer', {}),
    flock: prefix('outer', { short: 'w:E:' }, 1),
    npx: prefix('outer', { short: 'p:', long: 'package=' }),
  } satisfies Record<string, Wrapper>),
);
