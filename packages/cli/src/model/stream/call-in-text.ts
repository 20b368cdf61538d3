// A server whose template does not fit its model leaves the model's calls in the text of the reply.
import { fieldsOf, parseJson, textOf } from '../../base/json.js';

/** How the common chat templates open a call. */
const OPENING =
  /<(?:[\w-]+:|[|｜]DSML[|｜])?(?:tool_calls?>|function_calls>|function=|invoke\b)|<[|｜](?:tool.calls?.(?:section.)?begin|python_tag|channel[|｜]>commentary to=)|\[TOOL_CALLS\]/g;
/** A call ends in a tag or in its arguments, where a sentence ends in words. */
const ENDING = /(?:<\/[^<>]+>|[|｜]>|[}\]])$/;
/** A call as in a program, with named arguments, from the start of a line to the end of the reply. */
const AS_CODE = /^\[?(?:functions\.)?([\w-]+)\(\s*(?:\{|\w+\s*[=:])/gm;
const CODE = /^ {0,3}(`{3,}|~{3,})[^]*?^ {0,3}\1|`[^`\n]+`|^>.*/gm;

/** Whether a reply is a call of one of these tools, as against an answer that quotes such a call. */
export function isCallInText(reply: string, tools: readonly string[]): boolean {
  const text = reply.trim();
  // A block of code that is the whole reply quotes nothing.
  const [, block] = /^```\w*\n((?:(?!```)[^])*)```$/.exec(text) ?? [];
  const prose = (block ?? text).replace(CODE, ' (quoted) ').trim();
  const namesTool = (markup: string) =>
    markup.split(/[^\w-]+/).some((word) => tools.includes(word));

  const hasMarkup = [...prose.matchAll(OPENING)].some(({ index }) => {
    const opensLine = index === 0 || prose[index - 1] === '\n';
    const ends = ENDING.test(prose.slice(-80));
    const isNamed = namesTool(prose.slice(index, index + 120));
    // Any two of the three signs: a sentence about the markup shows one at most.
    return Number(opensLine) + Number(ends) + Number(isNamed) >= 2;
  });
  const isCode =
    /\)[\];]?$/.test(prose) &&
    [...prose.matchAll(AS_CODE)].some(([, name = '']) => tools.includes(name));
  return hasMarkup || isCode || isJsonCall(prose, tools);
}

/** JSON that fills the reply from the start of a line to the end, or that is its first line. */
function isJsonCall(prose: string, tools: readonly string[]): boolean {
  const starts = [...prose.matchAll(/^[[{]/gm)].slice(0, 8).map(({ index }) => prose.slice(index));
  return [...starts, prose.split('\n', 1)[0] ?? ''].some((json) => {
    const value = parseJson(json);
    const outer = fieldsOf([fieldsOf(value).tool_calls ?? value].flat()[0]);
    const call = { ...outer, ...fieldsOf(outer.function) };
    const hasArguments = ['arguments', 'parameters', 'args', 'input'].some((key) => key in call);
    // With a description, it is the tool's definition.
    return hasArguments && !call.description && tools.includes(textOf(call.name ?? call.tool));
  });
}
