import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseChecklist } from '../../src/runtime/tasks/checklist.js';
import { bytesWithBox } from '../../src/runtime/tasks/task-file.js';

const tasksOf = (text) =>
  parseChecklist(text)
    .items.filter(({ isTicked }) => !isTicked)
    .map(({ text }) => text);

test.each([
  ['any bullet or number', '- [ ] a\n* [ ] b\n+ [ ] c\n1. [ ] d\n12) [ ] e', [...'abcde']],
  ['boxes typed in a hurry', '-[ ] a\n- [] b\n[ ] c\n-\t[\u00a0]\td\n- [ ]e', [...'abcde']],
  ['ticked boxes, with what is under them', '- [x] a\n  - [ ] b\n- [X] c\n- [ ] d', ['d']],
  ['CRLF and CR', '- [ ] a\r\n  b\r\n- [ ] c\r- [ ] d', ['a\n  b', 'c', 'd']],
  ['nesting', '- [ ] a\n  - [ ] b\n\n\tc\n - [ ] d', ['a\n  - [ ] b\n\n\tc', 'd']],
  ['a list that is all indented', '    - [ ] a\n      b\n    - [ ] c', ['a\n      b', 'c']],
  ['boxes under a plain bullet', '- Server\n  - [ ] a\n- Client\n  - [ ] b', ['a', 'b']],
  ['a wrapped line', '- [ ] a\nb\n\nc\n- [ ] d\n# e', ['a\nb', 'd']],
  ['fences', '```\n- [ ] a\n```\n~~~~md\n~~~\n- [ ] b\n~~~~\n- [ ] c', ['c']],
  ['a fence in an item', '- [ ] a\n  ```\n- [ ] b\n  ```', ['a\n  ```\n- [ ] b\n  ```']],
  ['code on one line', '```a``` is code\n\n- [ ] b', ['b']],
  ['comments and quotes', '<!--\n- [ ] a\n-->\n> - [ ] b\n<!-- - [ ] c -->\n- [ ] d', ['d']],
  ['a label that touches its box', '- [ ][P1] a', ['[P1] a']],
  ['links', '- [ ](a)\n- [x](b)\n[x]: c\n- [ ] [d](e)', ['[d](e)']],
  ["a word processor's bullets", '– [ ] a\n◦ [ ] b\n1.2 [ ] c\n(4) [ ] d', [...'abcd']],
  ['a fence behind a number', '1. ```sh\n   make\n   ```\n\n- [ ] a', ['a']],
  ['boxes with other marks', '- [-] a\n  - [ ] b\n- [✔️] c\n  - [ ] d\n- [ ] e', ['e']],
  ['an empty item', '- [ ]\n- [ ] \n  a', ['a']],
])('a checklist with %s', (_, text, tasks) => {
  expect(tasksOf(text)).toEqual(tasks);
});

test('the text around the items, and the heading above each, are kept', () => {
  const { items, around } = parseChecklist('Use tabs.\n\n## API\n- [ ] a\n\nNo new packages.\n');
  expect([around, items[0].heading]).toEqual(['Use tabs.\n\n## API\nNo new packages.', 'API']);
});

test('an item knows the plain bullets that it is nested under', () => {
  const { items } = parseChecklist('# API\n- Server\n  - [ ] a\n- Client\n  - [ ] a\n- [ ] b');
  expect(items.map(({ heading }) => heading)).toEqual(['API > Server', 'API > Client', 'API']);
});

test('a tick changes one byte and ticks one item, however the file is saved', () => {
  const noise = fc.constantFrom('', '# Größe', 'text [ ]', '  - [ ] nested', '```\n- [ ] no\n```');
  const item = fc
    .tuple(fc.constantFrom('-', '*', '3.'), fc.constantFrom('same', 'café', 'a [ ] b'))
    .map(([bullet, title]) => `${bullet} [ ] ${title}`);
  const savers = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\ufeff${text}`),
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    (text) => Buffer.from(text, 'latin1'),
  ];
  const file = fc.tuple(fc.array(fc.oneof(item, noise)), item, fc.constantFrom('\n', '\r\n'));
  fc.assert(
    fc.property(file, fc.constantFrom(...savers), fc.nat(), ([lines, last, end], save, pick) => {
      const text = [...lines, last].join('\n').replaceAll('\n', end);
      const { items } = parseChecklist(text);
      const chosen = items[pick % items.length];
      const [start] = chosen.box;
      const ticked = bytesWithBox(save(text), chosen, true);
      expect(ticked).toEqual(save(`${text.slice(0, start)}x${text.slice(start + 1)}`));
      expect(bytesWithBox(ticked, chosen, false)).toEqual(save(text));
    }),
    { seed: 15, numRuns: 200 },
  );
});
