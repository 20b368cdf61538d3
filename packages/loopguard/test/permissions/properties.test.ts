import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { bash, project, read, write } from './project.js';

const { manager } = project(['.env', 'secrets/key']);
const SEEDED = { seed: 4, numRuns: 300 };

const awkward = fc.string({
  unit: fc.constantFrom(...'ab ./*?[]{},()\\\'"$|;&<>~!-=#\né'),
  minLength: 1,
  maxLength: 12,
});
const shellQuote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

const rules = fc.subarray(
  [
    ...[
      'bash',
      'write_file',
      'mcp__*',
      'mcp__a__b',
      'bash(git *)',
      'bash(git push *)',
      'bash(* a)',
    ],
    ...['read(secrets/**)', 'read(.env)', 'read(*.txt)', 'edit(**)', 'edit(sub)', 'edit(../**)'],
  ],
  { maxLength: 4 },
);
const policy = fc.record({ allow: rules, ask: rules, deny: rules });
const path = fc.constantFrom('a.txt', 'sub/b.txt', '.env', 'secrets/key', '../outside/c.txt');
const command = fc.oneof(
  fc.constantFrom('git push a', 'git status', 'make a', 'grep -r x .', 'sudo ls', 'rm -r sub'),
  path.map((file) => `cat ${file}`),
  path.map((file) => `echo x > ${file}`),
);
const call = fc.oneof(
  path.map(read),
  path.map(write),
  fc.array(command, { minLength: 1, maxLength: 3 }).map((parts) => bash(parts.join(' && '))),
  fc.constant({ tool: 'mcp__a__b', args: {} }),
);
const strictness = ({ action }) => ['allow', 'ask', 'deny'].indexOf(action);

test('any text is either a rule that can be applied, or refused by name', () => {
  const text = fc.oneof(
    awkward,
    fc.tuple(fc.constantFrom('bash', 'read', 'edit'), awkward).map(([head, s]) => `${head}(${s})`),
  );
  fc.assert(
    fc.property(text, call, (rule, request) => {
      let permissions;
      try {
        permissions = manager({ deny: [rule] });
      } catch (error) {
        expect(error.message).toContain(`Invalid permission rule ${JSON.stringify(rule)}: `);
        return;
      }
      const before = strictness(manager().check(request));
      expect(strictness(permissions.check(request))).toBeGreaterThanOrEqual(before);
    }),
    SEEDED,
  );
});

test('the order of rules, and rules given twice, change nothing in a verdict', () => {
  fc.assert(
    fc.property(policy, call, fc.nat(4), (lists, request, cut) => {
      const mix = (list) => [...list.slice(cut), ...list.slice(0, cut).reverse(), ...list];
      const mixed = { deny: mix(lists.deny), ask: mix(lists.ask), allow: mix(lists.allow) };
      expect(manager(mixed).check(request)).toEqual(manager(lists).check(request));
    }),
    SEEDED,
  );
});

test('more ask and deny rules never loosen a verdict', () => {
  fc.assert(
    fc.property(policy, policy, call, (lists, more, request) => {
      const ask = [...lists.ask, ...more.ask];
      const tighter = manager({ ...lists, ask, deny: [...lists.deny, ...more.deny] });
      const before = strictness(manager(lists).check(request));
      expect(strictness(tighter.check(request))).toBeGreaterThanOrEqual(before);
    }),
    SEEDED,
  );
});

test('a list of commands is as strict as its strictest', () => {
  fc.assert(
    fc.property(
      policy,
      command,
      command,
      fc.constantFrom(';', '&&', '||', '|'),
      (lists, a, b, op) => {
        const level = (source) => strictness(manager(lists).check(bash(source)));
        expect(level(`${a} ${op} ${b}`)).toBe(Math.max(level(a), level(b)));
      },
    ),
    SEEDED,
  );
});

test("a question's patterns settle it either way, however odd the call's text", () => {
  const odd = fc.oneof(
    call,
    awkward.map((name) => write(`../${name}`)),
    awkward.map((name) => read(`${name}/.env`)),
    fc.array(awkward, { minLength: 1 }).map((words) => bash(words.map(shellQuote).join(' '))),
  );
  fc.assert(
    fc.property(rules, odd, fc.constantFrom('allow', 'deny'), (ask, request, answer) => {
      const permissions = manager({ ask });
      const { patterns } = permissions.check(request);
      fc.pre(patterns.length > 0);
      permissions.remember(patterns, answer);
      expect(permissions.check(request).action).toBe(answer);
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

test('any text as a command gets a verdict, and cannot hide a denied command before it', () => {
  const permissions = manager({ deny: ['bash(git push *)'] });
  fc.assert(
    fc.property(awkward, (text) => {
      expect(permissions.check(bash(`git push\n${text}`)).action).toBe('deny');
    }),
    SEEDED,
  );
});
