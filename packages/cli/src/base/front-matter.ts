const FRONT_MATTER = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
/** A key at the margin, with the indented lines that follow it. */
const FIELD = /^([\w-]+)[ \t]*:(.*(?:\n(?:[ \t].*|$))*)/gm;

/**
 * Splits Markdown into the top-level fields of its front matter, each as one line of text, and its
 * body. A YAML parser would refuse what people often write, such as `description: Use for: PDFs`.
 */
export function readFrontMatter(text: string): { fields: Map<string, string>; body: string } {
  const [head = '', lines = ''] = FRONT_MATTER.exec(text) ?? [];
  const fields = new Map<string, string>();
  for (const [, key = '', value = ''] of lines.matchAll(FIELD)) fields.set(key, textOf(value));
  return { fields, body: text.slice(head.length).trim() };
}

function textOf(value: string): string {
  const block = /^ *[|>][-+\d]*(?: +#.*| *)\n([^]*)/.exec(value)?.[1];
  const text = (block ?? value).replace(/\s+/g, ' ').trim();
  if (block !== undefined) return text;
  const [, double, single] = /^(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?: #.*)?$/.exec(text) ?? [];
  if (double !== undefined) return double.replace(/\\[nt]/g, ' ').replace(/\\(["\\])/g, '$1');
  return single?.replaceAll("''", "'") ?? text.replace(/(^| )# .*/, '');
}
