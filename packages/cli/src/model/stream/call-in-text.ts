// A server whose template does not fit its model leaves the model's calls in the text of the reply.
import { fieldsOf, parseJson, textOf } from '../../base/json.js';

/** How the common chat templates open a call. */
const OPENING = new RegExp(
  [
    /<(?:[\w-]+:|[|｜]DSML[|｜])?(?:(?:tool|(?:start_)?function)_?(?:calls?|use|code)\b|function[= ]|invoke\b)/,
    /<[|｜](?:tool.call|action_start|python_tag|channel[|｜]>\w+ to=)|\[TOOL_CALLS\]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);
/** A call as a tag of the tool's name around its arguments, that ends the reply. */
const AS_TAG = /(?:^|\n)<(\w+)>\s*<\w+>[^]*<\/\1>$/;
const ANNOUNCES = /\b(?:let me|let's|I['’]ll|I will|I need to)\b[^\n]*\s*$/i;
/** A call ends in a tag or in its arguments, where a sentence ends in words. */
const ENDING = /(?:<\/[^<>]+>|[|｜]>|[}\]])$/;
/** A call as in a program, with named arguments, from the start of a line to the end of the reply. */
const AS_CODE = /^(?:\[|print\()?(?:functions\.|default_api\.)?([\w-]+)\(\s*(?:\{|\w+\s*[=:])/gm;
const CODE = /^ {0,3}(`{3,}|~{3,})[^]*?^ {0,3}\1|`[^`\n]+`|^>.*/gm;

/** Whether a reply is a call of one of these tools, as against an answer that quotes such a call. */
export function isCallInText(reply: string, tools: readonly string[]): boolean {
  const text = reply.trim();
  // A block of code quotes nothing if it is the whole reply, or ends one that has announced it.
  const [, lead = '', block] = /^([^]*?)```\w*\n([^]*)```$/.exec(text) ?? [];
  const isMeant = block && !block.includes('```') && (!lead || ANNOUNCES.test(lead.slice(-200)));
  const prose = (isMeant ? block : text).replace(CODE, ' (quoted) ').trim();
  const isTool = (name = '') => tools.some((tool) => tool.toLowerCase() === name.toLowerCase());
  const namesTool = (markup: string) => markup.split(/[^\w-]+/).some(isTool);

  const hasMarkup = [...prose.matchAll(OPENING)].some(({ index }) => {
    const opensLine = index === 0 || prose[index - 1] === '\n';
    const ends = ENDING.test(prose.slice(-80));
    const isNamed = namesTool(prose.slice(index, index + 120));
    // Any two of the three signs: a sentence about the markup shows one at most.
    return Number(opensLine) + Number(ends) + Number(isNamed) >= 2;
  });
  const isCode =
    /\)[\];]?$/.test(prose) && [...prose.matchAll(AS_CODE)].some(([, name]) => isTool(name));
  return hasMarkup || isCode || isTool(AS_TAG.exec(prose)?.[1]) || isJsonCall(prose, isTool);
}

/** JSON that fills the reply from the start of a line to the end, or that is its first line. */
function isJsonCall(prose: string, isTool: (name: string) => boolean): boolean {
  const starts = [...prose.matchAll(/^[[{]/gm)].slice(0, 8).map(({ index }) => prose.slice(index));
  return [...starts, prose.split('\n', 1)[0] ?? ''].some((json) => {
    const value = parseJson(json);
    const outer = fieldsOf([fieldsOf(value).tool_calls ?? value].flat()[0]);
    const call = { ...outer, ...fieldsOf(outer.function) };
    const hasArguments = Object.keys(call).some((key) =>
      /(arguments|parameters|args|params|input)$/.test(key),
    );
    const name = call.name ?? call.tool ?? call.tool_name ?? call.function ?? call.action;
    // With a description, it is the tool's definition.
    return hasArguments && !call.description && isTool(textOf(name));
  });
}
