import { textField, type Arguments } from './arguments.js';

/** A `search` may well find nothing. A `read` looks at something that is known to be there. */
export type Question = 'search' | 'read';

const SEARCH = /^(?:\w{0,3}grep|rg|ag|fd|glob|search|find|locate|lookup|query|select)$/;
const READ = /^(?:read|view|get|list|show|fetch|open|cat|head|tail|sed|awk|ls|wc|du|stat)$/;
const CHANGING_TOOL = /replace|update|delete|write/i;
const QUERY = /^(?:q|sql|(?:search)?query)$/;
const SQL = /^\s*(?:(select)|insert|update|delete|create|alter|drop) /i;
/** The program that is run on each file that a search finds. */
const RUN_ON_EACH =
  /(?:\| *xargs(?: +-[ILnPsd] +[^\s-]\S*| +-\S+)*|\s--?exec(?:dir|-batch)?|^fd .*\s-[xX]|\| *while .*?; *do) +(?:\S*\/)?(\w+)/g;

const looks = (program: string) => SEARCH.test(program) || READ.test(program);

/** Whether a search is put in several words, as to a search engine or a database, and not by name. */
export const isPhrased = ({ fields }: Arguments): boolean =>
  /\S\s+\S/.test(textField(fields, QUERY)?.trim().slice(0, 600) ?? '');

/** Whether a call seems only to look, by the words of its tool's name or the programs that it runs. */
export function questionOf(tool: string, { fields, command }: Arguments): Question | undefined {
  if (command.includes('<<') || CHANGING_TOOL.test(tool)) return undefined;
  const sql = /sql|db|query/i.test(tool) ? SQL.exec(textField(fields, QUERY) ?? '') : null;
  if (sql) return sql[1] ? 'search' : undefined;
  const pipeline = command.slice(0, 600).replace(/^(?:cd \S+ && )?(?:git )?/, '');
  if ([...pipeline.matchAll(RUN_ON_EACH)].some(([, name = '']) => !looks(name))) return undefined;
  const programs = pipeline.split('|').map((program) => program.trim().split(/[\s_]/, 1)[0] ?? '');
  const words = [...tool.split(/[\W_]+|(?<=[a-z])(?=[A-Z])/), ...programs].map((word) =>
    word.toLowerCase(),
  );
  if (words.some((word) => SEARCH.test(word))) return 'search';
  return words.some((word) => READ.test(word)) ? 'read' : undefined;
}
