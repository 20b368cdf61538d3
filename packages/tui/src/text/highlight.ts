import core from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import cpp from 'highlight.js/lib/languages/cpp';
import css from 'highlight.js/lib/languages/css';
import diff from 'highlight.js/lib/languages/diff';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import { span, type Line, type Span } from './line.js';
import { theme, type Style } from './theme.js';

const LANGUAGES = {
  bash,
  cpp,
  css,
  diff,
  go,
  ini,
  java,
  json,
  python,
  ruby,
  rust,
  sql,
  typescript,
  xml,
  yaml,
};
const ALIASES = {
  typescript: ['javascript', 'js', 'jsx', 'mjs', 'cjs'],
  cpp: ['c'],
  bash: ['shell', 'console'],
};

const SCOPES: [Style, string][] = [
  [theme.violet, 'keyword name selector-tag'],
  [theme.good, 'string regexp addition'],
  [theme.orange, 'number literal symbol variable'],
  [theme.accent, 'title section attr attribute selector-class selector-id'],
  [theme.teal, 'type built_in'],
  [theme.muted, 'comment meta'],
  [theme.danger, 'deletion'],
  [theme.plain, 'subst'],
];
const STYLES = new Map(
  SCOPES.flatMap(([style, scopes]) => scopes.split(' ').map((scope) => [scope, style] as const)),
);

const MARKUP = /<span class="(?:hljs-)?([\w-]+)[^>]*>|(<\/span>)|([^<]+)/g;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'" };

/** Grammars are regular expressions, and some take quadratic time on minified or huge text. */
const MAX_CHARS = 20_000;
const MAX_LINE = 500;

let highlighter: typeof core | undefined;

/** Colours code. An unknown language stays plain. */
export function highlight(code: string, language: string): Line {
  if (code.length > MAX_CHARS || code.split('\n').some((line) => line.length > MAX_LINE)) {
    return [span(code)];
  }
  highlighter ??= createHighlighter();
  if (!highlighter.getLanguage(language)) return [span(code)];
  return fromMarkup(highlighter.highlight(code, { language, ignoreIllegals: true }).value);
}

export function unescapeHtml(html: string): string {
  return html.replace(/&(amp|lt|gt|quot|#x27);/g, (all, name: string) => ENTITIES[name] ?? all);
}

function createHighlighter(): typeof core {
  const instance = core.newInstance();
  for (const [name, grammar] of Object.entries(LANGUAGES)) instance.registerLanguage(name, grammar);
  for (const [languageName, aliases] of Object.entries(ALIASES)) {
    instance.registerAliases(aliases, { languageName });
  }
  return instance;
}

function fromMarkup(html: string): Line {
  const spans: Span[] = [];
  const open: Style[] = [];
  for (const [, scope, close, text = ''] of html.matchAll(MARKUP)) {
    if (scope) open.push(STYLES.get(scope) ?? open.at(-1) ?? theme.plain);
    else if (close) open.pop();
    else spans.push(span(unescapeHtml(text), open.at(-1)));
  }
  return spans;
}
