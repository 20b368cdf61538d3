import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { marked } from 'marked';
import { code, list, paragraph, quoted } from '../../src/frontends/report/document.js';
import { toMarkdown } from '../../src/frontends/report/markdown.js';
import { project } from '../support/in-process.js';
import { bash, call } from '../support/project.js';
import { MARKUP, reportOn } from './support.js';

/** What a forge turns into a mention, a reference or an emoji, wherever it is not in code. */
const LIVE = /@\w|#\d|GH-\d|:\w+:|\$\w+\$/;

/** The tags of the rendered Markdown, and its text outside code. */
function rendered(markdown) {
  const html = marked.parse(markdown, { gfm: true });
  const prose = html.replace(/<code[^]*?<\/code>/g, ' ').replace(/&#39;|&quot;/g, "'");
  return { tags: [...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag), prose };
}

test('markup from the user, the model, a file name and a check stays text', async () => {
  const p = await project({
    script: [
      call('update_plan', { plan: [{ step: MARKUP, status: 'pending' }] }),
      call('write_file', { path: '`[a](b)` @someone <b>.txt', content: MARKUP }),
      MARKUP,
      bash('true'),
      call('report_blocked', { reason: MARKUP }),
    ],
  });
  await p.run(MARKUP, '--until', 'cat *.txt; false');

  const report = await reportOn(p);
  const { tags, prose } = rendered(report);

  expect(new Set(tags)).toEqual(new Set('h1 h2 p ul li strong code pre input'.split(' ')));
  expect(tags.filter((tag) => tag === 'h1' || tag === 'input')).toHaveLength(2);
  expect(prose).not.toMatch(LIVE);
  expect(report).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  expect(report).toContain('`@someone` fixes `#12` and `GH-13`');
});

test('no text changes the shape of the document, wherever it stands', () => {
  const pieces = [
    ...'` `` ``` ~~~ * ** _ - + = # > < ! [ ] ( ) | \\ & ; : . 1 1. 2) a " @a #1'.split(' '),
    ...[
      ' ',
      '    ',
      '\n',
      '\r',
      '\t',
      '\u2028',
      '<b>',
      'http://a',
      'www.a.b',
      '&#64;',
      '---',
      ':a:',
    ],
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 10 }).map((it) => it.join(''));

  fc.assert(
    fc.property(text, text, (a, b) => {
      const [start, end] = [`${a}z`, `z${b}`];
      const blocks = [
        paragraph(start, code(b), ` ${a}`),
        list([[start], [code(end), ` ${b}`]]),
        ...quoted('Caption', `${a}\nz\n${b}`),
        paragraph('The end'),
      ];
      const { tags, prose } = rendered(toMarkdown({ title: [`${start} ${b}`], blocks }));
      expect(tags.filter((tag) => tag !== 'code').join(' ')).toBe('h1 p ul li li p pre p');
      expect(prose).not.toMatch(LIVE);
    }),
    { seed: 15, numRuns: 2000 },
  );
});

test('plain sentences, and the code in them, are left as they are', () => {
  const sentence = 'Fix `parse()` for snake_case & "quotes" (e.g. at 10:30), for $4.20 or 5%.';

  expect(toMarkdown({ title: [sentence], blocks: [] })).toBe(`# ${sentence}`);
});

test('a very long report is shortened to fit a pull request, and keeps its last section', () => {
  const task = (i) => ({
    title: [`Task ${i}`],
    blocks: quoted('It said:', 'A long answer that goes on and on.\n'.repeat(50)),
  });
  const sections = [
    { title: ['Tasks'], blocks: [], sections: Array.from({ length: 1000 }, (_, i) => task(i)) },
    { title: ['Cost'], blocks: [paragraph('$1.00')] },
  ];

  const markdown = toMarkdown({ title: ['Done'], blocks: [], sections });

  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/… and \d+ more, which `--html` shows\.\n\n## Cost\n\n\$1\.00$/);
});
