import { text } from 'node:stream/consumers';
import { afterAll, expect, test } from '@jest/globals';
import { listen } from '@longhaul/testkit';
import { Bounds } from '../../src/workspace/sandbox/bounds.js';
import { refusalOf } from '../../src/workspace/sandbox/network.js';
import { explainRefusals } from '../../src/workspace/sandbox/refusals.js';
import { inSandbox } from './available.js';
import { sandboxed } from './sandboxed.js';

let requests = 0;
const server = await listen(async (request, response) => {
  requests++;
  response.end(`${request.method} ${request.url} ${(await text(request)).length}`);
});
afterAll(server.close);
const { port } = new URL(server.origin);
/** Through the proxy, which names that end in .localhost would otherwise skip. */
const CURL = "curl -s --noproxy ''";

test.each([
  ['example.com', 'Example.com.', 443, true],
  ['example.com', 'www.example.com', 443, false],
  ['example.com', 'example.com.other.test', 443, false],
  ['*.example.com', 'a.b.example.com', 80, true],
  ['*.example.com', 'badexample.com', 80, false],
  ['example.com:443', 'example.com', 22, false],
  ['localhost:5432', '::1', 5432, true],
  ['[2001:db8::1]:80', '2001:db8::1', 80, true],
])('does %s allow %s:%i? %s', (entry, host, port, allowed) => {
  expect(refusalOf([entry], host, port) === undefined).toBe(allowed);
});

test('a program that goes round the proxy is told of the setting', () => {
  const output = 'Error: getaddrinfo EAI_AGAIN example.com';
  expect(explainRefusals(output, new Bounds(), '/')[0]).toMatch(/`\[sandbox\] network`/);
});

inSandbox('the network', () => {
  test('a port on which the host has no server either gets no word from the sandbox', async () => {
    const gone = await listen(() => {});
    await gone.close();
    expect(await sandboxed().run(`curl -sS ${gone.origin}`)).toMatch(/^curl.*\n\[Exit code 7\]$/);
  });

  test("by default nothing is reached, the host's own servers included", async () => {
    const { run, told } = sandboxed();
    const before = requests;
    expect(await run(`curl -sS ${server.origin}`)).toMatch(/add "localhost:\d+"[^]*Exit code 7/);
    expect(await run(`${CURL} ${server.origin}`)).toMatch(/add "localhost:\d+" to/);
    expect(await run(`${CURL} -Sp http://a.localhost:${port}`)).toMatch(/403/);
    expect(told.at(-1)).toMatch(/add "a.localhost" to `\[sandbox\] network`/);
    expect(requests).toBe(before);
  });

  test('a listed host is reached, plainly and through a tunnel, and no other', async () => {
    const { run } = sandboxed({ network: ['a.localhost'] });
    const url = `http://a.localhost:${port}/x?y`;
    const post = `head -c 3000000 /dev/zero | ${CURL} --data-binary @-`;
    expect(await run(`${post} ${url}`)).toBe('POST /x?y 3000000');
    expect(await run(`${post} -p ${url}`)).toBe('POST /x?y 3000000');
    expect(await run(`${CURL} ${url} ${url.replace('a.', 'b.')}`)).toMatch(
      /^GET.*refused.*b\.local/,
    );
  });

  test("a listed port of the host's is reached with no proxy", async () => {
    const { run } = sandboxed({ network: [`localhost:${port}`] });
    const get = `fetch('${server.origin}').then((r) => r.text()).then(console.log)`;
    expect(await run(`node -e "${get}"`)).toBe('GET / 0');
  });

  test.each([['all'], [['127.0.0.1']]])(
    "%j reaches the host's servers and the run's",
    async (network) => {
      const { run } = sandboxed({ network });
      const serve = `http.createServer((_, r) => r.end('own')).listen(5173, () => console.log())`;
      await run(`node -e "${serve}" > log & until [ -s log ]; do sleep 0.02; done`);
      expect(await run(`curl -s ${server.origin} 127.0.0.1:5173`)).toBe('GET / 0own');
    },
  );
});
