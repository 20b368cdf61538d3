import { expect, test } from '@jest/globals';
import { scratchDir } from '@longhaul/testkit';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addAllowRules, readConfigFile } from '../../src/config/file.js';

const RULE = 'bash(echo "$&" *)';

test.each([
  ['no table', '# Mine\nmodel = "m"', []],
  ['a table with no such list', '[permissions] # Mine\ndeny = ["bash(rm *)"]\n[behavior]\n', []],
  ['an empty list', '# Mine: allow = []\n[permissions]\nallow = [ ]\n', []],
  [
    'a list of several lines',
    '\ufeff[permissions]\r\nallow = [ # Mine\r\n  "bash(ls)",\r\n]',
    ['bash(ls)'],
  ],
  ['a dotted key', 'permissions.allow = ["bash(ls)"] # Mine', ['bash(ls)']],
])('a rule is added to a config with %s, and all else stays', (_, text, others) => {
  const path = join(scratchDir({ 'c.toml': text }), 'c.toml');
  const { permissions, ...rest } = readConfigFile(path).settings;
  addAllowRules(path, [RULE]);
  expect(readConfigFile(path).settings).toEqual({
    ...rest,
    permissions: { ...permissions, allow: [RULE, ...others] },
  });
  expect(readFileSync(path, 'utf8')).toContain('# Mine');
});

test('a config that cannot be added to is left as it is', () => {
  const text = 'permissions = { deny = [] }';
  const path = join(scratchDir({ 'c.toml': text }), 'c.toml');
  expect(() => addAllowRules(path, [RULE])).toThrow('yourself');
  expect(readFileSync(path, 'utf8')).toBe(text);
});

test('a file keeps its line ends', () => {
  const path = join(scratchDir({ a: '# Mine\r\n' }), 'a');
  addAllowRules(path, ['read']);
  expect(readFileSync(path, 'utf8')).toBe('# Mine\r\n\r\n[permissions]\r\nallow = ["read"]\r\n');
});
