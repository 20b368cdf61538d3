/** The tools of the examples. They only read, and the guard keeps them in the working folder. */
import { readdir, readFile } from 'node:fs/promises';

const takesPath = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] };

export const fileTools = [
  { name: 'list_files', description: 'List the names in a folder.' },
  { name: 'read_file', description: 'Read a text file.' },
].map((tool) => ({ type: 'function', function: { ...tool, parameters: takesPath } }));

/** Arguments that are not JSON stay text. The tool then fails, and the model reads why. */
export function parseArguments(json) {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}

export async function runFileTool({ tool, args }) {
  try {
    if (typeof args?.path !== 'string') throw new Error('Give a JSON object with a path.');
    if (tool === 'list_files')
      return { output: (await readdir(args.path)).join('\n'), isError: false };
    if (tool === 'read_file') return { output: await readFile(args.path, 'utf8'), isError: false };
    throw new Error(`There is no tool named ${tool}.`);
  } catch (error) {
    return { output: error.message, isError: true };
  }
}
