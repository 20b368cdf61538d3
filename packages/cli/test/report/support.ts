import { scratchDir } from '@longhaul/testkit';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { markdownReport } from '../../src/frontends/report/report.js';
import { SessionStore } from '../../src/session/store.js';

/** Text that would do something if it were taken for Markdown, HTML or a terminal's codes. */
export const MARKUP = [
  '# Heading',
  '```',
  '</script></pre><script>document.title = "ran"</script><!--',
  '<img src="logo.png" onerror="document.title = \'ran\'">',
  '![image](logo.png) [link](page.html) https://example.com www.example.com a@example.com',
  '@someone fixes #12 and GH-13 :tada: $x$ **bold** _em_ ~~gone~~ &#64;other',
  '\u001b[2J\u001b]0;title\u0007\u009b31m\u202e',
  '- [x] item',
  '| a | b |',
  '|---|---|',
].join('\n');

/** The Markdown on the project's only session, made in this process. */
export function reportOn(p) {
  const store = new SessionStore(join(p.home, '.local/state/longhaul'));
  return markdownReport(store.find(p.ids()[0]), p.env);
}

/** What stands under a heading, up to the next one of its rank or a higher. */
export function section(markdown, heading) {
  const start = markdown.indexOf(`${heading}\n`);
  if (start < 0) throw new Error(`There is no "${heading}" in:\n${markdown}`);
  const rank = heading.indexOf(' ');
  return markdown
    .slice(start + heading.length)
    .split(new RegExp(`\n#{1,${rank}} `))[0]
    .trim();
}

export const headline = (markdown) => markdown.split('\n')[0];
export const needs = (markdown) => section(markdown, '## What needs you');

/** Makes this the log of the project's only session. */
export function storeLog(p, content, id = 'aec2276c') {
  mkdirSync(dirname(p.logFile(id)), { recursive: true });
  writeFileSync(p.logFile(id), content);
}

/** A log of these records, a second apart. */
export function logOf(records) {
  const cwd = scratchDir();
  const opening = [
    { type: 'log.opened', version: 1, id: 'aec2276c', cwd, project: cwd },
    { type: 'session.created', id: 'aec2276c', cwd, model: 'gpt-4o', mode: 'yes' },
  ];
  const start = Date.UTC(2030, 0, 1);
  return [...opening, ...records]
    .map((record, i) => `${JSON.stringify({ timestamp: start + 1000 * i, ...record })}\n`)
    .join('');
}
