import { basename } from '../../node.js';
import { exists, from } from '../disk.js';
import { type Arg, type Need, spell, unknown } from '../need.js';
import { quote } from '../verdict.js';
import { type PathUse, type Program, reads } from './effects.js';
import { git } from './git.js';
import { literal } from './options.js';
import { READERS } from './readers.js';
import { SEARCHERS } from './searchers.js';
import { WRAPPERS } from './wrappers.js';
import { WRITERS } from './writers.js';

export interface Context {
  cwd: string;
  piped: boolean;
  /** How many programs this one is run through. */
  depth: number;
  /** The needs of a script that a command is given as text. */
  script: (source: string) => Need[];
}

const PROGRAMS = new Map<string, Program>(
  Object.entries({ ...READERS, ...SEARCHERS, ...WRITERS, git }),
);

/** Any other variable may change what runs: `PATH`, `LD_PRELOAD`, `GIT_PAGER`, `NODE_OPTIONS`… */
const HARMLESS_VARIABLE =
  /^(CI|DEBUG|NODE_ENV|LANG|LC_[A-Z]+|TZ|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=/;

const MAX_DEPTH = 16;
const STREAM = /^\/dev\/(null|stdin|stdout|stderr|fd\/\d+)$/;
const READS_SCRIPT = /^((ba|da|z|k)?sh)( -[-\w]*)*$/;
const CHANGES_FOLDER = /^(cd|pushd|popd)$/;

/** The needs of one simple command, whose words are already expanded. */
export function commandNeeds(variables: Arg[], words: Arg[], context: Context): Need[] {
  const env = variables.filter(({ text }) => !HARMLESS_VARIABLE.test(text));
  const run = (implied: boolean): Need => ({
    kind: 'run',
    env,
    words,
    implied: implied && env.length === 0,
  });
  const [program, ...args] = words;
  if (!program) return env.length > 0 ? [run(false)] : [];
  if (!program.known) return [unknown(`What ${quote(program.text)} runs cannot be known.`)];

  if (context.depth > MAX_DEPTH) return [unknown('The command is too deeply nested to check.')];

  const deeper = { ...context, depth: context.depth + 1 };
  const name = basename(program.text);
  // `./ls` is not `ls`.
  const standard = name === program.text || /^(\/usr)?\/bin\/[^/]+$/.test(program.text);
  const wrapped = WRAPPERS.get(name)?.(args);
  if (wrapped) {
    const { command, script } = wrapped;
    const inner = command
      ? commandNeeds([...env, ...(wrapped.env ?? [])], command, deeper)
      : scriptNeeds(script ?? literal(''), context);
    if (wrapped.approve === 'outer' || !standard) return [run(false), ...inner.map(implied)];
    return [command ? { kind: 'run', env: [], words, implied: true } : run(true), ...inner];
  }
  if (READS_SCRIPT.test(spell([literal(name), ...args])) && context.piped) {
    return [run(false), unknown(`${quote(name)} runs its input, which cannot be known.`)];
  }
  if (CHANGES_FOLDER.test(name)) {
    return [
      run(true),
      unknown(`Where ${quote(spell(words))} leads cannot be followed.`, ['read', 'edit']),
    ];
  }

  const { readOnly = false, paths = [], runs = [] } = PROGRAMS.get(name)?.(args, context) ?? {};
  const mentioned =
    readOnly || (paths.length > 0 && name in WRITERS) ? [] : mentions(args, context);
  return [
    run(readOnly && standard && args.every(({ known }) => known)),
    ...[...paths, ...mentioned].flatMap((use) => pathNeeds(use, context.cwd).map(implied)),
    ...runs.flatMap((command) => commandNeeds([], command, deeper)),
  ];
}

export function pathNeeds({ arg, ...use }: PathUse, cwd: string): Need[] {
  if (!arg.known)
    return [unknown(`Which file ${quote(arg.text)} names cannot be known.`, [use.kind])];
  return STREAM.test(arg.text) ? [] : [{ ...use, path: from(cwd, arg.text) }];
}

function scriptNeeds({ text, known }: Arg, context: Context): Need[] {
  // Even as it is written, the script may show a denied command.
  if (known) return context.script(text);
  const written = context.script(text.replace(/^"(.*)"$/s, '$1'));
  return [unknown(`What ${quote(text)} runs cannot be known.`), ...written];
}

/** Of a program that is not known, any argument that names a file may be read. */
function mentions(args: Arg[], { cwd }: Context): PathUse[] {
  const candidates = args
    .filter(({ known }) => known)
    .flatMap(({ text }) => [text, text.replace(/^(-\w(?=.)|[^=]*=)?@?/s, '')]);
  const files = [...new Set(candidates)].filter((text) => text !== '' && exists(from(cwd, text)));
  return reads(files.map(literal), { guessed: true });
}

const implied = (need: Need): Need =>
  need.kind === 'unknown' || need.kind === 'tool' ? need : { ...need, implied: true };
