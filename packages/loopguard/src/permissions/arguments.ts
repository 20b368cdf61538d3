export type Args = Record<string, unknown>;

const PATH_KEY =
  /^((file|dir|absolute|relative|notebook|target|source|old|new)_?)?(paths?|files?|filename|dir|directory)$|^(source|destination)$/i;
/** The headers of a unified diff, and of OpenAI's patch format. */
const PATCHED =
  /^(?:\*{3} (?:(?:Add|Update|Delete) File|Move to): |--- (?:a\/)?(?=.*\r?\n\+{3} )|\+{3} (?:b\/)?)([^\t\r\n]+)/gm;

/** Some frameworks hand on the model's JSON as text, and some tools take one bare `input`. */
export function readArgs(args: unknown): Args {
  if (typeof args === 'string' && args.trimStart().startsWith('{')) {
    try {
      return readArgs(JSON.parse(args));
    } catch {
      return { unparsed: args };
    }
  }
  if (typeof args === 'string' || Array.isArray(args)) return { input: args };
  return isObject(args) ? args : {};
}

/** Paths at the top of the arguments, and in lists of edits. */
export function pathsIn(args: Args, nested = false): string[] {
  return Object.entries(args).flatMap(([key, value]) =>
    (Array.isArray(value) ? (value as unknown[]) : [value]).flatMap((item) => {
      if (typeof item === 'string') return PATH_KEY.test(key) ? [item] : [];
      return isObject(item) && !nested ? pathsIn(item, true) : [];
    }),
  );
}

/** The files that a patch among the arguments names. */
export const patchedPaths = (args: Args): string[] =>
  Object.values(args)
    .flatMap((value) => (typeof value === 'string' ? [...value.matchAll(PATCHED)] : []))
    .map(([, path = '']) => path.trim())
    .filter((path) => path !== '/dev/null');

/** The shell script of a call: one text, a list of words, or a list of `commands`. */
export function commandIn(args: Args, bare?: unknown): string | undefined {
  const command = args.command ?? args.cmd ?? args.script ?? bare;
  if (typeof command === 'string') return command;
  if (isTexts(command)) return command.map(shellQuote).join(' ');
  return isTexts(args.commands) ? args.commands.join('\n') : undefined;
}

const shellQuote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

const isTexts = (value: unknown): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string');

const isObject = (value: unknown): value is Args =>
  typeof value === 'object' && value !== null && !ArrayBuffer.isView(value);
