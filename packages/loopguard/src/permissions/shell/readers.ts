import { type Arg, spell } from '../need.js';
import { edits, type Program, reads, SUPPLIED } from './effects.js';
import { has, literal, type OptionSpec, parseOptions, valuesOf } from './options.js';

// Options are listed when they are harmless, not when they are dangerous: programs gain options,
// and accept abbreviations of them.

const DIGITS = '0123456789';
const HERE = [literal('.')];

const noFiles: Program = () => ({ readOnly: true });

/** `printf -v`, `printf %n` and `test -v` set or evaluate a variable, which can run a command. */
const noVariables: Program = (args) => ({
  readOnly: !args.some(({ text }) => /^-[vR]|%[^a-z%]*[hjlLtz]*n/.test(text)),
});

/** Harmless only in the forms that match, such as `date` when it does not set the clock. */
const only =
  (form: RegExp): Program =>
  (args) => ({ readOnly: form.test(spell(args)) });

const printer =
  (spec: OptionSpec): Program =>
  (args) => {
    const { operands, unlisted } = parseOptions(args, spec);
    return { readOnly: !unlisted, paths: reads(operands) };
  };

const lister =
  (spec: OptionSpec): Program =>
  (args) => {
    const { operands, unlisted } = parseOptions(args, spec);
    const paths = reads(operands.length > 0 ? operands : HERE, { namesOnly: true });
    return { readOnly: !unlisted, paths };
  };

const sort: Program = (args) => {
  const parsed = parseOptions(args, {
    short: 'bdfghnrsuVk:t:o:',
    long: 'reverse unique numeric-sort key= output=',
  });
  const outputs = valuesOf(parsed, 'o', 'output').map(literal);
  return {
    readOnly: !parsed.unlisted && outputs.length === 0,
    paths: [...reads(parsed.operands), ...edits(outputs)],
  };
};

/** A second operand is a file to write. */
const uniq: Program = (args) => {
  const { operands, unlisted } = parseOptions(args, { short: 'cdiuf:s:w:', long: 'count' });
  return {
    readOnly: !unlisted && operands.length < 2,
    paths: [...reads(operands.slice(0, 1)), ...edits(operands.slice(1))],
  };
};

const diff: Program = (args) => {
  const spec = { short: 'abBciNqrsuwyU:', long: 'brief color recursive unified' };
  const { operands, unlisted } = parseOptions(args, spec);
  return { readOnly: !unlisted, paths: reads(operands, { tree: { followLinks: true } }) };
};

// sed reads `[/]` as one character, so a pattern with brackets may not end where it seems to.
const sedText = (end: string) => String.raw`(?:[^${end}\\[\n]|\\[^\n])*[${end}]`;
const SED_LINE = String.raw`(?:\+?\d+|\$|/${sedText('/')})`;
const SED_SUBSTITUTE = [...'/|#,:@!%'].map((end) => `s[${end}]${sedText(end).repeat(2)}[gip]*`);
const SED_STEP = `(?:${SED_LINE}(?:,${SED_LINE})?)?(?:[pqd]|${SED_SUBSTITUTE.join('|')})`;
const SED_PRINTS = new RegExp(`^ *${SED_STEP}(?: *; *${SED_STEP})* *$`);

/** A sed script can write files and run commands. One that only picks or rewords lines cannot. */
const sed: Program = (args) => {
  const spec = { short: 'nEre:f:', long: 'quiet expression= file=' };
  const parsed = parseOptions(args, spec);
  const given = has(parsed, 'e', 'expression', 'f', 'file');
  const files = parsed.operands.slice(given ? 0 : 1);
  // BSD sed takes the first operand for its script, even if an `-e` follows.
  const leading = parseOptions(args, spec, true);
  const first = has(leading, 'e', 'expression') ? [] : [parsed.operands[0]?.text ?? ''];
  const prints = [...first, ...valuesOf(parsed, 'e', 'expression')].every(
    (script) => script.length < 1000 && SED_PRINTS.test(script),
  );
  return {
    readOnly: prints && !parsed.unlisted && !has(parsed, 'f', 'file'),
    paths: [...reads(files), ...(has(parsed, 'i', 'in-place') ? edits(files) : [])],
  };
};

const FIND_RUNS = /^-(exec|ok)(dir)?$/;
const FIND_WRITES = /^-(fprint[f0]?|fls)$/;

function findCommands(args: Arg[]): Arg[][] {
  const commands: Arg[][] = [];
  let open: Arg[] | undefined;
  for (const arg of args) {
    if (arg.text === ';' || (arg.text === '+' && open?.at(-1) === SUPPLIED)) open = undefined;
    else if (open) open.push(arg.text.includes('{}') ? SUPPLIED : arg);
    else if (FIND_RUNS.test(arg.text)) commands.push((open = []));
  }
  return commands;
}

/** find has no abbreviations, and few actions among its many tests. */
const find: Program = (all) => {
  const flags = all.findIndex(({ text }) => !/^(-[HLPEXdsx]+|-O\d|--)$/.test(text));
  const args = flags < 0 ? [] : all.slice(flags);
  const end = args.findIndex(({ text }) => /^[-(!]/.test(text));
  const given = end < 0 ? args : args.slice(0, end);
  const roots = given.length > 0 ? given : HERE;

  const runs = findCommands(args);
  const written = edits(args.filter((_, index) => FIND_WRITES.test(args[index - 1]?.text ?? '')));
  if (args.some(({ text }) => text === '-delete')) written.push(...edits([SUPPLIED]));
  const strays = all.some(({ text }) => /^-([HPEXdsx]*L|follow$|files0-from$|[fD]$)/.test(text));
  return {
    readOnly: runs.length === 0 && written.length === 0 && !strays,
    paths: [...reads(roots, { namesOnly: true }), ...written],
    runs,
  };
};

export const READERS: Record<string, Program> = {
  ...Object.fromEntries(
    'echo pwd true false : sleep which basename dirname tr seq type whoami id uname exit'
      .split(' ')
      .map((name) => [name, noFiles]),
  ),
  printf: noVariables,
  test: noVariables,
  '[': noVariables,
  command: only(/^-[vV] /),
  date: only(/^(-u ?)?(\+\S*)?$/),
  set: only(/^(-[eux]+( -[eux]+)*|(-[eux]+ )*-[eux]*o pipefail)$/),
  file: printer({ short: 'bi' }),
  cmp: printer({ short: 'ls' }),
  sha256sum: printer({}),
  realpath: lister({}),
  readlink: lister({ short: 'f' }),
  tree: lister({ short: 'adI:L:', long: 'dirsfirst' }),
  cat: printer({ short: 'AbeEnstTuv', long: 'number' }),
  head: printer({ short: `${DIGITS}qvn:c:`, long: 'lines= bytes=' }),
  tail: printer({ short: `${DIGITS}qvn:c:`, long: 'lines= bytes=' }),
  wc: printer({ short: 'clLmw', long: 'lines words bytes chars' }),
  nl: printer({ short: 'b:n:s:v:w:' }),
  cut: printer({ short: 'sb:c:d:f:', long: 'delimiter= fields=' }),
  ls: lister({ short: '1aAcCdFgGhilnopRrsStuUvxX', long: 'all color group-directories-first' }),
  du: lister({ short: 'achkmsxd:', long: 'max-depth=' }),
  stat: lister({ short: 'c:', long: 'format=' }),
  sort,
  uniq,
  diff,
  sed,
  find,
};
