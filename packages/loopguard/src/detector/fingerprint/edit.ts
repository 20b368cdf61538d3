import { textField, type Arguments } from './arguments.js';
import { hash, type Hash } from './hash.js';

/** Hashes of the text that an edit takes out and puts in. A whole-file write has no `from`. */
export interface Edit {
  from: Hash | null;
  to: Hash;
}

const OLD = /^(?:old(?:str|string|text|content)?|search|find)$/;
const NEW = /^(?:new(?:str|string|text|content)?|replace|replacement)$/;
const CONTENT = /^(?:file)?(?:contents?|text)$/;

/** Knows an edit by the shape of its arguments, whatever the tool is called. */
export function editOf({ path, fields }: Arguments): Edit | null {
  if (!path) return null;
  const from = textField(fields, OLD);
  const to = textField(fields, from === undefined ? CONTENT : NEW);
  if (to === undefined) return null;
  return { from: from === undefined ? null : hash(from), to: hash(to) };
}
