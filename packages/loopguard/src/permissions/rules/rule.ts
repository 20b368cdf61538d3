import { type CommandPattern, readCommandPattern } from './command-pattern.js';
import { type PathPattern, readPathPattern } from './path-pattern.js';

export type Rule = { text: string } & (
  | { kind: 'tool'; covers: (tool: string) => boolean; catches: (tool: string) => boolean }
  | ({ kind: 'run' } & CommandPattern)
  | ({ kind: 'read' | 'edit' } & PathPattern)
);

const FORMS = "a tool's name, bash(pattern), read(glob) or edit(glob)";

/** Reads a rule, or throws an error that names it and the fix. `workspace` is a real path. */
export function readRule(source: unknown, workspace: string): Rule {
  const rule = typeof source === 'string' ? read(source.trim(), workspace) : `write ${FORMS}`;
  if (typeof rule !== 'string') return rule;
  throw new Error(`Invalid permission rule ${JSON.stringify(source)}: ${rule}.`);
}

/** Gives the rule, or how to mend it. */
function read(text: string, workspace: string): Rule | string {
  const open = text.indexOf('(');
  if (open < 0) return readToolName(text);
  if (!text.endsWith(')')) return 'end it with ")"';

  const head = text.slice(0, open);
  const body = text.slice(open + 1, -1).trim();
  if (head !== 'bash' && head !== 'read' && head !== 'edit') {
    const meant = guessHead(head);
    return meant ? `write ${meant}(${body})` : `only bash, read and edit take a pattern`;
  }
  if (body === '') return `give a pattern, or write ${head}(${head === 'bash' ? '*' : '**'})`;

  if (head === 'bash') {
    const pattern = readCommandPattern(body);
    return typeof pattern === 'string' ? pattern : { text, kind: 'run', ...pattern };
  }
  const pattern = readPathPattern(body, workspace);
  return typeof pattern === 'string' ? pattern : { text, kind: head, ...pattern };
}

export const isToolName = (text: string): boolean => /^[^\s()*/.][^\s()*/]*$/.test(text);

function readToolName(text: string): Rule | string {
  if (text === '' || text.includes(')')) return `write ${FORMS}`;
  if (/\s/.test(text)) return `a tool's name has no spaces; for a command, write bash(${text})`;
  if (/^\.|\//.test(text)) return `for a path, write read(${text}) or edit(${text})`;
  if (text.slice(0, -1).includes('*')) return 'in a tool\'s name, "*" can only come last';
  return {
    text,
    kind: 'tool',
    covers: (tool) => namesTool(text, tool),
    catches: (tool) => namesTool(loosely(text), loosely(tool)),
  };
}

/** Agents capitalise tools' names differently, and replace the characters that an API refuses. */
const loosely = (name: string) => name.toLowerCase().replace(/[^a-z\d*]/g, '_');

export const namesTool = (pattern: string, tool: string): boolean =>
  pattern.endsWith('*') ? tool.startsWith(pattern.slice(0, -1)) : tool === pattern;

function guessHead(head: string): string | undefined {
  if (/bash|shell|exec|run|command/i.test(head)) return 'bash';
  if (/edit|write|delete/i.test(head)) return 'edit';
  return /read|list|glob|grep/i.test(head) ? 'read' : undefined;
}
