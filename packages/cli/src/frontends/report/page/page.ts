import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { formatCount } from '../../../base/format.js';
import { safeJson } from '../../streams.js';
import type { Section } from '../document.js';
import type { Account } from '../read/account.js';
import type { Changes } from '../read/changes.js';
import { compose } from '../write/compose.js';
import { charts } from './charts.js';
import { drawDiffs } from './diffs.js';
import { blockHtml, Html, lineHtml, markup, plainText } from './html.js';
import { transcript } from './transcript.js';

/** The build puts `browser/` beside the bundle. */
const BUILT = import.meta.url.endsWith('.ts') ? '../../../../dist/' : './';

const built = (name: string) => readFileSync(new URL(BUILT + name, import.meta.url), 'utf8');
const hashOf = (source: string) =>
  `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** The page in pieces. Its transcript is read from the log only as they are taken. */
export async function page(log: string, account: Account, changes: Changes) {
  const report = compose(account, changes);
  const { title, tone, blocks, sections = [] } = report;
  const { entries, limit } = transcript(log);
  const [script, style] = [built('report.js'), built('report.css')];

  const diffs = await drawDiffs(report, changes);
  const draw = (section: Section, depth: number): Part => {
    const inner = (section.sections ?? []).map((it) => draw(it, depth + 1).html);
    return partOf(section, [...section.blocks.map((it) => blockHtml(it, diffs)), ...inner], depth);
  };
  const parts = sections.map((section) => draw(section, 2));
  if (account.runs.length > 0) parts.splice(1, 0, timelinePart(account));
  parts.push(transcriptPart(account.id, limit));

  // Were some text ever to get out of its place, the policy would still let it run and load nothing.
  const opening = markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${plainText(title)} · Longhaul</title>
<style>${new Html(style)}</style>
<nav><div><a href="#top">Longhaul</a>${parts.map(({ link }) => link)}</div></nav>
<main>
<header class="${tone}"><h1>${lineHtml(title)}</h1>${blocks.map((it) => blockHtml(it))}</header>
${parts.map(({ html }) => html)}
</main>
<script type="application/x-ndjson" id="entries">
`;

  function* pieces() {
    yield opening.markup;
    // With no "<" in it, nothing can end the element.
    for (const entry of entries) yield `${safeJson(entry).replaceAll('<', '\\u003c')}\n`;
    yield `</script>\n<script>${script}</script>\n</html>\n`;
  }
  return pieces();
}

/** A section, and its place in the menu if it has one. */
interface Part {
  html: Html;
  link?: Html;
}

function partOf({ title, name, tone }: Omit<Section, 'blocks'>, body: Html[], depth = 2): Part {
  const id = name?.toLowerCase().replaceAll(' ', '-');
  const attributes = markup`${id && markup` id="${id}"`}${tone && markup` class="card ${tone}"`}`;
  return {
    html: markup`<section${attributes}><h${depth}>${lineHtml(title)}</h${depth}>${body}</section>\n`,
    link: id === undefined ? undefined : markup`<a href="#${id}">${name}</a>`,
  };
}

function timelinePart(account: Account): Part {
  const gaps = account.runs.length > 1 && ' The time between runs is left out.';
  const hint = markup`<p class="quiet">Choose any point to read the transcript there.${gaps}</p>`;
  return partOf({ title: ['Timeline'], name: 'Timeline' }, [charts(account), hint]);
}

function transcriptPart(id: string, limit: number | undefined): Part {
  const cut =
    limit !== undefined &&
    markup`<p class="quiet">This session is long, so texts of over ${formatCount(limit)} characters have lost their middle. <code>longhaul sessions export ${id}</code> prints them whole.</p>`;
  return partOf({ title: ['Transcript'], name: 'Transcript' }, [
    markup`${cut}<noscript><p>The transcript needs JavaScript.</p></noscript>
<div id="controls"><input type="search" id="query" placeholder="Search the transcript" aria-label="Search the transcript">
<select id="filter" aria-label="What to show"><option value="all">Everything<option value="words">Messages<option value="failures">Failures</select>
<output id="found" class="quiet"></output><button id="end">Go to the end</button></div>
<button id="earlier" hidden>Show earlier</button><div id="rows"></div><button id="later" hidden>Show later</button>`,
  ]);
}
