import { basename } from '../../node.js';
import { edits, type Program, reads } from './effects.js';
import { literal, type OptionSpec, parseOptions, valuesOf } from './options.js';

// None of these is allowed by default. Knowing their paths keeps a rule such as `bash(rm *)`
// inside the workspace, and under the `edit` rules.

const WHOLE = { tree: {} };

const changer =
  (spec: OptionSpec, manner?: typeof WHOLE): Program =>
  (args) => ({ paths: edits(parseOptions(args, spec).operands, manner) });

const copier =
  (moves: boolean): Program =>
  (args) => {
    const parsed = parseOptions(args, { short: 't:S:', long: 'target-directory=' });
    const sources = [...parsed.operands];
    const given = valuesOf(parsed, 't', 'target-directory').map(literal);
    const targets = given.length > 0 ? given : sources.splice(-1);
    // If the target is a folder, each source keeps its name in it.
    const inside = targets.flatMap((target) =>
      sources.map((source) => ({ ...target, text: `${target.text}/${basename(source.text)}` })),
    );
    return {
      paths: [
        ...reads(sources, WHOLE),
        ...edits(moves ? sources : [], WHOLE),
        ...edits(targets),
        ...edits(inside, WHOLE),
      ],
    };
  };

const dd: Program = (args) => {
  const operand = (key: string) =>
    args
      .filter(({ text }) => text.startsWith(key))
      .map((arg) => ({ ...arg, text: arg.text.slice(key.length) }));
  return { paths: [...reads(operand('if=')), ...edits(operand('of='))] };
};

const archiver: Program = (args) => ({
  paths: reads(parseOptions(args, {}).operands, { ...WHOLE, guessed: true }),
});

export const WRITERS: Record<string, Program> = {
  rm: changer({}, WHOLE),
  chmod: changer({}, WHOLE),
  chown: changer({}, WHOLE),
  rmdir: changer({}),
  unlink: changer({}),
  tee: changer({}),
  mkdir: changer({ short: 'm:' }),
  touch: changer({ short: 'd:r:t:' }),
  truncate: changer({ short: 'r:s:' }),
  cp: copier(false),
  ln: copier(false),
  mv: copier(true),
  dd,
  tar: archiver,
  zip: archiver,
  rsync: archiver,
};
